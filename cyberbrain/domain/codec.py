"""Reads and writes a memory's Markdown file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from cyberbrain.domain import repo_paths
from cyberbrain.domain.document import Document, render, split_frontmatter
from cyberbrain.domain.fields import clean_field, clean_prose
from cyberbrain.domain.identity import id_from_name
from cyberbrain.domain.memory import (
    AUTHORED_KEYS,
    DEFAULTS,
    HEADER_KEYS,
    MAX_MEMORY_BYTES,
    MAX_SUMMARY_LENGTH,
    Fields,
    Memory,
)
from cyberbrain.errors import InputError
from cyberbrain.text.charset import decode, decode_expecting_utf8, encode_like, guessed_encoding
from cyberbrain.text.display import shorten
from cyberbrain.text.line_wrap import unwrapped
from cyberbrain.text.markdown import without_fences
from cyberbrain.text.sentences import split_sentences
from cyberbrain.text.terms import estimate_tokens

# Other tools use these keys too. A value that we do not know changes nothing about where or when
# the memory is served, so it is passed over.
_LENIENT_KEYS = ("kind", "source", "origin", "created", "updated")
# A scope or trigger under its singular name must not be taken for an unknown key.
_SINGULARS = {"tags": "tag", "triggers": "trigger", "agents": "agent", "projects": "project"}
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_INDENTED_KEY = re.compile(r"[\r\n][ \t]++[\w-]++[ \t]*+[:：]")
_LEADING_MARKS = re.compile(r"^(?:#{1,6}\s+|(?:[-*+>]|\d+[.)])\s+(?:\[[ xX]\]\s+)?)+")


def parse_memory(data: bytes, path: str, version: str = "") -> Memory:
    """Parse a memory's file, however it was saved. Raises `InputError` with the cause."""
    fields = read_fields(stored_text(data))
    if not fields.get("summary"):
        raise InputError("it has no summary and no text; write one sentence in it")
    fields["id"] = fields.get("id") or id_from_name(repo_paths.stem(path))
    return Memory(**fields, body_tokens=estimate_tokens(fields["body"]), version=version, path=path)


def read_body(data: bytes, memory: Memory) -> str:
    """The body in the file of a memory from the catalog. It loads no YAML library if it can."""
    if memory.summary.endswith("…"):
        # The body may begin with the whole of a summary that was shortened.
        return parse_memory(data, memory.path).body
    *_, body = split_frontmatter(stored_text(data))
    return clean_prose("body", body)


def read_text(data: bytes) -> str:
    """The text of a person's file that is to become memories."""
    _refuse_oversize(data)
    return decode(data)


def stored_text(data: bytes) -> str:
    """The text of a memory's file in the brain."""
    _refuse_oversize(data)
    return decode_expecting_utf8(data)


def _refuse_oversize(data: bytes) -> None:
    if len(data) > MAX_MEMORY_BYTES:
        raise InputError("it is over the limit of 1 MB for a memory; split it up")


def read_fields(text: str) -> Fields:
    """The fields that a memory's text gives, with `body`, and with a `summary` if it has words."""
    document = Document.parse(text)
    return fields_from(document.fields, document.body)


def authored_fields(text: str, *, derive_summary: bool) -> Fields:
    """The fields of a file that a person may set: not its source, status or dates."""
    document = Document.parse(text)
    if derive_summary or "summary" in document.fields:
        fields = fields_from(document.fields, document.body)
    else:
        fields = fields_from(document.fields | {"summary": ""}, document.body)
        fields["body"] = clean_field("body", document.body)
        fields.pop("summary", None)
    return {key: value for key, value in fields.items() if key in AUTHORED_KEYS}


def unused_keys(text: str) -> list[str]:
    """The keys that `authored_fields` passes over, which may be misspelt."""
    raw = Document.parse(text).fields
    taken = {*AUTHORED_KEYS, *_SINGULARS.values(), "description", "title"} - {"body"}
    if "kind" not in fields_from(raw, ""):
        taken.remove("kind")
    return [key for key in raw if key not in taken]


