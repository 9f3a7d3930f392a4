"""Matches file patterns against paths, as rule files mean them."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

_MAX_ALTERNATIVES = 64
_BRACES = r"\{([^{}]*)\}"


def glob_matches(glob: str, path: str) -> bool:
    """Match `*`, `**` and `{a,b}` against the end of a path, which may be absolute."""
    parts = _segments(path)
    return any(_matches_end(_segments(plain), parts) for plain in _expand(glob))


def _segments(path: str) -> list[str]:
    path = path.lower().replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if path.endswith("/"):
        parts.append("**")
    return parts


def _expand(glob: str) -> list[str]:
    """Return the globs that `{a,b}` stands for."""
    done: list[str] = []
    pending = [glob]
    while pending and len(done) < _MAX_ALTERNATIVES:
        text = pending.pop()
        group = re.search(_BRACES, text) if "{" in text else None
        if group:
            before = text[: group.start()]
            after = text[group.end() :]
            pending += (before + choice.strip() + after for choice in group[1].split(","))
        else:
            done.append(text)
    return done


def _matches_end(pattern: list[str], parts: list[str]) -> bool:
    positions = set(range(len(parts)))
    for piece in pattern:
        if piece == "**" and positions:
            positions = set(range(min(positions), len(parts) + 1))
        else:
            positions = {
                i + 1
                for i in positions
                if i < len(parts) and (parts[i] == piece or fnmatchcase(parts[i], piece))
            }
    return len(parts) in positions
