"""A scan from start to end: find the files, gather corrections, group them, and propose."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from cyberbrain.errors import InputError, NoBrainError, StoreError
from cyberbrain.reporter import Reporter
from cyberbrain.repository import IndexResetError, Repository
from cyberbrain.review.proposal_result import Proposal
from cyberbrain.secrets import mask_secrets
from cyberbrain.transcripts.candidates import propose_lasting, with_memories
from cyberbrain.transcripts.gatherer import Gatherer
from cyberbrain.transcripts.llm_review import judge
from cyberbrain.transcripts.locations import SCANNED_AGENTS, agent_named, default_files, files_under
from cyberbrain.transcripts.record_stream import UNREADABLE
from cyberbrain.transcripts.signals import Signal, group

if TYPE_CHECKING:
    from cyberbrain.llm import Model

_TITLES = ", ".join(agent.title for agent in SCANNED_AGENTS.values())
_UNKNOWN_FORMAT = f"it is not a transcript of {_TITLES}"


@dataclass(frozen=True)
class SkippedFile:
    path: str
    reason: str


@dataclass(frozen=True)
class ScanReport:
    """`messages` counts what a human typed, and `skipped_records` what was damaged or cut off."""

    signals: list[Signal]
    files: int
    messages: int
    skipped_records: int
    skipped_files: list[SkippedFile] = field(default_factory=list)
    proposed: list[Proposal] = field(default_factory=list)


def scan(
    repository: Repository | None,
    paths: Sequence[str | Path] = (),
    *,
    agent: str | None = None,
    since: date | None = None,
    propose: bool = False,
    model: Model | None = None,
    reporter: Reporter | None = None,
) -> ScanReport:
    """Find corrections in `paths`, or with none in each agent's usual folders.

    Nothing is written unless `propose` is set, which raises the lasting signals as candidates.
    `model` judges and rewords the messages that have cues. An unreadable file gives a warning.
    Raises `InputError` for an unknown agent, a missing path, or files of which none is usable,
    and `NoBrainError` for `propose` without a repository.
    """
    if propose and repository is None:
        raise NoBrainError("There is no brain to propose to yet. Run `cyberbrain init`.")
    if reporter is None:
        reporter = repository.reporter if repository else Reporter()
    gatherer = Gatherer(agent and agent_named(agent), since, for_model=bool(model))
    skipped = _read_all(gatherer, [Path(path).expanduser().absolute() for path in paths], reporter)
    findings = gatherer.findings
    if model:
        findings = judge(findings, model, reporter)
    signals = _match_memories(group(findings), repository, reporter)
    proposed = []
    if propose and repository:
        proposed = propose_lasting(repository, signals)
    return ScanReport(
        signals, gatherer.files, gatherer.messages, gatherer.skipped_records, skipped, proposed
    )


def _read_all(gatherer: Gatherer, given: list[Path], reporter: Reporter) -> list[SkippedFile]:
    if given:
        found = [file for path in given for file in files_under(path)]
    else:
        found = list(default_files(gatherer.agent))
    files = list(dict.fromkeys(found))
    named = set(given)
    skipped = []
    for path in reporter.track(files, "Scanning", len(files)):
        try:
            # Folders hold all sorts, so only a file that was named must be a transcript.
            if not gatherer.read(path) and path in named and path.stat().st_size:
                skipped.append(SkippedFile(mask_secrets(str(path)), _UNKNOWN_FORMAT))
        except UNREADABLE as error:
            reason = getattr(error, "strerror", None) or str(error)
            skipped.append(SkippedFile(mask_secrets(str(path)), reason))
    if given and skipped and len(skipped) == len(files) and not gatherer.messages:
        raise InputError(
            f"Cannot scan {skipped[0].path}: {skipped[0].reason}. Give a transcript or a folder "
            "of them; for notes and rule files, use `cyberbrain import`."
        )
    for file in skipped:
        reporter.warn(f"Skipped {file.path}: {file.reason}.")
    return skipped


def _match_memories(
    signals: list[Signal], repository: Repository | None, reporter: Reporter
) -> list[Signal]:
    if repository and signals:
        try:
            return with_memories(repository, signals)
        except IndexResetError:
            raise
        except (StoreError, NoBrainError) as error:
            why = error.explain(reporter.entrance)
            reporter.warn(f"Did not check which of these the brain already knows. {why}")
    return [replace(signal, trigger=None) for signal in signals]
