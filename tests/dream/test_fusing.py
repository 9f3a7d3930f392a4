import json
import random

import pytest

from benchmarks.dreaming import simulation
from cyberbrain import Brain
from cyberbrain.dream.neighbours import nearest_pairs
from cyberbrain.errors import ConflictError
from cyberbrain.text.likeness import relation
from tests.support.by_hand import push_by_hand
from tests.support.making import ids, load
from tests.support.tools import git

UV = {"id": "uv", "summary": "Install Python packages with uv, never pip."}
UV_AGAIN = {"id": "uv-again", "summary": "Always use uv instead of pip to install Python packages."}
UV_THIRD = {"id": "uv-third", "summary": "Use uv, not pip, to install Python packages."}
STAGING = [
    {"id": memory_id, "summary": summary, "tags": ["staging", "auth"], "triggers": [memory_id]}
    for memory_id, summary in {
        "address": "Staging signs in at https://sso.staging.example.com/login",
        "grant": "Granting roles on staging needs the `qa-admin` account.",
        "lifetime": "Staging roles expire after 7 days.",
    }.items()
]


def members(brain):
    return [fusion.members for fusion in brain.dream().candidates]


def fuse(brain):
    (fusion,) = brain.dream().candidates
    return fusion, brain.approve(fusion.candidate).commit


def test_facets_become_one_memory_that_loses_nothing(brain):
    load(brain, *STAGING, UV)
    brain.read(["address", "grant"])
    fusion, _ = fuse(brain)
    (fused,) = brain.read(fusion.id, track=False).items
    assert sorted(ids(brain.list())) == sorted([fusion.id, "uv"])
    assert all(memory["summary"] in fused.summary for memory in STAGING)
    assert "/login." not in fused.summary
    assert (fused.source, fused.tags) == ("dream", ["staging", "auth"])
    assert fused.triggers == ["address", "grant", "lifetime"]
    assert brain.usage()[fusion.id].uses == 2
    (original,) = brain.read("grant").items
    assert (original.status, original.merged_into) == ("consolidated", fusion.id)
    assert ids(brain.catalog("when do staging roles expire")) == [fusion.id]


def test_nothing_new_proposes_nothing_while_pending_or_after_approval(brain):
    load(brain, *STAGING)
    (fusion,) = brain.dream().candidates
    assert (fusion.status, len(brain.list().items)) == ("pending", 3)
    assert members(brain) == []
    brain.approve(fusion.candidate)
    assert members(brain) == []


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Copy data from prod to staging.", "Copy data from staging to prod."),
        ("The billing worker calls search.", "Search calls the billing worker."),
        ("把数据从生产库同步到测试库。", "把数据从测试库同步到生产库。"),
    ],
)
def test_the_same_words_in_opposite_roles_are_no_repeat(brain, a, b):
    load(brain, {"id": "a", "summary": a}, {"id": "b", "summary": b})
    assert members(brain) == []


def test_a_memory_is_in_one_pending_fusion_at_most(brain):
    load(brain, UV, UV_AGAIN)
    brain.dream()
    load(brain, UV_THIRD)
    assert members(brain) == []


def test_a_rejected_fusion_stays_rejected_even_with_a_newcomer(brain):
    load(brain, UV, UV_AGAIN)
    brain.reject(brain.dream().candidates[0].candidate)
    assert members(brain) == []
    load(brain, UV_THIRD)
    assert members(brain) == []


def test_a_fusion_rejected_for_now_comes_back(brain):
    load(brain, UV, UV_AGAIN)
    brain.reject(brain.dream().candidates[0].candidate, for_now=True)
    assert members(brain) == [["uv", "uv-again"]]


def test_a_revert_brings_the_originals_back_for_good(brain):
    load(brain, *STAGING)
    brain.revert(fuse(brain)[1])
    assert ids(brain.list()) == ["address", "grant", "lifetime"]
    assert members(brain) == []


def test_a_member_edited_meanwhile_makes_a_conflict(brain):
    load(brain, *STAGING)
    (fusion,) = brain.dream().candidates
    brain.edit("lifetime", "Staging roles expire after 30 days.")
    with pytest.raises(ConflictError, match="lifetime has changed"):
        brain.approve(fusion.candidate)
    assert len(brain.list().items) == 3


def test_a_later_fragment_joins_a_fusion(brain):
    load(brain, UV, UV_AGAIN)
    first, _ = fuse(brain)
    load(brain, UV_THIRD)
    second, _ = fuse(brain)
    assert second.members == [first.id, "uv-third"]
    assert ids(brain.list()) == [second.id]


def test_a_contradiction_inside_a_fusion_is_flagged_until_it_is_reworded(brain):
    load(brain, *STAGING)
    fusion, _ = fuse(brain)
    load(brain, STAGING[2] | {"id": "new", "summary": "Staging roles expire after 30 days."})
    report = brain.dream()
    assert [set(pair.ids) for pair in report.contradictions] == [{fusion.id, "new"}]
    assert report.candidates == []
    brain.edit(fusion.id, STAGING[0]["summary"])
    assert brain.dream().contradictions == []


