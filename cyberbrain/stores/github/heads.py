"""Reads a branch's head with one conditional request, and corrects for GitHub's lag."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any
from urllib.parse import quote

from cyberbrain.home import read_state, write_state
from cyberbrain.stores.github import failures
from cyberbrain.stores.github.repo_admin import RepoAdmin

# For so long after a head was superseded, a reply that still names it is taken for lag. A branch
# that really was rewound to it looks the same, so this must stay short.
LAG_SECONDS = 8
_POLL_SECONDS = 0.25


class Heads:
    """The heads of branches by name. A head of None means that the branch does not exist."""

    def __init__(self, repository: RepoAdmin, state_folder: Path) -> None:
        self._repository = repository
        # Two files, so that a reader saving its ETag cannot undo what a writer has just noted.
        self._etags = _StateFile(state_folder / "etags.json", (str, str))
        self._successors = _StateFile(state_folder / "superseded.json", (str, float))

    def current(self, branch: str) -> str | None:
        """Return the head that GitHub reports, or its successor if this machine just saw one."""
        return self._newest(branch, self._reported(branch))

    def observed(self, branch: str, sha: str) -> str | None:
        """Do as `current` does, for a head that another kind of request reported."""
        etags = self._etags.load()
        if branch not in etags or etags[branch][0] != sha:
            self._etags.save(etags | {branch: [sha, ""]})
        return self._newest(branch, sha)

    def settled(self, branch: str) -> str | None:
        """Poll until lag cannot explain the head, and return it. This is what shows a rewind."""
        pause = _POLL_SECONDS
        while (sha := self._reported(branch)) != self._newest(branch, sha):
            time.sleep(pause)
            pause = min(pause * 2, 1)
        return sha

    def supersede(self, branch: str, old: str | None, new: str) -> None:
        recent = {key: note for key, note in self._successors.load().items() if _is_recent(note[1])}
        self._successors.save(recent | {f"{branch} {old}": [new, time.time()]})

    def note_descent(self, commit: str, ancestor: str) -> None:
        """Learn that `commit` came after `ancestor`, if it is the head of a branch."""
        for branch, (sha, _) in self._etags.load().items():
            if sha == commit != ancestor:
                self.supersede(branch, ancestor, commit)

    def _newest(self, branch: str, sha: str | None) -> str | None:
        notes = self._successors.load()
        while f"{branch} {sha}" in notes:
            successor, moment = notes.pop(f"{branch} {sha}")
            if not _is_recent(moment):
                break
            sha = successor
        return sha

    def _reported(self, branch: str) -> str | None:
        held, etag = self._etags.load().get(branch, (None, None))
        try:
            reply = self._get_ref(branch, etag)
        except failures.RejectedError as error:
            if error.status in (404, 409):
                return None
            raise
        if reply.status == 304 and held:
            return str(held)
        try:
            sha = str(reply.data["object"]["sha"])
        except (KeyError, TypeError) as error:
            raise failures.RejectedError(reply) from error
        note = [sha, reply.headers.get("etag", "")]
        if note != [held, etag]:
            self._etags.save(self._etags.load() | {branch: note})
        return sha

    def _get_ref(self, branch: str, etag: str | None) -> failures.Reply:
        repository = self._repository
        ref = f"/git/ref/heads/{quote(branch)}"
        try:
            return repository.api.get_conditional(repository.path + ref, etag)
        except failures.RedirectedError:
            repository.describe()  # It was renamed.
            return repository.api.get_conditional(repository.path + ref, etag)


class _StateFile:
    """Records by key, in a file that processes share, or in memory if it cannot be written."""

    def __init__(self, file: Path, shape: tuple[type, ...]) -> None:
        self._file = file
        self._shape = shape
        self._unsaved: dict[str, Any] | None = None

    def load(self) -> dict[str, Any]:
        notes = self._unsaved or read_state(self._file)
        return {
            key: note
            for key, note in notes.items()
            if isinstance(note, list) and tuple(map(type, note)) == self._shape
        }

    def save(self, notes: dict[str, Any]) -> None:
        self._unsaved = None if write_state(self._file, notes) else notes


def _is_recent(moment: float) -> bool:
    return 0 <= time.time() - moment < LAG_SECONDS
