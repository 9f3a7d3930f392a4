"""Checks a brain's health, and mends what is generated."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field

from cyberbrain.admin.link import LONGEST_TIMEOUT, Link, measure_link
from cyberbrain.catalog import database, generated, updater
from cyberbrain.catalog.index import Index
from cyberbrain.catalog.rows import holds_secret, is_other_generation, row_of_file
from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain import repo_paths
from cyberbrain.domain.codec import likely_slips
from cyberbrain.domain.decision import Decision
from cyberbrain.domain.identity import digest
from cyberbrain.domain.policy import stated_policy
from cyberbrain.errors import CyberBrainError, InputError, RefusedError, StoreError
from cyberbrain.recall.former_projects import FormerProject, former_projects
from cyberbrain.recall.sources import OWN, Mount
from cyberbrain.repository import Repository
from cyberbrain.review.commit_builder import CommitBuilder
from cyberbrain.review.decision_lookup import DecisionLookup
from cyberbrain.review.human_gate import Via, check_gate
from cyberbrain.review.inbox import Inbox
from cyberbrain.review.writer import write
from cyberbrain.secrets import find_secrets, mask_secrets
from cyberbrain.settings import Settings
from cyberbrain.stores.git import GitStore
from cyberbrain.text.charset import decode_expecting_utf8
from cyberbrain.text.display import one_line, plural

_FAILED_CHECKS = {StoreError.exit_code: "access", RefusedError.exit_code: "privacy"}
_FIX_AND_RETRY = "Put that right, then run doctor again."
_FIX_CATALOG = "Run `cyberbrain doctor --fix`."
_OTHER_RELEASE = (
    "Another release wrote the catalog. It is right, but a new machine takes longer to index it."
)
_ALLOW_FILTERS = (
    "On the server, set `uploadpack.allowFilter` and `uploadpack.allowAnySHA1InWant` to true in "
    "the repository's Git settings."
)
_REMOVE_SECRET = (
    "Revoke the secret first. Then take it out of the file in a clone, and push; it stays in "
    "the history until you rewrite that."
)


@dataclass(frozen=True)
class Finding:
    """Something that `doctor` found. `check` names its kind."""

    check: str
    message: str
    next_step: str
    path: str | None = None


@dataclass(frozen=True)
class Health:
    """`problems` need attention; `notices` do no harm. `commit` is None with no access.

    `links` has a measurement for each remote brain that could be reached.
    """

    commit: str | None
    problems: list[Finding]
    notices: list[Finding]
    fixed: bool = False
    links: list[Link] = field(default_factory=list)


def examine(repository: Repository, mounts: Sequence[Mount], fix_via: Via | None) -> Health:
    """Check the brain's files, its mounts, and the link to each that is remote."""
    health = _examine_files(repository, fix_via)
    if health.commit:
        _examine_link(OWN, repository, health)
    for mount in mounts:
        try:
            mount.repository.store.check_private()
            with mount.repository.snapshot():
                pass  # It catches up, and hooks stop leaving it out.
        except CyberBrainError as error:
            step = f"Put that right, or run `cyberbrain unmount {mount.name}`."
            cause = error.explain(repository.reporter.entrance)
            message = f"The mount {mount.name} cannot be used. {cause}"
            health.problems.append(Finding("mount", message, step))
        else:
            _examine_link(mount.name, mount.repository, health)
    return health


def _examine_link(name: str, repository: Repository, health: Health) -> None:
    """Add the link to a remote brain to `health`, with what is wrong with it."""
    store = repository.store
    if not store.remote:
        return
    if isinstance(store, GitStore) and not store.is_selective:
        message = f"{store.location} sends the whole brain where a few files would do."
        health.notices.insert(0, Finding("transfer", message, _ALLOW_FILTERS))
    try:
        link = measure_link(name, repository)
    except CyberBrainError as error:
        cause = error.explain(repository.reporter.entrance)
        health.problems.append(Finding("access", cause, _FIX_AND_RETRY))
        return
    health.links.append(link)
    timeout = Settings.load(repository.home).hook_timeout
    slow = f"{store.location} takes {link.seconds:.1f} s to answer"
    advised = link.timeout_to_catch_up
    if advised > LONGEST_TIMEOUT:
        advised = link.timeout_to_serve
    step = f"Run `cyberbrain config hook-timeout {advised}`."
    if timeout < link.timeout_to_serve:
        if advised > LONGEST_TIMEOUT:
            step = "No agent waits that long. Check the network, or move it to a nearer host."
        health.problems.append(Finding("link", f"{slow}, which is too long for hooks.", step))
    elif timeout < link.timeout_to_catch_up <= LONGEST_TIMEOUT:
        message = f"{slow}, so one prompt may go without it after another machine's commit."
        health.notices.insert(0, Finding("link", message, step))


