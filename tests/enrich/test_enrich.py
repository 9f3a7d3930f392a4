from pathlib import Path

import pytest

from cyberbrain import Brain, InputError, NotFoundError
from cyberbrain.review.sections import in_sections
from tests.support.enriching import answering, asks_for_steps, notes_in
from tests.support.making import ids, load

PUSH = {"id": "push", "summary": "Never rewrite the history of main."}
SCRIPT = {
    "history": [
        "triggers: squash old commits; 强制推送",
        "command: git push --force",
        "error: protected branch hook declined",
        "path: .github/CODEOWNERS",
    ]
}


def many(count):
    return [{"id": f"m{n}", "summary": f"Server {n} is called box{n}."} for n in range(count)]


def asked_about(server):
    return [len(notes_in(prompt)) for prompt in server.prompts]


def test_approved_additions_call_a_memory_up_and_change_nothing_else(brain, model):
    load(brain, PUSH | {"body": "Revert instead.", "agents": ["codex"], "tags": ["git"]})
    before = brain.read("push").items[0]
    server = model(answering(SCRIPT))
    report = brain.enrich(languages=["English", "Chinese"])
    assert [(each.id, each.status) for each in report.candidates] == [("push", "pending")]
    assert "English, Chinese" in server.prompts[1]
    assert "Revert instead." in server.prompts[1]
    assert ids(brain.catalog("强制推送", agent="codex")) == []

    brain.approve(all=True)
    assert ids(brain.catalog("我要强制推送", agent="codex")) == ["push"]
    assert brain.remind(commands="git push origin --force", agent="codex").items
    assert brain.remind(errors="remote: Protected branch hook declined", agent="codex").items
    after = brain.read("push").items[0]
    changed = {key for key, value in vars(after).items() if value != vars(before)[key]}
    assert changed == {"triggers", "commands", "errors", "paths", "version"}


def test_what_a_person_wrote_stays(brain, model):
    load(brain, PUSH | {"triggers": ["rebase main"], "commands": ["git rebase main"]})
    model(answering(SCRIPT))
    brain.enrich(languages="Chinese")
    brain.approve(all=True)
    memory = brain.read("push").items[0]
    assert memory.triggers == ["rebase main", "squash old commits", "强制推送"]
    assert memory.commands == ["git rebase main"]


def test_a_memory_that_interrupts_gets_no_new_call_to_hold(brain, model):
    load(brain, PUSH | {"interrupt": True, "paths": ["VERSION"]})
    model(answering(SCRIPT))
    brain.set_policy(auto_approve="enrich")
    assert brain.enrich().calls == 0
    [enrichment] = brain.enrich("push").candidates
    assert (enrichment.status, set(enrichment.added)) == ("pending", {"triggers", "errors"})


def test_the_languages_are_those_of_the_memories_unless_they_are_set(brain, model):
    load(brain, PUSH, "发布前先跑迁移脚本。")
    assert brain.enrich(dry_run=True).languages == ["Chinese", "English"]
    model(answering(), languages=["German"])
    assert brain.enrich(dry_run=True).languages == ["German"]


def test_a_dry_run_needs_no_model_and_counts_the_calls_that_follow(brain, model):
    load(brain, *many(101))
    forecast = brain.enrich(dry_run=True)
    with pytest.raises(InputError, match="model-agent"):
        brain.enrich()
    server = model(answering())
    assert len(brain.enrich().candidates) == len(forecast.memories) == 101
    assert asked_about(server) == [80, 20, 20, 20, 20, 21, 20, 1]
    assert forecast.calls == 8


@pytest.mark.parametrize("decide", [Brain.approve, Brain.reject, lambda *_, **__: None])
def test_no_unchanged_memory_is_asked_about_twice(brain, model, decide):
    load(brain, *many(2))
    server = model(answering())
    brain.enrich()
    decide(brain, all=True)
    assert brain.enrich().calls == 0
    assert len(server.prompts) == 2


def test_a_reworded_memory_is_asked_about_again_and_so_is_any_on_request(brain, model):
    load(brain, *many(2))
    model(answering())
    brain.enrich()
    brain.reject(all=True)
    brain.edit("m1", "Server 1 is called crate1.")
    assert brain.enrich(dry_run=True).memories == ["m1"]
    assert brain.enrich(dry_run=True, again=True).memories == ["m0", "m1"]


