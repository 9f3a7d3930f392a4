"""Finds the memories that a task calls up by a cue: a trigger, path, command or error."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from cyberbrain.catalog.search_keys import phrase_forms, telling_part, trigger_keys_in
from cyberbrain.catalog.tool_cues import ToolCall, find_matches
from cyberbrain.recall.hit import Hit
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import Source
from cyberbrain.text.globs import paths_in, possible_paths
from cyberbrain.text.terms import without_stop_words

_MAX_CALLED = 200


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


def by_call(source: Source, scope: Scope, call: ToolCall) -> Iterator[Hit]:
    """Yield the memories that a command, path, address or error calls up, the closest first."""
    index = source.snapshot.index
    matches = {match.n: match for match in find_matches(index.db, call, str(scope.root))}
    present = [n for n in matches if source.snapshot.has_row(n)]
    entries = sorted(index.entries(present), key=lambda entry: -matches[entry.n].strength)
    for entry in islice(filter(scope.admits, entries), _MAX_CALLED):
        match = matches[entry.n]
        hit = Hit(source, entry, match.strength, match.why)
        hit.is_called = not match.is_mention
        hit.cue = match
        yield hit


def paths_named(source: Source, task: str) -> list[str]:
    """Return the paths in a task, and its plain words that a glob names, such as `Dockerfile`."""
    index = source.snapshot.index
    if not index.has_label("path"):
        return []
    entries = index.labelled("path", possible_paths(task.lower()))
    globs = [glob for entry in islice(entries, _MAX_CALLED) for glob in entry.memory.paths]
    return paths_in(task, {glob.rpartition("/")[2] for glob in globs})
