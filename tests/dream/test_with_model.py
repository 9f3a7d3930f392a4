import json

import pytest

from cyberbrain import Brain
from cyberbrain.dream.llm_review import MAX_JUDGEMENTS, is_faithful
from tests.support.by_hand import push_by_hand
from tests.support.making import load, token
from tests.support.model_server import SILENCE, Raw, command, configure, serving

TEXTS = [
    "Dana grants roles on staging with `grant --all`.",
    "Staging roles expire after 7 days, see https://wiki.example.com/roles",
    "Never share staging logins.",
]
FACETS = [{"summary": text, "tags": ["staging", "auth"]} for text in TEXTS]
GOOD = (
    "On staging, Dana grants roles with `grant --all`; they expire after 7 days "
    "(see https://wiki.example.com/roles). Never share logins."
)
UNCLEAR = ["Keep the changelog entries tidy.", "Keep the changelog entries neat."]
LESSON = {"summary": "Run `make migrate` before a deploy.", "tags": ["deploy"]}
REPORT = "The deploy failed until I ran `make migrate`."


@pytest.fixture
def dream(brain, warned):
    def run(**settings):
        configure(**settings)
        with Brain.open(reporter=warned) as reopened:
            return reopened.dream()

    return run


def test_a_faithful_rewording_is_used_and_the_originals_go_in_the_body(brain, dream):
    load(brain, *FACETS)
    (fusion,) = dream(model_command=command(f"print({GOOD!r})")).candidates
    brain.approve(fusion.candidate)
    (fused,) = brain.read(fusion.id).items
    assert (fusion.by_model, fused.summary) == (True, GOOD)
    assert all(text in fused.body for text in TEXTS)
    assert dream().restorations == []
    assert "still lists" in brain.edit(fusion.id, "Ask Dana for staging roles.").note


def test_a_fusion_that_no_person_will_read_is_not_reworded(brain, dream):
    load(brain, *FACETS)
    brain.set_policy(auto_approve=["dream"])
    with serving(GOOD) as server:
        (fusion,) = dream(model_url=server.url).candidates
    assert (fusion.status, fusion.by_model) == ("approved", False)
    assert not any("Merge these notes" in prompt for prompt in server.prompts)


@pytest.mark.parametrize(
    ("texts", "summary"),
    [
        (
            ["Copy backups to the server.", "Copy backups from the server."],
            "Copy backups to the server.",
        ),
        (["Agents may rebase.", "Agents must rebase."], "Agents must rebase."),
        (["Use frozen dataclasses.", "Never use dataclasses."], "Use frozen dataclasses."),
        (["Ask Alice or Bob.", "Ask Alice and Bob."], "Ask Alice and Bob."),
        (["Only Dana deploys.", "Dana reviews."], "Dana deploys and reviews."),
        (["Dana deploys.", "Dana reviews."], "Dana may deploy and review."),
    ],
)
def test_no_word_is_too_small_to_keep(texts, summary):
    assert not is_faithful(summary, texts)


def test_a_conflict_that_the_model_found_can_be_dismissed(brain, dream):
    load(brain, *UNCLEAR)
    with serving("CONFLICT") as server:
        (flag,) = dream(model_url=server.url).contradictions
        assert brain.dismiss(*flag.ids).changed
        assert dream().contradictions == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("7 days", "days"),
        ("7 days", "70 days"),
        ("7 days", "7 or eight days"),
        ("/roles", "/role"),
        (" (see https://wiki.example.com/roles)", ""),
        ("--all", "--any"),
        ("Dana", "someone"),
        ("Dana", "Dana or Lee"),
        ("logins.", "logins. Lee agrees."),
        ("Never share", "Share"),
        (" Never share logins.", ""),
        ("logins.", "logins. Run `reset`."),
        ("logins.", "logins. " + "Really. " * 60),
    ],
    ids=lambda text: text[:20],
)
def test_a_rewording_that_drops_or_invents_is_unfaithful(old, new):
    assert is_faithful(GOOD, TEXTS)
    assert not is_faithful(GOOD.replace(old, new), TEXTS)