def likely_slips(data: bytes) -> Iterator[str]:
    """Say what in a readable file may have been read otherwise than its author meant."""
    encoding = guessed_encoding(data)
    if encoding:
        yield f"it was read as {encoding}; if any letters are wrong, save it as UTF-8"
    text = stored_text(data)
    _, header, _, _ = split_frontmatter(text)
    if not _INDENTED_KEY.search(header):
        return
    for entry in Document.parse(text).entries:
        # Under a key with no text of its own, or in a `|` block, the indent is meant.
        if entry.first_value_line[:1] in ("", "|", ">"):
            continue
        for number, key in entry.indented_keys():
            if key in HEADER_KEYS or key in _SINGULARS.values():
                yield f"line {number} is indented, so `{key}` is not read as a key; unindent it"


def fields_from(raw: Mapping[str, Any], body: Any) -> Fields:
    """Take a memory's fields from parsed frontmatter, passing over the keys that are not ours."""
    fields: Fields = {"body": clean_field("body", body)}
    for key in HEADER_KEYS:
        name = key
        if key not in raw:
            name = _SINGULARS.get(key, key)
        if name not in raw or key in ("id", "summary"):
            continue
        if key in _LENIENT_KEYS:
            with suppress(InputError):
                fields[key] = clean_field(key, raw[name])
        else:
            fields[key] = clean_field(key, raw[name])
    given_id = raw.get("id")
    if isinstance(given_id, str | int) and str(given_id).strip():
        fields["id"] = id_from_name(str(given_id).strip())
    summary = _stated_summary(raw) or first_sentence(fields["body"])
    if len(summary) > MAX_SUMMARY_LENGTH:
        # What does not fit is kept, at the top of the body.
        if summary not in fields["body"]:
            fields["body"] = f"{summary}\n\n{fields['body']}".rstrip()
        summary = shorten(" ".join(summary.split()), MAX_SUMMARY_LENGTH)
    if summary:
        fields["summary"] = clean_field("summary", summary)
    if "summary" not in raw and fields["body"] == summary:
        fields["body"] = ""  # A file of one sentence is a fragment.
    return fields


def _stated_summary(raw: Mapping[str, Any]) -> str:
    for key in ("summary", "description", "title"):
        text = clean_prose(key, raw.get(key))
        if text:
            return text
    return ""


def first_sentence(markdown: str) -> str:
    """The first heading or sentence."""
    start = markdown[:20_000]
    text = _COMMENT.sub("", without_fences(start)).strip() or start.strip("`~ \n")
    lines = [line.strip() for line in text.split("\n")]
    while lines and not any(char.isalnum() for char in lines[0]):
        del lines[0]
    if not lines:
        return text.partition("\n")[0]
    paragraph = [_LEADING_MARKS.sub("", lines[0])]
    if lines[0].startswith("#"):
        return paragraph[0].removesuffix(" #").strip()
    for line in lines[1:]:
        if not line.strip("=-") or _LEADING_MARKS.match(line):
            break
        paragraph.append(line)
    joined = unwrapped("\n".join(paragraph)).replace("\n", " ")
    return next(iter(split_sentences(joined)), "")


def render_memory(memory: Memory) -> str:
    return render(memory.header(), memory.body)


def rewrite_memory(data: bytes, wanted: Memory) -> bytes:
    """Change an existing file to say `wanted`, keeping its other keys, comments and bytes."""
    document = Document.parse(decode_expecting_utf8(data))
    implied = {**DEFAULTS, "id": id_from_name(repo_paths.stem(wanted.path))}
    now = implied | fields_from(document.fields, document.body)
    body = None
    if now["body"] != wanted.body:
        body = wanted.body
    changes = _differences(now, wanted, document)
    if body is not None or "summary" in changes:
        # One may have been implied by the other, as a summary is by the first heading.
        now = implied | read_fields(document.text(changes, body))
        if now["body"] != wanted.body:
            body = wanted.body
        changes |= _differences(now, wanted, document)
    return encode_like(document.text(changes, body), data)


def _differences(now: Fields, wanted: Memory, document: Document) -> Fields:
    changes: Fields = {}
    for key in HEADER_KEYS:
        value = getattr(wanted, key)
        if value == now[key]:
            continue
        if value == DEFAULTS[key]:
            value = None  # Removes the key.
        changes[key] = value
        if _SINGULARS.get(key) in document.fields:
            changes[_SINGULARS[key]] = None
    return changes
