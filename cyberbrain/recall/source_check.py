"""Tells whether the file that a memory was imported from now words it differently.

Verdicts are kept for each version of a file, so the usual cost is a `stat` and one small read.
"""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from cyberbrain import log
from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain.memory import Memory
from cyberbrain.domain.origin import file_of
from cyberbrain.home import read_state, write_state
from cyberbrain.recall.answer import ChangedSource
from cyberbrain.recall.hit import Hit
from cyberbrain.recall.project import find_root
from cyberbrain.recall.sources import OWN

# A larger file could not be read again within a hook's time.
_MAX_BYTES = 100_000
_MAX_TRIES = 3
_CLAUDE_NOTE = r"(?<=^\.claude/projects/)[^/]+(?=/memory/)"


class FileVerdict(NamedTuple):
    """`stated` are the hashes of what a file says now. `outdated` are the ids that it rewords.

    An import of `paths`, with `project` unless that is empty, proposes their updates.
    """

    stated: list[str]
    outdated: list[str]
    paths: list[str]
    project: str


Examine = Callable[[Snapshot, Path, Memory], FileVerdict]


class SourceCheck:
    """`changed` gathers, by each file's name, the memories that were found outdated."""

    def __init__(
        self,
        snapshot: Snapshot,
        local_folder: Path,
        cwd: str | os.PathLike[str] | None,
        examine: Examine,
    ) -> None:
        self._snapshot = snapshot
        self._local_folder = local_folder
        self._cwd = cwd
        self._examine = examine
        self._states: dict[str, dict[str, Any]] = {}
        self.changed: dict[str, ChangedSource] = {}

    def is_outdated(self, memory: Memory) -> bool:
        if not memory.origin or not memory.origin_hash:
            return False
        name = file_of(memory.origin)
        place, _, hashes = memory.origin_hash.partition("-")
        key = f"{place} {name}"
        if key not in self._states:
            self._states[key] = self._load(name, place)
        state = self._states[key]
        if not state or hashes.partition("-")[0] in state.get("stated", ()):
            return False
        if state.get("commit") != self._snapshot.commit:
            self._read_again(state, place, memory)
        if memory.id not in state["outdated"]:
            return False
        source = ChangedSource(name, [], state["paths"], state["project"])
        ids = self.changed.setdefault(name, source).ids
        if memory.id not in ids:
            ids.append(memory.id)
        return True

    def _read_again(self, state: dict[str, Any], place: str, memory: Memory) -> None:
        """Put a new verdict in `state`, and keep it."""
        file = self._state_file(state["path"], place)
        tries = state.get("tries", 0)
        if tries >= _MAX_TRIES:
            log.debug(__name__, "gave up on a source file that takes too long to read")
            state.update(outdated=[], commit=self._snapshot.commit)
            return
        # Counted beforehand, as a hook that runs out of time ends without returning here.
        write_state(file, state | {"tries": tries + 1})
        verdict = self._examine(self._snapshot, Path(state["path"]), memory)
        state.update(verdict._asdict(), commit=self._snapshot.commit, tries=0)
        write_state(file, state)

    def _load(self, name: str, place: str) -> dict[str, Any]:
        """Return what is known of the file as it is now; nothing, if there is no such file."""
        try:
            path = self._path_of(name.replace("%23", "#"))
            status = path.stat()
        except (OSError, ValueError):
            return {}
        if status.st_size > _MAX_BYTES or not path.is_file():
            return {}
        version = [status.st_mtime_ns, status.st_ctime_ns, status.st_size]
        state = read_state(self._state_file(str(path), place))
        if state.get("version") == version:
            return state
        return {"path": str(path), "version": version}

    def _path_of(self, name: str) -> Path:
        root = find_root(self._cwd) or Path(self._cwd or ".").absolute()
        if not name.startswith("~/"):
            return root / name
        from cyberbrain.hosts.places import where_it_is

        slug = re.sub(r"[^A-Za-z0-9]", "-", str(root))
        return where_it_is(Path.home() / re.sub(_CLAUDE_NOTE, slug, name.removeprefix("~/")))

    def _state_file(self, path: str, place: str) -> Path:
        from cyberbrain.domain.identity import digest

        return self._local_folder / "sources" / f"{digest([path, place], 16)}.json"


def is_outdated(hit: Hit, check: SourceCheck) -> bool:
    """Whether it is one of the person's own imported memories, and its file now rewords it."""
    return hit.source.name == OWN and "origin_hash" in hit.row and check.is_outdated(hit.memory)
