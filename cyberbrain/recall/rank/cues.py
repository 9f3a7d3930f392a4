"""Finds the memories that a task calls up by a cue: a trigger phrase, or a path."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from cyberbrain.catalog.search_keys import phrase_forms, telling_part, trigger_keys_in
from cyberbrain.recall.hit import Hit
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import Source
from cyberbrain.text.globs import glob_matches
from cyberbrain.text.terms import without_stop_words

_MAX_CALLED = 200
_MAX_PATHS = 50
_PATH_LIKE = r"[A-Za-z0-9_.@~+\\/-]+"
# Such as `文档/安装.md` or `app/[id]/page.tsx`. It needs a space or a quote around it.
_UNUSUAL_PATH_LIKE = r"[\w.@~+\\/-][\w.@~+\\/\[\]()-]*"


def by_trigger(source: Source, scope: Scope, phrases: list[list[str]]) -> Iterator[Hit]:
    """Yield the memories with a trigger in one of the phrases, whatever its stop words.

    Without them, "what do you think" is only "think". So a hit `is_called` only if they match too.
    """
    index = source.snapshot.index
    if not index.has_label("trigger"):
        return
    shortened = [without_stop_words(phrase) for phrase in phrases]
    keys = set[str]().union(*map(trigger_keys_in, phrases + shortened))
    whole_text = _as_text(*phrases)
    shortened_text = _as_text(*shortened)
    for entry in islice(filter(scope.admits, index.labelled("trigger", keys)), _MAX_CALLED * 10):
        hit = Hit(source, entry)
        for trigger in hit.row["triggers"]:
            forms = phrase_forms(trigger)
            hit.is_called = any(_as_text(form) in whole_text for form in forms)
            is_near = any(_as_text(telling_part(form)) in shortened_text for form in forms)
            if hit.is_called or is_near:
                hit.why = f"trigger: {trigger}"
            if hit.is_called:
                break
        if hit.why:
            yield hit


def _as_text(*phrases: list[str]) -> str:
    """Join tokens so that one phrase is a substring of another only at word boundaries."""
    return "\n".join(f" {' '.join(phrase)} " for phrase in phrases)


def by_path(source: Source, scope: Scope, task: str, given: Sequence[str]) -> Iterator[Hit]:
    """Yield the memories with a glob that matches a given path, or one that the task names."""
    index = source.snapshot.index
    globs = index.label_keys("path")
    if not globs:
        return
    paths = [*given, *_paths_in(task, globs)]
    matching = {glob for glob in globs if any(glob_matches(glob, path) for path in paths)}
    for entry in islice(filter(scope.admits, index.labelled("path", matching)), _MAX_CALLED):
        hit = Hit(source, entry)
        hit.why = f"path: {next(glob for glob in hit.row['paths'] if glob in matching)}"
        hit.is_called = True
        yield hit


def _paths_in(task: str, globs: list[str]) -> list[str]:
    found = re.findall(_PATH_LIKE, task)
    if any(not glob.isascii() or "[" in glob or "(" in glob for glob in globs):
        found += re.findall(_UNUSUAL_PATH_LIKE, task)
    named = (word.rstrip(".") for word in found)
    # A word with no dot or slash is a path only if a glob names it, as with `Dockerfile`.
    names = {glob.rpartition("/")[2] for glob in globs}
    likely = (word for word in named if word in names or re.search(r"[\\/]\w|\.[A-Za-z]", word))
    return list(dict.fromkeys(likely))[:_MAX_PATHS]
