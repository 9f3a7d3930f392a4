"""Reads the model's replies, and keeps only what is safe and specific enough to propose."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from cyberbrain.domain.broad_cues import is_broad_command, is_broad_error, is_broad_path
from cyberbrain.domain.fields import clean_field
from cyberbrain.domain.memory import Memory
from cyberbrain.secrets import find_secrets
from cyberbrain.text.terms import is_cjk, tokens, without_stop_words

# New values for a memory, by the name of their field.
Additions = dict[str, list[str]]

# A code, a field and its values, perhaps in a list or in bold. A glob's own stars must stay.
_LINE = re.compile(r"(?i)[\W_]*(n\d{3})[\W_]+([a-z]+?)s?[*`\s]*[:：](?:\*\*\s)?(.*)")
_END = re.compile(r"[\W_]*END[\W_]*")
_QUOTED = re.compile(r"""(["'`])([^"'`]*)\1|“([^“”]*)”""")
_PLACEHOLDER = re.compile(
    r"<\w[^>]*>|\.\.\.|…|\[redacted]|^(?:none|nothing|n/a|无)$", re.IGNORECASE
)
_MAX_VALUE_LENGTH = 100
# A Chinese word is mostly two characters.
_CHARACTERS_IN_A_WORD = 2


def _is_broad_trigger(trigger: str) -> bool:
    """Whether it has one telling word at most. As a trigger passes any bar, that is too few."""
    telling = without_stop_words(tokens(trigger))
    return sum(1 / _CHARACTERS_IN_A_WORD if is_cjk(token) else 1 for token in telling) <= 1


def _is_unusable_path(glob: str) -> bool:
    return is_broad_path(glob) or glob.startswith("!")


def _is_empty_label(label: str) -> bool:
    return not without_stop_words(tokens(label))


class _Field(NamedTuple):
    name: str
    most: int
    is_useless: Callable[[str], bool]
    # Whether one line lists several values. A command or an error may itself hold a semicolon.
    is_listed: bool = False


# By the word that a reply uses. A line about any other field is ignored.
_CUE_FIELDS = {
    "trigger": _Field("triggers", 24, _is_broad_trigger, is_listed=True),
    "command": _Field("commands", 3, is_broad_command),
    "error": _Field("errors", 3, is_broad_error),
    "path": _Field("paths", 3, _is_unusable_path, is_listed=True),
}
_STEP_FIELDS = {
    "need": _Field("needs", 4, _is_empty_label, is_listed=True),
    "provide": _Field("provides", 2, _is_empty_label, is_listed=True),
}


def read_cues(reply: str, notes: Mapping[str, Memory]) -> dict[str, Additions]:
    """Return the triggers and cues by memory id, for those memories that the reply answers for."""
    offered, is_whole = _parse(reply, notes, _CUE_FIELDS)
    if offered and not is_whole:
        offered.popitem()  # It may be cut short, as `git push --force` to `git push`.
    return {notes[code].id: _usable(values) for code, values in offered.items()}


def read_steps(reply: str, notes: Mapping[str, Memory]) -> dict[str, Additions]:
    """Return the labels of every memory by id; or nothing, as part of a path would mislead."""
    offered, is_whole = _parse(reply, notes, _STEP_FIELDS)
    if not is_whole:
        return {}
    return {memory.id: _as_step(_usable(offered.get(code, {}))) for code, memory in notes.items()}


def _parse(
    reply: str, codes: Collection[str], fields: Mapping[str, _Field]
) -> tuple[dict[str, dict[_Field, list[str]]], bool]:
    """Return the values offered for each code, the latest last, and whether the reply ended."""
    offered: dict[str, dict[_Field, list[str]]] = {}
    for line in reply.splitlines():
        if _END.fullmatch(line):
            return offered, True
        found = _LINE.fullmatch(line)
        if not found:
            continue
        code = found[1].lower()
        field = fields.get(found[2].lower())
        if field and code in codes:
            offered[code] = offered.pop(code, defaultdict(list))
            offered[code][field] += re.split("[;；]", found[3]) if field.is_listed else [found[3]]
    return offered, False


def _usable(offered: Mapping[_Field, list[str]]) -> Additions:
    additions = {}
    for field, values in offered.items():
        harmless = filter(_is_harmless, map(_unquoted, values))
        kept = [value for value in harmless if not field.is_useless(value)]
        if kept:
            additions[field.name] = clean_field(field.name, kept)[: field.most]
    return additions


def _unquoted(value: str) -> str:
    quoted = _QUOTED.fullmatch(value.strip())
    if quoted:
        return (quoted[2] or quoted[3] or "").strip()
    return value.strip()


def _is_harmless(value: str) -> bool:
    return (
        0 < len(value) <= _MAX_VALUE_LENGTH
        and value.isprintable()
        and not _PLACEHOLDER.search(value)
        and not find_secrets(value)
    )


def _as_step(labels: Additions) -> Additions:
    """A step has to provide something, and cannot need what it provides."""
    provides = labels.get("provides")
    if not provides:
        return {}
    needs = [label for label in labels.get("needs", ()) if label not in provides]
    if not needs:
        return {"provides": provides}
    return {"needs": needs, "provides": provides}
