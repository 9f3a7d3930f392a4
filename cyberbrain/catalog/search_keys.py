"""What a row is found by: its search terms and its labels."""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from cyberbrain.catalog.rows import Row
from cyberbrain.catalog.tool_cues import cue_labels
from cyberbrain.domain.origin import headings_in
from cyberbrain.text.terms import fold, split_names, terms, tokens, without_stop_words


class SearchKeys(NamedTuple):
    """Each label is a kind, such as `tag`, and a key."""

    terms: list[str]
    labels: set[tuple[str, str]]


def search_keys(row: Row) -> SearchKeys:
    from cyberbrain.text.languages import language_of, terms_in

    phrases = [row["summary"], *row.get("tags", ()), *row.get("triggers", ())]
    phrases += row.get("provides", ())
    phrases.append(headings_in(row.get("origin"), row["id"], row["summary"]))
    text = "\n".join(phrases)
    labels = _labels(row)
    language = language_of(row["summary"])
    if language:
        labels.add(("language", language))
        found = terms_in(language, text)
    else:
        found = terms(text)
    return SearchKeys([*found, *row.get("keywords", "").split()], labels)


def scope_text(row: Row) -> str:
    """Return the row's limits as JSON, or nothing if it applies everywhere."""
    limits = [row.get("agents", []), row.get("projects", []), row.get("folders", [])]
    return json.dumps(limits) if any(limits) else ""


def _labels(row: Row) -> set[tuple[str, str]]:
    found = {("tag", fold(tag)) for tag in row.get("tags", ())}
    for trigger in row.get("triggers", ()):
        found |= {("trigger", trigger_key(telling_part(form))) for form in phrase_forms(trigger)}
    found |= cue_labels(row)
    if row.get("always"):
        found.add(("always", ""))
    if row.get("provides"):
        found.add(("step", ""))
    return found


def phrase_forms(text: str) -> list[list[str]]:
    """Return the text's tokens as typed and, if that differs, with names split into their words."""
    spellings = dict.fromkeys([text, split_names(text)])
    return [tokens(spelling) or [fold(text)] for spelling in spellings]


def telling_part(trigger: list[str]) -> list[str]:
    """Return a trigger's tokens without stop words, unless it has nothing else."""
    return without_stop_words(trigger) or trigger


def trigger_key(start: Sequence[str]) -> str:
    """Triggers are looked up by their first two tokens, and then checked in full."""
    return " ".join(start[:2])


def trigger_keys_in(sequence: Sequence[str]) -> set[str]:
    """Return the key of every trigger that could occur in these tokens."""
    return {*sequence, *map(" ".join, pairwise(sequence))}


def trigger_tokens(trigger: str) -> list[str]:
    """Return the form in which two triggers count as the same."""
    return telling_part(phrase_forms(trigger)[-1])
