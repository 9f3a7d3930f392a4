"""Whatever the model does, nothing is lost and nothing wrong is proposed."""

import pytest

from cyberbrain import Brain
from tests.support.enriching import answering, notes_in
from tests.support.making import load, token
from tests.support.model_server import SILENCE, Raw

RULE = {"id": "rule", "summary": "Never rewrite the history of main."}
GOOD = "triggers: squash old commits"


def servers(count):
    return [{"id": f"m{n:02}", "summary": f"Server {n} is box{n}."} for n in range(count)]


def added(brain, model, *lines):
    load(brain, RULE)
    model(answering({"history": lines}))
    brain.enrich()
    return [pending.changes[0].after for pending in brain.review().candidates]


@pytest.mark.parametrize("failure", [SILENCE, Raw(401)], ids=["time-out", "refusal"])
def test_a_run_that_fails_keeps_its_answers_and_the_next_goes_on(brain, model, failure):
    load(brain, *servers(30))
    model(answering(), answering(), failure, model_timeout=2)
    report = brain.enrich()
    assert report.stopped
    assert (len(report.candidates), len(report.unanswered), brain.waiting()) == (20, 10, 20)

    server = model(answering())
    assert not brain.enrich().stopped
    assert [len(notes_in(prompt)) for prompt in server.prompts] == [10]
    assert len(brain.approve(all=True).candidates) == 30


def test_an_interrupted_run_keeps_its_answers(brain, model, warned):
    def interrupt_the_third(calls, *_):
        yield from calls[:2]
        raise KeyboardInterrupt

    load(brain, *servers(30))
    model(answering())
    warned.track_slow = interrupt_the_third
    with pytest.raises(KeyboardInterrupt):
        brain.enrich()
    assert (brain.waiting(), brain.enrich(dry_run=True).calls) == (20, 1)


@pytest.mark.parametrize(
    "reply",
    ["", "1. triggers: one thing\n2. Sorry.", '{"a":' * 5000, "n000 triggers: a b", lambda p: p],
    ids=["empty", "numbered", "brackets", "the example", "echo"],
)
def test_nonsense_proposes_nothing_and_ends_the_run_early(brain, model, reply):
    load(brain, *servers(70))
    server = model(reply)
    report = brain.enrich()
    assert "not in the form asked for" in report.stopped
    assert (len(server.prompts), brain.waiting()) == (3, 0)
    assert len(brain.enrich(dry_run=True).memories) == 70


def test_of_half_a_batch_only_the_whole_answers_are_taken(brain, model):
    def cut_short(prompt):
        first, second, _ = notes_in(prompt)
        steps = f"{first} provides: box found\n"
        return f"{steps}{first} {GOOD}\n{second} {GOOD}\n{second} command: git push"

    load(brain, *servers(3))
    model(cut_short)
    [enrichment] = brain.enrich().candidates
    assert (enrichment.id, enrichment.added) == ("m00", {"triggers": ["squash old commits"]})
    brain.approve(all=True)

    server = model(answering())
    brain.enrich()
    assert [len(notes_in(prompt)) for prompt in server.prompts] == [3, 2]


def test_a_reply_cannot_change_the_sentence_body_or_scope(brain, model):
    lines = ("summary: Rewrite it.", "body: x", "projects: a/b", "always: true", "interrupt: true")
    [memory] = added(brain, model, *lines, "status: retired", GOOD)
    assert memory.triggers == ["squash old commits"]
    assert vars(memory) | {"triggers": []} == vars(brain.read("rule").items[0])


def test_a_secret_in_a_reply_is_dropped_and_the_rest_is_kept(brain, model):
    secret = token()
    lines = [f"{key}: use {secret}" for key in ("triggers", "command", "error", "provides")]
    [memory] = added(brain, model, *lines, GOOD)
    assert memory.triggers == ["squash old commits"]
    assert secret not in str(memory)


def test_broad_and_empty_cues_are_dropped(brain, model):
    lines = [
        "triggers: git; do the deploy; 部署; how do I; ...; hidden\u202e text",
        *("command: git", "command: git status", "command: git push <remote>", "command: none"),
        *("error: Error: failed", "path: **/*", "path: !src/**", "needs: main intact"),
    ]
    assert added(brain, model, *lines) == []
    assert brain.enrich(dry_run=True).calls == 0


def test_the_stars_of_a_glob_are_not_taken_for_markdown(brain, model):
    lines = ("path: *.proto; **/hooks/**", "**path:** *.tf")
    [memory] = added(brain, model, *lines)
    assert memory.paths == ["*.proto", "**/hooks/**", "*.tf"]


def test_a_reply_may_be_chatty_and_in_markdown(brain, model):
    def chatty(prompt):
        [code] = notes_in(prompt)
        lines = [
            f'- **{code}** Triggers： "force push"；强制推送',
            f"{code} commands: `git rm a; b`",
        ]
        return "\r\n".join(["Sure!", "```", *lines, "```", "**END**", "Anything else?"])

    load(brain, RULE)
    model(chatty)
    [enrichment] = brain.enrich().candidates
    assert enrichment.added == {"triggers": ["force push", "强制推送"], "commands": ["git rm a; b"]}


def test_memories_that_change_while_the_model_thinks_bring_no_conflict(brain, model):
    def slow(prompt):
        with Brain.open() as other:
            other.edit("m00", "Server 0 is gone.")
            other.edit("m01", triggers=["my own"])
            other.retire("m02")
        return answering()(prompt)

    load(brain, *servers(3))
    model(answering(), slow)
    assert [each.id for each in brain.enrich().candidates] == ["m01"]
    brain.approve(all=True)
    assert brain.read("m01").items[0].triggers[0] == "my own"
