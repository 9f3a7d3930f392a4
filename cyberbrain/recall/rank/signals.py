"""The signals that say whether a memory bears on a task. Each is a number for one `Overlap`.

To add one, write a function, list it in `SIGNALS`, and run `scripts/fit_relevance.py`. None may
depend on particular words: the weights must hold for any project's vocabulary.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import pairwise

from cyberbrain.catalog.search_keys import phrase_forms
from cyberbrain.recall.rank.overlap import Overlap
from cyberbrain.text.terms import terms

_CLOSEST_RIVALS = 8
_SOLID_WORDS = 2.5


def shared_words(overlap: Overlap) -> float:
    """How much the task and the memory share. A mere scrap of a word counts against it."""
    return math.log(0.1 + overlap.shared)


def shared_words_without_triggers(overlap: Overlap) -> float:
    """A memory that has no triggers can show its bearing by its text alone."""
    return 0 if overlap.triggers else math.log1p(overlap.shared)


def task_coverage(overlap: Overlap) -> float:
    """How much of the task, or of its passage, the shared words are."""
    return math.sqrt(overlap.coverage)


def in_the_request(overlap: Overlap) -> float:
    """Whether the match is in what was asked, rather than in the middle of a paste."""
    return float(overlap.passage.is_request)


def subject_named(overlap: Overlap) -> float:
    """How much of the memory's subject the task names."""
    return math.log1p(overlap.in_task(overlap.subject))


def trigger_words(overlap: Overlap) -> float:
    """How nearly the task has all the telling words of one trigger."""
    best = 0.0
    for trigger in overlap.triggers:
        found = overlap.in_task(trigger)
        if found:
            # The constant keeps a trigger of one common word from counting as a full match.
            best = max(best, found / (overlap.contest.telling_words(terms(trigger)) + 0.3))
    return best**2


def trigger_phrasing(overlap: Overlap) -> float:
    """How much of one trigger's word order the task has, stop words included."""
    best = 0.0
    for trigger in overlap.triggers:
        for form in phrase_forms(trigger):
            found = sum(pair in overlap.query.word_pairs for pair in pairwise(form))
            best = max(best, found / len(form))
    return best


def share_of_best(overlap: Overlap) -> float:
    """The memory's BM25 score as a share of the best one."""
    best = max(hit.score for hit in (overlap.hit, *overlap.contest.rivals))
    return overlap.hit.score / best if best else 0


def lead_over_rivals(overlap: Overlap) -> float:
    """Near 1 if the memory matches far better than any other, and near 0 if many match as well.

    A stray word has no rival in a small brain, so a lead counts as far as the match is solid.
    """
    own = overlap.hit.score**3
    if not own:
        return 0
    others = sum(hit.score**3 for hit in overlap.contest.rivals if hit.id != overlap.hit.id)
    solidity = max(overlap.coverage, (overlap.shared / _SOLID_WORDS) ** 2)
    return min(1, solidity) * own / (own + others)


def rivals_agree(overlap: Overlap) -> float:
    """How much of the other good matches' score is from memories that share a tag with it."""
    tags = set(overlap.hit.tags)
    closest = overlap.contest.rivals[:_CLOSEST_RIVALS]
    others = [hit for hit in closest if hit.id != overlap.hit.id]
    agreeing = sum(hit.score for hit in others if not tags.isdisjoint(hit.tags))
    return agreeing / sum(hit.score for hit in closest) if agreeing else 0


def brain_size(overlap: Overlap) -> float:
    """The more memories there are, the more of them match by accident."""
    return math.log10(overlap.contest.size / 100)


SIGNALS: tuple[Callable[[Overlap], float], ...] = (
    shared_words,
    shared_words_without_triggers,
    task_coverage,
    in_the_request,
    subject_named,
    trigger_words,
    trigger_phrasing,
    share_of_best,
    lead_over_rivals,
    rivals_agree,
    brain_size,
)
