"""The memories that bear on one tool call, from the commit that its turn is pinned to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from cyberbrain import log
from cyberbrain.catalog.tool_cues import ToolCall
from cyberbrain.domain.memory import Memory
from cyberbrain.errors import NotFoundError
from cyberbrain.recall.answer import Item
from cyberbrain.recall.hit import Hit, best_first, item_of
from cyberbrain.recall.noise import without_noise
from cyberbrain.recall.rank.cues import by_call
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.source_check import SourceCheck, is_outdated
from cyberbrain.recall.sources import OWN, Mount, Source, Sources
from cyberbrain.recall.usage import Usage
from cyberbrain.repository import Repository
from cyberbrain.text.terms import normalise


@dataclass(frozen=True, kw_only=True)
class Reminder:
    """`holds` means that the call should wait until the agent has seen the memory."""

    item: Item
    memory: Memory
    holds: bool
    is_for_error: bool


@dataclass(frozen=True, kw_only=True)
class Reminders:
    """The closest first. Pass `commits` as `at` for the other calls of the same turn."""

    items: list[Reminder]
    commits: dict[str, str]


def find_reminders(
    sources: Sources, scope: Scope, call: ToolCall, check: SourceCheck | None
) -> Reminders:
    hits = [hit for source in sources.available for hit in by_call(source, scope, call)]
    hits = without_noise(best_first(hits))
    if check:
        hits = [hit for hit in hits if not is_outdated(hit, check)]
    # A mount's memory gives way to the person's own only where the text is equal.
    own = {normalise(hit.memory.summary) for hit in hits if hit.source.name == OWN}
    hits = [h for h in hits if h.source.name == OWN or normalise(h.memory.summary) not in own]
    return Reminders(items=[_reminder(hit) for hit in hits], commits=sources.commits)


def _reminder(hit: Hit) -> Reminder:
    is_for_error = hit.cue is not None and hit.cue.kind == "error"
    return Reminder(
        item=item_of(hit),
        memory=hit.memory,
        holds=hit.memory.interrupt and hit.is_called and not is_for_error,
        is_for_error=is_for_error,
    )


@contextmanager
def pinned_sources(
    own: Repository, mounts: Sequence[Mount], commits: Mapping[str, str], scope: Scope
) -> Iterator[Sources]:
    """Open the brains at these commits without the network. A mount with no pin is left out."""
    # The agent may have gone to another project since the commits were pinned.
    mounts = [one for one in mounts if one.name in commits and scope.covers((), one.projects)]
    with ExitStack() as stack:
        snapshot = stack.enter_context(own.local_snapshot(commits[OWN]))
        available = [Source(OWN, snapshot, Usage(own.local_folder))]
        for name, repository, _, always, _ in mounts:
            try:
                snapshot = stack.enter_context(repository.local_snapshot(commits[name]))
            except NotFoundError:
                log.debug(__name__, "left out the mount %s, whose index lacks its pin", name)
                continue
            available.append(Source(name, snapshot, Usage(repository.local_folder), always))
        yield Sources(available, {})
