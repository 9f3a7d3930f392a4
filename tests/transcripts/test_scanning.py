import json
import secrets
import subprocess
from dataclasses import asdict
from datetime import date

import pytest

from cyberbrain.errors import BrainWarning, InputError, NoBrainError, StoreError
from cyberbrain.transcripts import scan
from tests.transcripts import writers
from tests.transcripts.writers import claude, codex

RULE = "Never force-push to main."
TASK = "Tidy the branch history."


def checkout(folder, remote):
    subprocess.run(["git", "init", "-q", folder], check=True)
    subprocess.run(["git", "-C", folder, "remote", "add", "origin", remote], check=True)
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "write",
    [write for write, agent in writers.AGENT_OF.items() if agent != "chatgpt"],
    ids=lambda write: write.__name__,
)
def test_each_host_is_found_in_its_usual_place_and_left_untouched(write, home):
    write(home, "s", [TASK, RULE])
    before = contents(home)

    report = scan(None)

    assert [(s.text, s.agent, s.lasting) for s in report.signals] == [
        (RULE, writers.AGENT_OF[write], True)
    ]
    assert (report.files, report.messages, report.skipped_records) == (1, 2, 0)
    assert contents(home) == before


@pytest.mark.parametrize(
    "variable, write, target",
    [
        ("CLAUDE_CONFIG_DIR", claude, ".claude"),
        ("CODEX_HOME", codex, ".codex"),
        ("GEMINI_CLI_HOME", writers.gemini, ""),
        ("CURSOR_CONFIG_DIR", writers.cursor, ".cursor"),
        ("COPILOT_HOME", writers.copilot, ".copilot"),
        ("XDG_DATA_HOME", writers.opencode_1, ".local/share"),
        ("OPENCODE_DB", writers.opencode_2, ".local/share/opencode/opencode.db"),
    ],
)
def test_a_hosts_own_variable_moves_its_place(variable, write, target, tmp_path, monkeypatch):
    write(tmp_path / "elsewhere", "s", [RULE])
    monkeypatch.setenv(variable, str(tmp_path / "elsewhere" / target))

    assert [signal.text for signal in scan(None).signals] == [RULE]


def test_repeats_are_grouped_across_agents_and_wordings_and_come_first(home):
    claude(home, "a", [TASK, "No, use uv instead of pip.", RULE, "revert that", "revert that"])
    claude(home, "b", [TASK, "I told you, use uv instead of pip"])
    codex(home, "c", [TASK, "Always use uv, not pip."])
    codex(home, "d", [TASK, "Use pip instead of uv."])

    first, *others, last = scan(None).signals

    assert (first.count, first.conversations, first.lasting) == (3, 3, True)
    assert sorted(first.message_ids) == ["a-1", "b-1", "c-1"]
    assert first.telling == "You said this 3 times, to Claude Code and Codex"
    assert {signal.text for signal in others} == {RULE, "Use pip instead of uv."}
    assert (last.text, last.lasting) == ("revert that", False)


def test_copies_count_once(home):
    said = [TASK, RULE]
    original = claude(home, "a", said)
    original.with_name("fork.jsonl").write_bytes(original.read_bytes())
    writers.codex_legacy(home, "b", said)
    writers.codex_legacy(home, "c", said, forked_from_id="b")
    writers.codex_compressed(home, "d", said)
    codex(home, "d", said)
    for write in (writers.gemini, writers.gemini_document, writers.cursor, writers.cursor_editor):
        write(home, "e", said)
    writers.opencode_2(home, "f", said)
    writers.opencode_2(home, "g", said, fork="f")

    (signal,) = scan(None).signals

    assert signal.count == 6


def test_the_project_is_the_git_remote_unless_it_was_said_in_several(home, tmp_path):
    portal = checkout(tmp_path / "one", "git@github.com:acme/portal.git")
    billing = checkout(tmp_path / "two", "https://github.com/acme/billing")
    claude(home, "a", [RULE, "Always pin versions."], portal / "src")
    codex(home, "b", [RULE], billing)
    codex(home, "c", ["Never log tokens."], "C:\\code\\gone")
    codex(home, "d", ["Always reply in French."], tmp_path / "work")

    assert {signal.text: signal.project for signal in scan(None).signals} == {
        RULE: None,
        "Always pin versions.": "acme/portal",
        "Never log tokens.": "gone",
        "Always reply in French.": None,
    }


