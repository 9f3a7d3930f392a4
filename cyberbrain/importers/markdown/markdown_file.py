"""One Markdown file, taken either whole or in pieces."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from cyberbrain.domain.codec import fields_from
from cyberbrain.domain.document import Document
from cyberbrain.domain.fields import clean_field
from cyberbrain.domain.memory import Fields
from cyberbrain.importers.item import ImportItem
from cyberbrain.importers.markdown.headings import as_anchor, as_tag, is_generic, is_mere_title
from cyberbrain.importers.markdown.markup import with_links_inline
from cyberbrain.importers.markdown.outline import Section, outline
from cyberbrain.importers.markdown.splitter import Piece, split
from cyberbrain.importers.source_file import STDIN, SourceFile
from cyberbrain.text.markers import BLOCK_BEGIN, BLOCK_END, WRAPPER

_MAX_TOPIC = 40
_WHOLE_PROJECT = re.compile(r"(?i)claude|agents|gemini|qwen|copilot-instructions|\.\w+rules")
_MANAGED = (
    (BLOCK_BEGIN, BLOCK_END),
    ("<!-- BEGIN brain.md -->", "<!-- END brain.md -->"),
    (f"<{WRAPPER}", f"</{WRAPPER}>"),
)


@dataclass(frozen=True)
class MarkdownFile:
    """`shared`, in the methods, holds the fields that every memory of the file gets."""

    source: SourceFile
    header: Fields
    body: str
    first_line: int

    @classmethod
    def parse(cls, source: SourceFile, text: str) -> MarkdownFile:
        kept = _without_managed(text)
        document = Document.parse(kept)
        first_line = kept.count("\n") - document.body.count("\n") + 1
        # A file that is wholly ours has a header of ours too.
        is_ours = kept != text and not document.body.strip()
        return cls(source, {} if is_ours else document.fields, document.body, first_line)

    @property
    def name(self) -> str:
        return "" if self.source.path == STDIN else self.source.path.stem

    def stated(self, key: str) -> str:
        value = self.header.get(key)
        return str(clean_field("origin", value) or "") if isinstance(value, str) else ""

    def whole(self, shared: Fields, name: str = "") -> list[ImportItem]:
        """The file as one memory, which its description or title sums up."""
        title, description = self.stated("title"), self.stated("description")
        body = self.body
        if title and description and title not in body + description:
            body = f"# {title}\n\n{body}"
        fields = fields_from(shared | {"description": description, "title": title}, body)
        return [ImportItem(fields, keyed=True, name=name or self.name)]

    def in_pieces(self, shared: Fields) -> list[ImportItem]:
        """A memory for each rule. What is left stays under the file's description, if any."""
        sections = outline(with_links_inline(self.body), self.first_line)
        pieces = [(section, piece) for section in sections for piece in split(section)]
        topic = self.stated("description") or self.stated("title")
        titles = self._titles(sections)
        if not topic:
            return [_item(section, piece, shared, titles) for section, piece in pieces]
        rules = [(section, piece) for section, piece in pieces if piece.role == "rule"]
        rest = [(section, piece) for section, piece in pieces if piece.role != "rule"]
        kind = {"kind": "workflow"} if any(p.role == "procedure" for _, p in rest) else {}
        if len(rules) < 2:
            return self.whole(shared | kind)
        tags = (topic,) if len(topic) <= _MAX_TOPIC else ()
        items = [_item(section, piece, shared, titles, *tags) for section, piece in rules]
        if rest or not tags:
            items += replace(self, body=_rejoined(rest)).whole(shared | kind)
        return items

    def _titles(self, sections: list[Section]) -> set[str]:
        """The top headings that name the file. As tags they would tie unrelated rules together."""
        tops = {section.headings[0] for section in sections if section.headings}
        covers_all = len(tops) == 1 and sum(len(section.headings) == 2 for section in sections) > 1
        if covers_all and _WHOLE_PROJECT.fullmatch(self.name.removesuffix(".local")):
            return tops
        # Beside others, a heading such as "Codex" names a subject.
        says_nothing = is_mere_title if len(tops) == 1 else is_generic
        return {top for top in tops if says_nothing(top, self.source.project)}


def _item(
    section: Section, piece: Piece, shared: Fields, titles: set[str], *topics: str
) -> ImportItem:
    labels = [label for label in (*section.headings, *piece.tags) if label not in titles]
    given = clean_field("tags", shared.get("tags") or shared.get("tag"))
    raw = shared | {"summary": piece.summary}
    raw["tags"] = [*given, *map(str.lower, topics), *map(as_tag, labels)]
    if piece.role == "procedure":
        raw["kind"] = "workflow"
    fields = fields_from(raw, piece.body)
    is_passage = piece.role != "rule" and bool(piece.body)
    return ImportItem(fields, piece.line, as_anchor(labels), keyed=is_passage)


def _rejoined(pieces: list[tuple[Section, Piece]]) -> str:
    parts, above = list[str](), list[str]()
    for section, piece in pieces:
        for depth, heading in enumerate(section.headings, 1):
            if heading and section.headings[:depth] != above[:depth]:
                parts.append(f"{'#' * depth} {heading}")
        parts.append(piece.text)
        above = section.headings
    return "\n\n".join(filter(None, parts))


def _without_managed(text: str) -> str:
    """Blank lines take a block's place, so that the others keep their numbers."""
    for begin, end in _MANAGED:
        opening = re.compile(rf"(?im)^[ \t]*{re.escape(begin)}")
        closing = re.compile(rf"(?i){re.escape(end)}")
        kept, position = [], 0
        while (start := opening.search(text, position)) and (
            stop := closing.search(text, start.end())
        ):
            kept += [
                text[position : start.start()],
                "\n" * text.count("\n", start.start(), stop.end()),
            ]
            position = stop.end()
        text = "".join([*kept, text[position:]])
    return text
