"""Lists trees and reads blobs, in as few requests as GitHub's size limits allow."""

from __future__ import annotations

import base64
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TypeVar

from cachetools import FIFOCache

from cyberbrain import log
from cyberbrain.errors import StoreError
from cyberbrain.stores.base import NoSuchObjectError, blob_sha, checked_revision
from cyberbrain.stores.github.commits import Commits
from cyberbrain.stores.github.failures import BriefFailureError, DeniedError, RejectedError
from cyberbrain.stores.github.repo_admin import RepoAdmin
from cyberbrain.stores.github.trees import FOLDER, Entry, root_sha, tree_sha

_BATCH_ITEMS = 100
_QUERY_BYTES = 4_000_000
_GRAPHQL_TEXT_BYTES = 512_000

_Item = TypeVar("_Item")


class Files:
    """The files of commits. Every blob is checked against its SHA."""

    def __init__(self, repository: RepoAdmin, commits: Commits) -> None:
        self._repository = repository
        self._commits = commits
        self._listings: FIFOCache[str, list[Entry]] = FIFOCache(300_000, getsizeof=len)
        self._blobs: FIFOCache[str, bytes] = FIFOCache(16_000_000, getsizeof=len)
        self._truncated: set[str] = set()
        self._sizes: dict[str, int] = {}
        self._likely_roots: dict[str, str] = {}
        self._has_graphql = True

    def tree(self, commit: str, folder: str) -> dict[str, str]:
        return dict(self._walk(checked_revision(commit), "", f"{folder}/" if folder else ""))

    def tree_after(self, old: str, old_files: Mapping[str, str], new: str) -> dict[str, str]:
        """List `new` by applying GitHub's comparison to `old_files`, or failing that in full.

        A comparison is cut off at 300 files, and does not tell a link from a file. So the result
        counts only if it hashes to the commit's tree.
        """
        changes = self._commits.compare(old, new)
        if changes is not None:
            files = {path: blob for path, blob in {**old_files, **changes}.items() if blob}
            if root_sha(files) == self._commits.tree_of(new):
                self._sizes = dict.fromkeys(filter(None, changes.values()), 0) | self._sizes
                return files
        return self.tree(new, "")

    def likely_root(self, commit: str) -> str | None:
        """Return the commit's tree SHA, if it was computed from a listing. This makes no request.

        An oddity such as a file name that is not UTF-8 gives a SHA that names nothing.
        """
        return self._likely_roots.get(commit)

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        wanted = dict.fromkeys(map(checked_revision, blobs))
        found = {sha: self._blobs[sha] for sha in wanted if sha in self._blobs}
        small = [s for s in wanted if s not in found and self._size(s) <= _GRAPHQL_TEXT_BYTES]
        for batch in batches(small, self._size, _QUERY_BYTES):
            if len(batch) > 1 and self._has_graphql:
                found.update(self._query(batch))
        for sha in wanted:
            if sha not in found:
                found[sha] = self._download(sha)
            with suppress(ValueError):  # It is larger than the whole cache.
                self._blobs[sha] = found[sha]
        return {sha: found[sha] for sha in wanted}

    def _size(self, blob: str) -> int:
        return self._sizes.get(blob, 0)

    def _walk(self, tree: str, at: str, wanted: str) -> Iterator[tuple[str, str]]:
        entries = []
        if tree not in self._truncated:
            entries = self._list(tree, at, recursive=True)
        is_truncated = tree in self._truncated  # The listing above may have found that out.
        if is_truncated:
            entries = self._list(tree, at, recursive=False)
        for name, mode, sha in entries:
            path = at + name
            if mode.startswith("100") and path.startswith(wanted):
                yield path, sha
            elif is_truncated and mode == FOLDER and _overlaps(f"{path}/", wanted):
                yield from self._walk(sha, f"{path}/", wanted)

    def _list(self, tree: str, at: str, *, recursive: bool) -> list[Entry]:
        key = f"{tree} {recursive}"
        if key in self._listings:
            return self._listings[key]
        listing = self._repository.fetch(
            lambda: self._repository.github.get_git_tree(tree, recursive),
            exists=bool(at) or tree in self._commits.existing,
        )
        if not listing:
            raise NoSuchObjectError(tree)
        if listing.truncated:
            if not recursive:
                raise StoreError(
                    f"The folder {at or '/'} has more files than GitHub will list. Spread them "
                    "over subfolders in a clone, and push."
                )
            self._truncated.add(tree)
            return []
        entries = [Entry(item.path, item.mode, item.sha) for item in listing.tree]
        self._sizes.update((item.sha, item.size or 0) for item in listing.tree)
        if not at:  # A write needs the commit's tree, but GitHub echoes the SHA it was asked for.
            top = (entry for entry in entries if "/" not in entry.path)
            self._likely_roots[tree] = tree_sha(top) if listing.sha == tree else listing.sha
        self._listings[key] = entries  # GitHub lists at most 100,000, so they fit.
        return entries

    def _query(self, blobs: list[str]) -> Iterator[tuple[str, bytes]]:
        """Yield the blobs that GraphQL gives intact. It cuts long text and omits binary data."""
        fields = " ".join(
            f'b{n}: object(oid: "{sha}") {{ ... on Blob {{ text }} }}'
            for n, sha in enumerate(blobs)
        )
        owner, name = self._repository.name.split("/")
        query = (
            "query($owner: String!, $name: String!) "
            f"{{ repository(owner: $owner, name: $name) {{ {fields} }} }}"
        )
        body = {"query": query, "variables": {"owner": owner, "name": name}}
        api = self._repository.api
        try:
            reply = api.request("POST", api.server.graphql_url, body).data
        except (BriefFailureError, DeniedError, RejectedError) as error:
            log.debug(__name__, "reading blobs one by one, as GraphQL failed: %s", error)
            self._has_graphql = False
            return
        objects = (reply.get("data") or {}).get("repository") or {}
        for n, sha in enumerate(blobs):
            text = (objects.get(f"b{n}") or {}).get("text") or ""
            data = text.encode(errors="replace")
            if blob_sha(data) == sha:
                yield sha, data

    def _download(self, sha: str) -> bytes:
        blob = self._repository.get(f"/git/blobs/{sha}", exists=sha in self._sizes)
        if not blob:
            raise NoSuchObjectError(sha)
        data = base64.b64decode(blob.get("content", ""))
        if blob_sha(data) != sha:
            raise StoreError(f"Version {sha} arrived damaged from GitHub. Try again.")
        return data


def batches(
    items: Iterable[_Item], size: Callable[[_Item], int], limit: int
) -> Iterator[list[_Item]]:
    """Group items for one request each: GitHub gives up on many more, or on large ones."""
    batch: list[_Item] = []
    total = 0
    for item in items:
        weight = size(item)
        if batch and (len(batch) == _BATCH_ITEMS or total + weight > limit):
            yield batch
            batch = []
            total = 0
        batch.append(item)
        total += weight
    if batch:
        yield batch


def _overlaps(folder: str, other: str) -> bool:
    return folder.startswith(other) or other.startswith(folder)