def test_contradictions_are_flagged_and_neither_side_is_fused(brain):
    rival = {"id": "pip", "summary": "Install Python packages with pip, never uv."}
    load(brain, *(memory | {"tags": ["python", "tools"]} for memory in (UV, UV_AGAIN, rival)))
    report = brain.dream()
    assert ["pip", "uv"] in [pair.ids for pair in report.contradictions]
    assert report.candidates == []


@pytest.mark.parametrize(
    "difference",
    [
        {"projects": ["acme/portal"]},
        {"agents": ["codex"]},
        {"always": True},
        {"body": "It is faster."},
        {"provides": ["packages"]},
        {"expires": "2999-01-01"},
        {"paths": ["*.py"]},
    ],
    ids=lambda difference: next(iter(difference)),
)
def test_only_plain_fragments_that_apply_alike_are_fused(brain, difference):
    load(brain, UV, UV_AGAIN | difference)
    assert members(brain) == []


def test_a_fusion_keeps_what_its_members_share(brain):
    shared = {"projects": ["acme/x"], "expires": "2999-01-01", "paths": ["*.py"], "kind": "pitfall"}
    load(brain, UV | shared, UV_AGAIN | shared)
    (fused,) = brain.read(fuse(brain)[0].id).items
    assert {key: getattr(fused, key) for key in shared} == shared


def test_rules_for_different_files_do_not_contradict(brain):
    load(
        brain,
        {"summary": "Indent with 2 spaces.", "paths": ["*.ts"]},
        {"summary": "Indent with 4 spaces.", "paths": ["*.py"]},
    )
    assert brain.dream().contradictions == []


def test_a_tag_on_everything_joins_nothing(brain):
    rest = [
        "has a wiki",
        "meets on Monday",
        "likes tea",
        "writes Rust",
        "owns billing",
        "is remote",
    ]
    others = [{"summary": f"The team {said}.", "tags": ["work", "notes"]} for said in rest]
    load(brain, *others, *(m | {"tags": [*m["tags"], "work", "notes"]} for m in STAGING))
    assert members(brain) == [["address", "grant", "lifetime"]]


def test_one_shared_tag_is_enough_for_three_facets_but_not_for_two(brain):
    facets = [memory | {"tags": ["staging"]} for memory in STAGING]
    load(brain, *facets[:2])
    assert members(brain) == []
    load(brain, facets[2])
    assert members(brain) == [["address", "grant", "lifetime"]]


def test_expired_memories_are_flagged_and_not_fused(brain):
    load(brain, UV | {"expires": "2020-01-01"}, UV_AGAIN | {"expires": "2020-01-01"})
    report = brain.dream()
    assert (report.expired, report.candidates) == (["uv", "uv-again"], [])


def test_usage_is_handed_down_when_the_fusion_was_approved_elsewhere(brain, tmp_path):
    load(brain, *STAGING)
    brain.read(["address", "grant"])
    with Brain.open(brain.location, home=tmp_path / "laptop") as laptop:
        fusion, _ = fuse(laptop)
    brain.dream()
    assert brain.usage()[fusion.id].uses == 2


def test_the_command_previews_and_then_proposes(brain, cli):
    assert "Nothing new" in cli("dream").stdout
    load(brain, *STAGING, "The API is on port 80.", "The API is on port 81.")
    preview = cli("dream", "--dry-run").stdout
    assert "Would propose 1 fusion of 3 memories" in preview
    assert "Found 1 contradiction" in preview
    assert brain.waiting() == 0
    report = cli.json("dream")
    assert report["faded"] == []
    cli("approve", report["candidates"][0]["candidate"], "--yes")
    assert len(brain.list().items) == 3


