"""Cuts a section into rules that stand alone, and passages that must stay together."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from cyberbrain.domain.codec import first_sentence
from cyberbrain.domain.memory import MAX_SUMMARY_LENGTH
from cyberbrain.importers.markdown.headings import forbids, governing, governs, unnumbered
from cyberbrain.importers.markdown.markup import FENCE
from cyberbrain.importers.markdown.outline import MarkdownBlock, Section, plain
from cyberbrain.importers.markdown.paragraphs import (
    COLONS,
    POINTS_DOWN,
    STATES_RULE,
    grouped,
    is_rule,
)
from cyberbrain.importers.markdown.steps import are_steps, is_step, names_procedure
from cyberbrain.text.display import shorten
from cyberbrain.text.terms import is_cjk, words

_MAX_LEAD_IN = 120
_MAX_OPENING = 160
_STOPS = (".", "!", "?", "。", "！", "？", ";", "；")
_LISTS = ("bullet_list", "ordered_list")
_NAMES_RULES = re.compile(
    r"(?i)\b(?:rules?|guidelines?|principles?|conventions?|standards?|practices|preferences"
    r"|style|constraints?)\b|规则|规范|原则|约定|准则|注意|风格"
)
_SENTENCE_START = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|(?<=[。！？])")
_BREAK = re.compile(r"\n(?=[ \t]*(?:\n|[-*+>|] |\d+[.)] |```|~~~))")
_BULLET = re.compile(r"[ \t]*[-*+•][ \t]+(.*)")
_CHECKBOX = re.compile(r"^\[[ xX]\]\s+")
_COMMENT = re.compile(r"(?s)\s*<!--(?:(?!-->).)*+-->\s*")
# A table of contents, a row of badges, and the line that Claude Code's /init starts a file with.
_FURNITURE = re.compile(
    r"(?:\s*(?:[-*+]|\d+\.) +\[[^\]\n]*\]\(#[^)\s]*\))++"
    r"|(?:\s*\[!\[[^\]\n]*\]\([^)\s]*\)\]\([^)\s]*\))++"
    r"|This file provides guidance to [^\n]{1,60} when working with code in\s+this repository\."
)
_OPEN_RULE = re.compile(r"(?i)(?:always|never|do not|don['’]?ts?|avoid|not to do|不要|禁止|避免)$")


class Piece(NamedTuple):
    """`role` is `rule`, `prose` or `procedure`. `text` is the passage as it was typed."""

    role: str
    line: int
    text: str
    summary: str
    body: str = ""
    tags: tuple[str, ...] = ()


def split(section: Section) -> list[Piece]:
    written = [block for block in section.blocks if not _COMMENT.fullmatch(block.text)]
    blocks = [block for block in written if not _FURNITURE.fullmatch(block.text)]
    if not blocks:
        is_statement = section.is_leaf and not written and _length(section.title) > 3
        summary = governing(section.headings) or section.title
        return [Piece("prose", section.line, "", summary)] if is_statement else []
    lines = _paragraph_lines(blocks)
    has_parts = len(lines) > 1 or any(block.kind in _LISTS for block in blocks)
    if section.has_step_headings or (has_parts and _is_titled_procedure(section.title)):
        return [_passage("procedure", blocks, section)]
    pieces, rest = list[Piece](), list[MarkdownBlock]()
    role = "procedure" if are_steps(lines) else "prose"
    for lead_in, block, is_illustrated in _with_lead_ins(blocks):
        if block.kind in _LISTS and _is_procedure(block, lead_in, section):
            role = "procedure"
        elif block.kind in _LISTS and (listed := _listed(block, lead_in, section, is_illustrated)):
            pieces += listed
            continue
        rest += filter(None, (lead_in, block))
    for group in [rest] if role == "procedure" else grouped(rest):
        if role == "prose" and all(block.kind == "paragraph" for block in group):
            pieces += (piece for block in group for piece in _sentences(block, section))
        elif group:
            pieces.append(_passage(role, group, section))
    return sorted(pieces, key=lambda piece: piece.line)


def _lines(block: MarkdownBlock) -> list[str]:
    return [plain(line) for line in block.text.split("\n")]


def _paragraph_lines(blocks: list[MarkdownBlock]) -> list[str]:
    return [line for block in blocks if block.kind == "paragraph" for line in _lines(block)]


def _with_lead_ins(
    blocks: list[MarkdownBlock],
) -> Iterator[tuple[MarkdownBlock | None, MarkdownBlock, bool]]:
    """Each block, the line that introduces it if it is a list, and whether code completes it."""
    lead_in = None
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        is_label = _is_bold(block.text) or _is_bare_heading(block.text)
        is_open = plain(block.text).endswith(COLONS)
        coming = following.kind if following else ""
        may_lead = block.kind == "paragraph" and coming in _LISTS
        if may_lead and (is_open or is_label):
            lead_in = block
        elif may_lead and (pointer := POINTS_DOWN.search(block.text)):
            # The sentences before the one that points say something else.
            starts = _SENTENCE_START.finditer(block.text, 0, pointer.start() + 1)
            if start := max((found.end() for found in starts), default=0):
                yield None, replace(block, text=block.text[:start].rstrip()), False
            lead_in = replace(block, text=block.text[start:])
        else:
            yield lead_in, block, is_open and coming in ("fence", "code_block", "table")
            lead_in = None


def _is_bold(text: str) -> bool:
    return text.startswith("**") and text.endswith("**")


def _is_bare_heading(text: str) -> bool:
    """Plain-text rule files head a list with "Error Handling" or "Things to avoid"."""
    text = text.strip()
    if "\n" in text or _is_bold(text) or plain(text).endswith((*_STOPS, *COLONS)):
        return False
    is_title_case = text[:1].isupper() and not any(w.islower() and w[4:] for w in text.split())
    is_topic = (is_title_case or _is_name(text)) and not STATES_RULE.search(text)
    is_warning = _length(text) <= 4 and forbids(text) and not STATES_RULE.search(text)
    return _length(text) <= 5 and (is_topic or is_warning or bool(_OPEN_RULE.search(text)))


def _is_titled_procedure(title: str) -> bool:
    return names_procedure(title) and not _NAMES_RULES.search(title)


def _is_procedure(block: MarkdownBlock, lead_in: MarkdownBlock | None, section: Section) -> bool:
    """A numbered list is one, unless its heading or most of its items say that they are rules."""
    label = lead_in.text if lead_in else section.title
    items = [plain(item.text) for item in block.items]
    if _is_titled_procedure(label) or are_steps(items):
        return True
    if block.kind == "bullet_list" or _NAMES_RULES.search(label):
        return False
    return 2 * sum(bool(STATES_RULE.search(item)) for item in items) <= len(items)


def _listed(
    block: MarkdownBlock, lead_in: MarkdownBlock | None, section: Section, is_illustrated: bool
) -> list[Piece]:
    """A piece for each item; one for a list of names; none if the list must stay as it is."""
    label = unnumbered(plain(lead_in.text)).rstrip(":：.。 ") if lead_in else ""
    items = [item for item in block.items if item.text]
    if is_illustrated or not items or len(label) > _MAX_LEAD_IN:
        return []
    condition = governing(section.headings)
    if all(_is_name(item.text) for item in items):
        names = "; ".join(plain(item.text) for item in items)
        summary = _led_by(_led_by(condition, label) or section.title, names)
        typed = f"{lead_in.text}\n{block.text}" if lead_in else block.text
        fits = len(summary) <= MAX_SUMMARY_LENGTH
        return [Piece("prose", block.line, typed, summary)] if fits else []
    # "Follow these rules:" adds nothing to each one, but "In tests, never:" does.
    is_heading = lead_in is not None and _is_bare_heading(lead_in.text)
    is_topic = (is_heading or bool(_NAMES_RULES.search(label))) and not governs(label)
    tags = (label,) if is_topic else ()
    prefix = _led_by(condition, "" if is_topic else label)
    return [_rule(item, prefix)._replace(tags=tags) for item in items]


def _is_name(text: str) -> bool:
    return "\n" not in text and _length(text) < 3 and not _is_rule_like(text)


def _is_rule_like(text: str) -> bool:
    return text.endswith(_STOPS) or bool(STATES_RULE.search(text))


def _rule(item: MarkdownBlock, prefix: str) -> Piece:
    head, *below = _BREAK.split(_CHECKBOX.sub("", item.text), maxsplit=1)
    summary, body = plain(head), "".join(below).strip("\n")
    if FENCE.match(head):
        summary, body = first_sentence(item.text), item.text
    elif body and (summary.endswith(COLONS) or _is_name(summary)):
        # A bare label says nothing, so what it introduces joins it where that fits.
        bullets = [_BULLET.fullmatch(line) for line in body.split("\n") if line.strip()]
        joined = _led_by(summary, "; ".join(plain(found[1]) for found in bullets if found))
        if all(bullets) and len(prefix + joined) < MAX_SUMMARY_LENGTH - 2:
            summary, body = joined, ""
    return Piece("rule", item.line, item.text, _led_by(prefix, summary), body)


def _sentences(block: MarkdownBlock, section: Section) -> list[Piece]:
    """A paragraph; or its lines, where each is a rule of its own with no bullet."""
    lines = _lines(block)
    prefix = governing(section.headings)
    if len(lines) > 1 and _are_separate(lines):
        numbered = enumerate(lines, block.line)
        return [Piece("rule", n, line, _led_by(prefix, line)) for n, line in numbered]
    if len(summary := _led_by(prefix, plain(block.text))) > MAX_SUMMARY_LENGTH:
        return [_passage("prose", [block], section)]
    return [Piece("prose", block.line, block.text, summary)]


def _are_separate(lines: list[str]) -> bool:
    """A paragraph that was merely wrapped has a line that starts or ends in mid-sentence."""
    if any(line[:1].islower() or line.endswith((",", "，", "、", *COLONS)) for line in lines):
        return False
    stopped = [line.endswith(_STOPS) for line in lines]
    return all(stopped) or not any(stopped) or all(map(STATES_RULE.search, lines))


def _passage(role: str, blocks: list[MarkdownBlock], section: Section) -> Piece:
    text = "\n\n".join(block.text for block in blocks)
    label = governing(section.headings) or section.title
    return Piece(role, blocks[0].line, text, _led_by(label, _opening(blocks)), text)


def _opening(blocks: list[MarkdownBlock]) -> str:
    """The first sentence; or, as steps and commands have none, the start of each."""
    first = next(filter(is_rule, blocks), blocks[0]) if blocks[0].kind == "fence" else blocks[0]
    text = plain(first.text)
    if first.kind == "paragraph":
        if is_step(text) or _is_listing(_lines(first)):
            return _joined(_paragraph_lines(blocks)) or text
        if _is_name(text) and blocks[1:]:
            # "Bad:" says nothing without the start of what it labels.
            return shorten(_led_by(text, _opening(blocks[1:2])), _MAX_OPENING)
        return plain(first_sentence(first.text)).rstrip(":：") or text
    steps = first.items or [block for block in blocks if block.kind == first.kind == "heading"]
    lines = [first_sentence(step.text) for step in steps] or first.text.split("\n")
    return _joined(lines) or shorten(text, _MAX_OPENING)


def _is_listing(lines: list[str]) -> bool:
    """Whether they are separate, with no full stops to keep them apart once joined."""
    is_unstopped = not any(line.endswith(_STOPS) for line in lines)
    return len(lines) > 1 and is_unstopped and _are_separate(lines)


def _joined(lines: list[str]) -> str:
    parts = (plain(line).strip("#>|.:。： ") for line in lines if not FENCE.match(line))
    return shorten("; ".join(part for part in parts if any(map(str.isalnum, part))), _MAX_OPENING)


def _led_by(label: str, text: str) -> str:
    return f"{label.rstrip(':： ')}: {text}" if label and text else label or text


def _length(text: str) -> float:
    """In words, of which Chinese has about one to two characters."""
    return len(text.split()) + sum(len(word) / 2 - 1 for word in words(text) if is_cjk(word))