def _examine_files(repository: Repository, fix_via: Via | None) -> Health:
    """Check every file, trusting neither the catalog nor the local index."""
    entrance = repository.reporter.entrance
    fixed = fix_via is not None and _fix_catalog(repository, fix_via)
    problems: list[Finding] = []
    try:
        repository.store.check_private()
        with repository.snapshot() as snapshot, closing(database.connect(None)) as db:
            db.execute("BEGIN")
            index = Index(db)
            slips = _reparse(repository, snapshot, index)
            lookup = DecisionLookup(snapshot)
            records = lookup.load(lookup.starting(""))
            problems += _bad_files(index)
            problems += _other_secrets(snapshot)
            problems += _bad_candidates(snapshot)
            problems += _bad_policy(snapshot)
            problems += _bad_records(records)
            notices = [*slips, *_unrecorded(records, index)]
            outdated = generated.outdated_files(index)
            if _is_by_another_release(snapshot, outdated):
                notices.insert(0, Finding("catalog", _OTHER_RELEASE, _FIX_CATALOG))
            elif outdated:
                problems.append(_outdated_catalog(len(outdated)))
            problems += _stranded(index)
            for former in former_projects(index, repository.local_folder):
                findings = problems if former.likely else notices
                findings.insert(0, _moved_project(former))
            rewrite = repository.last_rewrite(snapshot.commit)
            if rewrite:
                notices.insert(0, Finding("history", rewrite, "If it was meant, all is well."))
            return Health(snapshot.commit, problems, notices, fixed)
    except (StoreError, RefusedError, InputError) as error:
        check = _FAILED_CHECKS.get(error.exit_code, "unreadable")
        return Health(
            None, [Finding(check, error.explain(entrance), _FIX_AND_RETRY), *problems], []
        )


def _fix_catalog(repository: Repository, via: Via) -> bool:
    """Rewrite the generated files from the memories, and return whether any had to change."""

    def attempt(builder: CommitBuilder) -> bool:
        snapshot = builder.snapshot
        check_gate(snapshot.policy, via)
        _reparse(repository, snapshot, snapshot.index)
        if not generated.outdated_files(snapshot.index):
            return False
        builder.subject = "Mend the catalog"
        cid = f"{digest(['mend', snapshot.commit], 20)}-1"
        builder.put_record(
            Decision(candidate=cid, decision="approved", via=via, reason=builder.subject)
        )
        builder.commit_to_main()
        return True

    return write(repository, attempt)


def _reparse(repository: Repository, snapshot: Snapshot, index: Index) -> list[Finding]:
    """Fill `index` from the memory files themselves. Returns what in them may be misread."""
    files = snapshot.store.tree(snapshot.commit)
    memories = {path: blob for path, blob in files.items() if repo_paths.is_memory(path)}
    contents = snapshot.read(memories.values())
    tracked = repository.reporter.track(memories.items(), "Reading", len(memories))
    rows = (row_of_file(path, blob, contents[blob]) for path, blob in tracked)
    updater.apply_changes(index, files, rows)
    return [notice for path, blob in memories.items() for notice in _slips(path, contents[blob])]


def _slips(path: str, data: bytes) -> Iterator[Finding]:
    with suppress(InputError):  # An unreadable file is reported as a problem.
        for slip in likely_slips(data):
            shown = mask_secrets(one_line(path))
            yield Finding("slip", f"{shown}: {slip}.", "Edit it in a clone, and push.", shown)


def _moved_project(former: FormerProject) -> Finding:
    step = (
        f"If it is this project, run `cyberbrain rescope {former.name}`. For a fork, add --keep, "
        "which leaves them in both."
    )
    return Finding("project", one_line(str(former)), one_line(step))


