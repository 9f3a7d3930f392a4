"""Proposes the lessons that the model finds in an agent's run report."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import partial, reduce

from cyberbrain.domain.candidate import Candidate
from cyberbrain.domain.memory import Fields, Memory
from cyberbrain.dream.fusion import join_texts
from cyberbrain.errors import InputError
from cyberbrain.llm import Model, draw_lessons
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.similar import closest_entries
from cyberbrain.repository import Repository
from cyberbrain.review.candidate_builder import build_candidate
from cyberbrain.review.proposal_result import Proposal
from cyberbrain.review.proposals import submit_many
from cyberbrain.text.likeness import includes, is_same_text, similarity
from cyberbrain.text.sentences import split_statements

MAX_REPORT_CHARACTERS = 300_000

_REASON = "Drawn from a run report by the model."


def learn(
    repository: Repository,
    model: Model,
    report: str,
    *,
    agent: str | None = None,
    project: str | None = None,
) -> list[Proposal]:
    """Propose each lesson, and a change to each memory that the report outdates.

    `agent` and `project` say whose run it was, and set no scope.
    """
    if not report.strip():
        raise InputError("The report is empty. Give the text of a run's report.")
    if len(report) > MAX_REPORT_CHARACTERS:
        raise InputError(
            f"The report has over {MAX_REPORT_CHARACTERS:,} characters, and all of it would go to "
            "the model. Give the part that matters, such as its closing summary."
        )
    repository.head()  # A store that is out of reach should fail before the model is paid for.
    near = partial(_memories_near, repository, Scope(agent, project))
    lessons = draw_lessons(model, report, near)
    build = partial(build_candidate, "learned", agent=agent, from_project=project)
    candidates = []
    changes = defaultdict[str, list[Fields]](list)
    for lesson in lessons:
        memory = lesson.get("update") or lesson.get("retire")
        if memory:
            changes[memory.id].append(lesson)
        else:
            candidates.append(build(lesson, _REASON, update=None, retire=None, base=None))
    # Changes go first, so that a new memory is compared with what they leave.
    revisions = [_revision(about_one, build) for about_one in changes.values()]
    return submit_many(repository, [*revisions, *candidates], compare=True)


def _memories_near(repository: Repository, scope: Scope, text: str) -> list[Memory]:
    """Return the memories that the run could have been served, those most like the text first."""
    probe = Memory(id="", summary=text, projects=[scope.project] if scope.project else [])
    with repository.snapshot() as snapshot:
        entries = closest_entries(snapshot.index, probe, frozenset())
        memories = (entry.memory for entry in entries)
        return [memory for memory in memories if scope.covers(memory.agents, memory.projects)]


def _revision(lessons: list[Fields], build: Callable[..., Candidate]) -> Candidate:
    """Build the one candidate for all that the lessons say of a memory."""
    memory: Memory = lessons[0].get("update") or lessons[0]["retire"]
    if memory.source == "dream":
        # Only the statement in question changes, as a fusion also holds others.
        statements = reduce(_revised, lessons, split_statements(memory.summary))
    else:
        statements = [lesson["summary"] for lesson in lessons if "update" in lesson][-1:]
    if not statements:
        reason = f"{_REASON} {lessons[-1]['summary']}"
        return build({}, reason, update=None, retire=memory.id, base=memory.version)
    fields = {"summary": join_texts(statements)}
    return build(fields, _REASON, update=memory.id, retire=None, base=memory.version)


def _revised(statements: list[str], lesson: Fields) -> list[str]:
    """Put each new statement in the place of the one that is most like it, or drop that one."""
    summary = lesson["summary"]
    if "retire" in lesson:
        outdated = max(statements, key=partial(similarity, summary), default="")
        return [statement for statement in statements if statement != outdated]
    offered = split_statements(summary)
    replaceable = [old for old in statements if not includes(summary, old)]
    revised = list(statements)
    for new in offered:
        if any(is_same_text(new, old) for old in statements):
            continue
        outdated = max(replaceable, key=partial(similarity, new), default="")
        if outdated and similarity(new, outdated):
            replaceable.remove(outdated)
            revised[revised.index(outdated)] = new
        else:
            revised.append(new)
    return revised
