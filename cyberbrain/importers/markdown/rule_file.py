"""Reads an agent's rule file: its rules, and when the agent applies them."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from typing import Any

from cyberbrain.domain.codec import fields_from
from cyberbrain.domain.fields import clean_field
from cyberbrain.domain.memory import KINDS, Fields
from cyberbrain.domain.origin import SUBHEADING
from cyberbrain.importers.item import ImportItem
from cyberbrain.importers.markdown import headings, statements
from cyberbrain.importers.markdown.cues import commands_named, paths_named
from cyberbrain.importers.markdown.markdown_file import MarkdownFile
from cyberbrain.importers.markdown.splitter import split, split_export
from cyberbrain.importers.own_exports import (
    CURSOR_MARK,
    as_before_export,
    is_agents_export,
    kind_heading,
)
from cyberbrain.text.includes import included_by

_GLOB_KEYS = ("globs", "glob", "applyto", "paths", "filematchpattern")
# The keys by which Cursor, Windsurf, Qoder and Kiro say when a file is loaded.
_MODE_KEYS = ("alwaysapply", "always_apply", "trigger", "inclusion")
_OUR_KEYS = ("tags", "commands", "errors", "interrupt")
RULE_KEYS = (*_GLOB_KEYS, *_MODE_KEYS, *_OUR_KEYS, "description", "title", "enabled")

_INCLUDE = re.compile(r"(?m)^(?:[-*] +)?@(\S+)[ \t]*$")
_AGENTS_FILE = r"(?:\S*/)?(?:agents|claude|gemini)\.md"
# All that a file says, if it only sends the reader to another. Git may check a link out so.
_POINTER = re.compile(
    rf"(?i)[\w./-]+\.mdc?|\W*(?:please )?(?:see|read|refer to|follow|请?(?:参[见考阅]|阅读|见))"
    rf"[^.。]{{0,40}}?{_AGENTS_FILE}(?:\]\([^)]*\))?[^.。]{{0,60}}\W*"
)
_MAX_STANDING_LENGTH = 300


def read_rules(file: MarkdownFile) -> list[ImportItem]:
    """Return a memory for each rule, procedure and section of reference material."""
    if not _flag(file.header.get("enabled", True)):
        return []
    shared = _shared_fields(file)
    if file.body.rstrip().endswith(CURSOR_MARK):
        statement, _, body = file.body.rstrip().removesuffix(CURSOR_MARK).strip().partition("\n")
        fields = fields_from(shared | {"summary": statement}, body)
        return [as_before_export(ImportItem(fields, keyed=True, name=file.name))]
    if is_agents_export(file.body):
        return [_exported(item) for item in file.in_pieces(shared, split_export)]
    file = replace(file, body=_without_includes(file)).cleaned()
    items = file.in_pieces(shared, partial(split, eager=file.source.is_global))
    items = [as_before_export(item) for item in items if "summary" in item.fields]
    if len(items) == 1 and _POINTER.fullmatch(items[0].fields["summary"]):
        return []
    for item in items:
        item.inferred = _inferred(item, file)
    return items


def _exported(item: ImportItem) -> ImportItem:
    """Read a bullet of our `agents-md` export, whose heading is its kind."""
    for kind in KINDS:
        if kind_heading(kind).lower() in item.fields.get("tags", ()):
            item.inferred["kind"] = kind
    return as_before_export(item)


def _shared_fields(file: MarkdownFile) -> Fields:
    header = file.header
    globs = _globs(header)
    always = (
        _flag(header.get("alwaysapply") or header.get("always_apply"))
        or file.stated("trigger").lower() == "always_on"
        or file.stated("applyto") in ("**", "**/*")
    )
    if file.source.subfolder and not globs:
        # Only for the hash of what was read, which stored brains have. `folders` replaces it.
        globs = [f"{file.source.subfolder}/**"]
    ours = {key: header[key] for key in _OUR_KEYS if key in header}
    return {"kind": "preference", "paths": globs, "always": always, **ours}


def _inferred(item: ImportItem, file: MarkdownFile) -> Fields:
    """Work out the item's kind, cues and folder, and whether it is a standing rule."""
    inferred: Fields = {}
    summary = item.fields["summary"]
    paths = _rooted(_globs(file.header), file.source.subfolder)
    if item.role == "reference" or (_describes(item) and not file.source.is_global):
        inferred["kind"] = "fact"
    if item.role != "reference":
        paths = paths or paths_named(summary)
        commands = commands_named(summary)
        if commands and "commands" not in item.fields:
            inferred["commands"] = clean_field("commands", commands)
    if paths or file.source.subfolder:
        inferred["paths"] = clean_field("paths", paths)
    if file.source.subfolder:
        inferred["folders"] = [file.source.subfolder]
    if _is_loaded_on_every_turn(file) and _is_standing(item, file):
        inferred["always"] = True
    return inferred


