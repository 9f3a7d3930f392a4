"""Names a file without its absolute path, and tells which project its memories are for."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from cyberbrain.domain.fields import clean_field
from cyberbrain.domain.identity import digest
from cyberbrain.importers.discovery import Format, format_of, is_home, usual_path
from cyberbrain.recall.project import find_project, find_root, without_host

STDIN = Path("-")
_AUTO_MEMORY = re.compile(r"(.*)/(\.claude/projects|\.gemini/tmp)/([^/]+)/(memory/.*)")


@dataclass(frozen=True)
class SourceFile:
    """A file to import.

    `place` is a hash that tells it from other files with the same `origin`. `subfolder` is the
    part of its project that a nested rule file governs. A `stray` file belongs to a project that
    has no name, so its memories cannot be scoped.
    """

    path: Path
    format: Format
    origin: str
    place: str
    project: str = ""
    subfolder: str = ""
    stray: bool = False

    def origin_of(self, anchor: str) -> str:
        return f"{self.origin}#{anchor}" if anchor else self.origin


def locate_included(path: Path, by: SourceFile, chosen_project: str) -> SourceFile:
    """Wherever it lies, it holds rules for whatever the file that includes it governs."""
    source = locate(path, chosen_project)
    return replace(by, path=path, origin=source.origin, place=source.place)


def locate(path: Path, chosen_project: str) -> SourceFile:
    """The answer does not depend on the working folder, nor on which parent was imported."""
    if path == STDIN:
        return SourceFile(path, "document", "stdin", digest([chosen_project], 6), chosen_project)
    whole, format = usual_path(path), format_of(path)
    is_scoped = format not in ("document", "jsonl")
    project = subfolder = ""
    stray = False
    if is_scoped and (memory := _AUTO_MEMORY.fullmatch(whole.as_posix())):
        folder = _remembered_folder(Path(*whole.parts[: -len(Path(memory[4]).parts)]))
        project = _project_at(folder) if folder else ""
        origin = f"~/{memory[2]}/{project.rpartition('/')[2] or '*'}/{memory[4]}"
        place, stray = project or memory[3], not (project or (folder and is_home(folder)))
    elif (in_home := _within_home(whole)) and _is_global(in_home):
        origin, place = f"~/{in_home.as_posix()}", "~"
    elif root := _checkout_of(whole):
        origin, place = whole.relative_to(root).as_posix(), _project_at(root)
        if is_scoped:
            project = place
            subfolder = _owner(whole).relative_to(root).as_posix() if format == "rules" else ""
    elif in_home:
        origin, place, stray = f"~/{in_home.as_posix()}", "~", is_scoped
    else:
        base = _owner(whole)
        origin, place, stray = whole.relative_to(base).as_posix(), str(base), is_scoped
    return SourceFile(
        path,
        format,
        clean_field("origin", origin.encode(errors="replace").decode().replace("#", "%23")),
        digest([place, chosen_project], 6),
        chosen_project or project,
        "" if subfolder == "." else subfolder,
        stray and not chosen_project,
    )


def _within_home(path: Path) -> Path | None:
    homes = (Path.home(), Path(os.path.realpath(Path.home())))
    inside = (home for home in homes if home.name and path.is_relative_to(home))
    return next((path.relative_to(home) for home in inside), None)


def _is_global(in_home: Path) -> bool:
    parts = in_home.parts
    return len(parts) <= 1 or parts[0].startswith(".") or parts[:2] == ("Documents", "Cline")


def _checkout_of(path: Path) -> Path | None:
    """A home folder that is kept in Git is not a project."""
    root = find_root(path.parent)
    return None if root is None or is_home(root) else root


def _project_at(folder: Path) -> str:
    root = _checkout_of(folder / "*")
    return without_host(find_project(root) or "") if root else ""


def _owner(path: Path) -> Path:
    """The folder that a file speaks for: the one that holds it, or holds its `.cursor`."""
    hidden = (folder for folder in path.parents[:4] if folder.name.startswith("."))
    folder = next(hidden, path).parent
    root = _checkout_of(path)
    return path.parent if root and not folder.is_relative_to(root) else folder


def _remembered_folder(kept: Path) -> Path | None:
    """The folder that an agent keeps these memories for, if it is still on this machine."""
    with suppress(OSError, ValueError):
        return Path((kept / ".project_root").read_text("utf-8").strip())
    drive = re.match(r"([A-Za-z])--", kept.name)
    top = Path(f"{drive[1]}:/" if drive else "/")
    return _spelled(top, kept.name[3 if drive else 1 :])


def _spelled(folder: Path, slug: str) -> Path | None:
    """Claude Code spells a path with `-` for every other character, so only the disk can tell."""
    with suppress(OSError):
        for child in sorted(folder.iterdir()):
            name = re.sub(r"[^A-Za-z0-9]", "-", child.name)
            if slug == name and child.is_dir():
                return child
            if slug.startswith(f"{name}-") and (found := _spelled(child, slug[len(name) + 1 :])):
                return found
    return None
