"""One Markdown file, taken either whole or in pieces."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, replace

from cyberbrain.domain.codec import fields_from
from cyberbrain.domain.document import Document
from cyberbrain.domain.fields import clean_field
from cyberbrain.domain.memory import MAX_SUMMARY_LENGTH, Fields
from cyberbrain.errors import InputError
from cyberbrain.importers.item import ImportItem
from cyberbrain.importers.markdown.cleanup import without_leftovers, without_managed
from cyberbrain.importers.markdown.headings import as_anchor, as_tag, is_generic, is_mere_title
from cyberbrain.importers.markdown.markup import with_links_inline
from cyberbrain.importers.markdown.outline import Section, outline, without_callout
from cyberbrain.importers.markdown.splitter import Piece, split
from cyberbrain.importers.markdown.statements import is_instruction
from cyberbrain.importers.markdown.summaries import whole_sentences
from cyberbrain.importers.source_file import STDIN, SourceFile

Splitter = Callable[[Section], list[Piece]]

_MAX_TOPIC = 40
_WHOLE_PROJECT = re.compile(r"(?i)claude|agents|gemini|qwen|copilot-instructions|\.\w+rules")
_TOML_HEADER = re.compile(r"(?s)\s*\+\+\+[ \t]*\n(.*?\n)?\+\+\+[ \t]*(?:\n|\Z)")


@dataclass(frozen=True)
class MarkdownFile:
    """`shared`, in the methods, holds the fields that every memory of the file gets."""

    source: SourceFile
    header: Fields
    body: str
    first_line: int

    @classmethod
    def parse(cls, source: SourceFile, text: str) -> MarkdownFile:
        kept = without_managed(text)
        header, body = _header_and_body(kept)
        if kept != text and not body.strip():
            header = {}  # A file that is wholly ours has a header of ours too.
        return cls(source, header, body, kept.count("\n") - body.count("\n") + 1)

    @property
    def name(self) -> str:
        if self.source.path == STDIN:
            return ""
        return self.source.path.stem

    def stated(self, key: str) -> str:
        """Return a key's value on one line, or nothing if it is not text."""
        value = self.header.get(key)
        if not isinstance(value, str):
            return ""
        return str(clean_field("origin", value) or "")

    def cleaned(self) -> MarkdownFile:
        return replace(self, body=without_leftovers(self.body, self.name))

    def whole(self, shared: Fields, name: str = "") -> list[ImportItem]:
        """Return the file as one memory, which its description or title sums up."""
        title = self.stated("title")
        description = self.stated("description")
        body = self.body
        if title and description and title not in body + description:
            body = f"# {title}\n\n{body}"
        if body.lstrip().startswith("> [!"):
            body = without_callout(body.lstrip())
        fields = fields_from(shared | {"description": description, "title": title}, body)
        return [ImportItem(fields, keyed=True, name=name or self.name, text=self.body)]

    def in_pieces(self, shared: Fields, splitter: Splitter = split) -> list[ImportItem]:
        """Return a memory for each rule. What is left stays under the file's description."""
        sections = outline(with_links_inline(self.body), self.first_line)
        pieces = [(section, piece) for section in sections for piece in splitter(section)]
        topic = self.stated("description") or self.stated("title")
        titles = self._titles(sections)
        if not topic:
            return [_item(section, piece, shared, titles) for section, piece in pieces]
        rules = [(section, piece) for section, piece in pieces if _is_rule(piece)]
        rest = [(section, piece) for section, piece in pieces if not _is_rule(piece)]
        of_rest = dict(shared)
        if any(piece.role == "procedure" for _, piece in rest):
            of_rest["kind"] = "workflow"
        if not rules:
            return self.whole(of_rest)
        tags = [topic] if len(topic) <= _MAX_TOPIC else []
        items = [_item(section, piece, shared, titles, *tags) for section, piece in rules]
        if rest or not tags:
            items += replace(self, body=_rejoined(rest)).whole(of_rest)
        return items

    def _titles(self, sections: list[Section]) -> set[str]:
        """Return the top headings that name the file. As tags they would tie unrelated rules."""
        tops = {section.headings[0] for section in sections if section.headings}
        covers_all = len(tops) == 1 and sum(len(section.headings) == 2 for section in sections) > 1
        if covers_all and _WHOLE_PROJECT.fullmatch(self.name.removesuffix(".local")):
            return tops
        # Beside others, a heading such as "Codex" names a subject.
        if len(tops) > 1:
            return {top for top in tops if is_generic(top, self.source.project)}
        return {top for top in tops if is_mere_title(top, self.source.project)}


def _header_and_body(text: str) -> tuple[Fields, str]:
    toml = _TOML_HEADER.match(text)
    if not toml:
        document = Document.parse(text)
        return document.fields, document.body
    try:
        header = tomllib.loads(toml[1] or "")
    except tomllib.TOMLDecodeError as error:
        raise InputError("its `+++` frontmatter is not valid TOML; fix it") from error
    return {key.lower(): value for key, value in header.items()}, text[toml.end() :]


def _is_rule(piece: Piece) -> bool:
    return piece.role == "rule" or (piece.role == "prose" and is_instruction(piece.summary))


def _item(
    section: Section, piece: Piece, shared: Fields, titles: set[str], *topics: str
) -> ImportItem:
    labels = [label for label in (*section.headings, *piece.tags) if label not in titles]
    given = clean_field("tags", shared.get("tags") or shared.get("tag"))
    if len(piece.summary) > MAX_SUMMARY_LENGTH:
        piece = piece._replace(summary=whole_sentences(piece.summary), body=piece.text)
    raw = shared | {"summary": piece.summary}
    raw["tags"] = [*given, *map(str.lower, topics), *map(as_tag, labels)]
    if piece.role == "procedure":
        raw["kind"] = "workflow"
    fields = fields_from(raw, piece.body)
    is_passage = piece.role != "rule" and bool(piece.body)
    return ImportItem(
        fields, piece.line, as_anchor(labels), keyed=is_passage, text=piece.text, role=piece.role
    )


def _rejoined(pieces: list[tuple[Section, Piece]]) -> str:
    """Return the pieces' text under their headings."""
    parts = []
    above: list[str] = []
    for section, piece in pieces:
        for depth, heading in enumerate(section.headings, 1):
            if heading and section.headings[:depth] != above[:depth]:
                parts.append(f"{'#' * depth} {heading}")
        parts.append(piece.text)
        above = section.headings
    return "\n\n".join(filter(None, parts))
