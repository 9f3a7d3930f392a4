"""Reminders at tool calls and failures, through the real hook process."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from cyberbrain import Brain
from tests.agents.test_hook import prompt, run
from tests.support.cli import COMMAND
from tests.support.making import load
from tests.support.tools import git

pytest_plugins = ["tests.support.git_servers"]

FORCE = "Others build on this branch, so push with a lease."
VPN = "The registry answers only on the VPN."
TESTS = "Tests never sleep."
REFUSED = "dial tcp: Connection refused"
PATCH = "*** Begin Patch\n*** Update File: src/a.py\n@@\n*** Add File: tests/test_a.py\n+x\n"


@pytest.fixture
def taught(brain):
    load(
        brain,
        {"id": "force", "summary": FORCE, "commands": ["git push --force"], "interrupt": True},
        {"id": "vpn", "summary": VPN, "errors": ["connection refused"]},
        {"id": "tests", "summary": TESTS, "paths": ["tests/**"]},
        {"id": "checks", "summary": "Run the checks first.", "commands": ["git commit"]},
        {"id": "admin", "summary": "A blank page at admin.example.com/roles means no role."},
    )
    return brain


def call(arguments, name="PreToolUse", tool="Bash", session="one", **more):
    fields = {"hook_event_name": name, "session_id": session, **more}
    return fields | {"tool_name": tool, "tool_input": arguments}


def shell(command, **more):
    return call({"command": command}, **more)


def failure(error=REFUSED, **more):
    return shell("make image", name="PostToolUseFailure", error=f"Exit code 2\n{error}", **more)


def copilot(arguments, **more):
    return {"sessionId": "one", "toolName": "bash", "toolArgs": json.dumps(arguments), **more}


def claude(fields, **variables):
    return run(fields, "claude-code", **variables)


@pytest.mark.parametrize(
    ("arguments", "fields", "expected"),
    [
        ("claude-code", failure(), VPN),
        ("claude-code", failure(is_interrupt=True), None),
        ("claude-code", call({"file_path": "/w/tests/a.py"}, tool="Edit"), TESTS),
        ("claude-code", call({"pattern": "x", "path": "tests/unit"}, tool="Grep"), None),
        ("claude-code", call({"url": "https://admin.example.com/roles/7"}), "(admin)"),
        ("claude-code", call({"path": "tests/a.py"}, tool="mcp__cyberbrain__catalog"), None),
        ("codex", call({"command": PATCH}, tool="apply_patch"), TESTS),
        ("codex", call({"command": ["bash", "-lc", "git commit -a"]}), "(checks)"),
        ("codex", shell("make image", name="PostToolUse", tool_response=REFUSED), VPN),
        (
            "codex",
            call({}, "PostToolUse", "mcp__db", tool_response={"isError": True, "content": REFUSED}),
            VPN,
        ),
        ("gemini", shell("git commit", name="BeforeTool"), None),
        ("gemini", shell("git commit", name="AfterTool", tool_response={}), "(checks)"),
        (
            "gemini",
            shell("x", name="AfterTool", tool_response={"llmContent": f"{REFUSED}\nExit Code: 3"}),
            VPN,
        ),
        (
            "gemini",
            call(
                {"file_path": "ci.log"},
                "AfterTool",
                "read_file",
                tool_response={"llmContent": f"{REFUSED}\nExit code 3"},
            ),
            None,
        ),
        ("gemini", shell("cat log", name="AfterTool", tool_response={"llmContent": REFUSED}), None),
        (
            "copilot --event postToolUse",
            copilot({"command": "x"}, toolResult={"text": f"{REFUSED}\n<with exit code 3>"}),
            VPN,
        ),
        (
            "copilot --event postToolUse",
            copilot({"command": "x"}, toolResult={"text": f"{REFUSED}\n<with exit code 0>"}),
            None,
        ),
    ],
)
def test_each_hosts_calls_and_failures_bring_their_memory(taught, arguments, fields, expected):
    output = run(fields, *arguments.split())
    assert expected in output if expected else output == ""
    assert "permission" not in output


@pytest.mark.parametrize(
    ("arguments", "fields", "decision"),
    [
        ("claude-code", shell("git push --force"), '"permissionDecision": "deny"'),
        ("gemini", shell("git push --force", name="BeforeTool"), '"decision": "deny"'),
        ("copilot --event preToolUse", copilot({"command": "git push --force"}), '"deny"'),
        ("opencode", shell("git push --force", name="command", from_plugin=True), '"holds": true'),
        (
            "cursor",
            {
                "hook_event_name": "beforeShellExecution",
                "conversation_id": "one",
                "command": "git push --force",
            },
            '"permission": "deny"',
        ),
    ],
)
def test_an_interrupt_holds_a_call_once(taught, arguments, fields, decision):
    held = run(fields, *arguments.split())
    assert decision in held
    assert FORCE in held
    assert run(fields, *arguments.split()) == ""


def test_an_interrupt_holds_though_it_was_served_but_never_without_a_record(taught):
    assert FORCE in claude(prompt("push this branch with a lease"))
    assert "deny" in claude(shell("git push --force"))
    assert "deny" not in claude(shell("git push --force", session=""))


def test_a_hold_shows_every_memory_that_would_hold_the_call(brain):
    cues = {"commands": ["make ship"], "interrupt": True}
    load(brain, *({"summary": f"Rule r{n}.", **cues} for n in range(3)))
    assert [claude(shell("make ship")).count("\\n- Rule") for _ in range(2)] == [3, 0]


def test_a_files_path_counts_from_the_top_of_its_project(taught, tmp_path):
    git(tmp_path, "init", "--quiet", "tests/shop")
    root = tmp_path / "tests" / "shop"
    taught.teach("Python is typed.", id="typed", paths=["*.py", "!tests/**"])
    claude(prompt("yes"))

    def edit(path, cwd):
        return claude(call({"file_path": str(path)}, tool="Edit", cwd=str(cwd)))

    assert edit(root / "README.md", root) == ""
    assert "(typed)" in edit(root / "a.py", root)
    assert edit("../README.md", root / "tests") == ""
    assert TESTS in edit("a.py", root / "tests")
    assert not taught.catalog("", paths=root / "README.md", cwd=root).items


def test_in_gemini_a_reminder_is_added_to_a_tools_own_error(taught):
    response = {"llmContent": REFUSED, "error": {"message": REFUSED}}
    reply = json.loads(run(call({}, "AfterTool", "mcp_db_query", tool_response=response), "gemini"))
    assert reply["reason"].startswith(REFUSED)
    assert VPN in reply["reason"]


def test_a_memory_comes_once_and_two_at_most_to_a_call(brain):
    load(brain, *({"summary": f"Rule r{n}.", "commands": ["make ship"]} for n in range(3)))
    claude(prompt("yes"))
    assert [claude(shell("make ship")).count("\\n- Rule") for _ in range(3)] == [2, 1, 0]


def test_an_error_brings_back_a_memory_that_was_served_long_before(taught):
    assert VPN in claude(failure())
    assert "(checks)" in claude(shell("git commit"))
    assert claude(failure()) == ""
    with closing(sqlite3.connect(taught.home.cache / "conversations.sqlite")) as db, db:
        db.execute("UPDATE served SET time = time - 3600")
    assert VPN in claude(failure())
    assert claude(shell("git commit")) == ""


def test_a_turn_is_pinned_to_its_prompts_commit(taught):
    claude(prompt("yes"))
    taught.edit("admin", commands=["make image"])
    taught.teach("New.", id="new", commands=["make image"])

    assert claude(shell("make image")) == ""
    assert "(checks)" in claude(shell("git commit"))
    claude(prompt("yes"))
    assert "(new)" in claude(shell("make image"))


def test_tool_hooks_leave_the_store_alone_within_a_turn(http_host):
    with Brain.init(http_host.url, assume_private=True) as brain:
        brain.teach(VPN, errors=["connection refused"], commands=["make image"])
    claude(prompt("yes", session="one"))
    http_host.path.rename(http_host.path.with_name("gone.git"))

    assert VPN in claude(failure(session="one"))
    assert "unavailable" in claude(prompt("yes", session="two"))
    assert claude(failure(session="two")) == ""


def test_tool_hooks_leave_the_store_alone_where_no_turn_can_be_recorded(http_host):
    with Brain.init(http_host.url, assume_private=True) as brain:
        brain.teach(VPN, errors=["connection refused"])
    assert VPN in claude(failure())
    record = brain.home.cache / "conversations.sqlite"
    record.unlink()
    record.mkdir()  # Unlike permissions, this also stops root.

    assert VPN in claude(prompt("registry VPN"))
    assert claude(failure()) == ""


def test_a_mount_reminds_only_in_its_projects(brain, tmp_path):
    with Brain.init(tmp_path / "team.git", home=tmp_path / "colleague") as team:
        team.teach(VPN, id="vpn", errors=["connection refused"])
    git(tmp_path, "init", "--quiet", "portal")
    portal = str(tmp_path / "portal")
    brain.mount("team", team.location, projects="portal")
    claude(prompt("yes", cwd=portal))

    assert claude(failure(cwd=str(tmp_path))) == ""
    assert "(team:vpn)" in claude(failure(cwd=portal))


@pytest.mark.parametrize(
    "fields",
    [
        call({}),
        call(None),
        call({"command": 7, "file_path": {"a": [None]}}),
        shell("echo 'never closed <<EOF $( \0 \ud800"),
        shell("cat <<A\n" * 200_000),
        failure("\x00\x01\ufffd\udc80" * 1000),
        failure("0123456789" * 3_000_000),
    ],
    ids=["no command", "no input", "types", "unparsable", "documents", "binary", "30 MB"],
)
def test_bad_input_blocks_nothing(taught, fields):
    claude(prompt("yes"))
    assert claude(json.dumps(fields).encode()) == ""


def test_a_call_that_matches_nothing_never_loads_the_brain(taught):
    claude(prompt("yes"))
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "hook", "claude-code"],
        input=json.dumps(shell("git status | head")),
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "cyberbrain.agents.hook.quick_check" in imported
    assert not imported & {"cyberbrain.brain", "dataclasses", "click"}


def test_the_person_is_told_what_was_recalled_unless_they_say_not(taught, cli):
    notice = json.loads(claude(failure()))["systemMessage"]
    assert notice == f"CyberBrain recalled: {VPN} (vpn)"
    progress, _ = run(
        copilot({"path": "tests/a.py"}), "copilot", "--event", "preToolUse"
    ).splitlines()
    assert json.loads(progress)["type"] == "progress"

    cli("config", "notices", "off")
    assert json.loads(claude(failure(session="two"))).keys() == {"hookSpecificOutput"}


def test_activity_lists_servings_and_keeps_no_prompt_command_or_output(taught, cli, home):
    claude(prompt("does the registry answer quokka on the VPN"))
    run(shell("git commit -m quokka", session="two"), "codex")
    claude(failure(f"quokka: {REFUSED}", session="three"))

    found = cli.json("activity")

    assert [(e["agent"], e["moment"], e["items"][0]["why"]) for e in found["events"]] == [
        ("claude-code", "error", "error: connection refused"),
        ("codex", "command", "command: git commit"),
        ("claude-code", "prompt", "matches its text"),
    ]
    assert found["most_served"] == {"vpn": 2, "checks": 1}
    assert found["never_served"] == cli.ids("list", "--unused") == ["admin", "force", "tests"]
    assert len(cli.json("activity", "--agent", "claude")["events"]) == 2
    assert cli.json("activity", "--project", "acme/other")["events"] == []
    assert VPN in cli("activity").stdout
    assert not any(b"quokka" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_a_serving_marked_as_noise_is_not_repeated(taught, cli):
    weak = "is the registry slow"
    assert VPN in claude(prompt(weak))
    assert "(checks)" in claude(shell("git commit"))

    cli("noise", "vpn")
    cli("noise", "checks")

    assert claude(prompt(weak, session="two")) == claude(shell("git commit", session="two")) == ""
    assert VPN in claude(failure(session="two"))
    assert cli.ids("catalog", weak) == ["vpn"]
    cli("noise", "checks", "--undo")
    assert "(checks)" in claude(shell("git commit", session="two"))
    assert "activity" in cli("noise", "tests", code=3).stderr


def test_the_hooks_can_be_off_for_a_run_a_folder_or_a_project(taught, cli, tmp_path):
    git(tmp_path, "init", "--quiet", "portal")
    inside = tmp_path / "portal" / "src"
    inside.mkdir()
    assert claude(failure(), CYBERBRAIN_HOOKS="off") == ""

    for place in ([tmp_path / "portal"], ["--project", "portal"]):
        session = str(place)
        cli("off", *place)
        assert claude(prompt("registry VPN", session=session, cwd=str(inside))) == ""
        assert claude(failure(cwd=str(inside))) == ""
        assert VPN in claude(failure(session=f"elsewhere {place}"))
        assert "off in" in cli("status", cwd=inside).stdout
        cli("on", cwd=inside)
        assert VPN in claude(prompt("registry VPN", session=session, cwd=str(inside)))


def test_on_takes_any_name_of_a_project_and_a_folder_that_is_gone(brain, cli, tmp_path):
    gone = tmp_path / "gone"
    gone.mkdir()
    cli("off", gone)
    gone.rmdir()
    cli("off", "--project", "git@example.com:acme/shop.git")
    assert "--project" in cli("off", "acme/shop", code=2).stderr
    cli("off", "--project", " ", code=2)

    assert cli.json("on", "--project", "acme/shop")["hooks_off_in"] == [str(gone.resolve())]
    assert cli.json("on", gone)["hooks_off_in"] == []


def test_no_switch_turns_the_guard_off(taught):
    assert "deny" in run(shell("cyberbrain approve --all"), "codex", CYBERBRAIN_HOOKS="off")


def test_a_patch_may_mention_a_deciding_command(taught):
    patch = "*** Begin Patch\n*** Add File: README.md\n+Run `cyberbrain review` weekly.\n"
    assert run(call({"command": patch}, tool="apply_patch"), "codex") == ""
    assert "deny" in run(shell(patch), "codex")
