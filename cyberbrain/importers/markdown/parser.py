"""Turns a Markdown or text file of any known format into items."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from cyberbrain.domain.codec import fields_from
from cyberbrain.domain.fields import clean_field
from cyberbrain.domain.memory import KINDS, STATUSES, Fields
from cyberbrain.errors import InputError
from cyberbrain.importers.item import ImportItem
from cyberbrain.importers.markdown import project_brain
from cyberbrain.importers.markdown.headings import as_anchor
from cyberbrain.importers.markdown.markdown_file import MarkdownFile
from cyberbrain.importers.markdown.outline import outline
from cyberbrain.importers.markdown.splitter import split
from cyberbrain.importers.own_exports import CURSOR_MARK, as_before_export
from cyberbrain.importers.source_file import SourceFile
from cyberbrain.text.includes import included_by

# Keys that mark our format. An `id` alone does not: note tools and site generators write one too.
_OUR_KEYS = {"summary", "triggers", "agents", "projects", "always", "needs", "provides"}
_NOTE_KEYS = {"title", "aliases", "alias", "permalink", "slug"}
_SHARE_OF_RULES = 0.6
_INCLUDE = re.compile(r"(?m)^(?:[-*] +)?@(\S+)[ \t]*$")
_OTHER_AGENTS_FILE = re.compile(r"(?i)(?:\S*/)?(?:agents|claude|gemini)\.md")
_INDEX_LINE = re.compile(r"(?m)^[ \t]*[-*] +\[[^\]\n]*\]\(([^)\n/]+\.md)\).*$")
_OBSERVATION = re.compile(r"[-*]\s\[([^\W\d][\w -]+)\]\s+(\S.*)")
_INLINE_TAG = re.compile(r"(?<!\S)#(?![0-9a-fA-F]{3,8}\b)([^\W\d][\w/-]*)")
_CODE = re.compile(r"(?ms)^(```|~~~).*?(?:^\1|\Z)|`[^`\n]*`")


def read_markdown(source: SourceFile, text: str) -> list[ImportItem]:
    """Raises `InputError` if the file cannot be read. It may hold nothing but our own block."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if source.format == "project-brain":
        items = project_brain.read_page(source, text)
    else:
        items = _READERS[source.format](MarkdownFile.parse(source, text))
    return [item for item in items if "summary" in item.fields]


def _is_memory(header: Fields) -> bool:
    if _OUR_KEYS & header.keys() or str(header.get("kind")).lower() in KINDS:
        return True
    return "id" in header and not _NOTE_KEYS & header.keys()


def _memory(page: MarkdownFile) -> ImportItem:
    header = dict(page.header)
    if (status := str(header.pop("status", "")).lower()) in (*STATUSES, "archived"):
        header["status"] = "retired" if status == "archived" else status
    if "[[" in str(header.get("project")):  # A link to another note is no repository.
        del header["project"]
    if "trigger" not in header:
        header.setdefault("triggers", _aliases(header))
    fields = fields_from(header, page.body)
    if not fields.get("summary"):
        raise InputError("it has no summary and no text; write one sentence in it")
    return ImportItem(fields, keyed=True, name=page.name, is_memory=True)


def _aliases(header: Fields) -> Any:
    return header.get("aliases") or header.get("alias")


def _rules(page: MarkdownFile) -> list[ImportItem]:
    header = page.header
    globs = [
        glob.strip("\"'")
        for key in ("globs", "applyto", "paths")
        for glob in clean_field("paths", _as_list(header.get(key)))
    ]
    always = (
        clean_field("always", header.get("alwaysapply") or header.get("always_apply"))
        or str(header.get("trigger")).lower() == "always_on"
        or str(header.get("applyto")).strip() in ("**", "**/*")
    )
    if page.source.subfolder and not globs:
        globs = [f"{page.source.subfolder}/**"]
    shared = {"kind": "preference", "paths": globs, "always": always, "tags": header.get("tags")}
    if page.body.rstrip().endswith(CURSOR_MARK):
        statement, _, body = page.body.rstrip().removesuffix(CURSOR_MARK).strip().partition("\n")
        fields = fields_from(shared | {"summary": statement}, body)
        items = [ImportItem(fields, keyed=True, name=page.name)]
    else:
        items = replace(page, body=_without_includes(page)).in_pieces(shared)
    return [as_before_export(item) for item in items]