def test_agent_and_since_narrow_the_scan(home):
    claude(home, "a", [RULE])
    codex(home, "b", [RULE])

    assert scan(None, [home], agent="Claude Code").signals[0].agents == ["claude-code"]
    assert scan(None, since=date(2026, 7, 31)).signals[0].count == 2
    assert scan(None, since=date(2026, 8, 3)).signals == []
    with pytest.raises(InputError, match="claude-code, codex"):
        scan(None, agent="clippy")


def test_damaged_and_cut_off_lines_are_skipped_and_counted(home):
    path = claude(home, "a", [RULE])
    junk = b'\xff\xfe?\n[1]\n\n{"type":"novel"}\n' + b"[" * 5000 + b"\n"
    path.write_bytes(path.read_bytes() + junk + b'{"type":"user","message":{"content":"Nev')

    report = scan(None)

    assert ([signal.text for signal in report.signals], report.skipped_records) == ([RULE], 4)


@pytest.mark.parametrize(
    "write",
    [
        writers.claude,
        writers.codex,
        writers.gemini,
        writers.cursor,
        writers.copilot,
        writers.vscode,
    ],
)
def test_a_hosts_routine_records_are_not_reported_whatever_their_type(write, home):
    path = write(home, "a", ["Add a dependency.", RULE])
    routine = b'{"type":"cost-state"}\n{"type":"world_state","payload":{}}\n{"$patch":{}}\n'
    path.write_bytes(path.read_bytes() + routine + b'{"type":"not.invented.yet"}\n')

    report = scan(None)

    assert (report.messages, report.skipped_records) == (2, 0)


def test_a_cut_off_export_gives_the_conversations_before_the_cut(home):
    chats = [writers.chatgpt_conversation(name, [RULE]) for name in "ab"]
    path = writers.document(home / "conversations.json", chats)
    path.write_bytes(path.read_bytes()[:-50])

    report = scan(None, [path])

    assert (report.signals[0].message_ids, report.skipped_records) == (["a-0"], 1)


@pytest.mark.parametrize(
    "start", [b"SQLite format 3\0", b"PK\3\4", b"\x28\xb5\x2f\xfd", b"# Notes"]
)
def test_an_unreadable_file_is_named_and_hides_no_other(start, home):
    bad = home / "bad"
    bad.write_bytes(start + b"\xff" * 200)

    with pytest.warns(BrainWarning, match="Skipped .*bad"):
        report = scan(None, [bad, claude(home, "a", [RULE])])
    assert (len(report.signals), [file.path for file in report.skipped_files]) == (1, [str(bad)])
    with pytest.raises(InputError, match=r"Cannot scan .*bad"):
        scan(None, [bad])


def test_a_missing_path_or_brain_is_an_error(home):
    with pytest.raises(InputError, match="no file or folder"):
        scan(None, [home / "missing"])
    with pytest.raises(NoBrainError):
        scan(None, propose=True)


def test_a_report_holds_no_secret_and_none_of_the_conversation(home):
    token = "ghp_" + secrets.token_hex(18)
    claude(
        home,
        "a",
        [TASK, f"Always use the token {token} for releases.", f"I was at the dentist. {RULE}"],
    )

    report = scan(None)

    assert {signal.text: signal.secret for signal in report.signals} == {
        "Always use the token [redacted] for releases.": True,
        RULE: False,
    }
    assert not any(word in str(asdict(report)).lower() for word in (token, "dentist", "tidy"))


class Model:
    def __init__(self, reply):
        self.reply, self.prompts = reply, []

    def ask(self, prompt):
        self.prompts.append(prompt)
        if isinstance(self.reply, Exception):
            raise self.reply
        return self.reply


def verdict(number, name, *rules):
    return {"message": number, "verdict": name, "rules": rules}


