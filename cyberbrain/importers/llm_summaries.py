"""Has a model turn long documents into one-sentence memories."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from cyberbrain.errors import CyberBrainError, InputError
from cyberbrain.importers.item import ImportItem, Stamp, as_distilled, stated_hash
from cyberbrain.importers.loader import Batch
from cyberbrain.importers.matcher import imported_from
from cyberbrain.repository import Repository
from cyberbrain.secrets import mask_secrets

if TYPE_CHECKING:
    from cyberbrain.llm import Model

_INHERITED = ("projects", "agents", "folders", "paths", "expires")


def distil(repository: Repository, batches: list[Batch], model: Model) -> Iterator[Batch]:
    """Replace each new or changed plain document by the sentences that the model draws from it.

    `draw_lessons` masks any secret first.
    """
    for batch in batches:
        source, items, _ = batch
        if source.format != "document" or not any(map(_is_document, items)):
            yield batch
            continue
        with repository.snapshot() as snapshot:
            done = {Stamp.of(memory).read for memory in imported_from(snapshot.index, source)}
        try:
            items = [lesson for item in items for lesson in _lessons(item, done, model)]
        except CyberBrainError as error:
            name = mask_secrets(source.origin)
            repository.reporter.warn(f"{name} is imported as it is, not distilled. {error}")
        yield Batch(source, items)


def _is_document(item: ImportItem) -> bool:
    return item.keyed and not item.is_memory and "body" in item.fields


def _lessons(item: ImportItem, done: set[str], model: Model) -> list[ImportItem]:
    from cyberbrain.llm import draw_lessons

    if not _is_document(item):
        return [item]
    read = as_distilled(stated_hash(item.fields))
    if read in done:
        return [item]
    text = item.fields["body"]
    if item.fields["summary"] not in text:
        text = f"{item.fields['summary']}\n\n{text}"
    drawn = draw_lessons(model, text)
    if not drawn:
        raise InputError("The model found no lesson in it.")
    inherited = {key: item.fields[key] for key in _INHERITED if key in item.fields}
    lessons = [
        ImportItem(fields | inherited, item.line, item.anchor, read=read) for fields in drawn
    ]
    return [replace(lesson, written=stated_hash(lesson.fields)) for lesson in lessons]
