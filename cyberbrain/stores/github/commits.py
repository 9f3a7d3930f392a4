"""Reads history. It lists commits, because asking for one would download its patches too."""

from __future__ import annotations

from datetime import UTC, datetime
from itertools import count
from typing import Any
from urllib.parse import urlencode

from cyberbrain.errors import NotFoundError
from cyberbrain.stores.base import Commit, checked_revision
from cyberbrain.stores.github.repo_admin import Repository

_LARGEST_PAGE = 100
_NEARBY_COMMITS = 20


def no_such(sha: str) -> NotFoundError:
    return NotFoundError(
        f"This brain has no single commit or version {sha}. `cyberbrain log` lists its commits."
    )


class Commits:
    """Remembers each commit's parents and tree, which never change."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._parents: dict[str, tuple[str, ...]] = {}
        self._trees: dict[str, str] = {}
        self._tip: str | None = None
        self.existing: set[str] = set()

    def note(self, sha: str, parents: tuple[str, ...], tree: str) -> None:
        self._parents[sha], self._trees[sha] = parents, tree
        self.existing.add(sha)

    def resolve(self, revision: str) -> str:
        sha = checked_revision(revision)
        return sha if sha in self.existing else self._lookup(sha)

    def tree_of(self, commit: str) -> str:
        return self._trees.get(commit) or self._trees[self._lookup(commit)]

    def tip(self) -> str | None:
        """The default branch's head. Its recent ancestry comes along, so `descends` is free."""
        reply = self._repository.fetch(f"/commits?per_page={_NEARBY_COMMITS}")
        recent = list(map(self._decode, reply.data)) if reply else []
        self._tip = recent[0].sha if recent else None
        return self._tip

    def history(self, commit: str, path: str | None, limit: int | None) -> list[Commit]:
        found: list[Commit] = []
        size = min(limit or _LARGEST_PAGE, _LARGEST_PAGE)
        for number in count(1):
            page, has_more = self._page(commit, size, number, path)
            found += page
            if not has_more or (limit is not None and len(found) >= limit):
                break
        return found[:limit]

    def descends(self, commit: str, ancestor: str) -> bool:
        if self._is_known_ancestor(commit, ancestor):
            return True
        if commit != self._tip:
            _, has_more = self._page(commit, _NEARBY_COMMITS)
            if (is_near := self._is_known_ancestor(commit, ancestor)) or not has_more:
                return is_near
        # Only the first page of a comparison carries the files.
        pair = f"{checked_revision(ancestor)}...{checked_revision(commit)}"
        reply = self._repository.fetch(f"/compare/{pair}?per_page=1&page=2")
        return reply is not None and reply.data["status"] in ("ahead", "identical")

    def _is_known_ancestor(self, commit: str, ancestor: str) -> bool:
        queue, seen = [commit], {commit}
        for sha in queue:
            parents = set(self._parents.get(sha, ())) - seen
            seen |= parents
            queue += parents
        return ancestor in seen

    def _lookup(self, prefix: str) -> str:
        page, _ = self._page(prefix, 1)
        if not page or not page[0].sha.startswith(prefix):  # A branch can be named like a SHA.
            raise no_such(prefix)
        return page[0].sha

    def _page(
        self, commit: str, size: int, number: int = 1, path: str | None = None
    ) -> tuple[list[Commit], bool]:
        query = {"sha": checked_revision(commit), "per_page": size, "page": number}
        url = "/commits?" + urlencode(query | ({"path": path} if path else {}))
        if not (reply := self._repository.fetch(url, exists=commit in self.existing)):
            raise no_such(commit)
        return list(map(self._decode, reply.data)), 'rel="next"' in reply.headers.get("link", "")

    def _decode(self, item: dict[str, Any]) -> Commit:
        details, parents = item["commit"], tuple(parent["sha"] for parent in item["parents"])
        self.note(item["sha"], parents, details["tree"]["sha"])
        when = datetime.fromisoformat(details["committer"]["date"]).astimezone(UTC)
        author, message = details["author"]["name"], details["message"].strip()
        return Commit(item["sha"], parents, author, f"{when:%Y-%m-%dT%H:%M:%SZ}", message)
