"""Makes a repository into a brain, or finds that it is one."""

from __future__ import annotations

from cyberbrain.catalog.generated import empty_catalog_page
from cyberbrain.domain import repo_paths
from cyberbrain.domain.bundled import bundled
from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.codec import read_fields
from cyberbrain.errors import ConflictError
from cyberbrain.repository import Repository
from cyberbrain.review.proposals import submit_many
from cyberbrain.stores.base import HeadMovedError, Store


def init_brain(repository: Repository, *, create: bool, starter: bool) -> None:
    """Make the repository a brain. If it is one already, write nothing.

    `starter` proposes the memories in `templates/starter`.
    """
    store = repository.store
    store.prepare(create=create)
    with store.writing():
        try:
            _add_missing_files(store)
        except HeadMovedError:
            _add_missing_files(store)  # Most likely another machine has just made the brain.
    with repository.snapshot():
        pass  # This builds the index, and refuses a newer format.
    if starter:
        submit_many(repository, _starter_candidates())


def holds_brain(store: Store) -> bool:
    head = store.head()
    return head is not None and repo_paths.POLICY in store.tree(head)


def _starter_candidates() -> list[Candidate]:
    files = sorted(bundled("templates/starter").glob("*.md"))
    fields = ({"id": file.stem, **read_fields(file.read_text("utf-8"))} for file in files)
    return [
        Candidate([Change.add(one)], "taught", "Offered by `init --starter`.") for one in fields
    ]


def _add_missing_files(store: Store) -> None:
    head = store.head()
    present = store.tree(head) if head else {}
    if repo_paths.POLICY in present:
        return
    # Later commits rewrite the generated files, which must not cost anybody theirs.
    theirs = [p for p in present if p == repo_paths.CATALOG_PAGE or repo_paths.is_shard(p)]
    if theirs and not any(path.startswith(repo_paths.DECISIONS) for path in present):
        raise ConflictError(
            f"{store.location} already has {theirs[0]}, which a brain would overwrite. Rename "
            "that file, or use another repository."
        )
    files = {
        repo_paths.PROTOCOL: bundled(repo_paths.PROTOCOL).read_bytes(),
        repo_paths.POLICY: bundled("templates/brain.yaml").read_bytes(),
        repo_paths.CATALOG_PAGE: empty_catalog_page().encode(),
    }
    missing = {path: data for path, data in files.items() if path not in present}
    store.commit(None, head, missing, "Start a CyberBrain")
