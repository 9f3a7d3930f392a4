"""Secrets known by what a text calls them: `password: X`, "the key is X", 密码改成了X."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from cyberbrain.secrets.connectors import Link, is_operator, link_of
from cyberbrain.secrets.label_words import Kind, Label, find_labels
from cyberbrain.secrets.multiword import (
    find_account_pair,
    find_login_pair,
    find_recovery_phrase,
    find_spaced_value,
)
from cyberbrain.secrets.patterns import RuleMatch, pattern
from cyberbrain.secrets.shapes import Shape, shape_of

_REACH = 100
_GENERATED: set[Shape] = {"hex", "random"}
_STRONG: set[Shape] = {"strong", *_GENERATED}
_CHOSEN: set[Shape] = {"simple", "number", *_STRONG}
# The looser the link, the more a value must look like a secret by itself.
_ACCEPTED: dict[tuple[Kind, Link], set[Shape]] = {
    ("password", "literal"): {"word", "phrase", *_CHOSEN},
    ("password", "stated"): {"phrase", *_CHOSEN},
    ("password", "adjacent"): _CHOSEN,
    ("password", "near"): {"strong"},
    ("pin", "literal"): _CHOSEN,
    ("pin", "stated"): _CHOSEN,
    ("pin", "adjacent"): {"number"},
    ("token", "literal"): {"simple", *_STRONG},
    ("token", "stated"): _STRONG,
    ("token", "adjacent"): _STRONG,
    ("token", "near"): {"random"},
    ("account", "literal"): {"random"},
    ("key", "literal"): _GENERATED,
    ("key", "stated"): _GENERATED,
    ("key", "adjacent"): _GENERATED,
}
_SECOND_FIELD = r"(?i)(?:new|old)?_?(?:password|passwd|pwd)_?\d"
_GROUPED_DIGITS = r"\d{3,6}(?:-\d{3,6}){1,5}"
_RULE_NAMES = {
    "password": "password",
    "pin": "pin",
    "token": "labelled-key",
    "key": "labelled-key",
    "account": "labelled-key",
}

# A quoted string, or printable ASCII up to a space, a quote, a closing tag or the next `;name=`.
_BARE = r"(?:(?![;&,]\w{1,30}=|</)[!#-&(-_a-~])"
_VALUE = rf"""(?x)
    (?<!\w) (["'`]) (?P<quoted> [!#-&(-+\--9;-_a-~] [ !#-&(-_a-~]{{2,200}} ) \1 (?!\w)
  | (?P<bare> [\w$%@#!^&+~/\\{{<.?] {_BARE}{{0,255}} )"""
_SENTENCE_END = r"""[.!]\s|\?\s[A-Z]?[a-z]+\s|[。\n]|["'\]], ?["'][\w-]{1,40}["']:"""
# The value may stand on the next line, in a code block or not, if this one has only announced it.
_NEXT_LINE = (
    r"""(?:[^\n]{0,60}(?:[:|]| =|\bis|是|为))?[ *"'`\r]{0,6}\n\s{0,20}(?:```\w{0,10}\s{1,20})?"""
)
_ALONE = r"""(?:value: )?["'`]?[!-~]{6,256}(?<!:)[ \r]*(?:\n|$)"""
_BEFORE_LABEL_CUE = r"\S{6} (?:is|was|as|for) |[!-~] ?[就是作当这(]"
_BEFORE_LABEL = (
    r"""(?<![!#-&(-_a-~])([!#-&(-_a-~]{6,200})["'`]? ?"""
    r"(?:(?:is|was|as|for) (?:the|my|our|your|its|an?)(?: [\w-]{1,20}){0,3} "
    r"|(?:就?是|作为|当作?)[^，。；\n]{0,12}|这个|\()$"
)


class _Reach(NamedTuple):
    """The range searched for a label's value. It ends at later labels, to keep the scan linear."""

    last_start: int
    last_end: int


def find_labelled(text: str, lowered: str) -> Iterator[RuleMatch]:
    """Values that a label calls a secret, and that have the shape of one."""
    labels = list(find_labels(text, lowered))
    inside = range(0)
    for label, reach in zip(labels, _reaches(labels, len(text)), strict=True):
        if label.start in inside:
            continue
        if label.kind == "login":
            hits = [find_login_pair(text, label)]
        elif label.kind == "account":
            hits = [find_login_pair(text, label), find_account_pair(text, label)]
            hits += _values_after(text, lowered, label, reach)
        elif label.kind == "phrase":
            hits = [find_recovery_phrase(lowered, label)]
        else:
            hits = [_value_before(text, label), find_spaced_value(text, label)]
            hits += _values_after(text, lowered, label, reach)
        for hit in filter(None, hits):
            if hit.end - hit.start > _REACH:
                # The labels inside a long secret would each read on to its end.
                inside = range(hit.start, hit.end)
            yield hit


def accepts(kind: Kind, link: Link, value: str) -> bool:
    """Whether the value is a secret, given this kind of label and this link to it."""
    if kind == "pin" and pattern(_GROUPED_DIGITS).fullmatch(value):
        value = value.replace("-", "")
    shape = shape_of(value)
    if shape == "word" and len(value) >= 16 and value.islower() and value.isalpha():
        shape = "strong"
    if shape not in _ACCEPTED.get((kind, link), ()):
        return False
    if shape == "number":
        return kind == "pin" or len(value) >= 6  # No shape is shorter than a PIN's four digits.
    if shape == "simple" and pattern(_SECOND_FIELD).fullmatch(value):
        return link == "literal"
    if shape == "simple" and kind == "token":
        return len(value) >= 10 and value.isalnum()
    return True


def _reaches(labels: list[Label], length: int) -> list[_Reach]:
    # A value may itself hold a label or two, as `MyPassword1` does.
    following: dict[Kind, tuple[int, int, int]] = {}
    reaches = []
    for label in reversed(labels):
        first, second, third = following.get(label.kind, (length, length, length))
        reaches.append(_Reach(min(first, label.end + _REACH), third))
        following[label.kind] = (label.start, first, second)
    return reaches[::-1]


def _values_after(text: str, lowered: str, label: Label, reach: _Reach) -> Iterator[RuleMatch]:
    position = label.end
    if text[position - 1].isascii():
        position = _end_of(r"[\w.-]{0,40}(?<![.-])", text, position)
    if position > reach.last_start:
        return
    limit = min(reach.last_start, _sentence_end(text, position))
    while match := pattern(_VALUE).search(text, position, min(limit + 300, reach.last_end)):
        group = match.lastgroup or "bare"
        start = match.start(group)
        position = match.end()
        if match.start() > limit:
            break
        value = match[group]
        if group == "bare":
            value = value.rstrip(".,;:)]}>*|?!")
            if _is_plain_word(value) and text[start - 1] != "=":
                continue
        link = _link(text, lowered, label, start, quoted=group == "quoted")
        if link and accepts(label.kind, link, value) and not _is_everyday(text, label, link, value):
            end = match.end(group) if group == "quoted" else _bare_end(text, start)
            yield RuleMatch(_RULE_NAMES[label.kind], start, end)
            position = max(position, end)
        elif group == "quoted" and " " in value:
            position = start


def _is_plain_word(value: str) -> bool:
    return len(value) < 4 or (len(value) < 16 and value.isalpha() and value[1:].islower())


def _end_of(source: str, text: str, position: int) -> int:
    match = pattern(source).match(text, position)
    return match.end() if match else position


def _bare_end(text: str, start: int) -> int:
    """The true end of a value that may have been judged by its beginning alone."""
    value = text[start : _end_of(f"{_BARE}++", text, start)]
    return start + len(value.rstrip(".,;:)]}").removesuffix("**"))


def _sentence_end(text: str, position: int) -> int:
    carried = pattern(_NEXT_LINE).match(text, position)
    if carried and pattern(_ALONE).match(text, carried.end()):
        position = carried.end()
    end = pattern(_SENTENCE_END).search(text, position, position + _REACH + 50)
    return end.start() if end else len(text)


def _link(text: str, lowered: str, label: Label, start: int, *, quoted: bool) -> Link | None:
    gap = lowered[label.end : start]
    link = link_of(lowered[max(0, label.start - 40) : label.start], gap)
    if link == "adjacent" and "\n" in gap:
        return "near"
    # Backticks in prose set off the names of things as often as values.
    in_string = quoted and gap[-1] != "`"
    in_variable = gap == "=" and text[label.start : label.end].isupper()
    if (in_string or in_variable) and is_operator(gap):
        return "literal"
    return link


def _is_everyday(text: str, label: Label, link: Link, value: str) -> bool:
    """Whether a label with an everyday meaning is used in that meaning."""
    name = text[label.start : label.end]
    word = name.lower()
    if word in ("pin", "pins"):
        return not value.isdigit() or (link == "adjacent" and not name.isupper())
    if word in ("pass", "pwd", "pw") and link in ("adjacent", "near"):
        in_flag = pattern(r"[\w-]").fullmatch(text[label.start - 1 : label.start])
        return not in_flag and (link == "near" or shape_of(value) != "strong")
    if word in ("session", "sessions", "sessionid", "seed", "signature") and not name.isupper():
        return shape_of(value) == "hex"
    # An id or a commit subject that ends in a label, followed by a short hash.
    in_slug = pattern(r"[a-z]-$").search(text, max(0, label.start - 2), label.start)
    return bool(in_slug and pattern(r"(?:[\w-]*-)?[0-9a-f]{6,12}").fullmatch(value))


def _value_before(text: str, label: Label) -> RuleMatch | None:
    """A value that comes first, as in "use X as the password" or "X 是密码"."""
    opening = max(0, label.start - 240)
    lead = text[max(0, label.start - 70) : label.start]
    if label.kind == "pin" or not pattern(_BEFORE_LABEL_CUE).search(lead):
        return None
    match = pattern(_BEFORE_LABEL).search(text, opening, label.start)
    heads = pattern(r" (?!for|on|of|to|in|when|and|if)[a-z]|[\w-]").match(text, label.end) is None
    if not match or not heads:
        return None
    shape = shape_of(match[1])
    if shape == "hex" and (label.kind == "key" or " for " in match[0] or match[0][-1] == "("):
        return None
    if label.kind == "key":
        is_secret = shape in _GENERATED
    elif label.kind == "password" and shape == "simple":
        is_secret = " for " not in match[0] and match[0][-1] != "("
    else:
        is_secret = shape in _STRONG
    if is_secret:
        return RuleMatch(_RULE_NAMES[label.kind], *match.span(1))
    return None
