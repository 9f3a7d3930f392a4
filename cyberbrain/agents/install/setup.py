"""Wires hosts up and unwires them: first as a plan to show, then on disk."""

from __future__ import annotations

import copy
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cyberbrain import log
from cyberbrain.agents.install.edits.base import UndoRecord, UneditableError
from cyberbrain.agents.install.edits.block import MarkedBlock
from cyberbrain.agents.install.edits.config_file import ConfigFile
from cyberbrain.agents.install.host_edits import FileEdit, edits_for
from cyberbrain.agents.install.program import Program
from cyberbrain.errors import StoreError
from cyberbrain.home import Home, read_state, write_private
from cyberbrain.hosts.table import Host


class Setup:
    """The changes that wire or unwire some hosts. Nothing is written until `apply`.

    A file that cannot be parsed or written is left alone and named in `problems`.
    """

    def __init__(
        self, hosts: Sequence[Host], home: Home, program: Program, *, remove: bool = False
    ) -> None:
        self.problems: dict[Path, str] = {}
        self.kept: list[tuple[Path, str]] = []  # Entries that the person wrote, which stay theirs.
        self._ledger_file = _ledger_file(home)
        self._saved = read_state(self._ledger_file)
        self._records = _records_in(self._saved)
        self._folders = set(map(Path, self._saved.get("folders", ())))
        self._files: dict[Path, ConfigFile] = {}
        self._remove = remove
        self._paths: dict[str, set[Path]] = {}
        for host in hosts:
            file_edits = edits_for(host, program)
            self._plan(host, file_edits)
            self._paths[host.name] = {file_edit.path.resolve() for file_edit in file_edits}
        for file in self.changes:
            if file.before is not None and not os.access(file.path, os.W_OK):
                self.problems[file.path] = "it is read-only"

    @property
    def changes(self) -> list[ConfigFile]:
        changed = [file for file in self._files.values() if file.after != file.before]
        return [file for file in changed if file.path not in self.problems]

    def changes_of(self, host: Host) -> list[ConfigFile]:
        return [file for file in self.changes if file.path in self._paths[host.name]]

    def changes_fully(self, host: Host) -> bool:
        """Whether a file of this host changes, and none has to be left alone."""
        return bool(self.changes_of(host)) and self._paths[host.name].isdisjoint(self.problems)

    def apply(self) -> None:
        """Write the changes. Raises `StoreError`, having written none, if the ledger fails."""
        written = [file.path for file in self.changes if file.after is not None]
        for path in [*written, self._ledger_file]:
            self._folders.update(folder for folder in path.parents if not folder.exists())
        # A file's record must exist whenever its entries do, even after a crash.
        if not self._remove:
            self._save_ledger()
        for file in self.changes:
            with self._collecting_problems(file.path):
                file.write()
        self._save_ledger()
        for folder in sorted(self._folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()  # Only an empty one goes.

    def _plan(self, host: Host, file_edits: list[FileEdit]) -> None:
        # A fully wired host with no records was set up elsewhere, as with synced dotfiles.
        # Earlier releases wrote no allow rule.
        adopted = all(
            self._existing_labels(file_edit)
            for file_edit in file_edits
            if file_edit.wanted and file_edit.role != "allow"
        )
        known = {path for path, record in self._records.items() if host.name in record.hosts}
        ordered = file_edits[::-1] if self._remove else file_edits
        for file_edit in ordered:
            path = file_edit.path.resolve()
            record = self._records.setdefault(path, UndoRecord())
            if path not in known and not adopted and not isinstance(file_edit.edit, MarkedBlock):
                record.theirs += self._existing_labels(file_edit)
            with self._collecting_problems(path):
                if file_edit.wanted and not self._remove:
                    self._add(host, file_edit, record)
                elif set(record.hosts) <= {host.name} and (file_edit.wanted or path in known):
                    self._remove_entries(file_edit, record)
        for file_edit in file_edits:
            record = self._records[file_edit.path.resolve()]
            if (self._remove or not file_edit.wanted) and host.name in record.hosts:
                record.hosts.remove(host.name)

    def _add(self, host: Host, file_edit: FileEdit, record: UndoRecord) -> None:
        file = self._file(file_edit.path)
        if file.after is None:
            record.created = True
        file.after = file_edit.edit.add(file.after or "", record)
        if host.name not in record.hosts:
            record.hosts.append(host.name)
        if file_edit.role == "tools":
            self.kept += [
                (file.path, name)
                for name in self._existing_labels(file_edit)
                if name in record.theirs
            ]

    def _remove_entries(self, file_edit: FileEdit, record: UndoRecord) -> None:
        file = self._file(file_edit.path)
        if file.after is not None:
            file.after = file_edit.edit.remove(file.after, record)
            if not file.after and (record.created or "cyberbrain" in file.path.name):
                file.after = None

    def _existing_labels(self, file_edit: FileEdit) -> list[str]:
        """Return the labels of this edit's entries that the file already has."""
        try:
            return list(file_edit.edit.find(self._file(file_edit.path).before or ""))
        except UneditableError:
            return []

    def _file(self, path: Path) -> ConfigFile:
        path = path.resolve()
        if path not in self._files:
            self._files[path] = ConfigFile.read(path)
        return self._files[path]

    @contextmanager
    def _collecting_problems(self, path: Path) -> Iterator[None]:
        try:
            yield
        except UneditableError as error:
            self.problems[path] = str(error)
        except OSError as error:
            self.problems[path] = f"it cannot be written ({error.strerror})"

    def _save_ledger(self) -> None:
        records = {
            path: record for path, record in self._records.items() if path not in self.problems
        }
        for path, saved in _records_in(self._saved).items():
            if path in self.problems:
                records[path] = saved
        files = {str(path): asdict(record) for path, record in records.items() if record.hosts}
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
            ) from error


def hosts_set_up(home: Home) -> set[str]:
    """Return the hosts that setup has wired on this machine, whatever their files now hold."""
    records = _records_in(read_state(_ledger_file(home)))
    return {name for record in records.values() for name in record.hosts}


def _ledger_file(home: Home) -> Path:
    return home.data / "setup.json"


def _records_in(ledger: dict[str, Any]) -> dict[Path, UndoRecord]:
    """Return copies of the ledger's records. A damaged ledger has none."""
    try:
        files = copy.deepcopy(ledger.get("files", {}))
        return {Path(path): UndoRecord(**record) for path, record in files.items()}
    except (AttributeError, TypeError):
        log.debug(__name__, "ignored a damaged setup ledger")
        return {}
