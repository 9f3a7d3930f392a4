"""Groups imported candidates into sections that a person can decide one at a time."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Literal

from cyberbrain.domain.origin import OTHER_HEADING, SUBHEADING
from cyberbrain.review.pending import Pending
from cyberbrain.text.display import shorten

# Neighbours are joined while they fit a screen together, or while a file has too many sections.
_SMALL_SECTION = 8
_MAX_SECTIONS = 15


@dataclass(frozen=True)
class ReviewSection:
    title: str
    candidates: list[Pending]
    kind: Literal["standing", "dispute", "file", "notes", "enrichment"] = "file"
    # The headings that a file's section has.
    headings: str = ""

    @property
    def is_dispute(self) -> bool:
        return self.kind == "dispute"

    @property
    def is_mixed(self) -> bool:
        """Whether its candidates come from several files."""
        return len({pending.file for pending in self.candidates}) > 1


def in_sections(candidates: list[Pending]) -> tuple[list[ReviewSection], list[Pending]]:
    """Return the sections, and the candidates that need a look each.

    Standing rules come first, then rules on which files disagree, then the rest by file, each
    section with one scope. What `enrich` raised comes last, as one section.
    """
    singles = [pending for pending in candidates if not _suits_a_list(pending)]
    listed = {pending.candidate: pending for pending in candidates if _suits_a_list(pending)}
    enrichments = [listed.pop(cid) for cid in list(listed) if listed[cid].is_enrichment]
    disputes = _take_disputes(listed)
    standing = defaultdict[str, list[Pending]](list)
    by_file = defaultdict[tuple[str, str], list[Pending]](list)
    for pending in listed.values():
        if _is_standing(pending):
            standing[pending.scope].append(pending)
        else:
            by_file[pending.file, pending.scope].append(pending)
    sections = [
        ReviewSection(f"Standing rules ({scope})", rules, "standing")
        for scope, rules in standing.items()
    ]
    sections += disputes
    # A file that gave one memory, as a note or a skill does, goes with its like.
    notes = defaultdict[str, list[Pending]](list)
    for (file, scope), of_file in by_file.items():
        if len(of_file) == 1:
            notes[scope] += of_file
            continue
        chapters = _chapters(of_file)
        for group in _joined(_by_chapter(of_file, chapters)):
            names = dict.fromkeys(chapters[pending.candidate] for pending in group)
            headings = shorten(", ".join(filter(None, names)), 100)
            sections.append(ReviewSection(f"{file} ({scope}) {headings}", group, "file", headings))
    for scope, group in notes.items():
        if len(group) == 1 and not sections:
            singles += group
        elif len(group) == 1:
            sections.append(ReviewSection(f"{group[0].file} ({scope})", group))
        else:
            sections.append(ReviewSection(f"Files with one memory each ({scope})", group, "notes"))
    if enrichments:
        title = "Triggers, cues and steps from your model"
        sections.append(ReviewSection(title, enrichments, "enrichment"))
    return sections, singles


def _suits_a_list(pending: Pending) -> bool:
    is_one_of_many = bool(pending.file) or pending.is_enrichment
    return is_one_of_many and not any(change.conflict for change in pending.changes)


def _is_standing(pending: Pending) -> bool:
    memory = pending.changes[0].after
    return bool(memory and memory.always and memory.status == "active")


def _take_disputes(listed: dict[str, Pending]) -> list[ReviewSection]:
    """Move the candidates that contradict each other into one section, each beside its rivals."""
    disputed: dict[str, Pending] = {}
    for pending in listed.values():
        rivals = [s.id for s in pending.similar if s.relation == "conflict" and s.id in listed]
        if rivals:
            disputed |= {cid: listed[cid] for cid in (pending.candidate, *rivals)}
    for cid in disputed:
        del listed[cid]
    if not disputed:
        return []
    scopes = " | ".join(dict.fromkeys(pending.scope for pending in disputed.values()))
    title = f"Files that may disagree ({scopes})"
    return [ReviewSection(title, list(disputed.values()), "dispute")]


def _chapters(candidates: list[Pending]) -> dict[str, str]:
    """Map each of one file's candidates to its heading, at the highest level where they differ.

    That passes over the file's title, which all of them are under.
    """
    paths = {pending.candidate: _headings(pending) for pending in candidates}
    levels = zip(*filter(None, paths.values()), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return {cid: path[: shared + 1][-1] if path else "" for cid, path in paths.items()}


def _by_chapter(candidates: list[Pending], chapters: dict[str, str]) -> list[list[Pending]]:
    groups = defaultdict[str, list[Pending]](list)
    for pending in candidates:
        groups[chapters[pending.candidate]].append(pending)
    return list(groups.values())


def _headings(pending: Pending) -> list[str]:
    memory = pending.changes[0].after
    anchor = (pending.origin or "").partition("#")[2]
    if not anchor or (memory and anchor == memory.id):  # A line of JSON has its id there.
        return []
    return anchor.partition(OTHER_HEADING)[0].split(SUBHEADING)


def _joined(groups: list[list[Pending]]) -> list[list[Pending]]:
    """Join the smallest neighbours, again and again."""
    while len(groups) > 1:
        sizes = [len(first) + len(second) for first, second in pairwise(groups)]
        if min(sizes) > _SMALL_SECTION and len(groups) <= _MAX_SECTIONS:
            break
        at = sizes.index(min(sizes))
        groups[at : at + 2] = [groups[at] + groups[at + 1]]
    return groups
