"""Memories that a task calls up by name: by a trigger phrase, or by a path that a glob matches."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import islice

from cyberbrain.catalog.search_keys import phrase, trigger_keys_in
from cyberbrain.recall.hit import Hit
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import Source
from cyberbrain.text.terms import STOP_WORDS, units, words

_MAX_CALLED = 200
_MAX_PATHS = 50
_MAX_ALTERNATIVES = 64
_PATH_LIKE = r"[A-Za-z0-9_.@~+\\/-]+"
# Such as `文档/安装.md` or `app/[id]/page.tsx`. It needs a space or a quote around it.
_UNUSUAL_PATH_LIKE = r"[\w.@~+\\/-][\w.@~+\\/\[\]()-]*"
_BRACES = r"\{([^{}]*)\}"


def by_trigger(source: Source, scope: Scope, task: str, given: Sequence[str]) -> Iterator[Hit]:
    """A trigger is found whatever its letter case, word endings and stop words."""
    index = source.snapshot.index
    if not index.has_label("trigger"):
        return
    # A trigger of nothing but stop words is matched word for word.
    stop_words = [word if word in STOP_WORDS or not word.isascii() else "" for word in words(task)]
    sequences = [units(task), stop_words, *map(phrase, given)]
    keys = set[str]().union(*map(trigger_keys_in, sequences))
    haystack = " \n ".join(" ".join(sequence) for sequence in sequences).join("  ")
    for entry in islice(filter(scope.admits, index.labelled("trigger", keys)), _MAX_CALLED * 10):
        hit = Hit(source, entry)
        for trigger in hit.row["triggers"]:
            if " ".join(phrase(trigger)).join("  ") in haystack:
                hit.why = f"trigger: {trigger}"
                yield hit
                break


def by_path(source: Source, scope: Scope, task: str, given: Sequence[str]) -> Iterator[Hit]:
    index = source.snapshot.index
    if not index.has_label("path"):
        return
    globs = index.label_keys("path")
    found = re.findall(_PATH_LIKE, task)
    if any(not glob.isascii() or re.search(r"[\[(]", glob) for glob in globs):
        found += re.findall(_UNUSUAL_PATH_LIKE, task)
    named = (word.rstrip(".") for word in found)
    # A word with no dot or slash is a path only if a glob names it, as with `Dockerfile`.
    names = {glob.rpartition("/")[2] for glob in globs}
    likely = (word for word in named if word in names or re.search(r"[\\/]\w|\.[A-Za-z]", word))
    paths = [*given, *islice(dict.fromkeys(likely), _MAX_PATHS)]
    matching = {glob for glob in globs if any(glob_matches(glob, path) for path in paths)}
    for entry in islice(filter(scope.admits, index.labelled("path", matching)), _MAX_CALLED):
        hit = Hit(source, entry)
        hit.why = f"path: {next(glob for glob in hit.memory.paths if glob in matching)}"
        yield hit


def glob_matches(glob: str, path: str) -> bool:
    """Match `*`, `**` and `{a,b}` against the end of a path, which may be absolute."""
    parts = _segments(path)
    return any(_matches_end(_segments(plain), parts) for plain in _expand(glob))


def _segments(path: str) -> list[str]:
    path = path.lower().replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    return [*parts, "**"] if path.endswith("/") else parts


def _expand(glob: str) -> list[str]:
    done, pending = list[str](), [glob]
    while pending and len(done) < _MAX_ALTERNATIVES:
        text = pending.pop()
        if "{" in text and (group := re.search(_BRACES, text)):
            before, after = text[: group.start()], text[group.end() :]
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
