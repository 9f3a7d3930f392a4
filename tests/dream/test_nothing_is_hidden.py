"""No dream and no mount makes a statement unserved, whatever it guesses about wording."""

import json
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from cyberbrain import Brain
from cyberbrain.dream.fusion import FusedText, fusion_of
from cyberbrain.review.proposals import submit
from tests.support.making import ids, load

TRAPS = [
    "Use frozen dataclasses for backups.",
    "Never use dataclasses for backups.",
    "The backups freeze starts in May.",
    "The backups freeze starts in June.",
    "Agents may force-push backups.",
    "Agents must force-push backups.",
    "Copy backups to the server.",
    "Copy backups from the server.",
    "Alice and Bob approve backups.",
    "Alice or Bob approve backups.",
    "Encrypting backups is optional.",
    "Encrypting backups is forbidden.",
]


@st.composite
def sentences(draw):
    """Sentences that share most of their words, in any order, and may be too long to fuse."""
    opening = draw(st.sampled_from(["", "Always ", "Never ", "Then ", "Agents may "]))
    parts = [
        draw(st.sampled_from(["copy nightly backups", "copy encrypted nightly backups"])),
        draw(st.sampled_from(["to the server", "from the server", "with `rsync -a`", "到服务器"])),
        draw(st.sampled_from(["", "", "in May", "in 2 hours", "with care " * 22 + "enough"])),
    ]
    return opening + " ".join(filter(None, draw(st.permutations(parts)))) + "."


FIELDS = st.sampled_from(
    [
        *[{}, {"tags": ["backups", "ops"]}] * 4,
        {"triggers": ["archive"]},
        {"projects": ["acme/portal"]},
        {"agents": ["codex"]},
        {"paths": ["*.sql"]},
        {"expires": "2999-01-01"},
        {"always": True},
    ]
)
MEMORIES = st.lists(
    st.builds(
        lambda text, more: {"summary": text, **more}, sentences() | st.sampled_from(TRAPS), FIELDS
    ),
    min_size=2,
    max_size=10,
    unique_by=lambda memory: memory["summary"],
)
TRAP_MEMORIES = [{"summary": text, "tags": ["backups", "ops"]} for text in TRAPS]
few_examples = settings(
    max_examples=10,
    # Each example builds a brain, so shrinking a failure would take many minutes.
    phases=[Phase.explicit, Phase.generate],
    deadline=None,
    database=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


def served(brain, task="backups"):
    answer = brain.catalog(task, agent="codex", project="acme/portal", limit=99, budget=99_999)
    return [item.summary for item in answer.items]


def applies_alike(held, fields):
    defaults = {"projects": [], "agents": [], "paths": [], "expires": None, "always": False}
    same = all(getattr(held, key) == fields.get(key, default) for key, default in defaults.items())
    return same and set(fields.get("triggers", [])) <= set(held.triggers)


@few_examples
@example(TRAP_MEMORIES)
@given(MEMORIES)
def test_no_dream_makes_a_statement_unserved(memories):
    with TemporaryDirectory() as home, Brain.init(home=home) as brain:
        brain.set_policy(auto_approve=["dream"])
        for arrivals in (memories[::2], memories[1::2]):
            load(brain, *arrivals)
            report = brain.dream()
            assert report.restorations == []
        active = brain.read(ids(brain.list()), track=False).items
        for fields in memories:
            summaries = served(brain, fields["summary"])
            holders = [memory for memory in active if fields["summary"] in memory.summary]
            assert any(applies_alike(one, fields) and one.summary in summaries for one in holders)


@few_examples
@example(TRAP_MEMORIES[::2], TRAP_MEMORIES[1::2])
@given(MEMORIES, MEMORIES)
def test_no_mount_makes_a_statement_unserved(mine, theirs):
    with (
        TemporaryDirectory() as home,
        TemporaryDirectory() as team_home,
        Brain.init(home=home) as brain,
        Brain.init(home=team_home) as team,
    ):
        load(brain, *mine)
        load(team, *theirs)
        brain.mount("team", team.location)
        for fields in mine + theirs:
            assert fields["summary"] in served(brain, fields["summary"])


@pytest.fixture
def hiding(brain):
    """A fusion as the first release made it, with one of two statements only in its body."""
    load(brain, {"id": "frozen", "summary": TRAPS[0]}, {"id": "never", "summary": TRAPS[1]})
    members = brain.read(["frozen", "never"], track=False).items
    candidate = fusion_of(members, FusedText(TRAPS[0], f"Also noted:\n\n- {TRAPS[1]}"))
    submit(brain._connection.own, candidate, via="flag")
    assert served(brain) == [TRAPS[0]]
    return brain


def test_a_dream_proposes_to_serve_what_an_older_fusion_hid(hiding, cli):
    assert TRAPS[1] in cli("dream", "--dry-run").stdout
    assert hiding.waiting() == 0
    (restoration,) = json.loads(cli("dream", "--json").stdout)["restorations"]
    hiding.approve(restoration["candidate"])
    assert sorted(served(hiding)) == sorted(TRAPS[:2])
    report = hiding.dream()
    assert (report.restorations, report.candidates, len(report.contradictions)) == ([], [], 1)


def test_a_rejected_restoration_is_not_raised_again(hiding):
    hiding.reject(hiding.dream().restorations[0].candidate)
    assert hiding.dream(dry_run=True).restorations == hiding.dream().restorations == []


def test_teaching_a_hidden_statement_serves_it(hiding):
    assert hiding.teach(TRAPS[1]).status == "approved"
    assert sorted(served(hiding)) == sorted(TRAPS[:2])
    assert hiding.dream().restorations == []
