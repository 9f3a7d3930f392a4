import codecs
import json
import os
import secrets
import shutil
import subprocess
import tomllib

import pytest
import tomlkit

from cyberbrain.agents.install.edits.jsonc import JsoncDocument
from cyberbrain.agents.install.host_status import installed_hosts, wiring_status
from cyberbrain.agents.install.program import Program
from cyberbrain.agents.protected_commands import DECIDING
from cyberbrain.cli.commands.setup import run_setup
from cyberbrain.errors import InputError, NotFoundError
from cyberbrain.home import Home
from cyberbrain.hosts.places import locate
from cyberbrain.hosts.table import HOSTS

pytestmark = pytest.mark.usefixtures("no_hosts_on_path")

CLAUDE_SETTINGS = {
    "permissions": {"allow": ["Bash(git *)"], "ask": [], "deny": ["Read(.env)"]},
    "hooks": {"Stop": [{"matcher": "", "hooks": [{"type": "command", "command": "say done"}]}]},
}
LIVED_IN = {
    ".claude.json": json.dumps({"numStartups": 41, "mcpServers": {}, "tip": "é"}, indent=2),
    ".claude/settings.json": json.dumps(CLAUDE_SETTINGS, indent=4) + "\n",
    ".claude/CLAUDE.md": "# 规则\n\n- Use uv.",
    ".codex/config.toml": '# Mine\nmodel = "o"  # fast\n\n[mcp_servers.docs]\ncommand = "docs"\n',
    ".codex/AGENTS.md": "",
    ".gemini/settings.json": '{\n\t// Look\n\t"ui": {"theme": "Dracula"} // dark\n}\n',
    ".cursor/mcp.json": '{"mcpServers":{"docs":{"url":"http://127.0.0.1:9/mcp"}}}',
    ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {\n  }\n}\n',
    ".copilot/mcp-config.json": "",
    ".qwen/settings.json": '{"permissions": {"allow": []}}',
    ".codebuddy/settings.json": '{\n  "model": "default"\n}',
    ".kimi-code/config.toml": '# Mine\n[[hooks]]\nevent = "Stop"\ncommand = "say done"\n',
    ".config/opencode/opencode.jsonc": '{\n  /* Mine */\n  "permission": "allow",\n}\n',
}
SAVED_AS = {
    "plain": str.encode,
    "windows": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "gbk": lambda text: text.encode("gbk"),
}


def put(path, text, encode=str.encode):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode(text))
    return path


def load(path):
    return JsoncDocument(path.read_text("utf-8")).data


def snapshot(home):
    return {
        path: (path.lstat().st_mode, path.read_bytes() if path.is_file() else None)
        for path in home.rglob("*")
        if not path.is_relative_to(home / "cyberbrain")
    }


def status_of(agent):
    return next(status for status in wiring_status(Home.find()) if status.agent == agent)


def installed_at(monkeypatch, path):
    put(path, "#!/bin/sh\n").chmod(0o755)
    monkeypatch.setattr(Program, "find", lambda: Program((path.as_posix(),)))
    return path


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_setup_twice_then_remove_gives_back_every_byte(home, saved_as):
    for name, text in LIVED_IN.items():
        put(home / name, text, SAVED_AS[saved_as]).chmod(0o640)
    editor = locate(HOSTS["copilot"], "<editors>/Code/User/mcp.json")
    put(editor, '// Servers\n{"servers": { }, "inputs": []}', SAVED_AS[saved_as])
    before = snapshot(home)

    run_setup([])
    wired = snapshot(home)
    run_setup([])

    assert snapshot(home) == wired
    states = [(s.wiring, s.problems, s.outdated) for s in wiring_status(Home.find())]
    assert states == [("per prompt", (), False)] * len(HOSTS)
    assert all(wired[home / name] != before[home / name] for name in LIVED_IN)
    assert all(wired[path][0] == mode for path, (mode, _) in before.items())
    if saved_as == "windows":
        settings = wired[home / ".claude/settings.json"][1]
        assert settings.count(b"\n") == settings.count(b"\r\n")
    run_setup([], remove=True)
    assert snapshot(home) == before