def _is_loaded_on_every_turn(file: MarkdownFile) -> bool:
    """Whether its agent loads it whatever the task, though its header does not say so."""
    if _globs(file.header) or file.source.stray:
        return False
    if "inclusion" in file.header:
        return file.stated("inclusion").lower() == "always"
    # Cursor and Copilot load these only as their header says.
    is_opt_in = file.source.path.name.lower().endswith((".mdc", ".instructions.md"))
    return not is_opt_in and not any(key in file.header for key in _MODE_KEYS)


def _is_standing(item: ImportItem, file: MarkdownFile) -> bool:
    """Whether it is part of a global file, or is a project's order for every task.

    Such an order names no occasion. It is under no heading, under one that announces rules for
    all work, or else is emphatic and under a single heading.
    """
    is_module = item.role == "reference" and "body" in item.fields
    if file.source.is_global:
        return not is_module
    summary = item.fields["summary"]
    topics = item.anchor.split(SUBHEADING) if item.anchor else []
    if is_module or item.role == "procedure" or len(summary) > _MAX_STANDING_LENGTH:
        return False
    if any(map(statements.is_conditional, [summary, *topics])):
        return False
    if not topics:
        return item.role != "reference" and statements.is_instruction(summary)
    is_emphatic = item.role != "reference" and statements.is_emphatic(summary)
    if not headings.names_general_rules(topics[0]):
        return is_emphatic and len(topics) == 1
    return is_emphatic or (len(topics) <= 2 and not _describes(item))


def _describes(item: ImportItem) -> bool:
    """Whether it is a paragraph that neither instructs nor names an occasion."""
    summary = item.fields["summary"]
    is_order = statements.is_instruction(summary) or statements.is_conditional(summary)
    return item.role == "prose" and not is_order


def _globs(header: Fields) -> list[str]:
    return [
        glob.strip("\"'")
        for key in _GLOB_KEYS
        for glob in clean_field("paths", _as_list(header.get(key)))
    ]


def _rooted(globs: list[str], subfolder: str) -> list[str]:
    """Return a package's globs as they read from the project's root."""
    if globs and all(glob.startswith("!") for glob in globs):
        globs = ["**", *globs]
    if not subfolder:
        return globs
    rooted = []
    for glob in globs:
        negation = "!" if glob.startswith("!") else ""
        pattern = glob.removeprefix("!").removeprefix("./")
        if "/" not in pattern.rstrip("/") and pattern != "**":
            pattern = f"**/{pattern}"  # A bare name is meant at any depth.
        pattern = pattern.lstrip("/").removeprefix(f"{subfolder}/")
        rooted.append(f"{negation}{subfolder}/{pattern}")
    return rooted


def _as_list(globs: Any) -> Any:
    """Undo YAML's reading of `globs: {a,b}` as a mapping."""
    if isinstance(globs, dict) and globs:
        return ["{" + ",".join(globs) + "}"]
    return globs or []


def _flag(value: Any) -> bool:
    return bool(clean_field("always", value))


def _without_includes(file: MarkdownFile) -> str:
    """Blank out each line that only names a file which is imported too."""
    followed = included_by(file.source.path, file.body)

    def unless_followed(line: re.Match[str]) -> str:
        is_followed = line[1] in followed or re.fullmatch(_AGENTS_FILE, line[1], re.IGNORECASE)
        if is_followed:
            return ""
        return line[0]

    return _INCLUDE.sub(unless_followed, file.body)
