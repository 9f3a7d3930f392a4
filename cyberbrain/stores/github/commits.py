"""Reads history. It lists commits, because asking for one would download its patches too."""

from __future__ import annotations

from datetime import UTC
from itertools import islice
from typing import TYPE_CHECKING, Any

from cyberbrain import log
from cyberbrain.stores.base import Commit, NoSuchObjectError, checked_revision
from cyberbrain.stores.github.failures import BriefFailureError
from cyberbrain.stores.github.repo_admin import RepoAdmin

if TYPE_CHECKING:
    import github.Commit

_LARGEST_PAGE = 100
_NEARBY_COMMITS = 20


class Commits:
    """Remembers each commit's parents and tree, which never change."""

    def __init__(self, repository: RepoAdmin) -> None:
        self._repository = repository
        self._parents: dict[str, tuple[str, ...]] = {}
        self._trees: dict[str, str] = {}
        self._tip: str | None = None
        self._comparisons: dict[str, dict[str, str | None] | None] = {}
        self.existing: set[str] = set()
        self.expected: str | None = None  # The commit whose files will be asked for next.

    def remember(self, sha: str, parents: tuple[str, ...], tree: str) -> None:
        self._parents[sha] = parents
        self._trees[sha] = tree
        self.existing.add(sha)

    def resolve(self, revision: str) -> str:
        sha = checked_revision(revision)
        return sha if sha in self.existing else self._lookup(sha)

    def tree_of(self, commit: str) -> str:
        return self._trees.get(commit) or self._trees[self._lookup(commit)]

    def tip(self) -> str | None:
        """Return the default branch's head. Its recent ancestry comes too, for `descends`."""
        recent = self._repository.fetch(lambda: self._list(_NEARBY_COMMITS))
        self._tip = recent[0].sha if recent else None
        return self._tip

    def history(self, commit: str, path: str | None, limit: int | None) -> list[Commit]:
        filters = {"sha": checked_revision(commit)}
        if path:
            filters["path"] = path
        exists = commit in self.existing
        found = self._repository.fetch(lambda: self._list(limit, **filters), exists=exists)
        if found is None:
            raise NoSuchObjectError(commit)
        return found

    def compare(self, old: str, new: str) -> dict[str, str | None] | None:
        """Return the files that GitHub says have changed, or None if it cannot compare the two.

        The commits in between come too, so one request does for catching up.
        """
        pair = f"{checked_revision(old)}...{checked_revision(new)}"
        if pair not in self._comparisons:
            self._comparisons = {pair: self._fetch_comparison(pair)}
        return self._comparisons[pair]

    def descends(self, commit: str, ancestor: str) -> bool:
        if ancestor not in self._known_ancestors(commit) and commit == self.expected:
            self.compare(ancestor, commit)
        if ancestor not in self._known_ancestors(commit) and commit != self._tip:
            self.history(commit, None, _NEARBY_COMMITS)
        known = self._known_ancestors(commit)
        is_whole_history = known <= self._parents.keys()
        if ancestor in known or is_whole_history:
            return ancestor in known
        # `Repository.compare` would download the patches, which only the first page carries.
        pair = f"{checked_revision(ancestor)}...{checked_revision(commit)}"
        comparison = self._repository.get(f"/compare/{pair}?per_page=1&page=2")
        return comparison is not None and comparison["status"] in ("ahead", "identical")

    def _fetch_comparison(self, pair: str) -> dict[str, str | None] | None:
        try:
            comparison = self._repository.get(f"/compare/{pair}")
        except BriefFailureError as error:  # GitHub gives up on a very large one.
            log.debug(__name__, "no comparison: %s", error)
            return None
        if not comparison:
            return None
        for item in comparison.get("commits", ()):
            parents = tuple(parent["sha"] for parent in item["parents"])
            self.remember(item["sha"], parents, item["commit"]["tree"]["sha"])
        files = comparison.get("files", ())
        changes = dict.fromkeys(f["previous_filename"] for f in files if f["status"] == "renamed")
        for file in files:
            changes[file["filename"]] = None if file["status"] == "removed" else file["sha"]
        return changes

    def _known_ancestors(self, commit: str) -> set[str]:
        queue = [commit]
        seen = {commit}
        for sha in queue:
            parents = set(self._parents.get(sha, ())) - seen
            seen |= parents
            queue += parents
        return seen

    def _lookup(self, prefix: str) -> str:
        found = self.history(prefix, None, 1)
        if not found or not found[0].sha.startswith(prefix):  # A branch can be named like a SHA.
            raise NoSuchObjectError(prefix)
        return found[0].sha

    def _list(self, limit: int | None, **filters: Any) -> list[Commit]:
        self._repository.api.client.per_page = min(limit or _LARGEST_PAGE, _LARGEST_PAGE)
        listing = self._repository.github.get_commits(**filters)
        return [self._convert(item) for item in islice(listing, limit)]

    def _convert(self, item: github.Commit.Commit) -> Commit:
        details = item.commit
        parents = tuple(parent.sha for parent in item.parents)
        self.remember(item.sha, parents, details.tree.sha)
        when = f"{details.committer.date.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        return Commit(item.sha, parents, details.author.name, when, details.message.strip())
