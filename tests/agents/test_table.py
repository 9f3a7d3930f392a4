"""The table of agents: one name for each agent, wherever it is written or read."""

import re
from pathlib import Path

import pytest

from cyberbrain.domain.candidate import Candidate, Change, parse_candidate, render_candidate
from cyberbrain.hosts.table import AGENTS, HOSTS, canonical_agent
from cyberbrain.importers import find_agent_files
from tests.support.by_hand import push_by_hand

RULE = "Install packages with uv."


def served(brain, agent):
    return [item.id for item in brain.catalog("install packages with uv", agent=agent).items]


def test_no_name_or_alias_stands_for_two_agents():
    for agent in AGENTS.values():
        assert {canonical_agent(name) for name in (agent.name, *agent.aliases)} == {agent.name}


def test_the_docs_name_the_versions_that_the_hosts_suite_runs():
    root = Path(__file__).parents[2]
    pinned = re.findall(r"\d+\.\d+\.\d+", (root / ".ci/install-hosts").read_text("utf-8"))
    shown = re.findall(r"\| (\d+\.\d+\.\d+) \|", (root / "docs/agents.md").read_text("utf-8"))

    assert len(shown) == len(HOSTS) - 1  # Cursor has no package to install.
    assert set(shown) <= set(pinned)


def test_a_memory_taught_for_an_alias_is_stored_under_the_name_and_served(brain, cli):
    cli("teach", RULE, "--id", "uv", "--for-agent", "claude", "--for-agent", "Claude Code", "--yes")

    assert brain.read("uv").items[0].agents == ["claude-code"]
    assert RULE in cli("hook", "claude", stdin='{"prompt": "install packages with uv"}').stdout


@pytest.mark.parametrize("stored", ["claude", "claude-code", "Claude Code", "claude*"])
def test_a_stored_alias_is_served_under_every_spelling(brain, stored):
    text = f"---\nsummary: {RULE}\nagents: ['{stored}']\n---\n"
    push_by_hand(brain.location, {"memories/uv.md": text})

    assert served(brain, "claude") == served(brain, "claude-code") == ["uv"]
    assert served(brain, "codex") == []


def test_an_agent_outside_the_table_keeps_its_name(brain):
    brain.teach(RULE, id="uv", agents=["Nightly Bot"])

    assert brain.read("uv").items[0].agents == ["Nightly Bot"]
    assert served(brain, "nightly bot") == ["uv"]


def test_a_candidate_stored_with_an_alias_keeps_its_id():
    stored = Candidate([Change.add({"summary": RULE, "agents": ["claude"]})], "learned")

    parsed = parse_candidate(render_candidate(stored).encode(), "cbd17e7a0ecbfcfdc83a-1")

    assert parsed.changes[0].fields["agents"] == ["claude"]


@pytest.mark.parametrize(
    ("variable", "file"),
    [
        ("CLAUDE_CONFIG_DIR", "rules/style.md"),
        ("CODEX_HOME", "AGENTS.md"),
        ("GEMINI_CLI_HOME", ".gemini/GEMINI.md"),
        ("COPILOT_HOME", "copilot-instructions.md"),
        ("XDG_CONFIG_HOME", "opencode/AGENTS.md"),
    ],
)
def test_import_follows_each_variable_that_moves_a_folder(
    home, tmp_path, monkeypatch, variable, file
):
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    rules = tmp_path / "moved" / file
    rules.parent.mkdir(parents=True)
    rules.write_text(RULE)

    assert find_agent_files(home) == [rules]
