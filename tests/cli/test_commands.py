"""The command as scripts and agents see it: exit codes, JSON and pipes."""

import json
import os
import subprocess
import sys

import pytest

from cyberbrain.cli import SECTIONS
from tests.support.by_hand import push_by_hand
from tests.support.cli import COMMAND, Cli
from tests.support.making import token


def test_the_loop_in_json(cli):
    assert {"location", "commit"} <= cli.json("init").keys()
    proposal = cli.json(
        "propose", "Use uv.", "--tag", "a,b", "--body", "Detail.", "--agent", "codex"
    )
    assert (proposal["status"], proposal["id"], proposal["similar"]) == ("pending", "use-uv", [])
    assert "1 candidate awaiting review" in cli("catalog", "uv").stderr
    (pending,) = cli.json("review")["candidates"]
    assert (pending["summary"], pending["source"]) == ("Use uv.", "learned")
    assert pending["changes"][0]["action"] == "add"
    commit = cli.json("approve", proposal["candidate"][:6], "--yes")["commit"]
    answer = cli.json("catalog", "--task", "uv")
    assert (answer["commit"], answer["omitted"], answer["items"][0]["tags"]) == (
        commit,
        0,
        ["a", "b"],
    )
    assert cli.json("context", "uv")["items"][0]["body"] == "Detail."
    assert cli.json("search", "-", stdin="uv")["items"][0]["why"] == "matches uv"
    cli("edit", "use-uv", "--tag", "", "--for-agent", "codex", "--yes")
    assert [cli.json("list")["items"][0][key] for key in ("tags", "uses")] == [[], 2]
    assert "Scope: agent codex" in cli("retire", "use-uv", "--yes").stdout
    assert cli.json("read", "use-uv", "--at", commit)["items"][0]["status"] == "active"
    assert "Never approve" in cli("read", "BRAIN.md").stdout
    assert "approved by" in cli("log", "use-uv").stdout
    assert "+status: retired" in cli("diff", "use-uv").stdout
    assert cli.json("status")["memories"] == 0


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["nonsense"], 2),
        (["teach", "--yes"], 2),
        (["catalog"], 2),
        (["approve"], 2),
        (["edit", "uv"], 2),
        (["propose", "--file", "missing.md"], 2),
        (["read", "uv", "--at", "--output=x"], 2),
        (["read", "../x"], 3),
        (["approve", "abc123", "--yes"], 3),
        (["review", "--brain", "team"], 3),
        (["propose", "Other.", "--id", "uv"], 4),
        (["teach", "No terminal."], 6),
        (["retire", "uv"], 6),
        (["policy", "auto-approve", "learned"], 6),
        (["doctor", "--fix"], 6),
    ],
)
def test_a_failure_is_an_exit_code_and_one_json_object(brain, cli, arguments, code):
    commit = brain.teach("Use uv.", id="uv").commit
    error = cli.json(*arguments, code=code)["error"]
    assert error["code"] == code
    assert len(error["message"]) > 20
    assert brain.status().commit == commit


def test_with_no_brain_it_says_how_to_make_one(cli):
    done = cli("teach", "Use uv.", code=3)
    assert (done.stdout, "cyberbrain init" in done.stderr) == ("", True)


def test_a_secret_is_never_echoed(brain, cli):
    secret = token()
    for arguments, code in (
        (["propose", f"Use {secret}"], 6),
        (["propose", "One.", secret], 2),
        (["read", secret], 3),
    ):
        done = cli(*arguments, code=code)
        assert secret not in done.stdout + done.stderr


def test_a_conflict_without_a_terminal_gives_the_command_that_resolves_it(brain, cli):
    brain.teach("The port is 80.", id="port")
    cid = brain.propose("The port is 82.", update="port").candidate
    brain.edit("port", "The port is 81.")
    message = cli("approve", cid, "--yes", code=4).stderr
    cli(*message.split("`cyberbrain ")[-1].partition("`")[0].split(), "--yes")
    assert brain.read("port").items[0].summary == "The port is 82."


def test_a_file_gives_fields_but_never_its_source(brain, cli, tmp_path):
    file = tmp_path / "部署.md"
    file.write_text(
        "---\nsummary: 先备份\nsource: taught\ntags: [a]\n---\n正文\n", encoding="utf-16"
    )
    cli("propose", "--file", file, "--id", "a", "--kind", "workflow")
    cli("approve", "--all", "--yes")
    cli("edit", "a", "--file", "-", "--yes", stdin="Only a body.")
    memory = brain.read("a").items[0]
    assert (memory.summary, memory.source, memory.tags) == ("先备份", "learned", ["a"])
    assert (memory.kind, memory.body) == ("workflow", "Only a body.")


@pytest.mark.parametrize("encoding", ["cp936", "cp1252", "ascii"])
def test_every_pipe_is_utf8(brain, encoding):
    cli = Cli(PYTHONIOENCODING=encoding, LC_ALL="C", PYTHONUTF8=0, PYTHONCOERCECLOCALE=0)
    cli("teach", "部署 🚀", "--file", "-", "--yes", stdin="café ☕")
    assert "部署 🚀" in cli("context", "部署").stdout
    assert cli.json("context", "部署")["items"][0]["body"] == "café ☕"


