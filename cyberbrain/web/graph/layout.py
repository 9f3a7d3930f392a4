"""Where things go in the net. Points are complex numbers, and the result never varies."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator, Sequence
from itertools import combinations, count

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_STEPS = 120
_GRAVITY = 0.9
# Half the width and height that a full picture spreads over, and how many shapes fill it.
_REACH = complex(400, 280)
_FULL = 60
_SMALLEST_FRAME = complex(760, 520)
_MARGIN = 24


def spread(names: Sequence[str], ties: Sequence[tuple[str, str]], crowd: int) -> dict[str, complex]:
    """Lay out names by force: all repel, and ties pull. A bigger `crowd` gets more room."""
    at = dict(zip(names, _spiral(1), strict=False))
    for step in range(_STEPS):
        force = {name: -_GRAVITY * point for name, point in at.items()}
        pushes = ((a, b, 1 / ((at[a] - at[b]).conjugate() or 1)) for a, b in combinations(at, 2))
        pulls = ((a, b, (at[b] - at[a]) * abs(at[b] - at[a])) for a, b in ties)
        for a, b, amount in (*pushes, *pulls):
            force[a] += amount
            force[b] -= amount
        stride = 0.6 * (1 - step / _STEPS)
        for name, amount in force.items():
            at[name] += amount * stride / max(abs(amount), 4)
    room = min(1, math.sqrt(crowd / _FULL) + 0.2)
    xs = _stretched([point.real for point in at.values()], _REACH.real * room)
    ys = _stretched([point.imag for point in at.values()], _REACH.imag * room)
    return dict(zip(at, map(complex, xs, ys), strict=True))


class Canvas:
    """Hands out boxes that do not overlap."""

    def __init__(self) -> None:
        self._taken: list[tuple[complex, complex]] = []
        self._outskirts: complex | None = None

    def place(self, target: complex, width: float, height: float) -> complex:
        """Take the free box that is nearest to `target`, and return its centre."""
        half = complex(width, height) / 2
        at = next(target + step for step in _spiral(6) if self._is_free(target + step, half))
        self._taken.append((at, half))
        return at

    @property
    def outskirts(self) -> complex:
        """One spot below the middle of what was placed before it was first asked for."""
        if self._outskirts is None:
            middle = (at for at, _ in self._taken if abs(at.real) < _REACH.real / 2)
            self._outskirts = 1j * max((at.imag + 70 for at in middle), default=0)
        return self._outskirts

    @property
    def frame(self) -> tuple[int, int, int, int]:
        corners = [at + sign * half for at, half in self._taken for sign in (1, -1)] or [0j]
        left, width = _span([corner.real for corner in corners], _SMALLEST_FRAME.real)
        top, height = _span([corner.imag for corner in corners], _SMALLEST_FRAME.imag)
        return left, top, width, height

    def _is_free(self, at: complex, half: complex) -> bool:
        # The latest boxes are the likeliest to be in the way.
        return all(
            abs(at.real - other.real) >= half.real + extent.real
            or abs(at.imag - other.imag) >= half.imag + extent.imag
            for other, extent in reversed(self._taken)
        )


def _spiral(spacing: float) -> Iterator[complex]:
    """Yield points that cover the plane evenly, from the middle outwards."""
    return (cmath.rect(spacing * math.sqrt(n), n * _GOLDEN_ANGLE) for n in count())


def _stretched(values: list[float], reach: float) -> list[float]:
    low = min(values, default=0)
    high = max(values, default=0)
    return [reach * (2 * value - low - high) / max(high - low, 1) for value in values]


def _span(values: list[float], smallest: float) -> tuple[int, int]:
    length = max(max(values) - min(values) + 2 * _MARGIN, smallest)
    return round((min(values) + max(values) - length) / 2), round(length)
