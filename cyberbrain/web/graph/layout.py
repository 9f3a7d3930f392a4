"""Where things go in the net. Points and sizes are complex numbers, and the result never varies."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, count

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_STEPS = 90
_GRAVITY = 1.2
_ASPECT = 1.45
# The picture has this many times the area of its shapes, and at least that of `_SMALLEST_SPREAD`.
_ROOM = 1.9
_SMALLEST_SPREAD = 9000
_GAP = complex(14, 14)
_STAGE_GAP = complex(36, 62)
_SMALLEST_FRAME = complex(820, 560)
_MARGIN = 28

Frame = tuple[int, int, int, int]


def by_force(sizes: Mapping[str, complex], ties: Sequence[tuple[str, str]]) -> dict[str, complex]:
    """Return centres for boxes, with tied ones near each other and none overlapping.

    The earlier a box is given, the nearer it stays to where the forces put it.
    """
    points = _settle(list(sizes), ties)
    areas = (max(_area(size + _GAP), _SMALLEST_SPREAD) for size in sizes.values())
    height = math.sqrt(_ROOM * sum(areas) / _ASPECT)
    widest = max((size.real for size in sizes.values()), default=0)
    xs = _stretched([point.real for point in points], max(height * _ASPECT - widest / 4, widest))
    ys = _stretched([point.imag for point in points], height * 0.86)
    centres = {}
    taken: list[tuple[complex, complex]] = []
    for (name, size), target in zip(sizes.items(), map(complex, xs, ys), strict=True):
        half = (size + _GAP) / 2
        tried = (target + step for step in _spiral(9))
        centres[name] = next(at for at in tried if _is_free(at, half, taken))
        taken.append((centres[name], half))
    return centres


def in_stages(paths: Sequence[Sequence[Sequence[str]]], size: complex) -> dict[str, complex]:
    """Return centres for boxes of one size: each path runs down by stages, beside the others."""
    pitch = size + _STAGE_GAP
    centres = {}
    left = 0.0
    for stages in paths:
        width = max(map(len, stages))
        for row, stage in enumerate(stages):
            indent = left + (width - len(stage)) / 2
            for column, name in enumerate(stage):
                centres[name] = complex((indent + column) * pitch.real, row * pitch.imag)
        left += width + 0.2
    return centres


def frame_of(boxes: Sequence[tuple[complex, complex]]) -> Frame:
    """Return the left, top, width and height that hold boxes, given by centre and size."""
    corners = [at + sign * size / 2 for at, size in boxes for sign in (1, -1)] or [0j]
    left, width = _span([corner.real for corner in corners], _SMALLEST_FRAME.real)
    top, height = _span([corner.imag for corner in corners], _SMALLEST_FRAME.imag)
    return left, top, width, height


def border_towards(at: complex, size: complex, other: complex) -> complex:
    """Return where the line from a box's centre to another point leaves the box."""
    way = other - at
    return at + way / max(2 * abs(way.real) / size.real, 2 * abs(way.imag) / size.imag, 1)


def _settle(names: Sequence[str], ties: Sequence[tuple[str, str]]) -> list[complex]:
    """Let all points repel each other while ties pull, and return where they come to rest."""
    number = {name: position for position, name in enumerate(names)}
    tied = [(number[a], number[b]) for a, b in ties]
    pairs = list(combinations(range(len(names)), 2))
    points = [point for point, _name in zip(_spiral(1), names, strict=False)]
    for step in range(_STEPS):
        forces = [-_GRAVITY * point for point in points]
        for a, b in pairs:
            push = 1 / ((points[a] - points[b]).conjugate() or 1)
            forces[a] += push
            forces[b] -= push
        for a, b in tied:
            way = points[b] - points[a]
            forces[a] += way * abs(way)
            forces[b] -= way * abs(way)
        stride = 1 - step / _STEPS
        for position, force in enumerate(forces):
            points[position] += force * stride / max(abs(force), 6)
    return points


def _is_free(at: complex, half: complex, taken: Sequence[tuple[complex, complex]]) -> bool:
    return all(
        abs(at.real - other.real) >= half.real + extent.real
        or abs(at.imag - other.imag) >= half.imag + extent.imag
        for other, extent in taken
    )


def _spiral(spacing: float) -> Iterator[complex]:
    """Yield points that cover the plane evenly, from the middle outwards."""
    return (cmath.rect(spacing * math.sqrt(n), n * _GOLDEN_ANGLE) for n in count())


def _area(size: complex) -> float:
    return size.real * size.imag


def _stretched(values: list[float], length: float) -> list[float]:
    low = min(values, default=0)
    high = max(values, default=0)
    return [length * (value - (low + high) / 2) / max(high - low, 1) for value in values]


def _span(values: list[float], smallest: float) -> tuple[int, int]:
    length = max(max(values) - min(values) + 2 * _MARGIN, smallest)
    return round((min(values) + max(values) - length) / 2), round(length)
