"""Applies a sentence such as "the account is now fk_test02" to the statement that it outdates.

This is no guess at likeness: the statement must have every other word of the sentence.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from cyberbrain.text.literals import LITERAL, literal_of, literals_in
from cyberbrain.text.sentences import split_statements
from cyberbrain.text.wording import kind_of, read_wording

_VALUE = r"[!-'*-+\--:<-~]+"  # Printable ASCII, up to a bracket, comma or semicolon.
# These are compiled on first use, since every approval imports them and few need them.
_CHANGE = rf"""(?ix)
    \bfrom\ now\ on\b | (?<!for\ )(?<!right\ )\bnow\b
    | \b(?:has\ |have\ |was\ )?(?:been\ )?(?:changed|switched|updated|moved|renamed)
      \ (?:from\ \S+\ )?to\b
    | [现現](?:在(?!也)|[为為]) | ^(?:以[后後]|今[后後])
    | (?:[现現]?已[经經]?)?(?:[从從由]\s?{_VALUE}\s?)?
      (?:改用|(?:[更修]?改|[更切替]?[换換]|[变變]更?|更新|[调調]整|[迁遷]移)[为為成到])
    """
# An aside that only names the value that no longer holds.
_FORMER_VALUE = rf"""(?ix)
    (?: [,;(，；（\s]+(?:not|instead\ of|rather\ than|replacing|previously|formerly)\ {_VALUE}
      | [,;(，；（]\s*(?:(?:it\ )?was\ |(?:不再?|原来|原先|之前|以前)[是用]\s?){_VALUE}\s?了?
      | [,;(，；（]\s*{_VALUE}\s?
        (?:is\ (?:retired|deprecated|gone|no\ longer\ used)|已?经?(?:停用|废弃|作废|不用)了?)
    )[)）]?[.。]?$
    | no\ longer\ {_VALUE}[,;]\ (?:it\ is|it's) | 不再是\s?{_VALUE}\s?了?[，,]
    """
# Words that only tie a subject to its value.
_LINKS = ("is", "are", "as", "use", "为", "用")


class Revision(NamedTuple):
    """A summary with the new value. `is_exact` if its statement has no other word of its own."""

    summary: str
    is_exact: bool


class _News(NamedTuple):
    """A sentence without its words of change, the values it brings in, and any it names as old."""

    claim: str
    announced: set[str]
    former: set[str]


def announces_a_change(sentence: str) -> bool:
    return re.search(_CHANGE, sentence) is not None


def with_new_value(summary: str, sentence: str, *, despite_denial: bool = False) -> Revision | None:
    """Return the summary with the value that `sentence` announces, or None if it has no place.

    A statement that denies anything is left alone, as the denial may be about its value.
    `despite_denial` takes it if the denial is in another clause. That is for flagging it only.
    """
    news = _read_news(sentence)
    if not news:
        return None
    revisions = []
    for statement in split_statements(summary):
        wording = read_wording(statement)
        if wording.has_denial and (not despite_denial or wording.denied & wording.values):
            continue
        revised = _revised(statement, news)
        if revised:
            revisions.append(revised._replace(summary=summary.replace(statement, revised.summary)))
    return only_match(revisions)


def only_match(revisions: list[Revision]) -> Revision | None:
    """Return the one exact revision, or with none, the only one. Several leave it open."""
    best = [revision for revision in revisions if revision.is_exact] or revisions
    return best[0] if len(best) == 1 else None


def _read_news(sentence: str) -> _News | None:
    """Parse a sentence that announces a value. One that denies anything announces none."""
    main = re.sub(_FORMER_VALUE, " ", sentence)
    change = re.search(_CHANGE, main)
    if not change:
        return None
    claim = re.sub(_CHANGE, " ", main)
    if read_wording(claim).has_denial:
        return None
    rest = main[change.end() :]
    announced = literals_in(rest)
    if not rest.strip(" .!。"):  # As in "the account is fk_test02 now".
        in_order = [literal_of(match) for match in LITERAL.finditer(claim)]
        announced = set(in_order[-1:])
    return _News(claim, announced, literals_in(sentence) - literals_in(claim))


def _revised(statement: str, news: _News) -> Revision | None:
    sentence = news.claim
    ours = _words(sentence)
    theirs = _words(statement)
    if not ours or not set(ours) <= set(theirs):
        return None
    new = literals_in(sentence) - literals_in(statement)
    old = literals_in(statement) - literals_in(sentence)
    if ours == theirs and not new and not old:
        return Revision(statement, is_exact=True)  # It has the value already.
    if len(new) != 1 or not new <= news.announced:
        return None
    (value,) = new
    is_exact = ours == theirs and len(old) == 1
    if news.former:
        rivals = list(old & news.former)
    else:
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
    tokens = read_wording(LITERAL.sub(" ", re.sub(_CHANGE, " ", text).replace("使用", "用"))).tokens
    return [token for token in tokens if token not in _LINKS]
