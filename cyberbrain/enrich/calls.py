"""Divides the memories into calls to the model."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from cyberbrain.domain.memory import Memory
from cyberbrain.domain.origin import file_of, heading_of
from cyberbrain.enrich.ledger import Question
from cyberbrain.enrich.prompts import BODY_EXCERPT
from cyberbrain.text.terms import estimate_tokens


class _Size(NamedTuple):
    memories: int
    tokens: int


# Each leaves room for the instructions and the reply in the 4,096-token window that local servers
# often default to.
_ROUND = _Size(80, 2400)
_CUES_CALL = _Size(20, 1000)


class Call(NamedTuple):
    """One prompt. A round is the calls about some related memories, which are proposed together."""

    question: Question
    memories: list[Memory]
    ends_round: bool = False


def plan_calls(
    memories: Iterable[Memory], is_open: Callable[[Question, Memory], bool]
) -> list[Call]:
    """Return the calls that ask each question about each memory for which it `is_open`."""
    wanted = [memory for memory in memories if is_open("steps", memory) or is_open("cues", memory)]
    calls = []
    for group in _batches(sorted(wanted, key=_topic), _ROUND):
        steps = [memory for memory in group if is_open("steps", memory)]
        cues = [memory for memory in group if is_open("cues", memory)]
        # Steps come first, so that a round that is cut short still has its paths whole.
        if steps:
            calls.append(Call("steps", steps))
        calls += (Call("cues", batch) for batch in _batches(cues, _CUES_CALL))
        calls[-1] = calls[-1]._replace(ends_round=True)
    return calls


def first_round(calls: list[Call]) -> list[Call]:
    length = next((number for number, call in enumerate(calls, 1) if call.ends_round), 0)
    return calls[:length]


def _topic(memory: Memory) -> tuple[object, ...]:
    """Sort the steps of one procedure near each other."""
    return memory.projects, file_of(memory.origin), heading_of(memory), memory.tags, memory.id


def _batches(memories: list[Memory], limit: _Size) -> Iterator[list[Memory]]:
    batch: list[Memory] = []
    tokens = 0
    for memory in memories:
        size = estimate_tokens(memory.summary) + min(memory.body_tokens, BODY_EXCERPT // 2)
        if batch and (len(batch) == limit.memories or tokens + size > limit.tokens):
            yield batch
            batch = []
            tokens = 0
        batch.append(memory)
        tokens += size
    if batch:
        yield batch