def test_rewordings_that_do_not_fit_in_one_summary_stay_apart(brain):
    padding = " ".join(f"in area{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
    long = [one | {"summary": f"{one['summary'][:-1]} {padding}."} for one in (UV, UV_AGAIN)]
    assert relation(long[0]["summary"], long[1]["summary"]) == "duplicate"
    load(brain, *long)
    assert members(brain) == []


def test_both_wordings_of_a_repeat_are_in_the_summary(brain):
    load(brain, UV, UV_AGAIN)
    (fused,) = brain.read(fuse(brain)[0].id).items
    assert (fused.summary, fused.body) == (f"{UV['summary']} {UV_AGAIN['summary']}", "")


@pytest.mark.parametrize(
    ("texts", "summary"),
    [
        (
            ["Then restart the search workers.", "Rebuild the search index nightly."],
            "Rebuild the search index nightly. Then restart the search workers.",
        ),
        (
            ["Finally, announce the search release.", "After that, warm the search cache."],
            "After that, warm the search cache. Finally, announce the search release.",
        ),
        (
            ["然后通知值班同事检查索引。", "每晚重建搜索索引"],
            "每晚重建搜索索引。然后通知值班同事检查索引。",
        ),
    ],
    ids=["then", "finally", "chinese"],
)
def test_a_step_comes_before_its_follow_up(brain, texts, summary):
    tags = ["search", "ops"]
    load(brain, *({"id": f"m{n}", "summary": text, "tags": tags} for n, text in enumerate(texts)))
    assert fuse(brain)[0].summary == summary


def test_otherwise_the_older_statement_comes_first(brain):
    load(brain, UV | {"created": "2025-02-01"}, UV_AGAIN | {"created": "2025-01-01"})
    assert fuse(brain)[0].summary.startswith(UV_AGAIN["summary"])


def test_rules_under_different_headings_stay_apart(brain, tmp_path):
    rules = f"## Backend\n\n- {UV['summary']}\n\n## Tools\n\n- {UV_AGAIN['summary']}\n"
    (tmp_path / "AGENTS.md").write_text(rules)
    brain.import_(tmp_path / "AGENTS.md", approve=True)
    assert members(brain) == []


def test_twins_are_found_even_if_every_word_is_common():
    rng, words = random.Random(1), [f"w{n}" for n in range(60)]
    items = [frozenset(rng.sample(words, 8)) for _ in range(600)]
    pairs = nearest_pairs(items + [frozenset(sorted(item)[1:]) for item in items])
    assert sum((n, n + 600) in pairs for n in range(600)) > 570
    assert len(pairs) <= 6 * 1200


def test_months_of_dreams_shrink_a_brain_and_lose_nothing():
    figures = simulation(services=15)
    assert figures["memories_after"] < figures["memories_before"]
    assert figures["recall_at_5_after"] >= figures["recall_at_5_before"]
    assert figures["particulars_kept"] == figures["statements_served"] == 1
    assert figures["planted_contradictions_fused"] == figures["proposed_with_nothing_new"] == 0


def test_different_days_are_not_taken_for_facets(brain):
    days = ["Billing deploys on Tuesdays.", "Billing is deployed Thursday evenings by the rota."]
    load(brain, *({"summary": text, "tags": ["billing", "deploy"]} for text in days))
    assert members(brain) == []


def test_changing_an_original_points_to_the_fusion_that_is_served(brain):
    load(brain, *STAGING)
    fusion, commit = fuse(brain)
    with pytest.raises(ConflictError, match=f"Change {fusion.id} instead"):
        brain.retire("grant")
    with pytest.raises(ConflictError, match=f"Change {fusion.id} instead"):
        brain.propose("Granting roles needs the qa-root account.", update="grant")
    assert (brain.status().commit, brain.waiting()) == (commit, 0)
    assert brain.edit("grant", restore=True).status == "approved"


def test_a_statement_that_was_edited_out_of_a_fusion_can_be_taught_again(brain):
    load(brain, *STAGING)
    brain.edit(fuse(brain)[0].id, STAGING[0]["summary"])
    assert brain.teach(STAGING[0]["summary"]).status == "known"
    assert brain.teach(STAGING[2]["summary"]).status == "approved"


def test_an_original_shares_the_fate_of_its_fusion(brain):
    load(brain, *STAGING)
    fusion, _ = fuse(brain)
    said = STAGING[2]["summary"]
    assert (brain.propose(said).status, brain.propose(said).id) == ("known", fusion.id)
    brain.retire(fusion.id)
    assert brain.propose(said).status == "rejected"
    assert brain.doctor().problems == []

    push_by_hand(brain.location, {brain.read(fusion.id).items[0].path: None})
    assert [found.check for found in brain.doctor(fix=True).problems] == ["stranded"] * 3
    assert brain.propose(said).status == "pending"
    brain.retire("address")
    brain.edit("grant", restore=True)
    assert len(brain.doctor().problems) == 1


def test_a_fusion_keeps_the_heading_that_limits_its_rules(brain, tmp_path):
    rules = f"## Legacy service\n\n- {UV['summary']}\n- {UV_AGAIN['summary']}\n"
    (tmp_path / "AGENTS.md").write_text(rules)
    brain.import_(tmp_path / "AGENTS.md", approve=True)
    assert git(brain.location, "show", "main:CATALOG.md").count('Under "Legacy service": ') == 2
    fusion, _ = fuse(brain)
    assert fusion.summary.startswith('Under "Legacy service": ')
    assert members(brain) == []


@pytest.mark.parametrize("update_lands_first", [False, True])
def test_a_waiting_fusion_gives_way_to_an_imports_update(
    brain, warned, tmp_path, update_lands_first
):
    rules = tmp_path / "rules.jsonl"

    def import_rules(days, **options):
        text = "\n".join(map(json.dumps, STAGING)).replace("7 days", f"{days} days")
        rules.write_text(text, encoding="utf-8")
        brain.import_(rules, **options)

    import_rules(7, approve=True)
    (fusion,) = brain.dream().candidates
    import_rules(9)
    if update_lands_first:
        waiting = {one.candidate for one in brain.review().candidates}
        brain.approve(list(waiting - {fusion.candidate}))
        brain.propose("Zebras cross here.")

    decided = brain.approve(all=True)

    assert len(decided.candidates) == 1
    assert "Left out 1 fusion" in warned.said[-1]
    assert brain.review().candidates == brain.doctor().problems == []
    assert "9 days" in fuse(brain)[0].summary
