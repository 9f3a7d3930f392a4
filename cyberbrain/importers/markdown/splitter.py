"""Cuts a section into pieces that each stand alone.

An instruction is a piece, with the words that introduce it and the code that shows it. A
procedure is one piece. So is all the material of a section that only describes.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cyberbrain.domain.memory import MAX_SUMMARY_LENGTH
from cyberbrain.importers.markdown import headings, statements
from cyberbrain.importers.markdown.outline import MarkdownBlock, Section
from cyberbrain.importers.markdown.passages import (
    MAX_LEAD_IN,
    Passage,
    is_bare_heading,
    passages_of,
)
from cyberbrain.importers.markdown.statements import COLONS, STOPS, is_instruction
from cyberbrain.importers.markdown.summaries import led_by, opening, running_text, with_code
from cyberbrain.text.display import shorten

Role = Literal["rule", "prose", "reference", "procedure"]

_MAX_SHORT_LIST = 240
_COMMENT = re.compile(r"(?s)\s*<!--(?:(?!-->).)*+-->\s*")
# A table of contents, a row of badges, and a file's opening line about itself, in any language
# if Claude Code's /init wrote it.
_BOILERPLATE = re.compile(
    r"(?:\s*(?:[-*+]|\d+\.) +\[[^\]\n]*\]\(#[^)\s]*\))++"
    r"|(?:\s*\[!\[[^\]\n]*\]\([^)\s]*\)\]\([^)\s]*\))++"
    r"|This (?:file|document) (?:provides|contains) (?:guid|instruc|context)[^\n.]{1,120}"
    r"\s+(?:repository|codebase|project)\."
    r"|[^.。]{1,80}[(（]claude\.ai/code[)）][^.。]{1,80}[.。]"
)


class Piece(NamedTuple):
    """A `rule` is an item of a list, and `prose` a paragraph. `text` is as it was typed."""

    role: Role
    line: int
    text: str
    summary: str
    body: str = ""
    tags: tuple[str, ...] = ()


def split(section: Section, *, eager: bool = False) -> list[Piece]:
    """Return the section's pieces in order.

    With `eager`, a list is taken for rules unless it is plainly a listing. That suits a person's
    global file, whose rules may be terse or in a language that we have no cues for.
    """
    written = [block for block in section.blocks if not _COMMENT.fullmatch(block.text)]
    blocks = [block for block in written if not _BOILERPLATE.fullmatch(block.text)]
    if not blocks:
        is_statement = section.is_leaf and not written and statements.word_count(section.title) > 3
        if not is_statement:
            return []
        return [Piece("prose", section.line, section.title, _label(section))]
    passages = passages_of(blocks)
    splitter = _Splitter(section, eager)
    if _is_one_procedure(section, passages):
        return [splitter.module("procedure", passages)._replace(body=_typed(blocks))]
    for passage in passages:
        splitter.take(passage, headings.governing(section.headings))
    return splitter.finish()


def split_export(section: Section) -> list[Piece]:
    """Return a piece for each bullet of our own export, where the first line is the summary."""
    pieces = []
    for block in section.blocks:
        for item in block.items:
            summary, _, body = item.text.partition("\n")
            pieces.append(Piece("rule", item.line, item.text, summary, body.strip("\n")))
    return pieces


@dataclass
class _Splitter:
    section: Section
    eager: bool
    pieces: list[Piece] = field(default_factory=list)
    # What is no instruction waits here, to become one module.
    described: list[Passage] = field(default_factory=list)
    has_procedure: bool = False

    def take(self, passage: Passage, prefix: str) -> None:
        if passage.bullets:
            self._take_list(passage, passage.bullets, prefix)
        elif passage.is_instruction:
            self.pieces.append(self._statement(passage, prefix))
        else:
            self.described.append(passage)

    def finish(self) -> list[Piece]:
        described = self.described
        are_facts = all(passage.is_prose for passage in described) and not (
            len(described) > 1 and headings.names_reference(self.section.title)
        )
        if self.has_procedure:
            self.pieces.append(self.module("procedure", described))
        elif are_facts:
            prefix = headings.governing(self.section.headings)
            self.pieces += (self._statement(passage, prefix) for passage in described)
        else:
            self.pieces.append(self._listing(described, _MAX_SHORT_LIST))
        said = (piece for piece in self.pieces if any(map(str.isalnum, piece.summary)))
        return sorted(said, key=lambda piece: piece.line)

    def module(self, role: Role, passages: list[Passage]) -> Piece:
        """Return the passages as one piece. Its summary has their start, then their labels."""
        # Several passages may share a lead-in.
        blocks = list({(b.line, b.text): b for one in passages for b in one.blocks}.values())
        text = _typed(blocks)
        start = led_by(_label(self.section), opening(blocks))
        labels = [passage.label for passage in passages[1:] if passage.label not in start]
        summary = shorten(" | ".join([start, *labels]), MAX_SUMMARY_LENGTH)
        return Piece(role, blocks[0].line, text, summary, text)

    def _take_list(self, passage: Passage, bullets: MarkdownBlock, prefix: str) -> None:
        label = headings.unnumbered(running_text(passage.intro)).rstrip(":：.。 ")
        if _is_procedure(bullets, label or self.section.title):
            self._take_procedure(passage)
            return
        items = _with_continuations(bullets.items, passage.rest)
        rules = [i for i in items if is_instruction(i.head) or statements.is_emphatic(i.plain)]
        if len(label) > MAX_LEAD_IN or all(statements.is_name(item.plain) for item in items):
            rules = []
        elif not self._is_listing(items, rules, led_by(prefix, label)):
            rules = items
        else:
            rules = [rule for rule in rules if _stands_out(rule)]
        if not rules and (passage.is_instruction or headings.governs(led_by(prefix, label))):
            self.pieces.append(self._listing([passage], MAX_SUMMARY_LENGTH)._replace(role="prose"))
            return
        # "Follow these rules:" adds nothing to each one, but "In tests, never:" does.
        is_topic = headings.names_rules(label) or any(map(is_bare_heading, passage.intro))
        for item in rules:
            if is_topic and not headings.governs(label):
                self.pieces += (piece._replace(tags=(label,)) for piece in _rules_in(item, prefix))
            else:
                self.pieces += _rules_in(item, led_by(prefix, label))
        if not rules:
            self.described.append(passage)
        elif len(rules) < len(items):
            taken = {rule.line for rule in rules}
            others = [item for item in items if item.line not in taken]
            self.described.append(Passage(passage.intro, bullets.with_items(others)))

    def _take_procedure(self, passage: Passage) -> None:
        if passage.intro:
            self.pieces.append(self.module("procedure", [passage]))
        else:
            # The heading is all that introduces the steps, so the whole section is about them.
            self.has_procedure = True
            self.described.append(passage)

    def _is_listing(
        self, items: list[MarkdownBlock], rules: list[MarkdownBlock], label: str
    ) -> bool:
        """Whether a list mostly describes things, so that its items would say little apart."""
        title = self.section.title
        if headings.governs(label):
            return not rules and all(statements.is_code_entry(item.head) for item in items)
        if headings.names_reference(title) or headings.names_reference(label):
            return 2 * sum(map(_stands_out, rules)) < len(items)
        if 2 * len(rules) >= len(items) or headings.names_rules(label or title):
            return False
        entries = [item for item in items if statements.is_entry(item.head)]
        phrases = [item for item in items if not item.head.endswith(STOPS)]
        if len(entries) > max(1, len(items) / 2):
            return True
        return not self.eager and len(phrases) > max(2, len(items) / 2)

    def _statement(self, passage: Passage, prefix: str) -> Piece:
        """Return a piece for a paragraph, with any code that shows what it means."""
        blocks = passage.blocks
        text = _typed(blocks)
        summary = led_by(prefix, running_text(blocks))
        if summary.endswith(COLONS) and blocks[-1].line >= self.section.blocks[-1].line:
            summary = led_by(summary, "; ".join(map(headings.unnumbered, self.section.subtitles)))
        if passage.is_prose and len(summary) <= MAX_SUMMARY_LENGTH:
            role: Role = "rule" if blocks[0].is_listed else "prose"
            return Piece(role, blocks[0].line, text, summary)
        statement = _completed(running_text(passage.intro), passage.rest)
        return Piece("prose", blocks[0].line, text, led_by(_label(self.section), statement), text)

    def _listing(self, passages: list[Passage], longest: int) -> Piece:
        """Return a module for the passages; or a fragment, if they are one list that fits."""
        module = self.module("reference", passages)
        first = passages[0]
        if len(passages) > 1 or first.rest or not first.bullets:
            return module
        lead_in = running_text(first.intro).rstrip(".。")
        label = led_by(headings.governing(self.section.headings), lead_in)
        summary = _joined_list(label or self.section.title, first.bullets)
        if not 0 < len(summary) <= longest:
            return module
        return module._replace(summary=summary, body="")


def _stands_out(rule: MarkdownBlock) -> bool:
    """Whether it instructs even in a listing, where "Testing: Mock the bank" only describes."""
    return statements.is_emphatic(rule.plain) or not statements.is_entry(rule.head)


def _rules_in(item: MarkdownBlock, prefix: str) -> list[Piece]:
    """Return a piece for a list's item; or one for each rule below it, if it only labels them."""
    if "\n" not in item.text:
        return [Piece("rule", item.line, item.typed, led_by(prefix, item.plain))]
    first, *below = item.children() or [item]
    if not first.is_paragraph:
        return [Piece("rule", item.line, item.typed, led_by(prefix, opening([first])), item.text)]
    summary = led_by(prefix, first.plain)
    is_label = first.plain.endswith(COLONS) or not (
        first.plain.endswith(STOPS) or is_instruction(first.plain)
    )
    if is_label and len(below) == 1 and below[0].is_list:
        joined = _joined_list(summary, below[0])
        if joined:
            return [Piece("rule", item.line, item.typed, joined)]
        parts = _with_continuations(below[0].items, [])
        are_rules = below[0].kind == "bullet_list" and all(is_instruction(p.head) for p in parts)
        if are_rules and len(summary) <= MAX_LEAD_IN:
            return [piece for part in parts for piece in _rules_in(part, summary)]
    if is_label and below and not summary.endswith(COLONS):
        summary += ":"
    body = "\n".join(item.text.split("\n")[first.text.count("\n") + 1 :]).strip("\n")
    summary = _completed(summary, below)
    # A warning is of no use in a body, which an agent reads only if it chooses to.
    for part in (part for block in below for part in block.items):
        warned = f"{summary.rstrip('.。')}; {part.plain}"
        is_missing = part.plain.rstrip(".。") not in summary
        if statements.is_emphatic(part.plain) and is_missing and len(warned) <= MAX_SUMMARY_LENGTH:
            summary = warned
    return [Piece("rule", item.line, item.typed, summary, body)]


