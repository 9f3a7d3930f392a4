import secrets
import subprocess
import sys

import pytest

from cyberbrain.domain.policy import AUTO_APPROVALS
from cyberbrain.errors import SecretError
from tests.transcripts.writers import claude, codex

TASK = "Can you add a dependency for parsing YAML?"
RULE = "Always use uv instead of pip."
OTHER = "Never force-push to main."


def everything_in(brain):
    command = ["git", "-C", brain.location, "log", "--all", "--patch"]
    return subprocess.check_output(command, encoding="utf-8")


def files(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def test_it_lists_repeats_first_before_there_is_a_brain(cli, home):
    claude(home, "a", [TASK, "Never print \x1b[2J in logs.", RULE])
    codex(home, "b", [RULE])

    shown = cli("scan").stdout

    assert f"1. {RULE}\n   You said this 2 times, to Claude Code and Codex" in shown
    assert "\x1b" not in shown
    assert not (home / "cyberbrain").exists()
    assert cli.json("scan", "--propose", code=3)["error"]


def test_a_plain_scan_writes_nothing(cli, brain, home):
    brain.teach(OTHER)
    claude(home, "a", [TASK, RULE, OTHER])
    before = files(home)

    found = cli.json("scan", "--agent", "claude-code", "--since", "2026-01-01", "--yes")

    assert [
        (s["text"], s["agent"], s["lasting"], s["count"], s["message_ids"])
        for s in found["signals"]
    ] == [
        (RULE, "claude-code", True, 1, ["a-1"]),
        (OTHER, "claude-code", True, 1, ["a-2"]),
    ]
    assert files(home) == before


@pytest.mark.parametrize("arguments", [["--since", "soon"], ["--agent", "clippy"], ["missing"]])
def test_bad_arguments_are_refused(arguments, cli):
    assert cli.json("scan", *arguments, code=2)["error"]["message"]


def test_propose_raises_one_scoped_sentence_for_each_lasting_signal(cli, brain, home):
    token = "ghp_" + secrets.token_hex(18)
    said = [TASK, f"I was at the dentist. {RULE}", "wrong branch", f"Always use {token} here."]
    claude(home, "a", said, "/gone/portal")

    done = cli("scan", "--propose")

    (pending,) = brain.review().candidates
    assert (pending.summary, pending.source) == (RULE, "scan")
    assert pending.changes[0].after.projects == ["portal"]
    assert "Held back 1 with a secret" in done.stderr
    assert token not in done.stdout + done.stderr
    assert not any(
        word in everything_in(brain) for word in (token, "dentist", "parsing", "wrong branch")
    )


def test_a_second_scan_raises_neither_a_waiting_nor_a_rejected_candidate(brain, home):
    claude(home, "a", [RULE, OTHER])
    first, _ = brain.scan(propose=True).proposed
    brain.reject(first.candidate)
    codex(home, "b", [RULE, OTHER])

    again = brain.scan(propose=True).proposed

    assert [(p.status, p.changed) for p in again] == [("rejected", False), ("pending", False)]
    assert len(brain.review().candidates) == 1


def test_no_policy_approves_a_scanned_candidate(brain, home):
    brain.set_policy(auto_approve=AUTO_APPROVALS)
    claude(home, "a", [RULE])

    assert [proposal.status for proposal in brain.scan(propose=True).proposed] == ["pending"]
    assert brain.propose(OTHER, kind="preference").status == "approved"


def test_a_memory_that_says_it_already_gains_the_missed_trigger(brain, home):
    known = brain.teach("Use uv instead of pip.", triggers=["install"])
    claude(home, "a", [TASK, RULE])

    (signal,) = brain.scan().signals
    brain.approve(brain.propose_signal(signal).candidate)

    assert (signal.memory, signal.trigger) == (known.id, "add a dependency")
    assert brain.read(known.id).items[0].triggers == ["install", "add a dependency"]
    assert [item.id for item in brain.catalog(TASK).items] == [known.id]
    assert [proposal.status for proposal in brain.scan(propose=True).proposed] == ["known"]


def test_a_memory_that_says_the_opposite_is_flagged_and_not_taken_for_it(brain, home):
    brain.teach("Always force-push to main.")
    claude(home, "a", [OTHER])

    report = brain.scan(propose=True)

    assert report.signals[0].memory is None
    assert report.proposed[0].similar[0].relation == "conflict"


def test_a_masked_signal_can_be_proposed_only_in_other_words(brain, home):
    claude(home, "a", [f"Always use ghp_{secrets.token_hex(18)} for releases."])
    (signal,) = brain.scan().signals

    with pytest.raises(SecretError):
        brain.propose_signal(signal)
    assert brain.propose_signal(signal, text="Release with the vault's token.").status == "pending"


def test_at_a_terminal_signals_are_picked_and_reworded(cli, brain, home):
    claude(home, "a", [RULE, OTHER, "Never log phone numbers.", "Always reply in French."])
    answers = [
        ("Propose which", "9"),
        ("from 1 to 4.*Propose which", "1-2, 4"),
        ("other words", ""),
        ("Proposed.*other words", f"Push with ghp_{secrets.token_hex(18)}"),
        ("Not proposed.*other words", "不要强推 main"),
        ("Proposed.*other words", "-"),
    ]

    with cli.terminal("scan") as terminal:
        for question, answer in answers:
            terminal.expect(question)
            terminal.sendline(answer)

    assert {pending.summary for pending in brain.review().candidates} == {RULE, "不要强推 main"}


def test_at_a_terminal_enter_proposes_nothing(cli, brain, home):
    claude(home, "a", [RULE])

    with cli.terminal("scan") as terminal:
        terminal.expect("Propose which")
        terminal.sendline("")

    assert brain.review().candidates == []


def test_distill_rewords_with_the_configured_model(cli, home):
    claude(home, "a", [RULE])
    reply = '[{"message": 1, "verdict": "rule", "rules": ["Use uv, never pip."]}]'
    model = f"import sys; sys.stdin.read(); print({reply!r})"
    cli("config", "model-command", "--", sys.executable, "-c", model)

    assert cli.json("scan", "--distill")["signals"][0]["text"] == "Use uv, never pip."
