"""Turns a Markdown or text file of any known format into items."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from cyberbrain.domain.codec import fields_from, first_sentence
from cyberbrain.domain.fields import clean_field
from cyberbrain.domain.memory import KINDS, STATUSES, Fields
from cyberbrain.errors import InputError
from cyberbrain.importers.item import ImportItem, unknown_keys
from cyberbrain.importers.markdown import project_brain
from cyberbrain.importers.markdown.headings import as_anchor
from cyberbrain.importers.markdown.markdown_file import MarkdownFile
from cyberbrain.importers.markdown.outline import outline
from cyberbrain.importers.markdown.rule_file import RULE_KEYS, read_rules
from cyberbrain.importers.markdown.splitter import split
from cyberbrain.importers.source_file import SourceFile
from cyberbrain.text.markdown import without_fences
from cyberbrain.text.terms import words

# Keys that mark our format. An `id` alone does not: note tools and site generators write one too.
_OUR_KEYS = {"summary", "triggers", "agents", "projects", "always", "needs", "provides"}
_NOTE_KEYS = {"title", "aliases", "alias", "permalink", "slug"}
_SHARE_OF_RULES = 0.6
_PLACEHOLDER = re.compile(r"\{\{[^{}\n]{1,60}\}\}|<%[^\n]{1,200}%>")
_INDEX_LINE = re.compile(r"(?m)^[ \t]*[-*] +\[[^\]\n]*\]\(([^)\n/]+\.md)\).*$")
_OBSERVATION = re.compile(r"[-*]\s\[([^\W\d][\w -]+)\]\s+(\S.*)")
_INLINE_TAG = re.compile(r"(?<!\S)#(?![0-9a-fA-F]{3,8}\b)([^\W\d][\w/-]*)")
_CODE_SPAN = re.compile(r"`[^`\n]*`")
_NOTE_FIELDS = ("tags", "tag", "paths", "expires")
# The keys of a header that each format has a use for.
_USED_KEYS = {
    "rules": RULE_KEYS,
    "skill": ("name", "description", "title"),
    "auto-memory": ("name", "description", "title", "type", "metadata"),
    "document": (*_NOTE_FIELDS, "id", "title", "description", "aliases", "alias", "permalink"),
}


def read_markdown(source: SourceFile, text: str) -> list[ImportItem]:
    """Return the file's memories, which may be none. Raises `InputError` if it cannot be read."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if source.format == "project-brain":
        return [item for item in project_brain.read_page(source, text) if "summary" in item.fields]
    file = MarkdownFile.parse(source, text)
    items = [item for item in _READERS[source.format](file) if "summary" in item.fields]
    if items and items[0].is_memory:
        items[0].ignored_keys = unknown_keys(file.header, ("aliases", "alias"))
    elif items:
        used = _USED_KEYS[source.format]
        items[0].ignored_keys = tuple(key for key in file.header if key not in used)
    return items


def _is_memory(header: Fields) -> bool:
    if _OUR_KEYS & header.keys() or str(header.get("kind")).lower() in KINDS:
        return True
    return "id" in header and not _NOTE_KEYS & header.keys()


def _memory(file: MarkdownFile) -> ImportItem:
    header = dict(file.header)
    status = str(header.pop("status", "")).lower()
    if status == "archived":
        header["status"] = "retired"
    elif status in STATUSES:
        header["status"] = status
    if "[[" in str(header.get("project")):  # A link to another note is no repository.
        del header["project"]
    if "trigger" not in header:
        header.setdefault("triggers", _aliases(header))
    fields = fields_from(header, file.body)
    if not fields.get("summary"):
        raise InputError("it has no summary and no text; write one sentence in it")
    return ImportItem(fields, keyed=True, name=file.name, is_memory=True)


def _aliases(header: Fields) -> Any:
    return header.get("aliases") or header.get("alias")


def _skill(file: MarkdownFile) -> list[ImportItem]:
    name = file.stated("name") or file.source.path.absolute().parent.name
    return file.whole({"kind": "workflow", "tags": [name]}, name=name)


