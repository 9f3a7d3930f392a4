"""Names a file without its absolute path, and tells which project its memories are for."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from cyberbrain.domain.fields import clean_field
from cyberbrain.domain.identity import digest
from cyberbrain.importers.discovery import Format, format_of, is_home, usual_path
from cyberbrain.recall.project import find_project, find_root, without_host

STDIN = Path("-")
_TRANSCRIPT_LINES = 20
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

    @property
    def is_global(self) -> bool:
        """Whether it is an agent's file for all projects."""
        return self.origin.startswith("~/") and not self.project and not self.stray

    def origin_of(self, anchor: str) -> str:
        if not anchor:
            return self.origin
        return f"{self.origin}#{anchor}"


def locate_included(path: Path, by: SourceFile, chosen_project: str) -> SourceFile:
    """Describe an included file. It holds rules for whatever the including file governs."""
    source = locate(path, chosen_project)
    return replace(by, path=path, origin=source.origin, place=source.place)


def locate(path: Path, chosen_project: str) -> SourceFile:
    """Describe a file, whatever the working folder and whichever parent was imported."""
    if path == STDIN:
        return SourceFile(path, "document", "stdin", digest([chosen_project], 6), chosen_project)
    source = _by_position(path)
    origin = source.origin.encode(errors="replace").decode().replace("#", "%23")
    return replace(
        source,
        origin=clean_field("origin", origin),
        place=place_hash(source.place, chosen_project),
        project=chosen_project or source.project,
        stray=source.stray and not chosen_project,
    )


def place_hash(place: str, chosen_project: str) -> str:
    """Hash where a file is: in a project, in the home folder `~`, or in some other folder."""
    return digest([place, chosen_project], 6)


def _by_position(path: Path) -> SourceFile:
    """Describe a file by where it lies, with its `place` not yet hashed."""
    whole = usual_path(path)
    format = format_of(path)
    is_scoped = format not in ("document", "jsonl")
    notes = _AUTO_MEMORY.fullmatch(whole.as_posix())
    if is_scoped and notes:
        return _agents_note(path, format, notes)
    in_home = _within_home(whole)
    if in_home and _is_global(in_home):
        return SourceFile(path, format, f"~/{in_home.as_posix()}", "~")
    root = _checkout_of(whole)
    if root:
        source = SourceFile(path, format, whole.relative_to(root).as_posix(), project_at(root))
        if is_scoped:
            source = replace(source, project=source.place)
        if format == "rules" and _owner(whole) != root:
            source = replace(source, subfolder=_owner(whole).relative_to(root).as_posix())
        return source
    if in_home:
        return SourceFile(path, format, f"~/{in_home.as_posix()}", "~", stray=is_scoped)
    base = _owner(whole)
    return SourceFile(path, format, whole.relative_to(base).as_posix(), str(base), stray=is_scoped)


def _agents_note(path: Path, format: Format, notes: re.Match[str]) -> SourceFile:
    """Describe a note that an agent keeps in its own folder, about one project."""
    _, agent_folder, slug, name = notes.groups()
    folder = _remembered_folder(path.absolute().parents[len(Path(name).parts) - 1])
    project = project_at(folder) if folder else ""
    origin = f"~/{agent_folder}/{project.rpartition('/')[2] or '*'}/{name}"
    is_placed = bool(project) or (folder is not None and is_home(folder))
    return SourceFile(path, format, origin, project or slug, project, stray=not is_placed)


def _within_home(path: Path) -> Path | None:
    for home in (Path.home(), Path(os.path.realpath(Path.home()))):
        if home.name and path.is_relative_to(home):
            return path.relative_to(home)
    return None


def _is_global(in_home: Path) -> bool:
    parts = in_home.parts
    return len(parts) <= 1 or parts[0].startswith(".") or parts[:2] == ("Documents", "Cline")


def _checkout_of(path: Path) -> Path | None:
    """Return the top of the file's checkout. A home folder that is kept in Git is none."""
    root = find_root(path.parent)
    if root and is_home(root):
        return None
    return root


def project_at(folder: Path) -> str:
    """Return the name that memories store for a folder's project, or nothing."""
    root = _checkout_of(folder / "*")
    if not root:
        return ""
    return without_host(find_project(root) or "")


def _owner(path: Path) -> Path:
    """Return the folder that a file governs: the one that holds it, or holds its `.cursor`."""
    hidden = (folder for folder in path.parents[:4] if folder.name.startswith("."))
    folder = next(hidden, path).parent
    root = _checkout_of(path)
    if root and not folder.is_relative_to(root):
        return path.parent
    return folder


def _remembered_folder(kept: Path) -> Path | None:
    """Return the folder that an agent keeps these notes for, if it is here and can be told."""
    with suppress(OSError, ValueError):
        return Path((kept / ".project_root").read_text("utf-8").strip())
    drive = re.match(r"([A-Za-z])--", kept.name)
    if drive:
        folders = list(_folders_with_slug(Path(f"{drive[1]}:/"), kept.name[3:]))
    else:
        folders = list(_folders_with_slug(Path("/"), kept.name[1:]))
    if len(folders) > 1:
        worked_in = set(_working_folders(kept))
        folders = [folder for folder in folders if folder in worked_in]
    if len(folders) != 1:
        return None
    return folders[0]


def _folders_with_slug(folder: Path, slug: str) -> Iterator[Path]:
    """Yield the folders that Claude Code would name so: with `-` for all but letters and digits."""
    with suppress(OSError):
        for child in sorted(folder.iterdir()):
            name = re.sub(r"[^A-Za-z0-9]", "-", child.name)
            if slug == name and child.is_dir():
                yield child
            elif slug.startswith(f"{name}-"):
                yield from _folders_with_slug(child, slug[len(name) + 1 :])


def _working_folders(kept: Path) -> Iterator[Path]:
    """Yield the working folders that the transcripts beside an agent's notes start in."""
    for transcript in kept.glob("*.jsonl"):
        with suppress(OSError), transcript.open("rb") as file:
            for line in islice(file, _TRANSCRIPT_LINES):
                with suppress(ValueError, LookupError, TypeError):
                    yield Path(json.loads(line)["cwd"])
