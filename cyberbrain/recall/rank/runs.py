"""Joins matched n-grams back into the stretches of the task that they were cut from."""

from __future__ import annotations

import re
from collections.abc import Collection

from cyberbrain.text.terms import STOP_CHARACTERS, fold, simplify

_PARTICLES = "".join(STOP_CHARACTERS)


def runs_of(task: str, grams: Collection[str]) -> dict[str, str]:
    """Map each n-gram to the longest run of overlapping or adjacent ones that it is in."""
    if not grams:
        return {}
    written = fold(task)
    # This keeps every character's position, so a run can be shown as the task wrote it.
    searched = simplify(written)
    spans: list[list[int]] = []
    for found in re.finditer(f"(?=({'|'.join(map(re.escape, grams))}))", searched):
        start, end = found.span(1)
        if spans and start <= spans[-1][1]:
            spans[-1][1] = end
        else:
            spans.append([start, end])
    runs: dict[str, str] = {}
    for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
        for gram in grams:
            if gram not in runs and gram in searched[start:end]:
                runs[gram] = _without_particles(written[start:end])
    return runs


def _without_particles(run: str) -> str:
    """Trim a run's ends, unless the particle is half of a word, as in `存在`."""
    trimmed = run.strip(_PARTICLES)
    return trimmed if len(trimmed) > 1 else run
