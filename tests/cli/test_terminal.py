"""The command as a person sees it, through a real pseudo-terminal."""

import json
import shlex
import sys

import pytest

from tests.support.cli import Cli
from tests.support.making import ids, token


def editing(tmp_path, *replacements):
    """A person whose editor makes one of these replacements each time that it is opened."""
    script = tmp_path / "editor.py"
    script.write_text(
        "import os, pathlib, sys, time\n"
        "file, count = pathlib.Path(sys.argv[1]), pathlib.Path(__file__ + '.count')\n"
        "n = len(count.read_text()) if count.exists() else 0\n"
        "count.write_text('x' * (n + 1))\n"
        f"file.write_text(file.read_text().replace(*{replacements!r}[n]))\n"
        "os.utime(file, (time.time() + 5,) * 2)\n"
    )
    return Cli(EDITOR=shlex.join([sys.executable, str(script)]))


def answer(child, expected, reply):
    child.expect_exact(expected)
    child.sendline(reply)


def test_review_approves_narrows_rejects_and_skips(brain, cli):
    keys = {"Alpha.": "a", "Bravo.": "n", "Charlie.": "r", "Delta.": "w", "Echo.": "s"}
    for summary in keys:
        brain.propose(summary, from_project="acme/portal")
    with cli.terminal("review") as child:
        for pending in brain.review().candidates:
            child.expect_exact(f"+summary: {pending.summary}")
            answer(child, "> ", "?")
            answer(child, "> ", keys[pending.summary])
    assert {m.id: m.projects for m in brain.list().items} == {"alpha": [], "bravo": ["acme/portal"]}
    assert [pending.summary for pending in brain.review().candidates] == ["Echo."]
    assert [brain.propose(text).status for text in ("Charlie.", "Delta.")] == [
        "rejected",
        "pending",
    ]
    assert {record.via for entry in brain.log().entries for record in entry.decisions} == {
        "terminal"
    }


def test_editing_supersedes_and_a_refused_edit_is_not_lost(brain, tmp_path):
    cid, secret = brain.propose("Use pip.", tags=["python"]).candidate, token()
    with editing(tmp_path, ("pip.", f"uv. {secret}"), (f" {secret}", "")).terminal(
        "review"
    ) as child:
        answer(child, "> ", "e")
        answer(child, "Go back to the editor?", "y")
    (memory,) = brain.list().items
    assert (memory.id, memory.summary, memory.tags) == ("use-uv", "Use uv.", ["python"])
    assert {r.candidate: r.decision for r in brain.log().entries[0].decisions}[cid] == "superseded"


def test_a_conflicting_candidate_is_edited_onto_the_new_version(brain, tmp_path):
    brain.teach("The port is 80.", id="port")
    brain.propose("The port is 82.", update="port")
    brain.edit("port", "The port is 81.", tags=["kept"])
    with editing(tmp_path, ("82", "83")).terminal("review") as child:
        answer(child, "> ", "a")
        child.expect_exact("stays pending")
        answer(child, "> ", "e")
    (memory,) = brain.list().items
    assert (memory.summary, memory.tags, brain.waiting()) == ("The port is 83.", ["kept"], 0)


def test_one_key_replaces_the_old_memory(brain, cli):
    brain.teach("The staging database listens on port 5432.", id="old")
    brain.propose("The staging database listens on port 6432. \x1b[2J\u202e", id="new")
    with cli.terminal("review") as child:
        child.expect_exact(r"\u001b[2J\u202e")
        answer(child, "[x] replace old", "x")
    assert ids(brain.list()) == ["new"]


def test_review_asks_about_a_clash_and_before_a_wider_memory_is_replaced(brain, cli):
    brain.teach("The port is 80.", id="port")
    brain.teach("Install Python packages with pip.", id="pip")
    brain.propose("The port is 82.", update="port", tags="net")
    brain.propose("Never install Python packages with pip.", id="new", projects="acme/shop")
    brain.edit("port", "The port is 81.")
    with cli.terminal("review") as child:
        answer(child, "[o] merge", "o")
        answer(child, "Take the candidate's", "n")
        answer(child, "[x] replace pip", "x")
        answer(child, "Retire it all the same?", "n")
        answer(child, "[x] replace pip", "a")
    memories = {memory.id: (memory.summary, memory.tags) for memory in brain.list().items}
    assert (set(memories), memories["port"]) == (
        {"new", "pip", "port"},
        ("The port is 81.", ["net"]),
    )