def _bad_policy(snapshot: Snapshot) -> Iterator[Finding]:
    try:
        stated_policy(snapshot.read_file(repo_paths.POLICY) or b"")
    except InputError as error:
        yield Finding("unreadable", str(error), _FIX_AND_RETRY, repo_paths.POLICY)


def _bad_records(records: list[Decision]) -> Iterator[Finding]:
    for record in records:
        if record.decision == "unreadable":
            path = one_line(repo_paths.decision_path(record.candidate))
            step = "Restore it from the history in a clone, and push."
            yield Finding("unreadable", f"The decision record {path} cannot be read.", step, path)


def _bad_files(index: Index) -> Iterator[Finding]:
    for served_as, row in index.problem_rows():
        path = mask_secrets(one_line(row["path"]))
        if served_as:
            message = f"{path} repeats the id {row['id']}, so it is served as {served_as}."
            yield Finding(
                "duplicate-id", message, "Give it an `id` of its own, or delete it.", path
            )
        elif holds_secret(row):
            yield Finding("secret", f"{path} is withheld: {row['problem']}.", _REMOVE_SECRET, path)
        else:
            message = f"{path} is skipped: {one_line(row['problem'])}."
            yield Finding("unreadable", message, "Correct the file in a clone, and push.", path)


def _stranded(index: Index) -> Iterator[Finding]:
    for memory in index.memories("consolidated"):
        if not index.heir_of(memory):
            yield Finding(
                "stranded",
                f"{memory.id} was fused into a memory that is gone, so nothing serves it.",
                f"Run `cyberbrain edit {memory.id} --restore`, or `cyberbrain retire {memory.id}`.",
                one_line(memory.path),
            )


def _other_secrets(snapshot: Snapshot) -> Iterator[Finding]:
    """Find secrets in files that are not memories, which an agent may still read."""
    texts = (".md", ".markdown", ".txt", ".yaml", ".yml", ".json", ".toml", ".env")
    files = {
        path: blob
        for path, blob in snapshot.index.files().items()
        if path.lower().endswith(texts) and not repo_paths.is_memory(path)
    }
    contents = snapshot.read(files.values())
    for path, blob in files.items():
        try:
            found = find_secrets(decode_expecting_utf8(contents[blob]))
        except InputError:
            continue
        if found:
            shown = mask_secrets(one_line(path))
            message = f"{shown} holds a secret ({found[0].rule}, line {found[0].line})."
            yield Finding("secret", message, _REMOVE_SECRET, shown)


def _bad_candidates(snapshot: Snapshot) -> Iterator[Finding]:
    inbox = Inbox(snapshot)
    inbox.read_ahead(inbox.pending)
    for cid in inbox.pending:
        try:
            inbox.load(cid)
        except RefusedError:
            step = f"Run `cyberbrain reject {cid} --for-now`."
            yield Finding("inbox", f"Candidate {cid} was changed after it was proposed.", step)


def _outdated_catalog(files: int) -> Finding:
    message = (
        f"The catalog does not match the memories, in {plural(files, 'file')}. That "
        "is usual after an edit by hand, but an agent that only reads files is misled by it."
    )
    return Finding("catalog", message, _FIX_CATALOG)


def _is_by_another_release(snapshot: Snapshot, outdated: dict[str, bytes | None]) -> bool:
    """Whether the outdated shards list the right files, only in another release's rows."""
    shards = list(filter(repo_paths.is_shard, outdated))
    snapshot.read(snapshot.index.blobs(shards).values())
    return bool(shards) and all(
        is_other_generation(snapshot.read_file(path) or b"", outdated[path] or b"")
        for path in shards
    )


def _unrecorded(records: list[Decision], index: Index) -> Iterator[Finding]:
    recorded = {
        memory_id
        for record in records
        if record.decision != "rejected"
        for _, memory_id in record.changes
    }
    for memory in index.memories():
        if memory.id not in recorded:
            yield Finding(
                "no-record",
                f"{memory.id} has no decision record, so it was added by hand.",
                f"If that was not you, look at `cyberbrain log {memory.id}`.",
                one_line(memory.path),
            )
