"""Narrows and orders a list of memories for a person who is browsing them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from cyberbrain.domain.memory import Memory, split_id
from cyberbrain.recall.answer import Answer
from cyberbrain.recall.usage import Use
from cyberbrain.text.terms import fold


def select(memories: Sequence[Memory], only: str, usage: Mapping[str, Use]) -> list[Memory]:
    """Keep those that are `always`, `faded` or `unused`, or else all. The latest come first."""

    def is_wanted(memory: Memory) -> bool:
        use = usage.get(memory.id, Use())
        if only == "always":
            return memory.always
        if only == "faded":
            return use.faded
        if only == "unused":
            mount, _ = split_id(memory.id)
            return not use.uses and not mount  # A mount's uses are counted elsewhere.
        return True

    wanted = filter(is_wanted, memories)
    return sorted(wanted, key=lambda memory: memory.updated or "", reverse=True)


def most_used_first(memories: Sequence[Memory], usage: Mapping[str, Use]) -> list[Memory]:
    return sorted(memories, key=lambda memory: -usage.get(memory.id, Use()).uses)


def search(memories: Sequence[Memory], query: str, recalled: Answer) -> list[Memory]:
    """Return those that contain the query's words, then the others that a recall of it found.

    The recall's ranking orders both. Alone, it would miss ids, parts of words, and memories that
    are retired or expired.
    """
    ranked = [item.id for item in recalled.items if item.score]
    rank = {memory_id: number for number, memory_id in enumerate(ranked)}
    words = fold(query).split()

    def contains_words(memory: Memory) -> bool:
        text = fold(" ".join([memory.id, memory.summary, *memory.tags, *memory.triggers]))
        return all(word in text for word in words)

    literal = {memory.id for memory in memories if contains_words(memory)}
    found = (memory for memory in memories if memory.id in literal or memory.id in rank)
    return sorted(found, key=lambda m: (m.id not in literal, rank.get(m.id, len(rank))))


def neighbours(
    seeds: Sequence[Memory], memories: Sequence[Memory], tag_counts: Counter[str]
) -> list[Memory]:
    """Return the memories that share tags with the seeds, closest first.

    A rare tag is a closer tie than a common one. `tag_counts` is keyed by folded tag.
    """
    seed_ids = {seed.id for seed in seeds}
    seed_tags = {fold(tag) for seed in seeds for tag in seed.tags}
    closeness = {}
    for memory in memories:
        shared = [tag for tag in map(fold, memory.tags) if tag in seed_tags]
        if shared and memory.id not in seed_ids:
            closeness[memory.id] = sum(1 / tag_counts[tag] for tag in shared)
    tied = (memory for memory in memories if memory.id in closeness)
    return sorted(tied, key=lambda memory: -closeness[memory.id])
