"""Wires hosts up and unwires them: first as a plan to show, then on disk."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from cyberbrain.agents.install.edits.base import Memo, UneditableError
from cyberbrain.agents.install.edits.block import Block
from cyberbrain.agents.install.edits.config_file import ConfigFile
from cyberbrain.agents.install.host_edits import Part, parts_of
from cyberbrain.agents.install.program import Program
from cyberbrain.errors import StoreError
from cyberbrain.hosts.table import Host
from cyberbrain.settings import Home, read_state, write_private


class Setup:
    """The changes that wire or unwire some hosts. Nothing is written until `apply`.

    A file that cannot be parsed or written is left alone and named in `problems`.
    """

    def __init__(
        self, hosts: Sequence[Host], home: Home, program: Program, *, remove: bool = False
    ) -> None:
        self.problems: dict[Path, str] = {}
        self.kept: list[tuple[Path, str]] = []  # Entries that the person wrote, which stay theirs.
        self._ledger_file = home.data / "setup.json"
        self._saved = read_state(self._ledger_file)
        self._memos = _memos_in(self._saved)
        self._folders = set(map(Path, self._saved.get("folders", ())))
        self._drafts: dict[Path, ConfigFile] = {}
        self._remove = remove
        self._paths: dict[str, set[Path]] = {}
        for host in hosts:
            self._plan(host, parts := parts_of(host, program))
            self._paths[host.name] = {part.path.resolve() for part in parts}
        for draft in self.changes:
            if draft.before is not None and not os.access(draft.path, os.W_OK):
                self.problems[draft.path] = "it is read-only"

    @property
    def changes(self) -> list[ConfigFile]:
        drafts = self._drafts.values()
        return [d for d in drafts if d.after != d.before and d.path not in self.problems]

    def changes_fully(self, host: Host) -> bool:
        """Whether a file of this host changes, and none has to be left alone."""
        paths = self._paths[host.name]
        return paths.isdisjoint(self.problems) and any(d.path in paths for d in self.changes)

    def apply(self) -> None:
        """Write the changes. Raises `StoreError`, having written none, if they cannot be noted."""
        written = [draft.path for draft in self.changes if draft.after is not None]
        for path in [*written, self._ledger_file]:
            self._folders.update(folder for folder in path.parents if not folder.exists())
        # Whichever way, the notes on a file exist for as long as its entries do.
        if not self._remove:
            self._save_ledger()
        for draft in self.changes:
            with self._reporting(draft.path):
                draft.write()
        self._save_ledger()
        for folder in sorted(self._folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()  # Only an empty one goes.

    def _plan(self, host: Host, parts: list[Part]) -> None:
        # With no notes, a host that is wired throughout was set up elsewhere: synced dotfiles.
        adopted = all(self._found(part) for part in parts if part.wanted)
        known = {path for path, memo in self._memos.items() if host.name in memo.hosts}
        for part in reversed(parts) if self._remove else parts:
            path = part.path.resolve()
            memo = self._memos.setdefault(path, Memo())
            if path not in known and not adopted and not isinstance(part.edit, Block):
                memo.theirs += self._found(part)
            with self._reporting(path):
                if part.wanted and not self._remove:
                    self._add(host, part, memo)
                elif set(memo.hosts) <= {host.name} and (part.wanted or path in known):
                    self._take_out(part, memo)
        for part in parts:
            memo = self._memos[part.path.resolve()]
            if (self._remove or not part.wanted) and host.name in memo.hosts:
                memo.hosts.remove(host.name)

    def _add(self, host: Host, part: Part, memo: Memo) -> None:
        draft = self._draft(part.path)
        memo.created |= draft.after is None
        draft.after = part.edit.add(draft.after or "", memo)
        if host.name not in memo.hosts:
            memo.hosts.append(host.name)
        if part.role == "tools":
            self.kept += [(draft.path, name) for name in self._found(part) if name in memo.theirs]

    def _take_out(self, part: Part, memo: Memo) -> None:
        draft = self._draft(part.path)
        if draft.after is not None:
            draft.after = part.edit.remove(draft.after, memo)
            if not draft.after and (memo.created or "cyberbrain" in draft.path.name):
                draft.after = None

    def _found(self, part: Part) -> list[str]:
        try:
            return list(part.edit.find(self._draft(part.path).before or ""))
        except UneditableError:
            return []

    def _draft(self, path: Path) -> ConfigFile:
        path = path.resolve()
        if path not in self._drafts:
            self._drafts[path] = ConfigFile.read(path)
        return self._drafts[path]

    @contextmanager
    def _reporting(self, path: Path) -> Iterator[None]:
        try:
            yield
        except UneditableError as error:
            self.problems[path] = str(error)
        except OSError as error:
            self.problems[path] = f"it cannot be written ({error.strerror})"

    def _save_ledger(self) -> None:
        memos = {path: memo for path, memo in self._memos.items() if path not in self.problems}
        memos |= {p: memo for p, memo in _memos_in(self._saved).items() if p in self.problems}
        files = {str(path): asdict(memo) for path, memo in memos.items() if memo.hosts}
        ledger = {"files": files, "folders": sorted(map(str, self._folders))}
        try:
            if not files:
                self._ledger_file.unlink(missing_ok=True)
            elif ledger != read_state(self._ledger_file):
                write_private(self._ledger_file, json.dumps(ledger, indent=2))
        except OSError as error:
            raise StoreError(
                f"Cannot write {self._ledger_file}: {error.strerror}. Setup notes its changes "
                "there, to undo them later. Run it from your own terminal."
            ) from None


def _memos_in(ledger: dict[str, object]) -> dict[Path, Memo]:
    """Fresh copies of the ledger's notes. A damaged ledger counts as none."""
    try:
        files = json.loads(json.dumps(ledger["files"]))
        return {Path(path): Memo(**memo) for path, memo in files.items()}
    except (AttributeError, KeyError, TypeError):
        return {}
