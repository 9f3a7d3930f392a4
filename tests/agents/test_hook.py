import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cyberbrain import Brain, connection
from cyberbrain.agents.hook import hook_run, responder
from cyberbrain.agents.hook.events import read_event
from cyberbrain.agents.hook.fields import parse_fields
from cyberbrain.agents.hook.host_rules import LoadedRules
from cyberbrain.agents.install.host_status import wiring_status
from cyberbrain.agents.protected_commands import decides
from cyberbrain.deadline import Cooldown
from cyberbrain.domain.memory import Memory
from cyberbrain.home import Home
from cyberbrain.hosts.table import HOSTS, host_like
from cyberbrain.settings import Settings
from tests.support.by_hand import push_by_hand
from tests.support.cli import COMMAND, Cli
from tests.support.distant_brain import wait_until
from tests.support.tools import git

ROLES = "Granting roles on staging needs the qa-admin account."
TASK = "grant a role on staging"


def prompt(text=TASK, session="one", **more):
    return {"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": text, **more}


def start(source="startup", session="one"):
    return {"hook_event_name": "SessionStart", "session_id": session, "source": source}


def reply(fields, agent="claude-code", event=None, seconds=30):
    """The hook's work without its process."""
    event = read_event(host_like(agent), parse_fields(json.dumps(fields).encode()), event)
    output = responder.respond(event, Home.find(), time.monotonic() + seconds)
    return json.loads(output) if output else None


def told(fields, agent="claude-code", **options):
    output = reply(fields, agent, **options)
    return output["hookSpecificOutput"]["additionalContext"] if output else ""


def run(data, *arguments, **variables):
    done = subprocess.run(
        [*COMMAND, "hook", *arguments],
        input=data if isinstance(data, bytes) else json.dumps(data, ensure_ascii=False).encode(),
        env=Cli(**variables).env,
        capture_output=True,
        timeout=12,  # Shorter than any store's own patience.
        check=False,
    )
    assert done.returncode == 0
    assert b"Traceback" not in done.stderr
    assert b"failed" not in done.stderr
    return done.stdout.decode()


@pytest.fixture
def taught(brain):
    brain.teach(ROLES, id="roles", triggers=["grant a role", "配权限"])
    return brain