@pytest.mark.parametrize("agent", HOSTS)
def test_remove_takes_away_the_files_and_folders_that_setup_made(home, agent, monkeypatch):
    monkeypatch.delenv("CYBERBRAIN_HOME")
    run_setup([agent])
    assert installed_hosts() == [agent]

    run_setup([agent], remove=True)

    assert snapshot(home) == {}


def test_a_dry_run_shows_the_diff_without_tokens_and_writes_nothing(home, capsys):
    token = "ghp_" + secrets.token_hex(18)
    put(home / ".cursor/mcp.json", json.dumps({"mcpServers": {"gh": {"env": {"T": token}}}}))
    before = snapshot(home)

    run_setup([], dry_run=True)

    shown = capsys.readouterr().out
    assert f"+++ {home / '.cursor/mcp.json'}" in shown
    assert token not in shown
    assert snapshot(home) == before
    assert not (home / "cyberbrain").exists()


def test_entries_are_absolute_and_name_tokens_without_holding_them(home, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", token := secrets.token_hex(20))

    run_setup(list(HOSTS))

    claude = load(home / ".claude.json")["mcpServers"]["cyberbrain"]
    codex = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["cyberbrain"]
    assert os.access(claude["command"], os.X_OK)
    assert claude["args"] == [
        "mcp",
        "--agent",
        "claude-code",
        "--home",
        (home / "cyberbrain").as_posix(),
    ]
    assert claude["env"]["GH_TOKEN"] == "${GH_TOKEN:-}"
    assert "GH_TOKEN" in codex["env_vars"]
    assert not any(token.encode() in (data or b"") for _, data in snapshot(home).values())


def test_hosts_ask_before_each_deciding_command_by_name_and_by_path(home, monkeypatch, tmp_path):
    program = installed_at(monkeypatch, tmp_path / "tools/cyberbrain").as_posix()

    run_setup(["claude-code", "codex", "gemini", "opencode"])

    claude = load(home / ".claude/settings.json")["permissions"]["ask"]
    opencode = load(home / ".config/opencode/opencode.json")["permission"]["bash"]
    gemini = tomllib.loads((home / ".gemini/policies/cyberbrain.toml").read_text())["rule"][0]
    codex = []
    rules = (home / ".codex/rules/cyberbrain.rules").read_text()
    exec(rules, {"prefix_rule": lambda pattern, decision, **_: codex.append((pattern, decision))})
    for name in ("cyberbrain", program):
        assert {f"Bash({name} approve *)", f"Bash({name} doctor *--fix*)"} <= set(claude)
        assert opencode[f"{name} teach *"] == "ask"
        for line in ("approve --all", "doctor --json --fix", "--brain team teach"):
            assert f"{name} {line}".startswith(tuple(gemini["commandPrefix"]))
            assert any(
                called == name and line.split()[0] in verbs and decision == "prompt"
                for (called, verbs), decision in codex
            )
    assert len(claude) == len(opencode) == 2 * len(DECIDING)


def test_rules_never_loosen_a_denied_shell(home):
    config = put(home / ".config/opencode/opencode.json", '{"permission": {"bash": "deny"}}')

    run_setup(["opencode"])

    assert set(load(config)["permission"]["bash"].values()) == {"deny"}


def test_remove_keeps_what_was_changed_since(home):
    settings = put(home / ".claude/settings.json", json.dumps(CLAUDE_SETTINGS))
    run_setup(["claude-code", "cursor"])
    data = load(settings)
    data["permissions"]["ask"].insert(3, "Bash(cyberbrain export *)")
    settings.write_text(json.dumps(data | {"model": "opus"}, sort_keys=True, indent=2))
    hooks = load(home / ".cursor/hooks.json")
    hooks["hooks"]["stop"].append({"command": "say done"})
    put(home / ".cursor/hooks.json", json.dumps(hooks))
    with (home / ".claude/CLAUDE.md").open("a") as file:
        file.write("- Mine.\n")

    run_setup([], remove=True)

    permissions = CLAUDE_SETTINGS["permissions"] | {"ask": ["Bash(cyberbrain export *)"]}
    assert load(settings) == CLAUDE_SETTINGS | {"model": "opus", "permissions": permissions}
    assert load(home / ".cursor/hooks.json") == {
        "version": 1,
        "hooks": {"stop": [{"command": "say done"}]},
    }
    assert (home / ".claude/CLAUDE.md").read_text() == "- Mine.\n"


def test_entries_that_the_person_wrote_first_stay_theirs(home, capsys):
    server = {"command": "uvx", "args": ["cyberbrain-memory", "mcp"]}
    put(home / ".claude.json", json.dumps({"mcpServers": {"cyberbrain": server}}))
    put(home / ".claude/settings.json", '{"permissions": {"ask": ["Bash(cyberbrain approve *)"]}}')
    before = snapshot(home)

    run_setup([])
    assert load(home / ".claude.json")["mcpServers"]["cyberbrain"] == server
    assert "Kept your own" in capsys.readouterr().err
    run_setup([], remove=True)
    run_setup([], remove=True)

    assert snapshot(home) == before


def test_a_file_that_cannot_be_parsed_is_named_and_the_rest_are_done(home):
    broken = put(home / ".claude/settings.json", '{"model": "opus" "theme": "dark"}')

    with pytest.raises(InputError, match=r"settings\.json alone: it is not valid JSON.*line 1"):
        run_setup([])

    assert broken.read_text() == '{"model": "opus" "theme": "dark"}'
    assert status_of("claude-code").wiring == "tools only"
    broken.write_text("{}")
    run_setup([])
    assert status_of("claude-code").wiring == "per prompt"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_a_file_in_a_wide_encoding_is_left_alone_with_the_cause(home, encoding):
    rules = put(home / ".claude/CLAUDE.md", "- Mine.\n", lambda text: text.encode(encoding))

    with pytest.raises(InputError, match=r"CLAUDE\.md alone: .* must be saved as UTF-8"):
        run_setup([])

    assert rules.read_text(encoding) == "- Mine.\n"
    assert status_of("claude-code").wiring == "per prompt"


def test_a_file_linked_to_two_hosts_gets_one_block_until_both_are_gone(home):
    shared = put(home / "dotfiles/AGENTS.md", "- Mine.\n")
    for link in (home / ".claude/CLAUDE.md", home / ".codex/AGENTS.md"):
        link.parent.mkdir()
        link.symlink_to(shared)
    before = snapshot(home)

    run_setup([])
    run_setup(["codex"], remove=True)

    assert (home / ".claude/CLAUDE.md").is_symlink()
    assert shared.read_text().count("BEGIN cyberbrain") == 1
    run_setup(["claude-code"], remove=True)
    assert snapshot(home) == before


def test_no_new_instruction_file_hides_or_is_hidden_by_another(home):
    claude = put(home / ".claude/CLAUDE.md", "- Mine.\n")
    run_setup(["opencode", "codex"])
    override = put(home / ".codex/AGENTS.override.md", "- For now.\n")

    run_setup(["opencode", "codex"])

    assert "BEGIN cyberbrain" in claude.read_text()
    assert "BEGIN cyberbrain" in override.read_text()
    assert not (home / ".config/opencode/AGENTS.md").exists()
    assert not (home / ".codex/AGENTS.md").exists()


@pytest.mark.parametrize("notes_lost", [False, True])
def test_a_moved_installation_is_reported_and_mended(home, monkeypatch, tmp_path, notes_lost):
    old = installed_at(monkeypatch, tmp_path / "old place/cyberbrain")
    run_setup(list(HOSTS))
    entries = (home / ".claude/settings.json").read_text().count("cyberbrain")
    old.unlink()
    installed_at(monkeypatch, tmp_path / "new/cyberbrain")
    if notes_lost:
        shutil.rmtree(home / "cyberbrain")
    for agent in HOSTS:
        (problem,) = status_of(agent).problems
        assert f"no longer exists. Run `cyberbrain setup {agent}`" in problem

    run_setup([])

    assert not any(b"old place" in (data or b"") for _, data in snapshot(home).values())
    assert (home / ".claude/settings.json").read_text().count("cyberbrain") == entries
    run_setup([], remove=True)
    assert not any(b"cyberbrain" in (data or b"") for _, data in snapshot(home).values())


@pytest.mark.parametrize(("agent", "event"), [("gemini", "BeforeAgent"), ("copilot", "preToolUse")])
def test_an_uninstalled_program_does_not_block_the_host(home, monkeypatch, tmp_path, agent, event):
    installed_at(monkeypatch, tmp_path / "cyberbrain").unlink()
    run_setup([agent])

    (entry,) = load(locate(HOSTS[agent], HOSTS[agent].hooks.file))["hooks"][event]

    command = entry.get("hooks", [entry])[0]["command"]
    assert subprocess.run(["sh", "-c", command], capture_output=True, check=False).returncode == 0


def test_status_follows_the_hosts_own_files(home):
    (home / ".claude").mkdir()
    assert status_of("claude-code").wiring == "not wired"
    run_setup([])
    data = load(settings := home / ".claude/settings.json")

    del data["hooks"]["UserPromptSubmit"]
    settings.write_text(json.dumps(data))
    assert status_of("claude-code").wiring == "at start"

    settings.write_text(json.dumps(data | {"disableAllHooks": True}))
    assert status_of("claude-code").wiring == "tools only"
    assert "disableAllHooks" in status_of("claude-code").problems[-1]


@pytest.mark.parametrize("agent", HOSTS)
def test_hooks_that_another_tool_wiped_are_a_problem_until_setup_runs(agent):
    run_setup([agent])
    locate(HOSTS[agent], HOSTS[agent].hooks.file).write_text("")

    (problem,) = status_of(agent).problems
    assert "hook, so no memories come with prompts" in problem
    assert f"cyberbrain setup {agent}" in problem

    run_setup([agent])
    assert status_of(agent).problems == ()


def test_rules_cover_a_link_and_its_target_wherever_that_moves(home, monkeypatch, tmp_path):
    link = installed_at(monkeypatch, tmp_path / "bin/cyberbrain")
    for version in ("1.0", "2.0"):
        link.unlink()
        link.symlink_to(put(tmp_path / version / "cyberbrain", "#!/bin/sh\n"))
        run_setup(["claude-code", "opencode"])

    claude = load(home / ".claude/settings.json")["permissions"]["ask"]
    opencode = load(home / ".config/opencode/opencode.json")["permission"]["bash"]
    for name in ("cyberbrain", link.as_posix(), (tmp_path / "2.0/cyberbrain").as_posix()):
        assert f"Bash({name} approve *)" in claude
        assert f"{name} approve *" in opencode
    assert len(claude) == len(opencode) == 3 * len(DECIDING)
    run_setup([], remove=True)
    assert snapshot(home) == {}


def test_kimis_entries_are_found_after_it_has_rewritten_its_file(home):
    config = put(home / ".kimi-code/config.toml", LIVED_IN[".kimi-code/config.toml"])
    run_setup([])
    data = tomllib.loads(config.read_text())
    assert all(set(hook) <= {"event", "matcher", "command", "timeout"} for hook in data["hooks"])
    config.write_text(tomlkit.dumps({"default_model": "k3", **data}))

    assert not status_of("kimi-code").outdated
    run_setup([], remove=True)

    mine = [{"event": "Stop", "command": "say done"}]
    assert tomllib.loads(config.read_text()) == {"default_model": "k3", "hooks": mine}


@pytest.mark.parametrize("text", ["hooks = []\n", "[hooks]\non = true\n"])
def test_a_toml_file_that_cannot_take_another_hook_is_left_alone(home, text):
    config = put(home / ".kimi-code/config.toml", text)

    with pytest.raises(InputError, match=r"config\.toml alone: `hooks` is"):
        run_setup([])

    assert config.read_text() == text


def test_the_hosts_own_variables_move_their_files(home, monkeypatch, tmp_path):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name))

    run_setup(["Claude", "codex", "gemini"])

    assert (tmp_path / "CLAUDE_CONFIG_DIR/.claude.json").exists()
    assert (tmp_path / "CODEX_HOME/hooks.json").exists()
    assert (tmp_path / "GEMINI_CLI_HOME/.gemini/GEMINI.md").exists()
    assert snapshot(home) == {}


def test_an_unknown_agent_or_none_at_all_lists_the_names():
    with pytest.raises(InputError, match="claude-code, codex"):
        run_setup(["clippy"])
    with pytest.raises(NotFoundError, match="claude-code, codex"):
        run_setup([])


def test_only_hosts_that_were_fully_changed_are_named(home, capsys):
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").write_text("{broken")
    with pytest.raises(InputError):
        run_setup(["codex", "gemini"])
    assert "to connect Codex." in capsys.readouterr().out
    run_setup(["codex", "opencode"], remove=True)
    assert "to disconnect Codex." in capsys.readouterr().out