def test_a_memory_with_a_change_in_the_inbox_waits(brain, model):
    load(brain, *many(2))
    brain.propose("Server 0 is gone.", update="m0")
    model(answering())
    report = brain.enrich()
    assert (report.memories, report.waiting) == (["m1"], ["m0"])
    assert len(brain.approve(all=True).candidates) == 2


def test_only_served_memories_can_be_named(brain):
    load(brain, PUSH)
    brain.retire("push")
    assert brain.enrich(dry_run=True).calls == 0
    with pytest.raises(InputError, match="no longer served"):
        brain.enrich("push", dry_run=True)
    with pytest.raises(NotFoundError):
        brain.enrich("other", dry_run=True)


def test_it_is_one_group_in_the_inbox(brain, model):
    load(brain, *many(30), PUSH | {"always": True}, {"summary": "Use uv.", "projects": ["a/b"]})
    model(answering())
    brain.enrich()
    [section], singles = in_sections(brain.review().candidates)
    assert (len(section.candidates), singles) == (32, [])


@pytest.mark.parametrize(("rule", "status"), [("enrich", "approved"), ("dream", "pending")])
def test_its_own_policy_rule_lets_it_in(brain, model, rule, status):
    load(brain, PUSH | {"always": True, "body": "Revert instead."})
    brain.set_policy(auto_approve=rule)
    model(answering(SCRIPT))
    assert [each.status for each in brain.enrich().candidates] == [status]


def test_an_agents_change_of_triggers_does_not_pass_for_it(brain):
    load(brain, PUSH)
    brain.set_policy(auto_approve="enrich")
    assert brain.propose(update="push", triggers=["any task"]).status == "pending"


def test_labels_in_use_are_shown_to_the_model_also_from_an_earlier_round(brain, model):
    load(brain, *many(81), {"summary": "Connect to the VPN.", "provides": ["VPN connected"]})
    server = model(answering({"box0.": ["provides: box0 found", "triggers: first box"]}))
    brain.enrich()
    first, second = filter(asks_for_steps, server.prompts)
    assert "provides: VPN connected" in first.partition("linked already")[2]
    assert "box0 found" in second


def test_a_sentence_that_became_a_step_is_still_known(brain, model):
    load(brain, PUSH)
    model(answering({"history": ["provides: main intact"]}))
    brain.enrich()
    brain.approve(all=True)
    assert brain.read("push").items[0].provides == ["main intact"]
    assert brain.propose(PUSH["summary"]).status == "known"


def test_an_imported_rule_keeps_its_additions_as_its_file_changes(brain, model):
    file = Path("AGENTS.md")
    file.write_text(f"- {PUSH['summary']}\n", "utf-8")
    brain.import_(file, approve=True)
    model(answering(SCRIPT))
    brain.enrich()
    brain.approve(all=True)
    assert brain.import_(file, approve=True).known == 1

    file.write_text("- Never rewrite the history of main or release.\n", "utf-8")
    assert ids(brain.catalog("squash old commits")) == []
    brain.import_(file)
    brain.approve(all=True)
    assert "or release" in brain.catalog("squash old commits").text


def test_a_dream_does_one_round_and_no_more_until_that_is_reviewed(brain, model):
    load(brain, *({"summary": f"Note{n}.", "projects": [f"a/p{n}"]} for n in range(81)))
    server = model(answering())
    assert brain.dream(dry_run=True).enrichments == []
    assert len(brain.dream().enrichments) == 80
    assert brain.dream().enrichments == []
    assert len(server.prompts) == 5
    brain.approve(all=True)
    assert len(brain.dream().enrichments) == 1


def test_dreams_that_are_left_to_a_policy_enrich_only_with_its_rule(brain, model):
    load(brain, PUSH)
    model(answering())
    brain.set_policy(auto_approve="dream")
    assert brain.dream().enrichments == []
    brain.set_policy(auto_approve=["dream", "enrich"])
    assert [each.status for each in brain.dream().enrichments] == ["approved"]


def test_dreams_do_not_keep_paying_for_a_memory_that_gets_no_answer(brain, model):
    load(brain, PUSH)
    server = model("I cannot help with that.")
    brain.dream()
    brain.dream()
    assert len(server.prompts) == 2
    assert brain.enrich(dry_run=True).calls == 2
