"""Which files of a folder are worth importing, and what each one is."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Literal

from cyberbrain import log
from cyberbrain.domain import repo_paths
from cyberbrain.errors import InputError
from cyberbrain.importers.agent_files import (
    HIDDEN_FOLDERS,
    MEMORY_FILE,
    MEMORY_FOLDER,
    RULE_FILE,
    RULE_FOLDER,
    home_globs,
    unmoved,
)
from cyberbrain.importers.formats import HTML_SUFFIXES, OTHER_NOTES
from cyberbrain.text.charset import decode

Format = Literal["jsonl", "rules", "skill", "auto-memory", "project-brain", "document"]

_BRAIN_PAGES = ("background", "architecture", "flow", "mindmap", "stack", "roadmap")
_TEXT = (".md", ".markdown", ".mdx", ".mdc", ".txt")
_LINES = (".jsonl", ".ndjson")
_DOCUMENTS = (*_TEXT, *_LINES, *HTML_SUFFIXES, *OTHER_NOTES)
_FOREIGN = {"node_modules", "bower_components", "__pycache__", "site-packages", "venv", ".git"}
_BUILT = {"vendor", "third_party", "dist", "build", "target"}
_MANIFESTS = {"package.json", "pyproject.toml", "setup.py", "cargo.toml", "go.mod", "pom.xml"}
_MANIFESTS |= {"build.gradle", "build.gradle.kts", "gemfile", "composer.json", "cmakelists.txt"}
# Where a folder that is passed over is looked into for rules, so that it can be named.
_TELLING_GLOBS = ("*", "*/*")
# Most agents that the table lacks keep their rules so. These are read if the person names them.
_OTHER_RULE_FOLDER = re.compile(r"/\.(?:[\w-]+/rules[\w-]*|ruler)/")
_MAX_LOOKED_AT = 2000


@dataclass
class Discovery:
    """`passed_over` counts the ordinary documents of code projects."""

    files: list[Path] = field(default_factory=list)
    passed_over: int = 0
    problems: list[tuple[Path, str]] = field(default_factory=list)


def find_agent_files(folder: Path) -> list[Path]:
    """Return the rule, skill and memory files of a project or home folder, and no documents."""
    return find_files(folder, documents=False).files


def find_files(folder: Path, *, documents: bool = True) -> Discovery:
    """Find the agents' files; and the documents too, unless it is a home or a code project."""
    found = Discovery()
    if is_home(folder):
        found.files += _in_home(folder)
    elif folder.absolute().name in HIDDEN_FOLDERS:
        found.files += _in_hidden(folder, folder.absolute().name)
    else:
        _walk(folder, found, documents=documents)
    found.files = distinct(found.files)
    return found


def distinct(files: list[Path]) -> list[Path]:
    """Return each file once, though `CLAUDE.md` may be a link to `AGENTS.md`."""
    by_target: dict[str, Path] = {}
    for path in files:
        by_target.setdefault(os.path.realpath(path), path)
    return list(by_target.values())


def format_of(path: Path) -> Format:
    name = path.name.lower()
    whole = usual_path(path).as_posix().lower()
    if name.endswith((*_LINES, ".json")):
        return "jsonl"
    if MEMORY_FOLDER.search(whole) or MEMORY_FILE.search(whole):
        return "auto-memory"
    if name == "skill.md":
        return "skill"
    if RULE_FILE.fullmatch(name) or RULE_FOLDER.search(whole):
        return "rules"
    if _OTHER_RULE_FOLDER.search(whole):
        return "rules"
    folder = path.absolute().parent
    if folder.name == "pages" and _is_project_brain(folder.parent):
        return "project-brain"
    if path.stem in _BRAIN_PAGES and _is_project_brain(folder):
        return "project-brain"
    return "document"


def is_home(folder: Path) -> bool:
    return os.path.realpath(folder) == os.path.realpath(Path.home())


def usual_path(path: Path) -> Path:
    """Return the absolute path, as it would be if no variable had moved the agent's folder."""
    return unmoved(Path(os.path.normpath(path.absolute())))


def _in_home(home: Path) -> Iterator[Path]:
    for folder, pattern in home_globs(home):
        yield from _agent_files(folder, pattern)
    yield from _agent_files(home, "*.md")


def _in_hidden(folder: Path, name: str) -> Iterator[Path]:
    for pattern in HIDDEN_FOLDERS[name]:
        yield from _agent_files(folder, pattern)


