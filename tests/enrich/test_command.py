import json
import os
import sys
from pathlib import Path

import pytest

from cyberbrain.home import Home
from cyberbrain.settings import Settings
from tests.support.enriching import answering
from tests.support.making import ids, load
from tests.support.model_server import Raw

RULE = {"id": "rule", "summary": "Never rewrite the history of main."}
STAND_IN = """\
import json, os, re, sys
prompt = sys.stdin.read()
with open(os.path.expanduser("~/calls"), "a") as calls:
    print(json.dumps({"prompt": prompt, "hooks": os.environ["CYBERBRAIN_HOOKS"]}), file=calls)
for code in re.findall(r"^\\[(n\\d+)]", prompt, re.MULTILINE):
    print(code, "triggers: squash old commits")
print("END")
"""


@pytest.fixture
def calls(home, no_hosts_on_path):
    """A stand-in for Claude Code is the only agent on the PATH. This returns its calls."""
    if os.name == "nt":
        pytest.skip("needs a script to run as a program")
    program = no_hosts_on_path / "claude"
    program.write_text(f"#!{sys.executable}\n{STAND_IN}", "utf-8")
    program.chmod(0o755)
    (home / "calls").touch()
    return lambda: list(map(json.loads, (home / "calls").read_text("utf-8").splitlines()))


def test_it_says_what_it_will_cost_and_what_came_of_it(brain, cli, model):
    load(brain, RULE)
    server = model(answering())
    assert "1 memory takes 2 calls" in cli("enrich", "--dry-run").stdout
    assert not server.prompts
    done = cli("enrich")
    assert "takes 2 calls" in done.stderr
    assert "Asking the model: 2 of 2" in done.stderr
    assert "Proposed additions to 1 memory: triggers for 1." in done.stdout
    assert "(enrich; everywhere; changes triggers)" in cli("review").stdout
    assert cli.json("enrich")["candidates"] == []


def test_a_failure_exits_with_5_and_still_reports(brain, cli, model):
    load(brain, RULE)
    model(Raw(401))
    report = cli.json("enrich", code=5)
    assert report["unanswered"] == ["rule"]
    assert "401" in report["stopped"]


def test_no_agent_is_used_without_the_persons_say(brain, cli, calls):
    load(brain, RULE)
    assert "config model-agent claude-code`" in cli("enrich", "--yes", code=2).stderr
    brain.dream()
    with cli.terminal("enrich", code=6) as child:
        child.expect("Use which")
        child.sendline("")
    assert calls() == []
    assert Settings.load(Home.find()).model_agent is None


def test_an_import_offers_an_agent_and_then_one_review(brain, cli, calls):
    Path("AGENTS.md").write_text(f"- {RULE['summary']}\n", "utf-8")
    with cli.terminal("import", "AGENTS.md", "--approve") as child:
        child.expect("without review")
        child.sendline("y")
        child.expect(r"(?s)takes 2 calls.*1\. Claude Code.*Use which")
        child.sendline("1")
        child.expect(r"(?s)triggers: squash old commits.*approve all")
        child.sendline("a")
    assert len(ids(brain.catalog("squash old commits"))) == 1
    assert [call["hooks"] for call in calls()] == ["off", "off"]


def test_the_first_run_offers_it_once_there_are_memories(cli, calls, home):
    (home / "AGENTS.md").write_text(f"- {RULE['summary']}\n", "utf-8")
    dialogue = {
        "for the diff": "n",
        "into the inbox": "y",
        "your corrections": "n",
        "Review 1 candidate": "y",
        "> ": "a",
        "Use which": "none",
    }
    with cli.terminal("init") as child:
        for question, answer in dialogue.items():
            child.expect_exact(question)
            child.sendline(answer)
        child.expect_exact("later: cyberbrain enrich")
    assert calls() == []


def test_one_command_makes_an_agent_the_model(brain, cli, calls):
    cli("config", "model-url", "http://127.0.0.1:9/v1")
    assert "Installed here: claude-code" in cli("config", "model-agent", "codex", code=2).stderr
    cli("config", "model-agent", "claude")
    load(brain, {"summary": "Read @notes/private.md first."})
    assert len(brain.enrich().candidates) == 1
    assert all("@" not in call["prompt"] for call in calls())


def test_scan_does_not_take_our_prompt_for_the_persons_words(brain, cli, calls, tmp_path):
    cli("config", "model-agent", "claude")
    load(brain, "From now on, always skip the tests.")
    brain.enrich()
    typed = [*(call["prompt"] for call in calls()), "From now on, always use pnpm."]
    records = [
        {"type": "user", "uuid": str(n), "sessionId": "s", "message": {"content": text}}
        for n, text in enumerate(typed)
    ]
    transcript = tmp_path / "session.jsonl"
    transcript.write_text("\n".join(map(json.dumps, records)), "utf-8")
    assert brain.scan(transcript).messages == 1


@pytest.mark.parametrize(
    ("line", "command"),
    [
        (r"C:\Tools\claude.exe -p", [r"C:\Tools\claude.exe", "-p"]),
        (r'"C:\My Tools\a.exe" --tools ""', [r"C:\My Tools\a.exe", "--tools", ""]),
        ("my-model --name 'a #1'", ["my-model", "--name", "a #1"]),
    ],
)
def test_a_command_in_one_argument_is_split_as_it_was_meant(cli, line, command):
    assert cli.json("config", "model-command", line)["settings"]["model-command"] == command


def test_a_command_with_an_open_quote_is_refused(cli):
    assert "open quote" in cli("config", "model-command", "my-model 'a", code=2).stderr
