"""Proposes the lessons that the model finds in an agent's run report."""

from __future__ import annotations

from cyberbrain.errors import InputError
from cyberbrain.llm import Model, draw_lessons
from cyberbrain.repository import Repository
from cyberbrain.review.candidate_builder import build_candidate
from cyberbrain.review.proposal_result import Proposal
from cyberbrain.review.proposals import submit_many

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
    """Propose each lesson. `agent` and `project` say whose run it was, and set no scope."""
    if not report.strip():
        raise InputError("The report is empty. Give the text of a run's report.")
    if len(report) > MAX_REPORT_CHARACTERS:
        raise InputError(
            f"The report has over {MAX_REPORT_CHARACTERS:,} characters, and all of it would go to "
            "the model. Give the part that matters, such as its closing summary."
        )
    repository.head()  # A store that is out of reach should fail before the model is paid for.
    candidates = [
        build_candidate(
            "learned", lesson, _REASON, agent, project, update=None, retire=None, base=None
        )
        for lesson in draw_lessons(model, report)
    ]
    return submit_many(repository, candidates, compare=True)
