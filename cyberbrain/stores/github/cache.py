"""Keeps immutable Git objects in memory, never on disk."""

from __future__ import annotations

from collections.abc import Sized
from typing import Generic, TypeVar

_Value = TypeVar("_Value", bound=Sized)


class Cache(Generic[_Value]):
    """Values by SHA. The oldest go once their lengths add up to more than `capacity`."""

    def __init__(self, capacity: int) -> None:
        self._values: dict[str, _Value] = {}
        self._room = capacity

    def get(self, key: str) -> _Value | None:
        return self._values.get(key)

    def put(self, key: str, value: _Value) -> _Value:
        if key not in self._values:
            self._values[key] = value
            self._room -= len(value)
        while self._room < 0 and len(self._values) > 1:
            self._room += len(self._values.pop(next(iter(self._values))))
        return value
