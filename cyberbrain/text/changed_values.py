"""Applies a sentence such as "the account is now fk_test02" to the statement that it outdates.

This is no guess at likeness: the statement must have every other word of the sentence.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from cyberbrain.text.literals import LITERAL, literal_of, literals_in
from cyberbrain.text.sentences import split_statements
from cyberbrain.text.wording import kind_of, read_wording

_CHANGE = re.compile(
    r"(?i)(?<!for )(?<!right )\bnow\b|\b(?:has |have |was )?(?:been )?changed (?:from \S+ )?to\b"
    r"|现在(?!也)|(?:已经?)?(?:从\s?[!-~]+\s?)?(?:改为|改成|换成|换为|变为|变成)"
)
_FORMER_VALUE = re.compile(r"(?i)(?:,? (?:not|instead of) |[，,]\s?不再?是\s?)[!-~]+。?$")
_COPULAS = ("is", "are")


class Revision(NamedTuple):
    """A summary with the new value. `is_exact` if its statement has no other word of its own."""

    summary: str
    is_exact: bool


def announces_a_change(sentence: str) -> bool:
    return _CHANGE.search(sentence) is not None


def with_new_value(summary: str, sentence: str) -> Revision | None:
    """Return the summary with the value that `sentence` announces, or None if it has no place."""
    sentence = _FORMER_VALUE.sub("", sentence)
    change = _CHANGE.search(sentence)
    if not change:
        return None
    announced = literals_in(sentence[change.end() :])
    revisions = []
    for statement in split_statements(summary):
        revised = _revised(statement, _CHANGE.sub(" ", sentence), announced)
        if revised:
            revisions.append(revised._replace(summary=summary.replace(statement, revised.summary)))
    return only_match(revisions)


def only_match(revisions: list[Revision]) -> Revision | None:
    """Return the one exact revision, or with none, the only one. Several leave it open."""
    best = [revision for revision in revisions if revision.is_exact] or revisions
    return best[0] if len(best) == 1 else None


def _revised(statement: str, sentence: str, announced: set[str]) -> Revision | None:
    ours = _words(sentence)
    theirs = _words(statement)
    has_denial = read_wording(sentence).has_denial or read_wording(statement).has_denial
    if has_denial or not ours or not set(ours) <= set(theirs):
        return None
    new = literals_in(sentence) - literals_in(statement)
    old = literals_in(statement) - literals_in(sentence)
    if ours == theirs and not new and not old:
        return Revision(statement, is_exact=True)  # It has the value already.
    if len(new) != 1 or not new <= announced:
        return None
    (value,) = new
    is_exact = ours == theirs and len(old) == 1
    rivals = [one for one in old if _is_rival(one, value, is_exact=is_exact)]
    if len(rivals) != 1:
        return None

    def swap(match: re.Match[str]) -> str:
        return match[0].replace(rivals[0], value) if literal_of(match) == rivals[0] else match[0]

    return Revision(LITERAL.sub(swap, statement), is_exact)


def _is_rival(old: str, new: str, *, is_exact: bool) -> bool:
    """Where the statement says more than the sentence, only a name's next number will do."""
    if is_exact:
        return kind_of(old) == kind_of(new)
    return kind_of(old) == "name" and re.sub(r"\d", "", old) == re.sub(r"\d", "", new)


def _words(text: str) -> list[str]:
    tokens = read_wording(LITERAL.sub(" ", _CHANGE.sub(" ", text))).tokens
    return [token for token in tokens if token not in _COPULAS]