@pytest.mark.parametrize("reply", ["", "Bananas.", lambda p: p, lambda _: f"{GOOD} {token()}"])
def test_nonsense_gives_way_to_the_extractive_fusion(brain, dream, reply):
    load(brain, *FACETS)
    with serving(reply) as server:
        (fusion,) = dream(model_url=server.url).candidates
    assert not fusion.by_model
    assert all(text in fusion.summary for text in TEXTS)


@pytest.mark.parametrize("reply", [SILENCE, Raw(429, b'{"error": "changelog"}')])
def test_a_failing_model_is_asked_once_and_the_dream_goes_on(brain, dream, warned, home, reply):
    load(brain, *FACETS, *UNCLEAR)
    with serving(reply) as server:
        (fusion,) = dream(model_url=server.url, model_timeout=0.3).candidates
    assert (fusion.status, len(server.received)) == ("pending", 1)
    assert "without the model" in warned.said[-1]
    log = next(home.rglob("dream.log")).read_text()
    assert "The model" in log
    assert "changelog" not in log


@pytest.mark.parametrize(
    ("reply", "fused", "flagged"),
    [
        ("Same.", 1, 0),
        ("These are in CONFLICT.", 0, 1),
        ("DIFFERENT", 0, 0),
        ("They are not the same.", 0, 0),
        ("SAME if they say the same thing", 0, 0),
    ],
)
def test_the_model_judges_an_unclear_pair_once(brain, dream, reply, fused, flagged):
    load(brain, *UNCLEAR)
    assert dream().candidates == []
    with serving(reply) as server:
        report, again = dream(model_url=server.url), dream()
    assert (len(report.candidates), len(report.contradictions)) == (fused, flagged)
    assert again.contradictions == report.contradictions
    assert sum("Reply with one word" in prompt for prompt in server.prompts) == 1


def test_no_model_can_fuse_different_values_or_spend_without_limit(brain, dream):
    load(brain, *(f"Service s{n} has port {8000 + n}." for n in range(30)))
    with serving("SAME") as server:
        assert dream(model_url=server.url).candidates == []
    assert sum("Reply with one word" in prompt for prompt in server.prompts) == MAX_JUDGEMENTS


def test_a_repository_cannot_name_a_model(brain):
    load(brain, *FACETS)
    with serving(GOOD) as server:
        settings = json.dumps({"model_url": server.url})
        policy = f"format: 1\nmodel_url: {server.url}\n"
        push_by_hand(brain.location, {"settings.json": settings, "brain.yaml": policy})
        assert len(brain.dream().candidates) == 1
    assert not server.received


def test_learn_proposes_lessons_from_standard_input(brain, cli):
    secret = token()
    with serving(json.dumps([LESSON])) as server:
        cli("config", "model-url", server.url)
        learned = cli.json("learn", "-", "--agent", "codex", stdin=f"{REPORT} I used {secret}.")
        assert "Already proposed" in cli("learn", "-", stdin=REPORT).stdout
    assert secret not in server.prompts[0]
    (proposal,) = learned["candidates"]
    assert (proposal["status"], proposal["scope"]) == ("pending", "everywhere")
    (waiting,) = brain.review().candidates
    assert (waiting.summary, waiting.source, waiting.agent) == (
        LESSON["summary"],
        "learned",
        "codex",
    )


def test_learn_says_what_is_wrong(brain, cli):
    assert "config model-command" in cli("learn", "-", stdin=REPORT, code=2).stderr
    configure(model_command=command("sys.exit('out of quota')"))
    assert "empty" in cli("learn", "-", code=2).stderr
    assert "out of quota" in cli("learn", "-", stdin=REPORT, code=5).stderr
    configure(model_command=command("print('Bananas.')"))
    assert cli.json("learn", "-", stdin=REPORT) == {"candidates": []}


@pytest.mark.parametrize("name", ["李娜", "张强", ""])
def test_a_chinese_name_may_not_be_swapped_or_dropped(name):
    texts = ["预发环境的权限找张伟审批。", "预发环境的权限申请后要等十五分钟才同步。"]
    good = "预发环境的权限找张伟审批，申请后要等十五分钟才同步。"
    assert is_faithful(good, texts)
    assert not is_faithful(good.replace("张伟", name), texts)