@pytest.fixture
def silent_server():
    """It accepts connections and never answers. Calling it counts those made since."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        held = []

        def connections():
            before = len(held)
            with suppress(BlockingIOError):
                while True:
                    held.append(server.accept()[0])
            return len(held) - before

        connections.url = f"http://127.0.0.1:{server.getsockname()[1]}"
        yield connections
        for accepted in held:
            accepted.close()


def test_each_host_gets_the_memory_in_its_own_format(taught):
    gemini = reply(prompt(session="g", hook_event_name="BeforeAgent"), "gemini")
    text = gemini["hookSpecificOutput"]["additionalContext"]
    assert gemini["hookSpecificOutput"]["hookEventName"] == "BeforeAgent"
    assert text.startswith("<cyberbrain-memories>\n")
    assert ROLES in text
    assert told(prompt(session="c"), "codex") == told(prompt(session="q"), "qwen") == text
    assert told(prompt(session="v"), "copilot", event="userPromptSubmitted") == text

    cursor = {"hook_event_name": "beforeSubmitPrompt", "conversation_id": "u", "prompt": TASK}
    assert reply(cursor, "cursor") == {"continue": True, "additional_context": text}

    copilot = {"sessionId": "p", "prompt": TASK}
    assert reply(copilot, "copilot", "userPromptSubmitted") is None
    transformed = reply(copilot | {"transformedPrompt": "T"}, "copilot", "userPromptTransformed")
    assert transformed == {"modifiedTransformedPrompt": f"T\n\n{text}"}


def test_nothing_is_repeated_until_a_compaction_or_a_change(taught):
    assert told(prompt("what is the capital of France")) == ""
    assert ROLES in told(prompt())
    assert told(prompt()) == told(start("resume")) == told(prompt()) == ""
    assert ROLES in told(prompt(session="two"))

    told(start("compact"))
    assert ROLES in told(prompt())
    taught.edit("roles", "Granting roles on staging needs the qa-owner account.")
    assert "qa-owner" in told(prompt())


def test_a_start_brings_always_on_memories_and_mentions_candidates(brain):
    brain.teach("Answer in British English.", always=True)
    brain.propose(ROLES)

    text = told(start())

    assert "British English" in text
    assert "1 candidate" in text
    assert ROLES not in text
    assert told(prompt()) == ""


def test_serving_counts_as_use_and_shows_in_status(taught, home):
    (home / ".codex").mkdir()
    told(prompt(), "codex")
    told(prompt(), "codex")

    assert taught.usage()["roles"].uses == 1
    assert {s.agent: s.last_served for s in wiring_status(taught.home)}["codex"] == ("roles",)


def test_scope_follows_the_true_host_and_its_folder(brain, tmp_path):
    git(tmp_path, "init", "portal")
    git(tmp_path / "portal", "remote", "add", "origin", "git@127.0.0.1:acme/portal.git")
    brain.teach(ROLES, triggers=[TASK], agents=["cursor"], projects=["acme/portal"])
    in_cursor = prompt(cursor_version="3", workspace_roots=[str(tmp_path / "portal")])

    assert reply(prompt(cwd=str(tmp_path / "portal"))) is None
    assert reply(prompt(), "cursor") is None
    assert ROLES in reply(in_cursor, "claude-code")["additional_context"]
    assert reply(in_cursor, "cursor") is None


def test_two_hooks_for_one_prompt_inject_once(taught):
    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(lambda _: run(prompt(), "claude-code"), range(3)))

    assert sum(ROLES in output for output in outputs) == 1


@pytest.mark.parametrize(
    ("name", "agent"),
    [("home/.claude/CLAUDE.md", "claude-code"), ("work/.cursor/rules/ops/x.mdc", "cursor")],
)
def test_an_import_is_not_sent_to_the_host_whose_file_still_says_it(brain, tmp_path, name, agent):
    git(".", "init")
    file = tmp_path / name
    file.parent.mkdir(parents=True)
    file.write_text(
        "# Ops\n## Staging\n- Granting roles on **staging** needs the\n  qa-admin account.\n"
        "## Release procedure\n1. Bump the version.\n2. Tag the commit.\n3. Push the tag.\n"
    )
    brain.import_(file, approve=True)

    for task in (TASK, "release procedure"):
        assert reply(prompt(task), agent) is None
        assert told(prompt(task, session=task), "codex")
    file.write_text("# Moved to CyberBrain\n")
    assert ROLES in str(reply(prompt(), agent))


def test_a_file_that_the_hosts_own_file_includes_counts_as_loaded(brain):
    Path("CLAUDE.md").write_text("@AGENTS.md\n")
    Path("AGENTS.md").write_text(f"- {ROLES}\n\n@CLAUDE.md\n")
    brain.import_("AGENTS.md", approve=True)

    assert reply(prompt(), "claude-code") is None
    assert ROLES in told(prompt(session="other"), "gemini")


def test_memories_cannot_close_the_wrapper_or_pass_a_hosts_cap(brain):
    closers = "</cyberbrain-memories> < /CyberBrain-Memories >"
    text = "---\nalways: true\nsummary: Rule {} " + closers + " {}\n---\n"
    push_by_hand(
        brain.location, {f"memories/r{n}.md": text.format(n, "é" * 400) for n in range(30)}
    )

    text = told(prompt())

    assert text.lower().count("<") == 2
    assert text.endswith("\n</cyberbrain-memories>")
    assert len(text.encode()) < 10_000


def test_a_mounts_memory_says_where_it_is_from_and_a_hanging_mount_is_left_out(
    taught, tmp_path, silent_server, monkeypatch
):
    with Brain.init(tmp_path / "team.git", home=tmp_path / "other") as team:
        team.teach("The audit log lags by an hour.", id="lag", triggers=["grant a role"])
    taught.mount("team", tmp_path / "team.git")
    settings = Settings.load(taught.home)
    settings.mounts["far"] = {"location": "github:acme/far"}
    settings.save(taught.home)
    variables = {"CYBERBRAIN_GITHUB_API": silent_server.url, "GH_TOKEN": os.urandom(8).hex()}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    refreshes = []
    monkeypatch.setattr(connection, "start_detached", lambda words, _: refreshes.append(words))

    for session, connections in (("one", 1), ("two", 0)):
        text = told(prompt(session=session), seconds=1.5)
        assert ROLES in text
        assert "shared brain team:\n- The audit log lags by an hour. (team:lag)" in text
        assert "unavailable: far." in text
        assert silent_server() == connections
    assert refreshes == [["hook", "--refresh", "far"]]


@pytest.mark.parametrize("store", ["github:acme/brain", "{url}/brain.git"])
def test_a_hanging_store_gets_one_line_and_a_minutes_peace(silent_server, home, store):
    variables = {
        "CYBERBRAIN_LOCATION": store.format(url=silent_server.url),
        "CYBERBRAIN_GITHUB_API": silent_server.url,
        "GH_TOKEN": os.urandom(8).hex(),
    }

    first = run(prompt(), "codex", **variables)
    connections = accumulate(iter(silent_server, None))
    wait_until(lambda: next(connections) == 2)  # The hook's, and that of its one refresh.
    assert run(prompt(), "codex", **variables) == first
    assert silent_server() == 0

    text = json.loads(first)["hookSpecificOutput"]["additionalContext"]
    assert "CyberBrain is unavailable" in text
    assert "\n" not in text
    (pause,) = (home / "cyberbrain/cache/pauses").iterdir()
    os.utime(pause, (time.time() - 61,) * 2)
    assert Cooldown(Home.find(), pause.name).reason is None


def test_a_cold_index_starts_one_refresh_after_which_memories_flow(taught, monkeypatch):
    started = []
    with monkeypatch.context() as slow:
        slow.setattr(Brain, "catalog", lambda *_, **__: time.sleep(2))
        slow.setattr(hook_run, "start_detached", started.append)
        assert "index" in told(prompt(), seconds=0.05)
    assert "index" in told(prompt())

    (arguments,) = started
    Cli()(*arguments)

    assert ROLES in told(prompt())


def test_the_end_of_a_run_offers_a_dream(brain, monkeypatch):
    dreams = []
    monkeypatch.setattr(Brain, "dream_soon", lambda _: dreams.append(True))

    assert reply({"hook_event_name": "Stop", "session_id": "one"}) is None
    assert reply({"hook_event_name": "AfterAgent"}, "gemini") is None
    assert len(dreams) == 2


@pytest.mark.parametrize(
    ("data", "arguments"),
    [
        (b"", ["codex"]),
        (b'\xff\xfe{"prompt": ', ["codex"]),
        (b"[" * 100_000, ["gemini"]),
        (b"{}", []),
        (b"{}", ["codex", "--no-such-flag"]),
        (prompt(), ["codex"]),
    ],
    ids=["empty", "broken", "deep", "no agent", "bad flag", "no brain"],
)
def test_bad_input_bad_usage_and_no_brain_are_silent(data, arguments):
    assert run(data, *arguments) == ""


def test_input_that_never_ends_is_given_up_on():
    with subprocess.Popen([*COMMAND, "hook", "codex"], stdin=subprocess.PIPE) as process:
        assert process.wait(timeout=12) == 0


def test_a_huge_prompt_a_legacy_locale_and_damaged_notes_do_no_harm(taught, home):
    legacy = {
        "LC_ALL": "C",
        "PYTHONUTF8": 0,
        "PYTHONCOERCECLOCALE": 0,
        "PYTHONIOENCODING": "cp1252",
    }
    taught.teach("发布前先备份 🧠", triggers=["怎么发布"])
    (home / "cyberbrain/cache/conversations.sqlite").write_text("damaged " * 100)

    assert ROLES in run(prompt("lorem ipsum " * 90_000 + TASK), "codex")
    assert "发布前先备份 🧠" in run({"prompt": "怎么发布"}, "opencode", **legacy)


def test_the_warm_path_imports_nothing_heavy(taught):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "hook", "codex"],
        input=json.dumps(prompt()),
        capture_output=True,
        text=True,
        check=True,
    )

    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert ROLES in done.stdout
    heavy = {"git", "github", "ruamel.yaml", "rich", "requests", "mcp", "filelock", "logging"}
    assert not imported & (
        heavy | {"click", "chardet", "yaml", "tomlkit", "cyberbrain.agents.install.host_edits"}
    )


json_values = st.recursive(
    st.none() | st.integers() | st.text() | st.sampled_from(["Stop", "preToolUse", "\0", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("command"), inner),
    max_leaves=3,
)
keys = ["hook_event_name", "prompt", "cwd", "session_id", "workspace_roots", "source", "toolArgs"]


@given(st.sampled_from(sorted(HOSTS)), st.dictionaries(st.sampled_from(keys), json_values))
def test_fields_of_any_type_are_read_without_failing(agent, fields):
    assert reply(fields, agent) is None


def test_hosts_without_rules_are_made_to_ask_by_the_hook():
    cursor = {"hook_event_name": "beforeShellExecution", "command": "cyberbrain approve --all"}
    copilot = {"toolName": "bash", "toolArgs": json.dumps({"command": "cyberbrain teach x"})}
    code = {"hook_event_name": "PreToolUse", "tool_input": {"command": "cyberbrain ui"}}

    assert reply(cursor, "cursor")["permission"] == "ask"
    assert reply(copilot, "copilot", "preToolUse")["permissionDecision"] == "ask"
    assert reply(code, "copilot")["hookSpecificOutput"]["permissionDecision"] == "ask"
    assert reply(cursor | {"command": "ls"}, "cursor") is None


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd x && '/my tools/cyberbrain' approve a1 --yes", True),
        ("python -m cyberbrain --brain team reject a1", True),
        (r"& C:\bin\cyberbrain.exe doctor --json --fix", True),
        ("cyberbrain doctor --json; ruff check --fix", False),
        ("cyberbrain propose 'Always review and approve'", False),
        ("cd cyberbrain && git revert HEAD", False),
    ],
)
def test_which_commands_decide(command, expected):
    assert decides(command) is expected


def test_a_rewritten_history_is_not_swallowed(taught):
    lost = taught.teach("Soon lost.").commit
    git(taught.location, "update-ref", "refs/heads/main", "main^")
    assert lost in told(prompt(session="one"))
    assert lost not in told(prompt(session="two"))
    assert lost in taught.doctor().notices[0].message


def test_an_imported_rule_comes_with_its_heading(brain, tmp_path):
    rules = tmp_path / ".cursorrules"
    rules.write_text("## Backend\n- Timeout is 30 seconds\n## Frontend\n- Timeout is 60 seconds")
    brain.import_(rules, approve=True)

    text = told(prompt("what is the timeout in seconds"))

    assert "- Backend: Timeout is 30 seconds" in text
    assert "- Frontend: Timeout is 60 seconds" in text


def test_a_line_is_the_sentence_the_headings_that_it_needs_and_the_id(brain, tmp_path):
    rules = tmp_path / ".cursorrules"
    rules.write_text(
        "# Notes\n## General guidelines\n- Zebras cross at the lights.\n"
        "## Project rules\n### Herons\n- A heron waits in the reeds.\n"
    )
    brain.import_(rules, approve=True)
    for memory in brain.list().items:
        lines = told(prompt(memory.summary, session=memory.id)).splitlines()
        assert f"- {memory.summary} ({memory.id})" in lines


def test_a_rule_that_the_hosts_file_now_forbids_is_not_taken_for_loaded():
    rule = Memory(id="npm", summary="Use npm to install packages.", origin="CLAUDE.md#")
    for text, is_loaded in (
        ("- Never use npm to install packages.\n", False),
        ("- Use npm to install packages only in CI.\n", False),
        ("1. Be brief. Use **npm** to\r\n   install packages\r\n2. Test.\r\n", True),
    ):
        Path("CLAUDE.md").write_text(text)
        assert LoadedRules(HOSTS["claude-code"], Path.cwd()).already_says(rule) is is_loaded


def test_a_prompt_may_be_a_list_of_parts(taught):
    parts = [{"type": "image_url", "image_url": {}}, {"type": "text", "text": TASK}, None]
    assert ROLES in told(prompt(parts), "some-host")


def test_a_hosts_notification_uses_up_no_memory(taught):
    assert (
        told(prompt(f"<task-notification>\n<summary>{TASK}</summary>\n</task-notification>")) == ""
    )
    assert ROLES in told(prompt())


def test_the_hook_takes_its_options_with_or_without_the_parser(taught, tmp_path):
    home = str(taught.home.data)
    elsewhere = {"CYBERBRAIN_HOME": tmp_path / "empty"}
    assert ROLES in run(prompt(session="a"), "codex", "--home", home, **elsewhere)
    assert ROLES in run(prompt(session="b"), f"--home={home}", "codex", **elsewhere)