def _without_includes(page: MarkdownFile) -> str:
    """A line that only names a file says nothing, once that file is imported too."""
    followed = included_by(page.source.path, page.body)
    return _INCLUDE.sub(
        lambda line: (
            "" if line[1] in followed or _OTHER_AGENTS_FILE.fullmatch(line[1]) else line[0]
        ),
        page.body,
    )


def _as_list(globs: Any) -> Any:
    """YAML reads `globs: {a,b}` as a mapping."""
    if isinstance(globs, dict):
        return ["{" + ",".join(globs) + "}"] if globs else []
    return globs


def _skill(page: MarkdownFile) -> list[ImportItem]:
    name = page.stated("name") or page.source.path.absolute().parent.name
    return page.whole({"kind": "workflow", "tags": [name]}, name=name)


def _auto_memory(page: MarkdownFile) -> list[ImportItem]:
    if page.name.lower() in ("memory", "gemini"):
        folder = page.source.path.parent

        def unless_indexed(link: re.Match[str]) -> str:
            with suppress(OSError, ValueError):
                return "" if (folder / link[1]).exists() else link[0]
            return link[0]

        return replace(page, body=_INDEX_LINE.sub(unless_indexed, page.body)).in_pieces({})
    nested = page.header.get("metadata")
    about = page.header | (nested if isinstance(nested, dict) else {})
    is_preference = str(about.get("type")).lower() in ("user", "feedback")
    return page.whole({"kind": "preference" if is_preference else "fact"})


def _document(page: MarkdownFile) -> list[ImportItem]:
    header = page.header
    if _is_memory(header):
        return [_memory(page)]
    shared: Fields = {
        key: header[key] for key in ("tags", "tag", "paths", "expires") if key in header
    }
    shared["triggers"] = _aliases(header)
    if "permalink" in header and (observed := list(_observations(page, shared))):
        return observed
    pieces = [piece for section in outline(page.body) for piece in split(section)]
    rules = [len(piece.text) for piece in pieces if piece.role == "rule"]
    if len(rules) > 1 and sum(rules) >= _SHARE_OF_RULES * sum(len(p.text) for p in pieces):
        return page.in_pieces(shared)
    is_procedure = any(piece.role == "procedure" for piece in pieces)
    shared = _tagged(shared, page.body)
    return page.whole(shared | {"kind": "workflow" if is_procedure else "fact"}, page.stated("id"))


def _observations(page: MarkdownFile, shared: Fields) -> Iterator[ImportItem]:
    """A basic-memory note: each `- [category] fact #tag` is a memory, and the rest is one."""
    lines = page.body.split("\n")
    found = {n: match for n, line in enumerate(lines) if (match := _OBSERVATION.fullmatch(line))}
    for n, match in found.items():
        category = match[1].lower()
        raw = _tagged(shared, match[2], category, page.stated("title"))
        raw |= {"summary": _INLINE_TAG.sub("", match[2]).strip() or match[2], "kind": category}
        yield ImportItem(
            fields_from(raw, ""), page.first_line + n, as_anchor([page.stated("title")])
        )
    rest = [line for n, line in enumerate(lines) if n not in found]
    if found and any(line.strip() and not line.startswith("#") for line in rest):
        yield from replace(page, body="\n".join(rest)).whole(shared)


def _tagged(shared: Fields, text: str, *more: str) -> Fields:
    given = clean_field("tags", shared.get("tags") or shared.get("tag"))
    return shared | {"tags": [*given, *more, *_INLINE_TAG.findall(_CODE.sub("", text))]}


_READERS: dict[str, Callable[[MarkdownFile], list[ImportItem]]] = {
    "rules": _rules,
    "skill": _skill,
    "auto-memory": _auto_memory,
    "document": _document,
}