def _completed(statement: str, following: list[MarkdownBlock]) -> str:
    """Add the start of what follows to a statement that ends in a colon."""
    if not following or statement.endswith(STOPS):
        return statement
    if following[0].is_code:
        return with_code(statement, following[0])
    if statement.endswith(COLONS):
        return led_by(statement, opening(following))
    return statement


def _joined_list(label: str, bullets: MarkdownBlock) -> str:
    """Return a flat list on one line, or nothing if it is nested or too long for a summary."""
    if any(len(item.children()) > 1 for item in bullets.items if "\n" in item.text):
        return ""
    joined = led_by(label, "; ".join(item.plain for item in bullets.items if item.text))
    if len(joined) > MAX_SUMMARY_LENGTH:
        return ""
    return joined


def _with_continuations(
    items: list[MarkdownBlock], below: list[MarkdownBlock]
) -> list[MarkdownBlock]:
    """Join each item that needs the one before it to that one, and what is `below` to the last."""
    joined: list[MarkdownBlock] = []
    for item in items:
        if joined and statements.continues(item.head) and "\n" not in joined[-1].text:
            gap = " " if joined[-1].text.endswith(STOPS) else "; "
            joined[-1] = joined[-1].extended(gap, item.text)
        elif item.text:
            joined.append(item)
    if joined and below:
        joined[-1] = joined[-1].extended("\n\n", _typed(below))
    return joined


def _is_one_procedure(section: Section, passages: list[Passage]) -> bool:
    blocks = [block for passage in passages for block in passage.blocks]
    paragraphs = [block.plain for block in blocks if block.is_paragraph]
    has_parts = len(paragraphs) > 1 or any(block.is_list for block in blocks)
    if section.has_step_headings or statements.are_steps(paragraphs):
        return True
    return has_parts and headings.names_procedure(section.title)


def _is_procedure(bullets: MarkdownBlock, label: str) -> bool:
    """Whether a list is of steps. A numbered one is, unless its label or wording says rules."""
    items = [item.plain for item in bullets.items]
    if headings.names_procedure(label) or statements.are_steps(items):
        return True
    if bullets.kind == "bullet_list" or headings.names_rules(label):
        return False
    return 2 * sum(map(statements.has_rule_word, items)) <= len(items)


def _label(section: Section) -> str:
    return headings.governing(section.headings) or headings.unnumbered(section.title)


def _typed(blocks: list[MarkdownBlock]) -> str:
    return "\n\n".join(block.text for block in blocks)
