"""Where agents keep their rules, skills and notes, as the agent table gives it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from cyberbrain.hosts.places import moved_folders
from cyberbrain.hosts.table import AGENTS

_IMPORTS = [agent.imports for agent in AGENTS.values()]


def _any_of(globs: Iterable[str]) -> str:
    """Return a regular expression for lower-case paths, in which `*` stays within one name."""
    escaped = (re.escape(glob.removeprefix("~/").lower()) for glob in globs)
    return "(?:" + "|".join(escaped).replace(r"\*", "[^/]*") + ")"


def _rule_file_names() -> Iterator[str]:
    for imports in _IMPORTS:
        for name in imports.rule_files:
            yield name
            if name.endswith(".md") and "*" not in name:
                yield name.removesuffix(".md") + ".local.md"
                yield name.removesuffix(".md") + ".override.md"


def _globs() -> Iterator[str]:
    """Yield every place to search. A rule file such as `CLAUDE.md` comes before its folder's."""
    for imports in _IMPORTS:
        yield from (glob for glob in imports.search if glob.endswith(".md"))
        yield from (f"{folder}/**/*" for folder in imports.rule_folders)
        yield from (glob for glob in imports.search if not glob.endswith(".md"))
        yield from (f"{folder}/*" for folder in imports.memory_folders)
        yield from imports.memory_files


def _globs_by_hidden_folder() -> dict[str, list[str]]:
    by_folder: dict[str, list[str]] = {}
    for glob in _globs():
        folder, _, rest = glob.partition("/")
        if folder != "~":
            by_folder.setdefault(folder, []).append(rest)
    return by_folder


RULE_FILE = re.compile(_any_of(_rule_file_names()))
RULE_FOLDER = re.compile(f"/{_any_of(name for row in _IMPORTS for name in row.rule_folders)}/")
MEMORY_FOLDER = re.compile(f"/{_any_of(name for row in _IMPORTS for name in row.memory_folders)}/")
MEMORY_FILE = re.compile(f"/{_any_of(name for row in _IMPORTS for name in row.memory_files)}$")
# Hidden folders also hold transcripts, caches and plug-ins, so only these parts are read.
HIDDEN_FOLDERS = _globs_by_hidden_folder()


def home_globs(home: Path) -> Iterator[tuple[Path, str]]:
    """Yield a folder and a glob for each place in the home folder, or where a variable moved it."""
    moves = moved_folders()
    for glob in _globs():
        folder = home
        pattern = Path(glob.removeprefix("~/"))
        for usual, moved in moves.items():
            if (Path.home() / pattern).is_relative_to(usual):
                folder = moved
                pattern = (Path.home() / pattern).relative_to(usual)
                break
        yield folder, pattern.as_posix()


def unmoved(path: Path) -> Path:
    """Return an absolute path as it would be if no variable had moved the agent's folder."""
    for usual, moved in moved_folders().items():
        if path.is_relative_to(moved):
            return usual / path.relative_to(moved)
    return path
