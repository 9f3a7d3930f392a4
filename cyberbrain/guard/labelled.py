"""Secrets known by what a text calls them: `password: X`, "the key is X", 密码改成了X."""

from __future__ import annotations

from collections.abc import Iterator

from cyberbrain.guard.labels import Kind, Label, find_labels
from cyberbrain.guard.links import Link, is_operator, link_of
from cyberbrain.guard.patterns import Hit, pattern
from cyberbrain.guard.shapes import Shape, shape_of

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
    ("key", "literal"): _GENERATED,
    ("key", "stated"): _GENERATED,
    ("key", "adjacent"): _GENERATED,
}
_RULE_NAMES = {"password": "password", "pin": "pin", "token": "labelled-key", "key": "labelled-key"}

# A quoted string, or printable ASCII up to a space, a quote, a closing tag or the next `;name=`.
_VALUE = r"""(?x)
    (?<!\w) (["'`]) (?P<quoted> [!#-&(-+\--9;-_a-~] [ !#-&(-_a-~]{2,200} ) \1 (?!\w)
  | (?P<bare> [\w$%@#!^&+~/\\{<.?] (?: (?![;&,]\w{1,30}=|</) [!#-&(-_a-~] ){0,255} )"""
_SENTENCE_END = r"""[.!?]\s|[。\n]|["'\]], ?["'][\w-]{1,40}["']:"""
# The value may stand on the next line, in a code block or not, if this one has only announced it.
_CARRY_ON = (
    r"""(?:[^\n]{0,60}(?:[:=|]|\bis|是|为))?[ *"'`\r]{0,6}\n\s{0,20}(?:```\w{0,10}\s{1,20})?"""
)
_ALONE = r"""(?:value: )?["'`]?[!-~]{6,256}(?<!:)[ \r]*(?:\n|$)"""
_BEFORE_LABEL = (
    r"""(?<![!#-&(-_a-~])([!#-&(-_a-~]{6,200})["'`]? ?"""
    r"(?:(?:is|was|as|for) (?:the|my|our|your|its|an?)(?: [\w-]{1,20}){0,3} "
    r"|(?:就?是|作为|当作?)[^，。；\n]{0,12}|\()$"
)


def find_labelled(text: str, lowered: str) -> Iterator[Hit]:
    """Values that a label calls a secret, and that look the part."""
    labels = list(find_labels(text, lowered))
    limits = _limits(labels, len(text))
    reached = 0
    for label, limit in zip(labels, limits, strict=True):
        if label.start < reached:
            continue
        if label.kind == "login":
            hit = _login_pair(text, label)
        elif label.kind == "phrase":
            hit = _recovery_phrase(lowered, label)
        else:
            hit = _value_after(text, lowered, label, limit) or _value_before(text, label)
            hit = hit or _spaced_value(text, label)
        if hit:
            reached = hit[2] if label.kind != "login" else reached
            yield hit


def accepts(kind: Kind, link: Link, value: str) -> bool:
    """Whether the value is a secret, given this kind of label and this link to it."""
    shape = shape_of(value)
    if shape not in _ACCEPTED.get((kind, link), ()):
        return False
    if shape == "number":
        return len(value) >= (4 if kind == "pin" else 6)
    if shape == "simple" and kind == "token":
        return len(value) >= 10 and value.isalnum()
    return True


def _limits(labels: list[Label], length: int) -> list[int]:
    """Where each label hands over to the next of its kind, so that no stretch is read twice."""
    following: dict[Kind, int] = {}
    limits = []
    for label in reversed(labels):
        limits.append(min(following.get(label.kind, length), label.end + _REACH))
        following[label.kind] = label.start
    return limits[::-1]


def _value_after(text: str, lowered: str, label: Label, limit: int) -> Hit | None:
    position = label.end
    if text[position - 1].isascii():
        position = _end_of(r"[\w.-]{0,40}(?<![.-])", text, position)
    limit = min(limit, _sentence_end(text, position))
    while match := pattern(_VALUE).search(text, position, limit + 300):
        group = match.lastgroup or "bare"
        start, position = match.start(group), match.end()
        if match.start() > limit:
            break
        value = match[group] if group == "quoted" else match[group].rstrip(".,;:)]}>*|?!")
        if group == "bare" and _is_plain_word(value) and text[start - 1] != "=":
            continue
        link = _link(text, lowered, label, start, quoted=group == "quoted")
        if link and accepts(label.kind, link, value) and not _is_excused(text, label, link, value):
            end = match.end(group) if group == "quoted" else _bare_end(text, start, match[group])
            return _RULE_NAMES[label.kind], start, end
        if group == "quoted" and " " in value:
            position = start
    return None


def _is_plain_word(value: str) -> bool:
    return len(value) < 4 or (len(value) < 16 and value.isalpha() and value[1:].islower())


def _end_of(source: str, text: str, position: int) -> int:
    match = pattern(source).match(text, position)
    return match.end() if match else position


def _bare_end(text: str, start: int, value: str) -> int:
    if len(value) > 255:
        return _end_of(r"[!#-&(-_a-~]+", text, start)
    return start + len(value.rstrip(".,;:)]}").removesuffix("**"))


