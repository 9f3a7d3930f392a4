"""Turns signals into candidates: a new memory, or the trigger that an existing one lacked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from cyberbrain.catalog.index import Index
from cyberbrain.catalog.search_keys import trigger_tokens
from cyberbrain.corrections.summary import MASK, gist, opening_phrase
from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.memory import Memory
from cyberbrain.errors import InputError, SecretError
from cyberbrain.recall.similar import closest_entries
from cyberbrain.repository import Repository
from cyberbrain.review.proposal_result import Proposal
from cyberbrain.review.proposals import submit, submit_many
from cyberbrain.transcripts.signals import Signal, says_the_same


def propose_signal(repository: Repository, signal: Signal, *, text: str | None = None) -> Proposal:
    """Raise one signal as a candidate, in its own words or as `text`.

    If a memory already says it, the candidate adds the missed trigger to that memory instead.
    Raises `SecretError` if the sentence holds a secret, or the mask of one, and `InputError` if
    it is incomplete and not reworded.
    """
    worded = signal if text is None else replace(signal, text=text)
    if MASK in worded.text:
        raise SecretError(
            "This correction held a secret, so it cannot be proposed as it is. "
            "Reword it to say where the secret is kept."
        )
    if signal.incomplete and text is None:
        raise InputError("This correction does not stand on its own. Reword it as a whole rule.")
    with repository.snapshot() as snapshot:
        candidate = _candidate(snapshot.index, worded)
    return submit(repository, candidate)


def propose_lasting(repository: Repository, signals: Sequence[Signal]) -> list[Proposal]:
    """Raise every lasting signal that needs no rewording, in one commit."""
    with repository.snapshot() as snapshot:
        candidates = [_candidate(snapshot.index, s) for s in signals if s.is_ready]
    return submit_many(repository, candidates, compare=True)


def with_memories(repository: Repository, signals: Sequence[Signal]) -> list[Signal]:
    """Return the signals, each naming the memory that already says it, if one does."""
    with repository.snapshot() as snapshot:
        return [_with_memory(signal, _memory_saying(snapshot.index, signal)) for signal in signals]


def _with_memory(signal: Signal, memory: Memory | None) -> Signal:
    if memory is None:
        return replace(signal, trigger=None)
    trigger = _missed_trigger(signal, memory)
    return replace(signal, memory=memory.id, memory_summary=memory.summary, trigger=trigger)


def _candidate(index: Index, signal: Signal) -> Candidate:
    memory = _memory_saying(index, signal)
    if memory:
        # With no trigger to add, this changes nothing and is reported as known.
        missed = filter(None, [_missed_trigger(signal, memory)])
        change = Change.update(memory.id, {"triggers": [*memory.triggers, *missed]}, memory.version)
    else:
        change = _new_memory(signal)
    return Candidate(
        [change], "scan", signal.telling, agent=signal.agent, project=signal.project or ""
    )


def _new_memory(signal: Signal) -> Change:
    projects = [signal.project] if signal.project else []
    return Change.add({"summary": signal.text, "kind": "preference", "projects": projects})


def _memory_saying(index: Index, signal: Signal) -> Memory | None:
    said = _new_memory(signal).applied_to(None)
    memories = (entry.memory for entry in closest_entries(index, said, frozenset()))
    return next((memory for memory in memories if says_the_same(signal.text, memory.summary)), None)


def _missed_trigger(signal: Signal, memory: Memory) -> str | None:
    """Return a trigger that the memory lacks: the start of the task, or of the correction."""
    trigger = signal.trigger
    if not trigger and signal.memory != memory.id:
        trigger = opening_phrase(gist(signal.text).removeprefix("don't"))
    if (
        not trigger
        or memory.always
        or trigger_tokens(trigger) in map(trigger_tokens, memory.triggers)
    ):
        return None
    return trigger
