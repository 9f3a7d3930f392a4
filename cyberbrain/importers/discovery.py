"""Which files of a folder are worth importing, and what each one is."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from cyberbrain.domain import repo_paths
from cyberbrain.errors import InputError
from cyberbrain.importers.agent_files import (
    HIDDEN_FOLDERS,
    MEMORY_FOLDER,
    RULE_FILE,
    RULE_FOLDER,
    home_globs,
    unmoved,
)
from cyberbrain.text.charset import decode

Format = Literal["jsonl", "rules", "skill", "auto-memory", "project-brain", "document"]

_BRAIN_PAGES = ("background", "architecture", "flow", "mindmap", "stack", "roadmap")
_TEXT = (".md", ".markdown", ".mdx", ".mdc", ".txt")
_LINES = (".jsonl", ".ndjson")
_FOREIGN = {"node_modules", "bower_components", "__pycache__", "site-packages", "venv"}
_BUILT = {"vendor", "third_party", "dist", "build", "target"}
_MANIFESTS = {"package.json", "pyproject.toml", "setup.py", "cargo.toml", "go.mod", "pom.xml"}
_MANIFESTS |= {"build.gradle", "build.gradle.kts", "gemfile", "composer.json", "cmakelists.txt"}


@dataclass
class Found:
    """`passed_over` counts the ordinary documents of code projects."""

    files: list[Path] = field(default_factory=list)
    passed_over: int = 0
    problems: list[tuple[Path, str]] = field(default_factory=list)


def find_agent_files(folder: Path) -> list[Path]:
    """The rule, skill and memory files of a project or home folder, without any documents."""
    return find_files(folder, documents=False).files


def find_files(folder: Path, *, documents: bool = True) -> Found:
    """A home or a code project gives its agents' files; any other folder its documents too."""
    found = Found()
    if is_home(folder):
        found.files += _in_home(folder)
    elif folder.absolute().name in HIDDEN_FOLDERS:
        found.files += _in_hidden(folder, folder.absolute().name)
    else:
        _walk(folder, found, documents=documents)
    found.files = distinct(found.files)
    return found


def distinct(files: list[Path]) -> list[Path]:
    """Each file once, though `CLAUDE.md` may be a link to `AGENTS.md`."""
    by_target: dict[str, Path] = {}
    for path in files:
        by_target.setdefault(os.path.realpath(path), path)
    return list(by_target.values())


def format_of(path: Path) -> Format:
    name, whole = path.name.lower(), usual_path(path).as_posix().lower()
    if name.endswith((*_LINES, ".json")):
        return "jsonl"
    if MEMORY_FOLDER.search(whole):
        return "auto-memory"
    if name == "skill.md":
        return "skill"
    if RULE_FILE.fullmatch(name) or RULE_FOLDER.search(whole):
        return "rules"
    folder = path.absolute().parent
    if folder.name == "pages" and _is_project_brain(folder.parent):
        return "project-brain"
    is_root_page = path.stem in _BRAIN_PAGES and _is_project_brain(folder)
    return "project-brain" if is_root_page else "document"


def is_home(folder: Path) -> bool:
    return os.path.realpath(folder) == os.path.realpath(Path.home())


def usual_path(path: Path) -> Path:
    """The absolute path, as it would be if no variable had moved the agent's folder."""
    return unmoved(Path(os.path.normpath(path.absolute())))


def _in_home(home: Path) -> Iterator[Path]:
    for folder, pattern in home_globs(home):
        yield from _agent_files(folder, pattern)
    yield from _agent_files(home, "*.md")


def _in_hidden(folder: Path, name: str) -> Iterator[Path]:
    for pattern in HIDDEN_FOLDERS[name]:
        yield from _agent_files(folder, pattern)


def _agent_files(folder: Path, pattern: str) -> Iterator[Path]:
    with suppress(OSError):
        for path in sorted(folder.glob(pattern)):
            is_text = path.suffix.lower() in _TEXT and not path.name.startswith(".")
            if is_text and path.is_file() and format_of(path) != "document":
                yield path


def _walk(top: Path, found: Found, *, documents: bool) -> None:
    """Links to folders are not followed, so no loop is either."""
    waiting = [(top, documents)]
    while waiting:
        folder, documents = waiting.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            found.problems.append((folder, f"{error.strerror}; check its permissions"))
            continue
        names = {entry.name.lower() for entry in entries}
        if {repo_paths.POLICY, "memories"} <= names:
            waiting.append((folder / repo_paths.MEMORIES, documents))
            continue
        if "pyvenv.cfg" in names:
            continue
        documents = documents and not _is_code_project(names)
        _take_files(folder, entries, found, documents=documents)
        if ".mindmux" in names:
            _take_moved_brain(folder, found)
        ignored = _FOREIGN if documents else _FOREIGN | _BUILT
        for entry in reversed(entries):
            if entry.is_dir(follow_symlinks=False) and not (
                entry.name.startswith(".") or entry.name in ignored
            ):
                waiting.append((folder / entry.name, documents))


def _take_files(
    folder: Path, entries: list[os.DirEntry[str]], found: Found, *, documents: bool
) -> None:
    is_brain = _is_project_brain(folder)
    for entry in entries:
        name = entry.name.lower()
        is_text = name.endswith(_TEXT + _LINES) and not name.startswith(".")
        is_generated = entry.name == repo_paths.PROTOCOL or (is_brain and name == "index.md")
        if is_generated or not (is_text or (name[0] == "." and RULE_FILE.fullmatch(name[:20]))):
            continue
        if name.startswith("._") or not os.path.isfile(path := folder / entry.name):  # noqa: PTH113
            continue
        if documents or format_of(path) not in ("document", "jsonl"):
            found.files.append(path)
        else:
            found.passed_over += name.endswith(".md")
    for entry in entries:
        if entry.name in HIDDEN_FOLDERS:
            found.files += _in_hidden(folder / entry.name, entry.name)


def _is_code_project(names: set[str]) -> bool:
    if ".obsidian" in names:
        return False
    has_rules = any(
        name in HIDDEN_FOLDERS or RULE_FILE.fullmatch(name) for name in names - {".github"}
    )
    return bool(names & _MANIFESTS) or (".git" in names and (has_rules or "brain.md" in names))


def _is_project_brain(folder: Path) -> bool:
    if not os.path.isdir(folder / "pages") and folder.name != "brain":  # noqa: PTH112
        return False
    pages = (folder / f"{page}.md" for page in _BRAIN_PAGES)
    is_beside_protocol = folder.name == "brain" and os.path.lexists(
        folder.parent / repo_paths.PROTOCOL
    )
    return is_beside_protocol or sum(map(os.path.lexists, pages)) > len(_BRAIN_PAGES) / 2


def _take_moved_brain(project: Path, found: Found) -> None:
    """A project may keep its pages elsewhere. Outside the project, the person must name them."""
    settings = project / ".mindmux" / "preferences.json"
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError, InputError):
        root = project / json.loads(decode(settings.read_bytes()))["brainRoot"]
        if root.resolve().is_relative_to(project.resolve()):
            found.files += [*_agent_files(root, "*.md"), *_agent_files(root, "pages/*.md")]
        else:
            reason = "its `brainRoot` is outside the project; name that folder to import it"
            found.problems.append((settings, reason))
