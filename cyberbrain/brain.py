"""The public verbs. Each hands over to one layer below, which it imports only when called.

Annotations name a lazily imported type as `cyberbrain.NAME`, which `typing.get_type_hints` can
resolve on demand.
"""

from __future__ import annotations

import builtins
import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Self, TypeVar, Unpack

import cyberbrain
from cyberbrain import log, read_path
from cyberbrain.catalog.tool_cues import ToolCall
from cyberbrain.connection import Connection
from cyberbrain.domain.memory import split_id
from cyberbrain.home import Home
from cyberbrain.recall.activity_log import ActivityLog
from cyberbrain.recall.answer import Answer, Item
from cyberbrain.recall.checkouts import remember_project
from cyberbrain.recall.request import CATALOG, CONTEXT, RECALL, Routing, Verb
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import Pins, open_sources
from cyberbrain.recall.usage import NoiseMark, Usage
from cyberbrain.reporter import Reporter
from cyberbrain.repository import IndexResetError

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from cyberbrain.llm import Model
    from cyberbrain.recall.sources import Sources

_P = ParamSpec("_P")
_T = TypeVar("_T")
_Path = str | os.PathLike[str]
_Names = str | Sequence[str]


def _verb(method: Callable[Concatenate[Brain, _P], _T]) -> Callable[Concatenate[Brain, _P], _T]:
    """Run a method with the connection to itself, and again if the local index had to be reset."""

    @wraps(method)
    def run(brain: Brain, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        with brain._connection.in_use():
            while True:
                try:
                    return method(brain, *args, **kwargs)
                except IndexResetError:
                    # Each reset ends in a new file or in memory, so this loop is finite.
                    log.debug(__name__, "retrying %s after an index reset", method.__name__)

    return run


def _as_list(names: _Names) -> Sequence[str]:
    """Accept a lone string where several are expected."""
    return [names] if isinstance(names, str) else names


def _as_paths(paths: _Path | Sequence[_Path]) -> list[str]:
    """Accept a lone path where several are expected."""
    if isinstance(paths, str | os.PathLike):
        return [os.fspath(paths)]
    return [os.fspath(path) for path in paths]


class Brain:
    """A person's brain, with any that they have mounted. Get one from `open` or `init`.

    Threads may share it, and its verbs then take turns.

    Failures are subclasses of `CyberBrainError`. Verbs that take `via` are a human's: the default,
    `flag`, is the same as `--yes`, and the policy `approval: terminal` refuses it.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    @classmethod
    def open(
        cls,
        location: _Path | None = None,
        *,
        brain: str | None = None,
        home: _Path | None = None,
        reporter: Reporter | None = None,
        deadline: float | None = None,
    ) -> Self:
        """Open this machine's brain, the one at `location`, or the mount called `brain`.

        No store is contacted yet. If there is no brain, the first verb raises `NoBrainError`.
        `deadline`, a `time.monotonic()` value, is for a short-lived caller such as a hook: a remote
        store that has not answered by then is unreachable. It is left alone for up to a minute,
        while a process in the background catches up with it.
        """
        given = os.fspath(location) if location else None
        return cls(Connection(Home.find(home), reporter or Reporter(), given, brain, deadline))

    @classmethod
    def init(
        cls,
        location: _Path | None = None,
        *,
        create: bool = False,
        starter: bool = False,
        switch: bool = False,
        api_url: str | None = None,
        assume_private: bool = False,
        home: _Path | None = None,
        reporter: Reporter | None = None,
    ) -> Self:
        """Make or join a brain, remember it on this machine, and open it. Safe to repeat."""
        brain = cls.open(location, home=home, reporter=reporter)
        try:
            brain._connection.init(
                create=create,
                switch=switch,
                starter=starter,
                api_url=api_url,
                assume_private=assume_private,
            )
        finally:
            brain.close()
        return brain

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the stores and indexes. A later verb opens them again."""
        self._connection.close()

    @property
    @_verb
    def location(self) -> str:
        """The address of the brain's store."""
        return self._connection.own.location.address

    @property
    @_verb
    def is_remote(self) -> bool:
        """Whether the store is on another machine."""
        return self._connection.own.store.remote

    @property
    def mount_name(self) -> str | None:
        """The name of the mount that was opened, or None for the person's own brain."""
        return self._connection.mount_name

    @property
    def home(self) -> Home:
        """The folders that hold this machine's settings, data and cache."""
        return self._connection.home

    # Reading

    def catalog(self, task: str, **routing: Unpack[Routing]) -> Answer:
        """Return summaries of the few memories that matter to a task. This is not a use.

        With `unasked` it is as strict as a hook. With `explain`, or the `id` of a memory, the
        answer's `missed` says what was not served and why.
        """
        return self._route(CATALOG, task, routing)

    def context(self, task: str, **routing: Unpack[Routing]) -> Answer:
        """As `catalog`, with bodies. The answer's `text` is ready for a prompt."""
        return self._route(CONTEXT, task, routing)

    def recall(self, query: str, **routing: Unpack[Routing]) -> Answer:
        """Search for clues: as `catalog`, with a lower cut-off and wider association by tags."""
        return self._route(RECALL, query, routing)

    search = recall

    @_verb
    def read(self, ids: _Names, *, at: Pins = None, track: bool = True) -> cyberbrain.Reading:
        """Return whole memories of any status.

        `NAME:id` reads from a mount, and `BRAIN.md` is the protocol. Raises `NotFoundError`.
        """
        from cyberbrain.recall.lookup import read

        with self._sources(at, ids=_as_list(ids)) as sources:
            return read(sources, _as_list(ids), track=track)

    @_verb
    def list(
        self,
        *,
        kind: str | None = None,
        tags: _Names = (),
        source: str | None = None,
        status: str | None = "active",
        agent: str | None = None,
        project: str | None = None,
        always: bool = False,
        unused: bool = False,
        local_bodies: bool = False,
        limit: int | None = None,
        at: Pins = None,
    ) -> cyberbrain.Reading:
        """List memories without bodies, in any scope unless `agent` or `project` is given.

        With `local_bodies`, those of a brain that is stored on this machine come whole.
        """
        from cyberbrain.recall.lookup import Filter, browse

        wanted = Filter(kind, _as_list(tags), source, status, agent, project, always)
        with self._sources(at, scope=Scope(project=project) if project else None) as sources:
            return browse(sources, wanted, limit, unused=unused, local_bodies=local_bodies)

    @_verb
    def plan(
        self,
        goals: _Names,
        *,
        have: _Names = (),
        agent: str | None = None,
        project: str | None = None,
        cwd: _Path | None = None,
        any_scope: bool = False,
        at: Pins = None,
    ) -> cyberbrain.Plan:
        """Find the cheapest chain of steps that provides the goals."""
        from cyberbrain.plan.planner import plan

        scope = Scope(agent, project, cwd=cwd, any_scope=any_scope)
        with self._sources(at, scope=scope) as sources:
            return plan(sources, scope, _as_list(goals), _as_list(have))

    @_verb
    def status(self) -> cyberbrain.Status:
        """Return an overview: the commit, counts, policy and mounts."""
        from cyberbrain.recall.status import status

        with self._sources(None) as sources:
            return status(sources, self._connection.mounts, self._connection.own.local_folder)

    @_verb
    def waiting(self) -> int:
        """Count the candidates that await review."""
        from cyberbrain.catalog.inbox_names import Waiting

        with self._connection.own.snapshot() as snapshot:
            return len(Waiting(snapshot).pending)

    @_verb
    def tags(self, limit: int = 30) -> dict[str, int]:
        """Return the commonest tags, with how many active memories have each."""
        with self._connection.own.snapshot() as snapshot:
            return snapshot.index.top_tags(limit)

    @_verb
    def usage(self, ids: _Names | None = None) -> dict[str, cyberbrain.Use]:
        """Return this machine's counts of use, for these memories or for all that have any."""
        return Usage(self._connection.own.local_folder).of(None if ids is None else _as_list(ids))

    @_verb
    def remind(
        self,
        *,
        commands: _Names = (),
        paths: _Path | Sequence[_Path] = (),
        errors: _Names = (),
        addresses: _Names = (),
        agent: str | None = None,
        project: str | None = None,
        cwd: _Path | None = None,
        at: Mapping[str, str] | None = None,
    ) -> cyberbrain.Reminders:
        """Return the memories that bear on one tool call, by their cues and mentions alone.

        With `at`, the `commits` of a recent answer, no remote store is contacted.
        """
        call = ToolCall(_as_list(commands), _as_paths(paths), _as_list(errors), _as_list(addresses))
        scope = Scope(agent, project, cwd=cwd, paths=call.named_paths)
        return read_path.answer_tool_call(self._connection, call, scope, cwd, at)

    # What was served on this machine

    @_verb
    def record_serving(
        self,
        items: Sequence[Item],
        *,
        moment: cyberbrain.ServingMoment,
        agent: str,
        cwd: _Path | None = None,
    ) -> None:
        """Count items as used and log them for `activity`, as a hook does when it hands them on."""
        read_path.record_serving(self._connection, items, moment, agent, cwd)

    @_verb
    def activity(
        self, *, agent: str | None = None, project: str | None = None, limit: int = 20
    ) -> cyberbrain.Activity:
        """Return what the hooks served lately and why, with the most and the never served."""
        from cyberbrain.recall.activity import servings_in, summarise

        servings = servings_in(ActivityLog(self._connection.own.local_folder), agent, project)
        unused = self.list(agent=agent, project=project, unused=True).items
        return summarise(servings, (memory.id for memory in unused), limit)

    @_verb
    def mark_noise(self, memory: str | cyberbrain.ServedMemory) -> cyberbrain.ServedMemory:
        """Keep hooks here from repeating a serving, or the latest one of an id, and return it."""
        from cyberbrain.recall.activity import serving_to_mark

        served = serving_to_mark(ActivityLog(self._connection.own.local_folder), memory)
        mount, bare = split_id(served.id)
        read_path.usage_in(self._connection, mount).mark_noise(
            NoiseMark(bare, served.why, served.relevance)
        )
        return served

    @_verb
    def noise_marks(self) -> builtins.list[cyberbrain.ServedMemory]:
        """Return the servings that are marked as noise on this machine."""
        from cyberbrain.recall.activity import marked_servings

        names = ["", *(mount.name for mount in self._connection.mounts)]
        return marked_servings({name: read_path.usage_in(self._connection, name) for name in names})

    @_verb
    def clear_noise(self, memory_id: str) -> bool:
        """Undo `mark_noise` for a memory, and return whether it had any marks."""
        mount, bare = split_id(memory_id)
        return read_path.usage_in(self._connection, mount).clear_noise(bare)

    # Proposing

    @_verb
    def propose(
        self,
        summary: str | None = None,
        *,
        update: str | None = None,
        retire: str | None = None,
        base: str | None = None,
        reason: str = "",
        agent: str | None = None,
        from_project: str | None = None,
        again: bool = False,
        **fields: Unpack[cyberbrain.MemoryFields],
    ) -> cyberbrain.Proposal:
        """Raise a candidate. `agent` and `from_project` say who asks; they do not set its scope."""
        from cyberbrain.review.candidate_builder import build_candidate, named_fields
        from cyberbrain.review.proposals import submit

        named = named_fields(summary, fields)
        candidate = build_candidate(
            "learned", named, reason, agent, from_project, update=update, retire=retire, base=base
        )
        proposal = submit(self._connection.own, candidate, again=again)
        return self._after_approval(proposal, approved=proposal.status == "approved")

    @_verb
    def import_(
        self,
        paths: _Path | Sequence[_Path],
        *,
        approve: bool = False,
        again: bool = False,
        distill: bool = False,
        reworded: bool = False,
        project: str | None = None,
        via: cyberbrain.Via = "flag",
    ) -> cyberbrain.ImportReport:
        """Propose a candidate for each memory in files or folders. `approve` skips the inbox.

        With `reworded`, only the rules that a file now words differently are proposed.
        """
        from cyberbrain.importers import import_paths

        report = import_paths(
            self._connection.own,
            _as_paths(paths),
            via=via if approve else None,
            again=again,
            project=project,
            model=self._model() if distill else None,
            reworded_only=reworded,
        )
        remember_project(self._connection.own.local_folder)
        return self._after_approval(report, approved=report.approved)

    @_verb
    def export(
        self,
        format: str = "jsonl",
        *,
        kind: str | None = None,
        tags: _Names = (),
        agent: str | None = None,
        project: str | None = None,
        at: str | None = None,
    ) -> cyberbrain.Exported:
        """Render the brain's own memories as files of another format, without saving them."""
        from cyberbrain.export.exporter import export
        from cyberbrain.recall.lookup import Filter

        wanted = Filter(kind, _as_list(tags), agent=agent, project=project)
        return export(self._connection.own, format, wanted, at)

    @_verb
    def scan(
        self,
        paths: _Path | Sequence[_Path] = (),
        *,
        agent: str | None = None,
        since: date | None = None,
        propose: bool = False,
        distill: bool = False,
    ) -> cyberbrain.ScanReport:
        """Find the person's corrections in local transcripts. Only `propose` writes anything."""
        from cyberbrain.transcripts import scan

        own = self._connection.own if self._connection.location or propose else None
        model = self._model() if distill else None
        named = _as_paths(paths)
        reporter = self._connection.reporter
        return scan(
            own, named, agent=agent, since=since, propose=propose, model=model, reporter=reporter
        )

    @_verb
    def propose_signal(
        self, signal: cyberbrain.Signal, *, text: str | None = None
    ) -> cyberbrain.Proposal:
        """Raise one signal from `scan`, perhaps reworded."""
        from cyberbrain.transcripts import propose_signal

        return propose_signal(self._connection.own, signal, text=text)

    @_verb
    def learn(
        self, report: str, *, agent: str | None = None, project: str | None = None
    ) -> builtins.list[cyberbrain.Proposal]:
        """Have the model propose lessons from a run's report, and changes to memories."""
        from cyberbrain.dream.run_reports import learn

        lessons = learn(self._connection.own, self._model(), report, agent=agent, project=project)
        return self._after_approval(lessons, approved=sum(p.status == "approved" for p in lessons))

    @_verb
    def dream(self, *, dry_run: bool = False) -> cyberbrain.DreamReport:
        """Fade unused memories, propose fusions of fragments, and flag what needs a person."""
        from cyberbrain.dream.run import dream
        from cyberbrain.llm import configured_model

        settings = self._connection.settings
        model = configured_model(settings)
        return dream(self._connection.own, model, settings.languages, dry_run=dry_run)

    @_verb
    def enrich(
        self,
        ids: _Names = (),
        *,
        languages: _Names = (),
        again: bool = False,
        dry_run: bool = False,
    ) -> cyberbrain.EnrichReport:
        """Have the configured model propose triggers, cues and steps for memories that lack them.

        A dry run only counts. If the model fails, its earlier answers are kept: see `stopped`.
        """
        from cyberbrain.enrich.run import enrich

        model = None if dry_run else self._model()
        wanted = _as_list(languages) or self._connection.settings.languages
        return enrich(self._connection.own, model, _as_list(ids), wanted, again=again)

    @_verb
    def flags(self) -> cyberbrain.Flags:
        """Return the contradictions and expired memories that a dream flags. No model is asked."""
        from cyberbrain.dream.flags import find_flags

        return find_flags(self._connection.own)

    def dream_soon(self) -> bool:
        """Start a background dream if one is due, and return whether it did.

        Call it at the end of an agent's run. It never waits or fails.
        """
        return self._connection.start_dream_after_run()

    # Deciding

    @_verb
    def review(
        self, candidates: _Names | None = None, *, compare: bool = True, diff: bool = True
    ) -> cyberbrain.Review:
        """Return the candidates that await a decision: all of them, or the named ones.

        `compare=False` saves the search for similar memories and candidates, and `diff=False`
        leaves the diffs empty.
        """
        from cyberbrain.review.pending import review

        named = None if candidates is None else _as_list(candidates)
        return review(self._connection.own, named, compare=compare, diff=diff)

    @_verb
    def approve(
        self,
        candidates: _Names = (),
        *,
        all: bool = False,
        always: Mapping[str, bool] | None = None,
        via: cyberbrain.Via = "flag",
    ) -> cyberbrain.Decided:
        """Land these candidates, or `all` that are pending, in one commit or not at all.

        `always` says, by candidate, which are to be always-on and which not.
        """
        from cyberbrain.review.decisions import approve

        decided = approve(
            self._connection.own, None if all else _as_list(candidates), via, always or {}
        )
        return self._after_approval(decided, approved=len(decided.candidates))

    @_verb
    def revise(
        self,
        candidate: str,
        summary: str | None = None,
        *,
        base: str | None = None,
        keep: _Names = (),
        restore: bool = False,
        replacing: _Names = (),
        allow_narrowing: bool = True,
        via: cyberbrain.Via = "flag",
        **fields: Unpack[cyberbrain.MemoryFields],
    ) -> cyberbrain.Decided:
        """Approve a candidate with other fields, onto another `base`, or `replacing` memories.

        On another base the two changes are merged. In a clash the candidate wins, unless `keep`
        names the field. `restore` serves a memory that was retired meanwhile again. Without
        `allow_narrowing`, it is a conflict to replace a memory that applies more widely.
        """
        from cyberbrain.review.candidate_builder import named_fields
        from cyberbrain.review.decisions import revise

        decided = revise(
            self._connection.own,
            candidate,
            via,
            fields=named_fields(summary, fields),
            base=base,
            keep=_as_list(keep),
            restore=restore,
            replacing=_as_list(replacing),
            allow_narrowing=allow_narrowing,
        )
        return self._after_approval(decided, approved=1)

    @_verb
    def reject(
        self,
        candidates: _Names = (),
        *,
        all: bool = False,
        reason: str = "",
        for_now: bool = False,
        via: cyberbrain.Via = "flag",
    ) -> cyberbrain.Decided:
        """Reject candidates. Unless `for_now`, the same thing is not raised again."""
        from cyberbrain.review.decisions import reject

        named = None if all else _as_list(candidates)
        return reject(self._connection.own, named, via, reason=reason, for_now=for_now)

    @_verb
    def teach(
        self,
        summary: str | None = None,
        *,
        update: str | None = None,
        retire: str | None = None,
        base: str | None = None,
        reason: str = "",
        agent: str | None = None,
        restore: bool = False,
        via: cyberbrain.Via = "flag",
        **fields: Unpack[cyberbrain.MemoryFields],
    ) -> cyberbrain.Proposal:
        """Propose and approve in one commit, as a person. Earlier rejections do not stop it."""
        from cyberbrain.review.candidate_builder import build_candidate, named_fields
        from cyberbrain.review.proposals import submit

        named = named_fields(summary, fields)
        if restore:
            named["status"] = "active"
        candidate = build_candidate(
            "taught", named, reason, agent, update=update, retire=retire, base=base
        )
        proposal = submit(self._connection.own, candidate, again=True, via=via)
        if named.get("projects"):
            remember_project(self._connection.own.local_folder)
        return self._after_approval(proposal, approved=proposal.changed)

    def edit(
        self,
        memory_id: str,
        summary: str | None = None,
        *,
        base: str | None = None,
        reason: str = "",
        restore: bool = False,
        via: cyberbrain.Via = "flag",
        **fields: Unpack[cyberbrain.MemoryFields],
    ) -> cyberbrain.Proposal:
        """Change the named fields; `restore` serves a retired memory again.

        With `base`, it is a conflict if the memory has changed since that version.
        """
        return self.teach(
            summary, update=memory_id, base=base, reason=reason, restore=restore, via=via, **fields
        )

    def retire(
        self,
        memory_id: str,
        *,
        base: str | None = None,
        reason: str = "",
        via: cyberbrain.Via = "flag",
    ) -> cyberbrain.Proposal:
        """Stop serving a memory. Its file stays, and `read` still gives it."""
        return self.teach(retire=memory_id, base=base, reason=reason, via=via)

    @_verb
    def edit_many(
        self,
        ids: _Names,
        *,
        add: Mapping[str, _Names] | None = None,
        remove: Mapping[str, _Names] | None = None,
        status: str | None = None,
        reason: str = "",
        via: cyberbrain.Via = "flag",
        **fields: Unpack[cyberbrain.MemoryFields],
    ) -> cyberbrain.Decided:
        """Change several memories in one commit. One named as `ID@VERSION` must not have changed.

        `add` and `remove` give items by field, as in `{"tags": ["ops"]}`. `status` is `retired`,
        or `active` to restore.
        """
        from cyberbrain.review.bulk_edit import BulkEdit, edit_many

        edit = BulkEdit.checked(fields, add or {}, remove or {}, status)
        return edit_many(self._connection.own, _as_list(ids), edit, via, reason)

    @_verb
    def rescope(
        self, old: str, new: str = ".", *, keep: bool = False, via: cyberbrain.Via = "flag"
    ) -> cyberbrain.Decided:
        """Move every memory of the project `old` to `new` in one commit. `keep` serves both."""
        from cyberbrain.admin.rescope import rescope

        return rescope(self._connection.own, old, new, via, keep=keep)

    @_verb
    def policy(self) -> cyberbrain.PolicyState:
        """Return the brain's approval policy."""
        from cyberbrain.review.policy import current_policy

        return current_policy(self._connection.own)

    @_verb
    def set_policy(
        self,
        *,
        approval: str | None = None,
        auto_approve: _Names | None = None,
        via: cyberbrain.Via = "flag",
    ) -> cyberbrain.PolicyState:
        """Change the policy. `auto_approve` replaces the whole list; None changes nothing."""
        from cyberbrain.review.policy import set_policy

        rules = None if auto_approve is None else _as_list(auto_approve)
        return set_policy(self._connection.own, via, approval, rules)

    @_verb
    def apply_policy(
        self, *, dry_run: bool = False, via: cyberbrain.Via = "flag"
    ) -> builtins.list[cyberbrain.Proposal]:
        """Let in the waiting candidates that the policy covers, and return them."""
        from cyberbrain.review.proposals import submit_waiting

        landed = submit_waiting(self._connection.own, via, dry_run=dry_run)
        return self._after_approval(landed, approved=0 if dry_run else len(landed))

    # History and health

    @_verb
    def log(
        self,
        memory_id: str | None = None,
        *,
        limit: int = 20,
        via: str | None = None,
        at: str | None = None,
    ) -> cyberbrain.Log:
        """List commits up to `at` with their decisions, or only those decided `via` one way."""
        from cyberbrain.review.history import log

        return log(self._connection.own, memory_id, max(limit, 1), via, at)

    @_verb
    def diff(
        self, old: str | None = None, new: str | None = None, *, memory_id: str | None = None
    ) -> cyberbrain.Diff:
        """Compare two commits or versions.

        With no `new` it compares with now, and with neither it gives the last change.
        """
        from cyberbrain.review.history import diff

        return diff(self._connection.own, old, new, memory_id)

    @_verb
    def revert(
        self,
        commit: str,
        *,
        only: _Names = (),
        reopen: bool = False,
        reason: str = "",
        via: cyberbrain.Via = "flag",
    ) -> cyberbrain.Decided:
        """Undo a commit with a new one, or `only` what it did to these memories.

        `reopen` returns its candidates to the inbox, which also undoes a rejection. It is a
        conflict if one of the memories has changed since.
        """
        from cyberbrain.review.undo import revert

        own = self._connection.own
        return revert(own, commit, via, reason=reason, only=_as_list(only), reopen=reopen)

    @_verb
    def preview_revert(self, commit: str, *, only: _Names = ()) -> cyberbrain.RevertPreview:
        """Say what `revert` would do to each memory, or raise what it would raise."""
        from cyberbrain.review.undo import preview_revert

        return preview_revert(self._connection.own, commit, _as_list(only))

    @_verb
    def dismiss(
        self, first: str, second: str, *, reason: str = "", via: cyberbrain.Via = "flag"
    ) -> cyberbrain.Dismissal:
        """Record that two memories, which a dream flags as a contradiction, can both hold."""
        from cyberbrain.dream.contradictions import dismiss

        return dismiss(self._connection.own, [first, second], via, reason)

    @_verb
    def doctor(self, *, fix: bool = False, via: cyberbrain.Via = "flag") -> cyberbrain.Health:
        """Check the store and every file. `fix` first mends what is generated, in one commit."""
        from cyberbrain.admin.doctor import examine

        return examine(self._connection.own, self._connection.mounts, via if fix else None)

    # Other brains

    @_verb
    def mount(
        self,
        name: str,
        location: _Path,
        *,
        projects: _Names = (),
        always: bool = False,
        api_url: str | None = None,
        assume_private: bool = False,
    ) -> str:
        """Read another brain beside this one, and return its commit. It writes nothing there."""
        return self._connection.mount(
            name,
            os.fspath(location),
            _as_list(projects),
            always,
            api_url=api_url,
            assume_private=assume_private,
        )

    @_verb
    def unmount(self, name: str) -> None:
        """Stop reading a mounted brain. Its repository is untouched."""
        self._connection.unmount(name)

    @_verb
    def share(
        self,
        memory_id: str,
        *,
        to: str,
        anonymous: bool = False,
        reason: str = "",
        again: bool = False,
        via: cyberbrain.Via = "flag",
    ) -> cyberbrain.Proposal:
        """Propose a copy of a memory to the inbox of the mount `to`."""
        from cyberbrain.admin.share import share

        own = self._connection.own
        target = self._connection.mounted(to)
        return share(own, target, memory_id, via, anonymous=anonymous, reason=reason, again=again)

    @_verb
    def to_share(
        self, *, projects: _Names = (), tags: _Names = ()
    ) -> builtins.list[cyberbrain.Memory]:
        """Return your memories that are limited to one of the projects, or have one of the tags."""
        from cyberbrain.admin.share import select

        return select(self._connection.own, _as_list(projects), _as_list(tags))

    @_verb
    def share_many(
        self,
        ids: _Names,
        *,
        to: str,
        anonymous: bool = False,
        reason: str = "",
        again: bool = False,
        via: cyberbrain.Via = "flag",
    ) -> builtins.list[cyberbrain.Proposal]:
        """As `share`, for several memories at once."""
        from cyberbrain.admin.share import check_owner, propose_copies

        own = self._connection.own
        check_owner(own, via)
        target = self._connection.mounted(to)
        return propose_copies(
            own, target, _as_list(ids), anonymous=anonymous, reason=reason, again=again
        )

    @_verb
    def keep_sharing(
        self,
        to: str,
        *,
        projects: _Names = (),
        tags: _Names = (),
        anonymous: bool = False,
        via: cyberbrain.Via = "flag",
    ) -> builtins.list[cyberbrain.Proposal]:
        """Share what `to_share` gives, now and after each approval on this machine."""
        from cyberbrain.admin.share import check_owner
        from cyberbrain.admin.standing_order import StandingOrder, carry_out

        order = StandingOrder.of(_as_list(projects), _as_list(tags), anonymous)
        check_owner(self._connection.own, via)
        shared = carry_out(order, self._connection.own, self._connection.mounted(to), is_new=True)
        self._connection.set_standing_order(to, order)
        return shared

    @_verb
    def stop_sharing(self, to: str) -> None:
        """End the standing order of `keep_sharing`. The mount keeps its copies."""
        self._connection.set_standing_order(to, None)

    @_verb
    def move(
        self,
        location: _Path,
        *,
        create: bool = False,
        api_url: str | None = None,
        assume_private: bool = False,
        via: cyberbrain.Via = "flag",
    ) -> cyberbrain.Moved:
        """Carry the brain to another store and use that from now on. The old one is untouched."""
        return self._connection.move(
            os.fspath(location), via, create=create, api_url=api_url, assume_private=assume_private
        )

    @_verb
    def _route(self, verb: Verb, task: str, routing: Routing) -> Answer:
        return read_path.answer_task(self._connection, verb, task, routing)

    def _sources(
        self, at: Pins, *, scope: Scope | None = None, ids: Sequence[str] | None = None
    ) -> AbstractContextManager[Sources]:
        return open_sources(self._connection.own, self._connection.mounts, at, scope, ids)

    def _model(self) -> Model:
        from cyberbrain.llm import required_model

        return required_model(self._connection.settings)

    def _after_approval(self, result: _T, *, approved: int) -> _T:
        if approved:
            self._connection.share_by_standing_orders()
            self._connection.start_dream_after_approval(approved)
        return result
