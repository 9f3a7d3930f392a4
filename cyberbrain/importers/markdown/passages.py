"""Groups a section's blocks into passages: an introduction, and what it introduces."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from cyberbrain.importers.markdown.headings import forbids
from cyberbrain.importers.markdown.outline import MarkdownBlock, plain
from cyberbrain.importers.markdown.statements import (
    COLONS,
    POINTS_DOWN,
    STOPS,
    are_separate_lines,
    continues,
    has_rule_word,
    is_example_label,
    is_instruction,
    word_count,
)
from cyberbrain.text.sentences import split_sentences

MAX_LEAD_IN = 200
_MAX_LABEL_WORDS = 3
_BOLD_START = re.compile(r"\W{0,3}\*\*")
_ALL_BOLD = re.compile(r"\W{0,3}(\*\*|__)(?:(?!\1).)+\1\W?(?:[(（][^)）]*[)）]\W?)?")
# The end of a label that has a rule's words, and leaves it to the list to say what of.
_OPEN_RULE = re.compile(
    r"(?i)(?:always|never|do not|don['’]?ts?|avoid|not to do"
    r"|不要|禁止|严禁|避免|[请切]勿|事项|的(?:操作|行为|做法))$"
)


@dataclass
class Passage:
    """`intro` holds paragraphs. `rest` is the code, tables and remarks that go with the others."""

    intro: list[MarkdownBlock] = field(default_factory=list)
    bullets: MarkdownBlock | None = None
    rest: list[MarkdownBlock] = field(default_factory=list)

    @property
    def blocks(self) -> list[MarkdownBlock]:
        blocks = [*self.intro, *filter(None, [self.bullets]), *self.rest]
        return sorted(blocks, key=lambda block: block.line)

    @property
    def last(self) -> MarkdownBlock:
        ends = [*self.intro[-1:], *filter(None, [self.bullets]), *self.rest[-1:]]
        return max(ends, key=lambda block: block.line)

    @property
    def label(self) -> str:
        """The few words that head it, as "Setup:" does, or nothing."""
        for paragraph in self.intro:
            text = paragraph.plain
            is_short = is_bold_line(paragraph) or word_count(text) <= _MAX_LABEL_WORDS
            if is_short and _is_open(paragraph) and not is_example_label(text):
                return text.rstrip(":： ")
        return ""

    @property
    def is_labelled_list(self) -> bool:
        return bool(self.bullets and self.intro) and is_bold_line(self.intro[0])

    @property
    def is_only_intro(self) -> bool:
        return bool(self.intro) and not self.bullets and not self.rest

    @property
    def is_prose(self) -> bool:
        return all(block.is_paragraph for block in self.blocks)

    @property
    def is_instruction(self) -> bool:
        """Whether its introduction tells the reader what to do."""
        return any(is_instruction(block.plain) for block in self.intro)


def passages_of(blocks: list[MarkdownBlock]) -> list[Passage]:
    """Group the blocks so that no passage needs another to be understood."""
    passages: list[Passage] = []
    for block in _with_lead_ins_apart(blocks):
        if not passages or not _join(passages[-1], block):
            passages.append(_start(block))
    return list(_with_shared_lead_ins(passages))


def _with_shared_lead_ins(passages: list[Passage]) -> Iterator[Passage]:
    """Give a lead-in such as "Never do these:" to each of the labelled lists that follow it."""
    shared: list[MarkdownBlock] = []
    for passage, following in zip(passages, [*passages[1:], Passage()], strict=True):
        if not passage.is_labelled_list:
            shared = []
        is_lead_in = passage.is_only_intro and passage.last.plain.endswith(COLONS)
        if is_lead_in and following.is_labelled_list:
            shared = passage.intro
        else:
            yield replace(passage, intro=[*shared, *passage.intro])


def _start(block: MarkdownBlock) -> Passage:
    if block.is_paragraph:
        return Passage(intro=[block])
    if block.is_list:
        return Passage(bullets=block)
    return Passage(rest=[block])


def _join(passage: Passage, block: MarkdownBlock) -> bool:
    """Add the block to the passage above it if it belongs there, and say whether it did."""
    last = passage.last
    if block.is_list:
        if passage.rest and last.introduces_list:
            passage.rest.append(block)
        elif passage.is_only_intro and _leads_into(last, block):
            passage.bullets = block
        else:
            return False
    elif not block.is_paragraph:
        if last.is_list and not last.text.endswith(COLONS) and last.kind == "bullet_list":
            return False
        passage.rest.append(block)
    elif passage.is_only_intro and _is_open(last) and not is_bold_line(block):
        passage.intro.append(block)
    elif not passage.intro and last.is_code and has_rule_word(block.plain) and not _is_open(block):
        # Without its warning, code that shows what to avoid would pass for a model.
        passage.intro.append(block)
    elif _is_remark(block) and (not passage.bullets or passage.bullets.kind == "ordered_list"):
        passage.rest.append(block)
    else:
        return False
    return True


def _is_open(paragraph: MarkdownBlock) -> bool:
    """Whether it is a label or ends in a colon, so that it says nothing by itself."""
    if paragraph.plain.endswith(COLONS):
        return True
    return is_bold_line(paragraph) and not is_instruction(paragraph.plain)


def _is_remark(paragraph: MarkdownBlock) -> bool:
    """Whether it goes with the passage above, as "Otherwise…" and a list under "Why:" do."""
    if paragraph.introduces_list:
        return continues(paragraph.plain) and word_count(paragraph.plain) <= _MAX_LABEL_WORDS
    return continues(paragraph.plain) or is_example_label(paragraph.plain)


def is_bold_line(paragraph: MarkdownBlock) -> bool:
    return _ALL_BOLD.fullmatch(paragraph.text.strip()) is not None


def is_bare_heading(paragraph: MarkdownBlock) -> bool:
    """Whether it heads a list as "Error Handling" does in a rule file of plain text."""
    text = paragraph.text.strip()
    length = word_count(text)
    if "\n" in text or "**" in text or length > 5 or text.endswith((*STOPS, *COLONS)):
        return False
    if _OPEN_RULE.search(text):
        return True
    if has_rule_word(text):
        return False
    has_small_word = any(word.islower() and len(word) > 4 for word in text.split())
    is_title_case = text[:1].isupper() and not has_small_word
    return is_title_case or length < 3 or (length <= 4 and forbids(text))


def _leads_into(paragraph: MarkdownBlock, bullets: MarkdownBlock) -> bool:
    """Whether the paragraph is the subject of the list below it."""
    text = paragraph.plain
    if text.endswith(COLONS) or POINTS_DOWN.search(text) or is_bare_heading(paragraph):
        return True
    if is_bold_line(paragraph):
        return True
    is_touching = paragraph.line + paragraph.text.count("\n") + 1 == bullets.line
    is_label = _BOLD_START.match(paragraph.text) or is_touching or not text.endswith(STOPS)
    return bool(is_label) and len(text) <= MAX_LEAD_IN and not is_instruction(text)


def _with_lead_ins_apart(blocks: list[MarkdownBlock]) -> Iterator[MarkdownBlock]:
    """Yield the blocks, with each paragraph cut into the parts that say separate things."""
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        if not block.is_paragraph:
            yield block
            continue
        parts = _lines_apart(block)
        if following and following.is_list:
            parts[-1:] = _last_sentence_apart(parts[-1])
            parts[-1] = replace(parts[-1], introduces_list=_leads_into(parts[-1], following))
        yield from parts


def _lines_apart(paragraph: MarkdownBlock) -> list[MarkdownBlock]:
    typed = paragraph.text.split("\n")
    lines = [
        replace(paragraph, line=number, text=text, is_listed=True)
        for number, text in enumerate(typed, paragraph.line)
    ]
    are_labelled = all(_BOLD_START.match(line) for line in typed)
    if len(lines) > 1 and (are_labelled or are_separate_lines([line.plain for line in lines])):
        return lines
    return [paragraph]


def _last_sentence_apart(paragraph: MarkdownBlock) -> list[MarkdownBlock]:
    """Cut off a last sentence that points at a list, as those before it say something else."""
    *others, last = split_sentences(paragraph.text) or [paragraph.text]
    is_pointer = POINTS_DOWN.search(last) or plain(last).endswith(COLONS)
    is_short = len(paragraph.plain) <= MAX_LEAD_IN
    needs_others = is_short and (continues(last) or word_count(last) < 4 or "**" in paragraph.text)
    if not others or not is_pointer or needs_others:
        return [paragraph]
    before = paragraph.text[: paragraph.text.rindex(last)].rstrip()
    return [replace(paragraph, text=before), replace(paragraph, text=last)]