def _sentence_end(text: str, position: int) -> int:
    carried = pattern(_CARRY_ON).match(text, position)
    if carried and pattern(_ALONE).match(text, carried.end()):
        position = carried.end()
    end = pattern(_SENTENCE_END).search(text, position, position + _REACH + 50)
    return end.start() if end else len(text)


def _link(text: str, lowered: str, label: Label, start: int, *, quoted: bool) -> Link | None:
    gap = lowered[label.end : start]
    link = link_of(lowered[max(0, label.start - 40) : label.start], gap)
    name = text[label.start : label.end]
    if link == "adjacent" and "\n" in gap:
        return "near"
    if link == "stated" and is_operator(gap):
        # Backticks in prose set off the names of things as often as values.
        if (quoted and gap[-1] != "`") or (name.isupper() and gap == "="):
            return "literal"
    return link


def _is_excused(text: str, label: Label, link: Link, value: str) -> bool:
    """Whether a label with an everyday meaning is used in that meaning."""
    name = text[label.start : label.end]
    if name.lower() in ("pass", "pin", "pins", "pwd", "pw") and link in ("adjacent", "near"):
        if name.lower().startswith("pin"):
            return not name.isupper()
        flag = text[label.start - 1 : label.start].strip()
        return not flag and (link == "near" or shape_of(value) != "strong")
    if name.lower() in ("pin", "pins") and not value.isdigit():
        return True
    if name.lower() in ("session", "sessions", "seed", "signature") and link != "literal":
        return shape_of(value) == "hex"
    # An id or a commit subject that ends in a label, followed by a short hash.
    in_slug = pattern(r"[a-z]-$").search(text, max(0, label.start - 2), label.start)
    return bool(in_slug and pattern(r"(?:[\w-]*-)?[0-9a-f]{6,12}").fullmatch(value))


def _value_before(text: str, label: Label) -> Hit | None:
    """ "Use X as the password"."""
    opening = max(0, label.start - 240)
    lead = text[max(0, label.start - 70) : label.start]
    if label.kind == "pin" or not pattern(r" (?:is|was|as|for) |[是为当(]").search(lead):
        return None
    match = pattern(_BEFORE_LABEL).search(text, opening, label.start)
    heads = pattern(r" (?!for|on|of|to|in|when|and|if)[a-z]|[\w-]").match(text, label.end) is None
    if not match or not heads:
        return None
    shape = shape_of(match[1])
    if shape == "hex" and (label.kind == "key" or " for " in match[0] or match[0][-1] == "("):
        return None
    chosen = label.kind == "password" and shape == "simple" and " for " not in match[0]
    if (chosen and match[0][-1] != "(") or shape in (
        _GENERATED if label.kind == "key" else _STRONG
    ):
        return _RULE_NAMES[label.kind], *match.span(1)
    return None


def _spaced_value(text: str, label: Label) -> Hit | None:
    """A passphrase or an app password, written as separate words without quotes."""
    if label.kind != "password":
        return None
    source = r"(?: is|:|是) ?((?:[a-z]{3,12} ){3,7}[a-z]{3,12})(?=[.。,，\"\r\n]|$)"
    match = pattern(source).match(text, label.end)
    if not match or shape_of(match[1]) != "phrase":
        return None
    in_fours = all(len(word) == 4 for word in match[1].split())
    is_phrase = text[label.start : label.end].lower() == "passphrase"
    return ("password", *match.span(1)) if in_fours or is_phrase else None


def _login_pair(text: str, label: Label) -> Hit | None:
    """A user name and its password side by side: "log in as admin / X"."""
    line = text[label.end : label.end + _REACH].partition("\n")[0]
    if not pattern(r"\d|[a-z][A-Z]").search(line):
        return None
    source = (
        r"""[\w`"'] ?(/|:|\bwith |\band |,|\bis |是|用) ?[`"']?(?=([!#-&(-.0-9;-_a-~]{6,64}))"""
    )
    for match in pattern(source).finditer(line):
        value = match[2].rstrip(".,;)]")
        if _is_paired_password(line, match.start(1), match[1], value):
            start = label.end + match.start(2)
            return "login-pair", start, start + len(value)
    return None


def _is_paired_password(line: str, position: int, joint: str, value: str) -> bool:
    shape = shape_of(value)
    lead = line[:position]
    if shape not in ("strong", "simple") or "://" in line[: position + 3] or "/" in lead:
        return False
    if shape == "strong" and pattern(r"[!@#$%^&*+?]").search(value):
        return True
    if link_of("", lead.lower()) is None or joint not in ("/", ":"):
        return False
    named = pattern(r"(?i)(?:\b(?:admin|root|test|guest|demo)\w{0,8}|@[\w.-]{3,40})[`\"']? ?$")
    return named.search(lead) is not None and (shape == "strong" or value[-2:].isdigit())


def _recovery_phrase(lowered: str, label: Label) -> Hit | None:
    source = r"""[^\n]{0,30}?(?: is|[:=是为])[\s"'`]{0,4}((?:[a-z]{3,8},? ){11,23}[a-z]{3,8})\b"""
    match = pattern(source).match(lowered, label.end)
    if match is None or pattern(r"\b(?:the|and|for|with|are|not|from)\b").search(match[1]):
        return None
    return "recovery-phrase", *match.span(1)
