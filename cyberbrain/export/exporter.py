"""Memories as the files of another format."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cyberbrain.domain.codec import render_memory
from cyberbrain.domain.memory import KINDS, Memory
from cyberbrain.domain.origin import headed_summary
from cyberbrain.errors import ConflictError, InputError, NextStep
from cyberbrain.importers.jsonl import render_line
from cyberbrain.importers.own_exports import (
    AGENTS_TITLE,
    CURSOR_MARK,
    kind_heading,
    limits_in_words,
)
from cyberbrain.recall.lookup import Filter
from cyberbrain.recall.scope import Scope
from cyberbrain.repository import Repository
from cyberbrain.text.display import shorten


@dataclass(frozen=True, kw_only=True)
class Exported:
    """`files` maps each relative name to its text. `count` is the number of memories."""

    commit: str
    format: str
    count: int
    files: dict[str, str]

    @property
    def is_folder(self) -> bool:
        """Whether the format has a file for each memory, rather than one for all."""
        return self.format in ("markdown", "cursor")

    def write_to(self, output: Path, *, force: bool = False) -> list[Path]:
        """Save the files at or under `output`, and return their paths.

        Unless `force`, it writes nothing and raises `ConflictError` if one has other content.
        """
        if self.is_folder and output.is_file():
            raise InputError(
                f"This format has a file for each memory, so {output} must be a folder."
            )
        is_folder = self.is_folder or output.is_dir()
        files = {}
        for name, text in self.files.items():
            path = output / name if is_folder else output
            files[path] = text.encode()
        in_the_way = [
            str(path)
            for path, data in files.items()
            if not force and path.is_file() and path.read_bytes() not in (data, b"")
        ]
        if in_the_way:
            names = shorten(", ".join(in_the_way), 300)
            raise ConflictError(
                f"Nothing was written, as it would replace other content in {names}.",
                NextStep("force_export"),
            )
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        return list(files)

    def stale_in(self, folder: Path) -> list[Path]:
        """The files there that an earlier export wrote, and this one does not."""
        earlier: list[Path] = []
        if self.format == "markdown":
            earlier = [path for kind in KINDS for path in folder.glob(f"{kind}/*.md")]
        elif self.format == "cursor":
            earlier = list(folder.glob("*.mdc"))
        others = (path for path in earlier if path.relative_to(folder).as_posix() not in self.files)
        return sorted(filter(_is_ours, others))


def _is_ours(path: Path) -> bool:
    mark = f"\nkind: {path.parent.name}"
    if path.suffix == ".mdc":
        mark = CURSOR_MARK
    with suppress(OSError):
        return mark.encode() in path.read_bytes()
    return False


def export(repository: Repository, format: str, wanted: Filter, at: str | None) -> Exported:
    """Render the wanted memories in a format.

    `jsonl` has memories of every status. The formats that agents load have only served ones.
    """
    if format not in _WRITERS:
        raise InputError(f"The format must be one of {', '.join(_WRITERS)}.")
    if format == "jsonl":
        wanted = wanted._replace(status=None)
    with repository.snapshot(at) as snapshot:
        memories = snapshot.with_bodies(list(wanted.select(snapshot.index)))
    if format in ("agents-md", "cursor"):
        scope = Scope(any_scope=True)
        memories = [memory for memory in memories if not scope.has_expired(memory)]
    files = _WRITERS[format](memories, wanted)
    return Exported(commit=snapshot.commit, format=format, count=len(memories), files=files)


def _jsonl(memories: list[Memory], _: Filter) -> dict[str, str]:
    return {"memories.jsonl": "".join(map(render_line, memories))}


def _markdown(memories: list[Memory], _: Filter) -> dict[str, str]:
    return {f"{memory.kind}/{memory.id}.md": render_memory(memory) for memory in memories}


def _agents_md(memories: list[Memory], wanted: Filter) -> dict[str, str]:
    by_kind = defaultdict[str, list[str]](list)
    for memory in sorted(memories, key=lambda memory: not memory.always):
        limits = limits_in_words(memory, _filtered_by(wanted))
        lines = by_kind[memory.kind]
        lines.append(f"- {headed_summary(memory)}{limits}")
        if memory.body:
            lines += ["", *(f"  {line}".rstrip() for line in memory.body.split("\n")), ""]
    text = AGENTS_TITLE
    for kind in KINDS:
        if kind in by_kind:
            bullets = "\n".join(by_kind[kind]).rstrip()
            text += f"\n## {kind_heading(kind)}\n\n{bullets}\n"
    return {"AGENTS.md": text}


def _cursor(memories: list[Memory], wanted: Filter) -> dict[str, str]:
    """Render a Cursor rule for each memory. Values are unquoted, as Cursor does not read YAML."""
    files = {}
    for memory in memories:
        statement = headed_summary(memory) + limits_in_words(
            memory, [*_filtered_by(wanted), "paths"]
        )
        lines = [
            "---",
            f"description: {statement}",
            f"globs: {','.join(memory.paths)}".rstrip(),
            f"alwaysApply: {str(memory.always).lower()}",
            "---",
            f"{statement}\n\n{memory.body}".rstrip(),
            f"\n{CURSOR_MARK}",
        ]
        files[f"{memory.id}.mdc"] = "\n".join(lines) + "\n"
    return files


def _filtered_by(wanted: Filter) -> list[str]:
    """Return the fields of scope that the filter has settled, so that they need no words."""
    given = {"projects": wanted.project, "agents": wanted.agent}
    return [key for key, value in given.items() if value]


_WRITERS: dict[str, Callable[[list[Memory], Filter], dict[str, str]]] = {
    "jsonl": _jsonl,
    "markdown": _markdown,
    "agents-md": _agents_md,
    "cursor": _cursor,
}