def _agent_files(folder: Path, pattern: str) -> Iterator[Path]:
    base, is_recursive, _ = pattern.partition("**")
    try:
        paths = list(_files_below(folder / base) if is_recursive else folder.glob(pattern))
    except OSError as error:
        log.debug(__name__, "cannot list an agent's folder: %s", error.strerror)
        return
    for path in sorted(paths):
        is_text = path.suffix.lower() in _TEXT and not path.name.startswith(".")
        if is_text and os.path.isfile(path) and format_of(path) != "document":  # noqa: PTH113
            yield path


def _files_below(top: Path) -> Iterator[Path]:
    """Yield the files of a rule folder. Agents follow links there, so we do, each folder once."""
    seen = set()
    for folder, subfolders, names in os.walk(top, followlinks=True):
        target = os.path.realpath(folder)
        # A link to a folder above would take in a whole project, or the whole disk.
        if target in seen or Path(target) in Path(os.path.realpath(top)).parents:
            subfolders.clear()
            continue
        seen.add(target)
        yield from (Path(folder, name) for name in names)


def _walk(top: Path, found: Discovery, *, documents: bool) -> None:
    """Search a folder and those below it. Links to folders are not followed."""
    waiting = [(top, documents)]
    templates: set[Path] = set()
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
        if ".obsidian" in names:
            templates.update(_template_folders(folder))
        for entry in reversed(entries):
            path = folder / entry.name
            if entry.name in _FOREIGN or entry.name in HIDDEN_FOLDERS or not os.path.isdir(path):  # noqa: PTH112
                continue
            reason = _reason_to_pass_over(path, documents=documents)
            if path in templates:
                found.problems.append((path, "it holds the vault's templates"))
            elif not reason:
                waiting.append((path, documents))
            elif _holds_rules(path) and not _is_link_within(path, top):
                found.problems.append((path, f"{reason}; name it to import its rules"))


def _reason_to_pass_over(folder: Path, *, documents: bool) -> str:
    if folder.is_symlink():
        return "it is a link to a folder"
    if folder.name.startswith("."):
        return "it is a hidden folder of no agent that is known"
    if _is_worktree(folder):
        return "it is another worktree"
    if folder.name in _BUILT and not documents:
        return "its name suggests built or third-party code"
    return ""


def _is_worktree(folder: Path) -> bool:
    with suppress(OSError, ValueError):
        git_dir = (folder / ".git").read_text("utf-8").strip()
        return Path(git_dir).parent.name == "worktrees"
    return False


def _is_link_within(path: Path, top: Path) -> bool:
    return path.is_symlink() and path.resolve().is_relative_to(top.resolve())


def _holds_rules(folder: Path) -> bool:
    """Whether a quick look finds a rule file, or Markdown in a folder of rules or memories."""
    with suppress(OSError):
        for glob in _TELLING_GLOBS:
            for path in islice(folder.glob(glob), _MAX_LOOKED_AT):
                is_kept_as_rule = re.search("rule|steering|memories", path.parent.name)
                if RULE_FILE.fullmatch(path.name.lower()):
                    return True
                if is_kept_as_rule and path.suffix == ".md":
                    return True
    return False


def _template_folders(vault: Path) -> Iterator[Path]:
    """Yield the folders that Obsidian, or its Templater plug-in, takes templates from."""
    settings = {
        "templates.json": "folder",
        "plugins/templater-obsidian/data.json": "templates_folder",
    }
    for name, key in settings.items():
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            yield vault / json.loads((vault / ".obsidian" / name).read_bytes())[key]


def _take_files(
    folder: Path, entries: list[os.DirEntry[str]], found: Discovery, *, documents: bool
) -> None:
    is_brain = _is_project_brain(folder)
    for entry in entries:
        name = entry.name.lower()
        path = folder / entry.name
        if name.startswith("."):
            is_readable = RULE_FILE.fullmatch(name) is not None and not name.startswith("._")
        else:
            is_readable = name.endswith(_DOCUMENTS)
        is_generated = entry.name == repo_paths.PROTOCOL or (is_brain and name == "index.md")
        if is_generated or not is_readable or not os.path.isfile(path):  # noqa: PTH113
            continue
        if documents or format_of(path) not in ("document", "jsonl"):
            found.files.append(path)
        elif name.endswith(".md"):
            found.passed_over += 1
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


def _take_moved_brain(project: Path, found: Discovery) -> None:
    """Take the pages of a project brain that is kept elsewhere, if that is within the project."""
    settings = project / ".mindmux" / "preferences.json"
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError, InputError):
        root = project / json.loads(decode(settings.read_bytes()))["brainRoot"]
        if root.resolve().is_relative_to(project.resolve()):
            found.files += [*_agent_files(root, "*.md"), *_agent_files(root, "pages/*.md")]
        else:
            reason = "its `brainRoot` is outside the project; name that folder to import it"
            found.problems.append((settings, reason))
