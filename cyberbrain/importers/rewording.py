"""Reads a source file again, to find the memories whose wording it has replaced."""

from __future__ import annotations

import os
from pathlib import Path

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain.memory import Memory
from cyberbrain.importers.agent_files import RULE_FILE
from cyberbrain.importers.discovery import format_of
from cyberbrain.importers.item import Stamp
from cyberbrain.importers.loader import Batch, Loader
from cyberbrain.importers.reconciler import Reconciler
from cyberbrain.importers.source_file import locate
from cyberbrain.recall.project import find_root
from cyberbrain.recall.source_check import FileVerdict
from cyberbrain.reporter import Reporter
from cyberbrain.review.decision_lookup import DecisionLookup

_NOTHING = FileVerdict([], [], [], "")


class _Silent(Reporter):
    def warn(self, message: str) -> None:
        pass  # The person did not ask for this reading. An import says the same.


def examine_file(snapshot: Snapshot, path: Path, memory: Memory) -> FileVerdict:
    """Compare a file with what was imported from it, of which `memory` is one.

    A memory is outdated exactly while an import would propose its new wording, so a person who
    rejects that update has it served again.
    """
    place = Stamp.of(memory).place
    chosen = [name for name in ("", *memory.projects) if locate(path, name).place == place]
    if not chosen or format_of(path) == "jsonl":
        return _NOTHING  # It only has the same name; or it is data, which nobody reads as rules.
    for paths in (_possible_includers(path), [path]):
        batch = _batch_of(path, Loader(chosen[0], _Silent()).read(paths))
        if batch:
            rewordings = Reconciler(snapshot, [batch], again=False, reworded_only=True).rewordings
            decisions = DecisionLookup(snapshot)
            outdated = [
                name for name, change in rewordings.items() if not decisions.declined(change)
            ]
            stated = [item.read for item in batch.items]
            return FileVerdict(stated, outdated, list(map(str, paths)), chosen[0])
    return _NOTHING


def _batch_of(path: Path, batches: list[Batch]) -> Batch | None:
    target = os.path.realpath(path)
    return next((one for one in batches if os.path.realpath(one.source.path) == target), None)


def _possible_includers(path: Path) -> list[Path]:
    """Return the rule files above a document, one of which may make it a rule file too."""
    if format_of(path) != "document":
        return []
    top = find_root(path.parent) or Path.home()
    folders = [folder for folder in path.parents if folder.is_relative_to(top)]
    files = (file for f in folders for glob in ("*.md", ".claude/*.md") for file in f.glob(glob))
    return [file for file in files if RULE_FILE.fullmatch(file.name.lower())]
