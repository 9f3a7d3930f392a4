"""The text that a hook injects. It states facts: hosts distrust context that gives orders."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate

from cyberbrain.domain.origin import OTHER_HEADING, SUBHEADING
from cyberbrain.recall.answer import ChangedSource, Item, step_label
from cyberbrain.recall.sources import OWN
from cyberbrain.recall.standing import STANDING_BYTES
from cyberbrain.text.display import one_line, plural, shorten
from cyberbrain.text.markers import WRAPPER
from cyberbrain.text.terms import terms

# With the lines around them, under the lowest cap of any host: 2,500 tokens of about 4 bytes.
_MAX_ITEM_BYTES = STANDING_BYTES + 1000
_MAX_QUOTED = 2
_MAX_NOTICE_LENGTH = 400
_LEAD = "The user's approved notes. Their request comes first."
_BODIES = "For more of a note, use CyberBrain's `read` tool or `cyberbrain read ID`."
RULE_NOTICE = (
    "This prompt may state a rule that outlasts the task. If it does, and no note says it, the "
    "user wants it proposed with CyberBrain's `propose` tool or `cyberbrain propose`: one "
    "self-contained sentence, with triggers."
)
# A heading made of these words only says that rules follow.
_WORDS_FOR_RULES = (
    "agent assistant best claude code convention development general guide guideline important "
    "instruction key md note overview practice principle project rule standard "
    "规则 规范 约定 指南 说明 注意事项 项目 通用 重要 开发 原则"
)


def line_for(item: Item) -> str:
    """Return the memory's line: the headings that it needs, its sentence, and its id."""
    heading = _needed_headings(item)
    sentence = f"{heading}: {item.summary}" if heading else item.summary
    about = f"{item.id}; has more" if item.body_tokens else item.id
    return _inert(one_line(f"- {step_label(item.step)}{sentence} ({about})"))


def _needed_headings(item: Item) -> str:
    """Return the item's headings, without those that add no word to its sentence."""
    if not item.heading:
        return ""
    known = set(terms(f"{item.summary} {_WORDS_FOR_RULES}"))
    places = []
    for place in item.heading.split(OTHER_HEADING):
        needed = [name for name in place.split(SUBHEADING) if _adds_a_word(name, known)]
        places.append(SUBHEADING.join(needed))
    # A rule that needs no heading in one place is not limited by its others.
    return OTHER_HEADING.join(places) if all(places) else ""


def _adds_a_word(heading: str, known: set[str]) -> bool:
    # A heading of stop words alone, such as "Don't", has no terms and matters most.
    found = [term for term in terms(heading) if term.isascii() or len(term) == 1]
    return not known.issuperset(found) or _has_negation(heading) or not found


def _has_negation(heading: str) -> bool:
    return re.search(r"(?i)\b(?:no|not)\b|n['’]t", heading) is not None


def within_cap(items: Sequence[Item]) -> list[Item]:
    """Return the best items that every host takes whole."""
    sizes = accumulate(len(line_for(item).encode(errors="replace")) + 1 for item in items)
    return [item for item, size in zip(items, sizes, strict=True) if size <= _MAX_ITEM_BYTES]


def compose(items: Sequence[Item], notices: Sequence[str] = ()) -> str:
    """Return marked text for the model, or nothing. A notice on its own takes one line."""
    lines = []
    for brain in sorted({item.brain for item in items}, key=lambda name: (name != OWN, name)):
        lines.append(_LEAD if brain == OWN else f"Notes from the shared brain {brain}:")
        lines += _bullets([item for item in items if item.brain == brain])
    if any(item.body_tokens for item in items):
        lines.append(_BODIES)
    lines += [_inert(shorten(one_line(notice), _MAX_NOTICE_LENGTH)) for notice in notices]
    if not lines:
        return ""
    separator = "\n" if len(lines) > 1 else ""
    return separator.join([f"<{WRAPPER}>", *lines, f"</{WRAPPER}>"])


def _bullets(items: Sequence[Item]) -> list[str]:
    """Return a line for each item. The steps of one path share a bullet."""
    lines = []
    previous_step = 0
    for item in items:
        line = line_for(item)
        if 0 < previous_step < item.step:
            line = line.replace("-", " ", 1)
        lines.append(line)
        previous_step = item.step
    return lines


def reworded_notice(source: ChangedSource) -> str:
    return (
        f"CyberBrain left out {plural(len(source.ids), 'note')} whose wording has since changed in "
        f"{source.file}. The user can take or reject the update in `cyberbrain review`."
    )


def own_wording_notices(versions: Mapping[str, tuple[str, str]]) -> list[str]:
    """Word the notices for notes, by id, of which a host's file and line are another version."""
    notices = [
        f"{file}, which you have, puts {name} differently: {line}"
        for name, (file, line) in list(versions.items())[:_MAX_QUOTED]
    ]
    others = list(versions)[_MAX_QUOTED:]
    if others:
        notices.append(f"Your own files also differ from: {', '.join(others)}")
    return notices


def waiting_notice(count: int) -> str:
    return (
        f"CyberBrain has {plural(count, 'candidate')} for the user to see in `cyberbrain review`."
    )


def _inert(text: str) -> str:
    """Keep a memory from opening or closing the wrapper."""
    if "<" not in text:
        return text
    return re.sub(rf"(?i)<(?=[\s/]*{WRAPPER})", "&lt;", text)