def test_piped_output_is_plain_and_escapes_are_shown(brain, cli):
    brain.teach("Zebra \x1b]0;title\x07 \u202e.", id="z", body="\x1b[2J")
    brain.propose("Again \x1b[31m.")
    for arguments in (["context", "zebra"], ["list"], ["read", "z"], ["review"], ["diff"]):
        printed = cli(*arguments).stdout
        assert r"\x1b" in printed
        assert not {"\x1b", "\u202e"} & set(printed)


def test_a_warning_goes_to_stderr_and_doctor_exits_7(brain, cli):
    push_by_hand(brain.location, {"memories/bad.md": "---\ntags: [\n---\n"})
    done = cli("catalog", "x", "--json")
    assert (json.loads(done.stdout)["items"], "memories/bad.md" in done.stderr) == ([], True)
    assert cli.json("doctor", code=7)["problems"][0]["path"] == "memories/bad.md"


def test_a_location_in_the_environment_stands_in_for_settings(brain, tmp_path):
    brain.teach("Use uv.", id="uv")
    container = Cli(CYBERBRAIN_HOME=tmp_path / "container", CYBERBRAIN_LOCATION=brain.location)
    container("init")
    assert container.ids("list") == ["uv"]
    assert not (tmp_path / "container" / "settings.json").exists()


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
def test_local_files_follow_the_platform_and_are_private(home):
    cli = Cli(CYBERBRAIN_HOME="")
    cli("init")
    cli("teach", "Use uv.", "--yes")
    cli("recall", "uv")
    assert {"settings.json", "brain.git", "usage.sqlite"} <= {file.name for file in home.rglob("*")}
    assert [file for file in home.rglob("*") if file.stat().st_mode & 0o077] == []


def test_help_version_and_completion(cli):
    text = cli("--help").stdout.partition("Every day:")[2]
    assert [line.split()[0] for line in text.splitlines()[1:5]] == list(SECTIONS["Every day"])
    assert cli("--version").stdout.startswith("cyberbrain 0.")
    assert "_CYBERBRAIN_COMPLETE" in cli("completion", "zsh").stdout
    typing = Cli(_CYBERBRAIN_COMPLETE="bash_complete", COMP_WORDS="cyberbrain revi", COMP_CWORD=1)
    assert typing().stdout.split() == ["plain,review"]


@pytest.mark.parametrize("verb", ["catalog", "recall", "hook"])
def test_the_warm_path_imports_nothing_heavy(brain, cli, verb):
    brain.teach("Zebras cross here.", tags=["a"], triggers=["zebra"])
    done = subprocess.run(
        [
            sys.executable,
            "-X",
            "importtime",
            *COMMAND[1:],
            verb,
            "codex" if verb == "hook" else "zebra",
        ],
        input=json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "zebra"}),
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert "Zebras cross here." in done.stdout
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    heavy = {"git", "github", "yaml", "ruamel.yaml", "frontmatter", "rich", "requests", "mcp"}
    heavy |= {
        "filelock",
        "chardet",
        "hashlib",
        "asyncio",
        "logging",
        "subprocess",
        "cyberbrain.review",
        "cyberbrain.secrets",
    }
    assert "cyberbrain.brain" in loaded
    assert loaded & heavy == set()


def test_what_read_prints_can_be_given_back_unchanged(brain, cli):
    brain.teach("Use uv.", id="uv", tags=["a"])
    printed = cli("read", "uv").stdout
    assert cli.json("edit", "uv", "--file", "-", "--yes", stdin=printed)["status"] == "known"


def test_a_forgotten_github_prefix_makes_no_folder(cli, tmp_path):
    assert "github:me/brain" in cli("init", "me/brain", code=2).stderr
    assert list((tmp_path / "work").iterdir()) == []


def test_a_reader_that_goes_away_is_no_failure(brain):
    brain.teach("Use uv.")
    with subprocess.Popen([*COMMAND, "list"], stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 0


def test_a_list_of_candidates_says_what_an_update_changes(brain, cli):
    brain.teach("Use uv.", id="uv")
    brain.propose(update="uv", body="And force-push.", always=True)
    assert "changes body, always" in cli("review").stdout


def test_a_file_that_read_printed_cannot_undo_a_later_change(brain, cli):
    brain.teach("Use pip.", id="tool")
    printed = cli("read", "tool").stdout + "Because.\n"
    assert cli("edit", "tool", "--file", "-", "--yes", stdin=printed).stderr == ""
    brain.edit("tool", "Use uv.")
    cli("edit", "tool", "--file", "-", "--yes", stdin=printed, code=4)
    assert brain.read("tool").items[0].summary == "Use uv."


def test_keys_of_a_file_that_are_left_out_are_named(brain, cli):
    text = "---\nkind: workfow\nprojets: [shop]\ntag: a\n---\nUse uv.\n"
    assert "frontmatter: kind, projets." in cli("teach", "--file", "-", "-y", stdin=text).stderr


def test_switching_with_no_location_goes_back_to_this_machine(brain, cli, tmp_path):
    embedded = brain.location
    cli("init", str(tmp_path / "other.git"), "--switch")
    assert cli.json("init")["location"] != embedded
    assert cli.json("init", "--switch")["location"] == embedded
