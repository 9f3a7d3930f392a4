"""Matches file patterns against paths, as rule files mean them."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile

_MAX_ALTERNATIVES = 64
_MAX_PATHS = 50
_PATH_LIKE = r"[A-Za-z0-9_.@~+\\/-]+"
# Such as `文档/安装.md` or `app/[id]/page.tsx`. It needs a space or a quote around it.
_UNUSUAL_PATH_LIKE = r"[\w.@~+\\/-][\w.@~+\\/\[\]()-]*"
_SLASH_OR_SUFFIX = r"[\\/]\w|\.[A-Za-z]"
_BRACES = r"\{([^{}]*)\}"


def paths_in(text: str, names: Collection[str] = ()) -> list[str]:
    """Return the words that look like paths. One with no dot or slash must be among `names`."""
    words = possible_paths(text)
    likely = [word for word in words if word in names or re.search(_SLASH_OR_SUFFIX, word)]
    return likely[:_MAX_PATHS]


def possible_paths(text: str) -> list[str]:
    """Return each word that has only the characters of a path, once."""
    found = re.findall(_PATH_LIKE, text)
    if not text.isascii() or "[" in text or "(" in text:
        found += re.findall(_UNUSUAL_PATH_LIKE, text)
    return list(dict.fromkeys(word.rstrip(".") for word in found))


def matching_glob(globs: Sequence[str], path: str, root: str = "") -> str | None:
    """Return the first glob that matches the path, unless one that starts with `!` excludes it."""
    if any(glob_matches(glob[1:], path, root) for glob in globs if glob.startswith("!")):
        return None
    return next((glob for glob in globs if glob_matches(glob, path, root)), None)


def literal_part(glob: str) -> str:
    """Return the longest piece of a name that every matching path has, in lower case."""
    pieces = re.split(r"\{.*\}|\[.*\]|[*?/\\]", glob.lower())
    return max(pieces, key=len).strip(".")


def glob_matches(glob: str, path: str, root: str = "") -> bool:
    """Match `*`, `**` and `{a,b}` against the end of a path, which may be absolute.

    The folders that lead to the project's `root` count only for a glob that is absolute too.
    Otherwise `src/**` would match every file of a checkout in `~/src`.
    """
    parts = _segments(path)
    starts = set(range(len(parts)))
    if _is_absolute(path):
        starts -= set(range(_shared_length(parts[:-1], _segments(root))))
    if _is_absolute(glob):
        starts.add(0)
    return any(_matches_end(_segments(plain), parts, starts) for plain in _expand(glob))


def _shared_length(ours: list[str], theirs: list[str]) -> int:
    """Count the leading segments that two paths have in common."""
    pairs = zip(ours, theirs, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _is_absolute(path: str) -> bool:
    """Whether the path is absolute on any system."""
    return path.startswith(("/", "\\")) or path[1:2] == ":"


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


def _matches_end(pattern: list[str], parts: list[str], starts: set[int]) -> bool:
    positions = starts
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
