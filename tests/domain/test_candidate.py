from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cyberbrain import InputError, Memory
from cyberbrain.domain.candidate import Candidate, Change, parse_candidate, render_candidate

BASE = "a" * 40
OLD = Memory(id="old", summary="Old.", version=BASE)
texts = st.text("a`-:#\n\r \"'密\u2028", max_size=30) | st.just("````change\n---\n````")


def adding(**fields):
    return Candidate([Change.add({"summary": "Use uv.", **fields})], "learned")


@pytest.mark.parametrize(
    ("changes", "cid", "fingerprint"),
    [
        (
            [Change.add({"summary": "Use uv."})],
            "c967a3578691b5dae6f5-1",
            "c967a357200a94253bf72ca7",
        ),
        (
            [Change.add({"id": "uv", "summary": "用 uv。", "tags": ["b", "a"], "cost": 2})],
            "30065f62b181abcc3fe5-1",
            "30065fb6efd4e40c04f97caa",
        ),
        (
            [Change.update("old", {"tags": []}, BASE)],
            "5ee5d129db9b2ee6dc1e-1",
            "5ee5d17d5d73ac130d1e4e38",
        ),
        ([Change.retire("old", BASE)], "bb998512a45aef4c5fb2-1", "bb99853bb70064490a8d2dfc"),
        (
            [Change.add({"id": "new", "summary": "S"}), Change.consolidate(OLD, "new")],
            "b43d3bfade5a0b8184ae-1",
            "b43d3b63b355c815a9d99a91",
        ),
    ],
)
def test_ids_never_change_between_releases(changes, cid, fingerprint):
    candidate = Candidate(changes, "learned")
    assert (candidate.id, candidate.fingerprint) == (cid, fingerprint)


def test_the_id_ignores_who_when_and_generated_ids():
    candidate = adding(tags=["a", "b"])
    renamed = [replace(candidate.changes[0], id="other")]
    assert Candidate(renamed, "scan", "why", "you", "codex", "p", "2020").id == candidate.id
    assert adding(tags=["b", "a"], kind="fact", created="2020-01-01").id == candidate.id


@pytest.mark.parametrize("fields", [{"id": "mine"}, {"body": "b"}, {"always": True}, {"tags": "t"}])
def test_the_id_covers_every_field_but_a_rejection_covers_the_statement(fields):
    assert adding(**fields).id != adding().id
    assert adding(**fields).fingerprint == adding(summary="  use UV ").fingerprint
    assert adding(projects="p").fingerprint != adding().fingerprint


@given(texts, texts, st.lists(texts, max_size=2))
def test_a_candidate_survives_its_file(summary, body, tags):
    fields = {"summary": f"{summary}x", "body": body, "tags": tags, "expires": "", "always": False}
    candidate = Candidate(
        [Change.add(fields), Change.update("old", fields, BASE)], "learned", "why"
    )
    assert parse_candidate(render_candidate(candidate).encode(), candidate.id) == candidate


def test_a_changed_file_no_longer_matches_its_id():
    text = render_candidate(adding()).replace("Use uv.", "Use pip.")
    with pytest.raises(InputError, match="no longer matches"):
        parse_candidate(text.encode(), adding().id)
