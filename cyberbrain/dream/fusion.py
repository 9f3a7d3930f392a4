"""Builds the one memory that takes the place of several, and says all that they do."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.identity import content_hash, digest, id_from_summary
from cyberbrain.domain.memory import KINDS, MAX_SUMMARY_LENGTH, Fields, Memory
from cyberbrain.domain.origin import under
from cyberbrain.dream.statements import Statement
from cyberbrain.text.likeness import is_same_text
from cyberbrain.text.terms import is_cjk

# Opens the body of a fusion in the model's words, which lists the original statements.
ORIGINALS_HEADING = "Fused from:"

# How a sentence opens if it comes first, follows another, or comes last.
_FIRST = re.compile(r"(?i)(?:first|before|start by)\b|首先|先")
_FOLLOWS = re.compile(
    r"(?i)(?:then|next|after|afterwards?|once|otherwise|also|it|this|that|they)\b"
    r"|然后|接着|之后|随后|否则|再|[^，,]{1,12}后[，,再]"
)
_LAST = re.compile(r"(?i)(?:finally|lastly)\b|最后")
_STEP_NUMBER = re.compile(r"(?i)(?:step |第 ?)(\d{1,3})")


class FusedText(NamedTuple):
    summary: str
    body: str = ""
    by_model: bool = False


def distinct_texts(statements: Sequence[Statement]) -> list[str]:
    """Return the statements' texts in reading order, leaving out only exact repeats."""
    texts: list[str] = []
    for statement in sorted(statements, key=_reading_order):
        if not any(is_same_text(statement.text, text) for text in texts):
            texts.append(statement.text)
    return texts


def join_statements(statements: Sequence[Statement]) -> str:
    """Return a summary that has every statement word for word, under the heading they share."""
    return under(statements[0].heading, join_texts(distinct_texts(statements)))


def join_texts(texts: Sequence[str]) -> str:
    *earlier, last = texts
    return "".join(map(_with_separator, earlier)) + last


def fits_in_summary(statements: Sequence[Statement]) -> bool:
    return len(join_statements(statements)) <= MAX_SUMMARY_LENGTH


def fusion_of(members: Sequence[Memory], text: FusedText) -> Candidate:
    """Build the candidate that replaces `members`, which share their scope, cues and expiry."""
    first = members[0]
    ids = sorted(member.id for member in members)
    kinds = Counter(member.kind for member in members)
    fields: Fields = {
        "id": f"{id_from_summary(text.summary)}-{digest(ids, 6)}",
        "kind": max(KINDS, key=lambda kind: kinds[kind]),
        "summary": text.summary,
        "body": text.body,
        "tags": [tag for member in members for tag in member.tags],
        "triggers": [trigger for member in members for trigger in member.triggers],
        "paths": first.paths,
        "commands": first.commands,
        "errors": first.errors,
        "interrupt": first.interrupt,
        "folders": first.folders,
        "agents": first.agents,
        "projects": first.projects,
        "expires": first.expires,
    }
    # By this a later dream can tell whether a person has reworded it.
    fields["origin_hash"] = content_hash(Change.add(fields).applied_to(None))
    changes = [Change.add(fields)]
    changes += [Change.consolidate(member, fields["id"]) for member in members]
    how = "in the model's words" if text.by_model else "in their own words"
    return Candidate(changes, "dream", f"Fuses {len(members)} memories on one subject, {how}.")


def _reading_order(statement: Statement) -> tuple[int, int, str, str]:
    """Sort a step before its follow-up, and otherwise the older statement first."""
    step = _STEP_NUMBER.match(statement.text)
    number = int(step[1]) if step else 0
    original = statement.original
    return _stage(statement.text), number, original.created or "", original.id


def _stage(text: str) -> int:
    if _FIRST.match(text):
        return 0
    if _LAST.match(text):
        return 3
    if _FOLLOWS.match(text):
        return 2
    return 1


def _with_separator(text: str) -> str:
    """Close a statement so that another can follow it."""
    if text.endswith(("。", "！", "？", "；")):
        return text
    if text.endswith((".", "!", "?", ";")):
        return f"{text} "
    if is_cjk(text[-1]):
        return f"{text}。"
    # A full stop that touched a URL or a path would be copied along with it.
    if "/" in text.rpartition(" ")[2] and not text.endswith("`"):
        return f"{text} — "
    return f"{text}. "