def test_a_model_judges_and_rewords_the_shortlist_and_sees_no_secret_or_paste(home):
    token = "ghp_" + secrets.token_hex(18)
    doubtful = "Fix the export. By the way, timestamps must be stored in UTC."
    said = [
        f"{RULE}\n```\na log\n```",
        "Always show the menu.",
        "Don't use italics.",
        doubtful,
    ]
    claude(home, "a", [TASK, *said, f"Always use {token} here.", said[0]])
    reply = [
        verdict(1, "rule", "Do not force-push to the main branch."),
        verdict(2, "none"),
        verdict(3, "once"),
        verdict(4, "rule", "Store timestamps in UTC."),
        verdict(5, "none"),
    ]
    model = Model(f"Here you are: {json.dumps(reply)}")

    signals = scan(None, model=model).signals

    assert [(signal.text, signal.lasting, signal.count) for signal in signals] == [
        ("Do not force-push to the main branch.", True, 2),
        ("Store timestamps in UTC.", True, 1),
        ("Don't use italics.", False, 1),
    ]
    [prompt] = model.prompts
    assert prompt.count(RULE) == 1
    assert not any(text in prompt for text in (token, "a log", TASK))


@pytest.mark.parametrize(
    "reply",
    [
        StoreError("It timed out."),
        "",
        "I cannot help with that.",
        '[{"message": 1, "verdict": "rule", "rules": ["Never force-push',
        [verdict(2, "none"), verdict([1], "none"), 7],
        [verdict(1, "maybe")],
        [verdict(1, "rule")],
        [verdict(1, "rule", {"text": RULE})],
        [verdict(1, "rule", "Always force-push to main.")],
        [verdict(1, "rule", "Never force-push to main or release/2.")],
        [verdict(1, "rule", "Water the plants on Sundays.")],
        [verdict(1, "rule", f"Never force-push to main with ghp_{secrets.token_hex(18)}.")],
        [verdict(1, "rule", "force-push main " * 20)],
    ],
    ids=range(13),
)
def test_an_unusable_verdict_leaves_what_the_cues_found(reply, home):
    claude(home, "a", [RULE])
    model = Model(json.dumps(reply) if isinstance(reply, list) else reply)

    with pytest.warns(BrainWarning, match="1 message got no usable verdict"):
        [signal] = scan(None, model=model).signals

    assert (signal.text, signal.lasting) == (RULE, True)


def test_half_a_batch_is_used_and_the_rest_is_kept(home):
    claude(home, "a", ["Always show the menu.", RULE])
    cut_off = json.dumps([verdict(1, "none"), verdict(2, "rule", "Never force-push.")])[:-12]

    with pytest.warns(BrainWarning, match="1 message got no usable verdict"):
        assert [signal.text for signal in scan(None, model=Model(cut_off)).signals] == [RULE]


def test_a_zip_of_an_unknown_version_is_a_clear_error(brain, home):
    file = writers.chatgpt_zipped(home, "s", ["Hello."])
    data = bytearray(file.read_bytes())
    data[data.index(b"PK\x01\x02") + 6] = 250
    file.write_bytes(data)
    with pytest.raises(InputError, match="zip file version"):
        brain.scan([file])


@pytest.mark.parametrize(
    "text",
    [
        "I told you, never do that",
        "以后别这样了",
        "From now on:\n```\nmake lint\n```",
        "Never push in that case.",
        "Never do that in production.",
        "Never deploy " + "the-very-long-name-of-a-service and " * 6 + "the rest unless I ask",
    ],
    ids=range(6),
)
def test_words_that_do_not_stand_alone_are_proposed_only_reworded(text, brain, home):
    claude(home, "a", [TASK, text])

    report = brain.scan(propose=True)

    [signal] = report.signals
    assert signal.incomplete and not report.proposed
    with pytest.raises(InputError, match="Reword"):
        brain.propose_signal(signal)
    assert brain.propose_signal(signal, text=RULE).status == "pending"


def test_a_message_with_several_rules_gives_a_candidate_for_each(brain, home):
    claude(home, "a", [TASK, f"No. Always use pnpm. {RULE} Again: never force-push to main!"])

    report = brain.scan(propose=True)

    assert ([signal.count for signal in report.signals], len(report.proposed)) == ([1, 1], 2)


def test_a_chat_participant_is_not_part_of_the_sentence(home):
    writers.vscode(home, "a", [TASK, f"@workspace No, {RULE}"])

    assert [signal.text for signal in scan(None).signals] == [RULE]