def test_a_whole_files_candidates_go_in_at_once(brain, cli, tmp_path):
    (tmp_path / "AGENTS.md").write_text("# Rules\n\n- Use uv.\n- Write tests first.\n- Be brief.\n")
    brain.import_(tmp_path / "AGENTS.md")
    with cli.terminal("review") as child:
        child.expect_exact("3  Be brief.")
        answer(child, "> ", "a")
    assert (len(brain.list().items), len(brain.log().entries)) == (3, 2)


def test_a_write_asks_and_no_means_no(brain, cli):
    with cli.terminal("teach", "Use uv.", "--project", "portal", code=6) as child:
        answer(child, "project portal", "n")
    assert brain.list().items == []
    brain.set_policy(approval="terminal")
    with cli.terminal("approve", brain.propose("Use uv.").candidate) as child:
        child.expect_exact("+summary: Use uv.")
        answer(child, "Approve 1 candidate?", "y")
    assert brain.log().entries[0].decisions[0].via == "terminal"


def test_edit_opens_the_editor(brain, tmp_path):
    brain.teach("Use pip.", id="tool", body="Because.")
    with editing(tmp_path, ("Because.", "Since.")).terminal("edit", "tool") as child:
        answer(child, "Change tool", "y")
    assert brain.read("tool").items[0].body == "Since."


@pytest.mark.parametrize(
    "slip", ["kind: workfow", "kind: fact\nprojets: [shop]", "status: retired"]
)
def test_a_slip_in_the_editor_is_refused_rather_than_dropped(brain, tmp_path, slip):
    commit = brain.teach("Use pip.", id="tool", kind="pitfall").commit
    with editing(tmp_path, ("kind: pitfall", slip)).terminal("edit", "tool", code=2) as child:
        child.expect_exact("cannot be set like that")
        answer(child, "Go back to the editor?", "n")
    assert brain.status().commit == commit


def test_an_edit_that_was_overtaken_can_go_over_the_new_version(brain, tmp_path):
    brain.teach("Use pip.", id="tool")
    with editing(tmp_path, ("pip", "uv"), ("", "")).terminal("edit", "tool") as child:
        child.expect_exact('to "Use uv."?')
        brain.edit("tool", tags=["kept"])
        child.sendline("y")
        answer(child, "Go back to the editor?", "y")
        answer(child, "Change tool", "y")
    (memory,) = brain.list().items
    assert (memory.summary, memory.tags) == ("Use uv.", ["kept"])


def test_there_is_colour_at_a_terminal(brain):
    brain.teach("Use uv.")
    with Cli(NO_COLOR="").terminal("recall", "uv") as child:
        child.expect_exact("\x1b[36m[fact]")


@pytest.mark.usefixtures("no_hosts_on_path")
def test_the_first_run_wires_imports_scans_reviews_and_recalls(cli, home):
    transcript = home / ".claude" / "projects" / "p" / "s.jsonl"
    transcript.parent.mkdir(parents=True)
    (home / ".claude" / "CLAUDE.md").write_text(
        "- Install packages with uv.\n- Write tests first.\n"
    )
    said = {"role": "user", "content": "No, from now on never force-push to main."}
    transcript.write_text(
        json.dumps({"type": "user", "uuid": "u", "sessionId": "s", "message": said})
    )
    with cli.terminal("init") as child:
        child.expect_exact("Claude Code: ")
        answer(child, "d for the diff]", "d")
        assert "+++" not in child.before
        child.expect_exact("+++")
        answer(child, "d for the diff]", "y")
        answer(child, "Bring them into the inbox?", "y")
        answer(child, "Look for your corrections", "y")
        answer(child, "force-push", "")
        answer(child, "Review 2 candidates now, in 1 decision?", "y")
        answer(child, "> ", "a")
        child.expect_exact('$ cyberbrain recall "write tests first"')
        child.expect_exact("Write tests first.")
    assert "cyberbrain" in (home / ".claude" / "settings.json").read_text()
    with cli.terminal("init") as child:
        child.expect_exact("2 memories")