def _auto_memory(file: MarkdownFile) -> list[ImportItem]:
    if _is_list_of_notes(file):
        folder = file.source.path.parent

        def unless_indexed(link: re.Match[str]) -> str:
            with suppress(OSError, ValueError):
                if (folder / link[1]).exists():
                    return ""
            return link[0]

        notes = replace(file, body=_INDEX_LINE.sub(unless_indexed, file.body))
        return notes.cleaned().in_pieces({}, partial(split, eager=True))
    about = dict(file.header)
    if isinstance(about.get("metadata"), dict):
        about |= about["metadata"]
    is_preference = str(about.get("type")).lower() in ("user", "feedback")
    return file.whole({"kind": "preference" if is_preference else "fact"})


def _is_list_of_notes(file: MarkdownFile) -> bool:
    """Whether it is a file in which an agent keeps all its notes, rather than one note."""
    name = file.name.lower()
    return name in ("memory", "gemini") or (name == "user" and not file.header)


def _document(file: MarkdownFile) -> list[ImportItem]:
    header = file.header
    if _is_memory(header):
        return [_memory(file)]
    if file.name == "MEMORY" or "\n§\n" in file.body:
        return file.cleaned().in_pieces({}, partial(split, eager=True))
    _refuse_if_no_note(file)
    typed = file.body
    file = file.cleaned()
    shared: Fields = {key: header[key] for key in _NOTE_FIELDS if key in header}
    shared["triggers"] = _aliases(header)
    observed = list(_observations(file, shared)) if "permalink" in header else []
    if observed:
        return observed
    sections = outline(file.body)
    if file.body != typed and not any(section.blocks for section in sections):
        raise InputError("it holds only tasks or struck-out text")
    pieces = [piece for section in sections for piece in split(section, eager=True)]
    rules = [len(piece.text) for piece in pieces if piece.role == "rule"]
    if len(rules) > 1 and sum(rules) >= _SHARE_OF_RULES * sum(len(p.text) for p in pieces):
        return file.in_pieces(shared, partial(split, eager=True))
    shared = _tagged(shared, file.body)
    if any(piece.role == "procedure" for piece in pieces):
        shared["kind"] = "workflow"
    return file.whole(shared, file.stated("id"))


def _refuse_if_no_note(file: MarkdownFile) -> None:
    if "excalidraw-plugin" in file.header or file.name.lower().endswith(".excalidraw"):
        raise InputError("it is a drawing")
    title = file.stated("title") or first_sentence(file.body)
    if _PLACEHOLDER.search(title) and len(words(_PLACEHOLDER.sub("", title))) < 3:
        raise InputError("it is a template")


def _observations(file: MarkdownFile, shared: Fields) -> Iterator[ImportItem]:
    """Yield a memory for each `- [category] fact #tag` of basic-memory, and one for the rest."""
    lines = file.body.split("\n")
    matches = enumerate(map(_OBSERVATION.fullmatch, lines))
    found = {n: match for n, match in matches if match}
    for n, match in found.items():
        category = match[1].lower()
        raw = _tagged(shared, match[2], category, file.stated("title"))
        raw |= {"summary": _INLINE_TAG.sub("", match[2]).strip() or match[2], "kind": category}
        yield ImportItem(
            fields_from(raw, ""), file.first_line + n, as_anchor([file.stated("title")])
        )
    rest = [line for n, line in enumerate(lines) if n not in found]
    if found and any(line.strip() and not line.startswith("#") for line in rest):
        yield from replace(file, body="\n".join(rest)).whole(shared)


def _tagged(shared: Fields, text: str, *more: str) -> Fields:
    given = clean_field("tags", shared.get("tags") or shared.get("tag"))
    return shared | {
        "tags": [*given, *more, *_INLINE_TAG.findall(_CODE_SPAN.sub("", without_fences(text)))]
    }


_READERS: dict[str, Callable[[MarkdownFile], list[ImportItem]]] = {
    "rules": read_rules,
    "skill": _skill,
    "auto-memory": _auto_memory,
    "document": _document,
}
