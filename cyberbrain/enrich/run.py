"""One run of `enrich`: choose the memories, ask the model, and propose what it adds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from cyberbrain import log
from cyberbrain.domain.memory import Memory
from cyberbrain.enrich.backlog import Backlog, is_served
from cyberbrain.enrich.calls import Call, first_round
from cyberbrain.enrich.candidates import candidate_for, new_values
from cyberbrain.enrich.prompts import by_code, cues_prompt, steps_prompt
from cyberbrain.enrich.replies import Additions, read_cues, read_steps
from cyberbrain.enrich.report import Enrichment, EnrichReport
from cyberbrain.errors import SecretError
from cyberbrain.llm import Model, ModelError
from cyberbrain.repository import Repository
from cyberbrain.review.proposals import submit_many
from cyberbrain.stores.lock import hold_lock

_LOCK = "enrich.lock"
# After so many in a row, further calls would only cost more.
_MAX_USELESS_REPLIES = 3


def enrich(
    repository: Repository,
    model: Model | None,
    ids: Sequence[str],
    languages: Sequence[str],
    *,
    again: bool,
) -> EnrichReport:
    """Enrich the named memories, or all that lack something. With no model, it is a dry run."""

    def start() -> _Run:
        backlog = Backlog(repository, ids, languages)
        calls = backlog.all_calls() if again else backlog.unanswered_calls()
        return _Run(repository, backlog, calls)

    if model is None:
        return start().forecast()
    with hold_lock(repository.local_folder / _LOCK):
        return start().finish(model)


def enrich_a_little(
    repository: Repository, model: Model, languages: Sequence[str]
) -> tuple[EnrichReport, ModelError | None]:
    """Do one round, unless it would pile up in the inbox. Also return any failure."""
    with hold_lock(repository.local_folder / _LOCK):
        backlog = Backlog(repository, (), languages)
        calls = [] if backlog.would_pile_up else first_round(backlog.unasked_calls())
        run = _Run(repository, backlog, calls)
        return run.finish(model), run.failure


class _Run:
    """No snapshot is open while the model is asked, as that would hold up every writer."""

    def __init__(self, repository: Repository, backlog: Backlog, calls: list[Call]) -> None:
        self.failure: ModelError | None = None
        self._repository = repository
        self._backlog = backlog
        self._calls = calls
        self._memories = {memory.id: memory for call in calls for memory in call.memories}
        self._unanswered = {(call.question, m.id) for call in calls for m in call.memories}
        self._useless_replies = 0
        # The answers of this round, by memory id.
        self._offered: dict[str, Additions] = {}
        self._steps = list(backlog.steps)
        self._commit = backlog.commit
        self._proposed: list[Enrichment] = []

    def forecast(self) -> EnrichReport:
        return EnrichReport(
            commit=self._commit,
            dry_run=True,
            languages=self._backlog.languages,
            memories=list(self._memories),
            calls=len(self._calls),
            waiting=self._backlog.waiting(),
        )

    def finish(self, model: Model) -> EnrichReport:
        reporter = self._repository.reporter
        try:
            for call in reporter.track_slow(self._calls, "Asking the model", len(self._calls)):
                self._take(call, self._ask(model, call))
                if call.ends_round:
                    self._propose()
        except ModelError as error:
            self.failure = error
        except KeyboardInterrupt:
            self._propose()  # These answers are paid for.
            raise
        self._propose()
        return replace(
            self.forecast(),
            dry_run=False,
            candidates=self._proposed,
            unanswered=sorted({memory_id for _, memory_id in self._unanswered}),
            stopped=str(self.failure or ""),
        )

    def _ask(self, model: Model, call: Call) -> dict[str, Additions]:
        with self._repository.snapshot() as snapshot:
            notes = by_code(snapshot.with_bodies(call.memories))
        try:
            if call.question == "steps":
                return read_steps(model.ask(steps_prompt(notes, self._steps)), notes)
            return read_cues(model.ask(cues_prompt(notes, self._backlog.languages)), notes)
        except SecretError:
            # Harmless memories can look like a secret when they stand together.
            log.debug(__name__, "prompt not sent: it looks like a secret")
            return {}

    def _take(self, call: Call, answers: dict[str, Additions]) -> None:
        for memory in call.memories:
            self._backlog.ledger.record(call.question, memory, answered=memory.id in answers)
        for memory_id, answer in answers.items():
            self._offered.setdefault(memory_id, {}).update(answer)
            self._unanswered.remove((call.question, memory_id))
        self._useless_replies = 0 if answers else self._useless_replies + 1
        if self._useless_replies == _MAX_USELESS_REPLIES:
            raise ModelError(
                f"The model's last {_MAX_USELESS_REPLIES} replies were not in the form asked for",
                "Choose a more capable one with `cyberbrain config`.",
            )

    def _propose(self) -> None:
        """Raise this round's candidates, and only then record its memories as asked about."""
        planned = self._planned()
        self._offered = {}
        candidates = [candidate_for(memory, added) for memory, added in planned]
        proposals = submit_many(self._repository, candidates)
        self._backlog.ledger.save()
        for (memory, added), proposal in zip(planned, proposals, strict=True):
            self._commit = proposal.commit
            if proposal.status == "skipped":
                self._repository.reporter.warn(f"Did not enrich {memory.id}: {proposal.note}")
            if not proposal.changed:
                continue
            enrichment = Enrichment(
                candidate=proposal.candidate,
                id=memory.id,
                status=proposal.status,
                summary=memory.summary,
                added=added,
            )
            self._proposed.append(enrichment)
            if "provides" in added:
                step = replace(memory, needs=added.get("needs", []), provides=added["provides"])
                self._steps.append(step)

    def _planned(self) -> list[tuple[Memory, Additions]]:
        """Pair each answer with its memory as it is now, unless that has been reworded since."""
        if not self._offered:
            return []
        with self._repository.snapshot() as snapshot:
            found = filter(None, map(snapshot.index.get, self._offered))
            current = [m for m in found if is_served(m) and _is_as_asked(m, self._memories[m.id])]
        pairs = ((memory, new_values(memory, self._offered[memory.id])) for memory in current)
        return [(memory, added) for memory, added in pairs if added]


def _is_as_asked(now: Memory, asked: Memory) -> bool:
    return now.summary == asked.summary and now.body_tokens == asked.body_tokens
