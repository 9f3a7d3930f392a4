"""Reads the JSON in a model's reply, however chatty or cut off that is."""

from __future__ import annotations

import json
import re
from typing import Any


def items_in(reply: str, key: str) -> list[Any]:
    """Return the items of the reply's arrays, even a cut-off one, and its objects with `key`."""
    decoder = json.JSONDecoder(strict=False)
    position = 0
    found: list[Any] = []
    for opening in re.finditer(r'\{(?=\s*")|\[(?=\s*["{])', reply):
        if opening.start() >= position:
            try:
                value, position = decoder.raw_decode(reply, opening.start())
            except ValueError:
                continue
            except RecursionError:
                return []
            found += _items(value, key)
    return found


def _items(value: list[Any] | dict[str, Any], key: str) -> list[Any]:
    if isinstance(value, list):
        return value
    if key in value:
        return [value]
    return [item for inner in value.values() if isinstance(inner, list) for item in inner]
