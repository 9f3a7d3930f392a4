"""Words one memory that says all that its members do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.identity import content_hash, digest, id_from_summary
from cyberbrain.domain.memory import KINDS, MAX_SUMMARY_LENGTH, Fields, Memory
from cyberbrain.text.claims import read_claim
from cyberbrain.text.likeness import relation
from cyberbrain.text.literals import names, particulars
from cyberbrain.text.terms import is_cjk, normalise, terms


class Wording(NamedTuple):
    summary: str
    # What the body lists: the statements that the summary does not give in their own words.
    rest: list[str]
    by_model: bool = False


def extract(texts: Sequence[str]) -> Wording:
    """Every statement that adds something goes in the summary, word for word, while it fits."""
    shown: list[str] = []
    for text in _differing(texts):
        if len(_joined([*shown, text])) <= MAX_SUMMARY_LENGTH:
            shown.append(text)
    summary = _joined(shown)
    rest = {
        normalise(text): text
        for text in texts
        if text not in shown and not any(_is_within(text, other) for other in shown)
    }
    return Wording(summary, list(rest.values()))


def fits_in_summary(texts: Sequence[str]) -> bool:
    return len(_joined(_differing(texts))) <= MAX_SUMMARY_LENGTH


def fusion_of(members: Sequence[Memory], wording: Wording) -> Candidate:
    """The members must share their scope, paths and expiry."""
    first, ids = members[0], sorted(member.id for member in members)
    kinds = Counter(member.kind for member in members)
    heading = "Fused from:" if wording.by_model else "Also noted:"
    listed = "\n".join(f"- {text}" for text in wording.rest)
    fields: Fields = {
        "id": f"{id_from_summary(wording.summary)}-{digest(ids, 6)}",
        "kind": max(KINDS, key=kinds.__getitem__),
        "summary": wording.summary,
        "body": f"{heading}\n\n{listed}" if listed else "",
        "tags": [tag for member in members for tag in member.tags],
        "triggers": [trigger for member in members for trigger in member.triggers],
        **{key: getattr(first, key) for key in ("paths", "agents", "projects", "expires")},
    }
    # By this a later dream can tell whether a person has reworded it.
    fields["origin_hash"] = content_hash(Change.add(fields).applied_to(None))
    changes = [Change.add(fields), *(Change.consolidate(m, fields["id"]) for m in members)]
    how = "in the model's words" if wording.by_model else "in their own words"
    return Candidate(changes, "dream", f"Fuses {len(members)} memories on one subject, {how}.")


def _differing(texts: Sequence[str]) -> list[str]:
    kept: list[str] = []
    for text in sorted(texts, key=lambda text: (-len(read_claim(text).keys), -len(text), text)):
        if not any(_adds_nothing(text, fuller) for fuller in kept):
            kept.append(text)
    return sorted(kept, key=texts.index)


def _adds_nothing(text: str, fuller: str) -> bool:
    return (
        read_claim(text).keys <= read_claim(fuller).keys
        and relation(text, fuller) == "duplicate"
        and particulars(text) <= particulars(fuller)
        and names(text) <= set(terms(fuller))
    )


def _is_within(text: str, other: str) -> bool:
    """Whether the other has its very words. Small ones count, as "only" and "may" change much."""
    return _adds_nothing(text, other) and normalise(text) in normalise(other)


def _joined(texts: Sequence[str]) -> str:
    return "".join(map(_closed, texts[:-1])) + texts[-1]


def _closed(text: str) -> str:
    if text.endswith(("。", "！", "？", "；")):
        return text
    if text.endswith((".", "!", "?", ";")):
        return f"{text} "
    if is_cjk(text[-1]):
        return f"{text}。"
    # A full stop that touched a URL or a path would be copied along with it.
    ends_in_address = "/" in text.rpartition(" ")[2] and not text.endswith("`")
    return f"{text} — " if ends_in_address else f"{text}. "
