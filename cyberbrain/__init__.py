"""One memory for all your AI agents, in a private Git repository that you own.

The names exported here are the public library: `Brain`, its errors, and every type that its verbs
take or return. Each is imported on first use, so that a hook pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cyberbrain.admin.doctor import Finding, Health
    from cyberbrain.admin.link import Link
    from cyberbrain.admin.move import Moved
    from cyberbrain.brain import Brain
    from cyberbrain.domain.candidate import Action
    from cyberbrain.domain.decision import Decision
    from cyberbrain.domain.memory import (
        Memory,
        MemoryFields,
        MemoryKind,
        MemorySource,
        MemoryStatus,
    )
    from cyberbrain.dream.report import (
        Contradiction,
        Dismissal,
        DreamReport,
        Flags,
        Fusion,
        Restoration,
    )
    from cyberbrain.enrich.report import Enrichment, EnrichReport
    from cyberbrain.errors import (
        BrainWarning,
        ConflictError,
        CyberBrainError,
        Entrance,
        InputError,
        NextStep,
        NoBrainError,
        NotFoundError,
        RefusedError,
        SecretError,
        StoreError,
    )
    from cyberbrain.export.exporter import Exported
    from cyberbrain.home import Home
    from cyberbrain.importers.report import ImportReport, Skipped
    from cyberbrain.plan.planner import Plan, PlanStep
    from cyberbrain.recall.activity import Activity, ServedMemory, Serving
    from cyberbrain.recall.activity_log import ServingMoment
    from cyberbrain.recall.answer import Answer, ChangedSource, Item, Miss, MissReason
    from cyberbrain.recall.former_projects import FormerProject
    from cyberbrain.recall.lookup import Reading
    from cyberbrain.recall.reminders import Reminder, Reminders
    from cyberbrain.recall.request import Routing
    from cyberbrain.recall.similar import Similar
    from cyberbrain.recall.sources import Pins
    from cyberbrain.recall.status import MountStatus, Standing, Status
    from cyberbrain.recall.usage import Use
    from cyberbrain.reporter import Reporter
    from cyberbrain.review.decisions import Applied, Decided
    from cyberbrain.review.history import Diff, FileDiff, Log, LogEntry
    from cyberbrain.review.human_gate import Via
    from cyberbrain.review.log_changes import LoggedChange
    from cyberbrain.review.merge import Clash
    from cyberbrain.review.pending import Pending, PendingChange, Review
    from cyberbrain.review.policy import PolicyState
    from cyberbrain.review.proposal_result import Proposal, ProposalStatus
    from cyberbrain.review.undo import RevertPreview, RevertStep
    from cyberbrain.transcripts.run import ScanReport, SkippedFile
    from cyberbrain.transcripts.signals import Signal

__version__ = "0.2.0"

__all__ = [
    "Action",
    "Activity",
    "Answer",
    "Applied",
    "Brain",
    "BrainWarning",
    "ChangedSource",
    "Clash",
    "ConflictError",
    "Contradiction",
    "CyberBrainError",
    "Decided",
    "Decision",
    "Diff",
    "Dismissal",
    "DreamReport",
    "EnrichReport",
    "Enrichment",
    "Entrance",
    "Exported",
    "FileDiff",
    "Finding",
    "Flags",
    "FormerProject",
    "Fusion",
    "Health",
    "Home",
    "ImportReport",
    "InputError",
    "Item",
    "Link",
    "Log",
    "LogEntry",
    "LoggedChange",
    "Memory",
    "MemoryFields",
    "MemoryKind",
    "MemorySource",
    "MemoryStatus",
    "Miss",
    "MissReason",
    "MountStatus",
    "Moved",
    "NextStep",
    "NoBrainError",
    "NotFoundError",
    "Pending",
    "PendingChange",
    "Pins",
    "Plan",
    "PlanStep",
    "PolicyState",
    "Proposal",
    "ProposalStatus",
    "Reading",
    "RefusedError",
    "Reminder",
    "Reminders",
    "Reporter",
    "Restoration",
    "RevertPreview",
    "RevertStep",
    "Review",
    "Routing",
    "ScanReport",
    "SecretError",
    "ServedMemory",
    "Serving",
    "ServingMoment",
    "Signal",
    "Similar",
    "Skipped",
    "SkippedFile",
    "Standing",
    "Status",
    "StoreError",
    "Use",
    "Via",
]

_EXPORTS_BY_MODULE = {
    "admin.doctor": ["Finding", "Health"],
    "admin.link": ["Link"],
    "admin.move": ["Moved"],
    "brain": ["Brain"],
    "domain.candidate": ["Action"],
    "domain.decision": ["Decision"],
    "domain.memory": ["Memory", "MemoryFields", "MemoryKind", "MemorySource", "MemoryStatus"],
    "dream.report": ["Contradiction", "Dismissal", "DreamReport", "Flags", "Fusion", "Restoration"],
    "enrich.report": ["Enrichment", "EnrichReport"],
    "errors": [
        "BrainWarning",
        "ConflictError",
        "CyberBrainError",
        "Entrance",
        "InputError",
        "NextStep",
        "NoBrainError",
        "NotFoundError",
        "RefusedError",
        "SecretError",
        "StoreError",
    ],
    "export.exporter": ["Exported"],
    "importers.report": ["ImportReport", "Skipped"],
    "plan.planner": ["Plan", "PlanStep"],
    "recall.answer": ["Answer", "ChangedSource", "Item", "Miss", "MissReason"],
    "recall.activity": ["Activity", "ServedMemory", "Serving"],
    "recall.activity_log": ["ServingMoment"],
    "recall.reminders": ["Reminder", "Reminders"],
    "recall.lookup": ["Reading"],
    "recall.request": ["Routing"],
    "recall.former_projects": ["FormerProject"],
    "recall.similar": ["Similar"],
    "recall.sources": ["Pins"],
    "recall.status": ["MountStatus", "Standing", "Status"],
    "recall.usage": ["Use"],
    "reporter": ["Reporter"],
    "review.decisions": ["Applied", "Decided"],
    "review.history": ["Diff", "FileDiff", "Log", "LogEntry"],
    "review.human_gate": ["Via"],
    "review.log_changes": ["LoggedChange"],
    "review.merge": ["Clash"],
    "review.pending": ["Pending", "PendingChange", "Review"],
    "review.undo": ["RevertPreview", "RevertStep"],
    "review.policy": ["PolicyState"],
    "review.proposal_result": ["Proposal", "ProposalStatus"],
    "home": ["Home"],
    "transcripts.run": ["ScanReport", "SkippedFile"],
    "transcripts.signals": ["Signal"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _EXPORTS_BY_MODULE.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
