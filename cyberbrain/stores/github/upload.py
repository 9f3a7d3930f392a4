"""Builds a commit at GitHub. Until a ref names it, it is no part of the brain."""

from __future__ import annotations

import base64
import json
from collections.abc import Mapping
from contextlib import suppress

from cyberbrain.errors import RefusedError, StoreError
from cyberbrain.stores.base import HeadMovedError, blob_sha, check_paths
from cyberbrain.stores.github import failures
from cyberbrain.stores.github.api import attempts
from cyberbrain.stores.github.commits import Commits
from cyberbrain.stores.github.files import batches
from cyberbrain.stores.github.repo_admin import Repository

# GitHub allows 80 writing requests a minute; the rest is left for a retry and for other machines.
_MAX_REQUESTS = 60
_TREE_BYTES = 1_500_000
_README = b"""# CyberBrain

A memory shared by AI agents. Start with [BRAIN.md](BRAIN.md), and keep this repository private.
"""


class EmptyRepositoryError(StoreError):
    """GitHub takes no Git objects until a repository has a first commit."""


class _InvalidObjectError(StoreError):
    """A request named an object that GitHub does not have."""


class Upload:
    """One change, cut into requests. Raises `RefusedError` at once if they are too many."""

    def __init__(
        self, repository: Repository, commits: Commits, files: Mapping[str, bytes | None]
    ) -> None:
        check_paths(files)
        self._repository = repository
        self._commits = commits
        self._blobs: dict[str, bytes] = {}
        entries = [self._entry(path, data) for path, data in files.items()]
        self._trees = list(batches(entries, lambda entry: len(json.dumps(entry)), _TREE_BYTES))
        requests = len(self._blobs) + len(self._trees) + 2
        if requests > _MAX_REQUESTS:
            raise RefusedError(
                f"Writing {len(files):,} files takes {requests:,} requests, and GitHub's rate "
                f"limit leaves room for {_MAX_REQUESTS}. Nothing was saved. Split the change into "
                "parts a minute apart, or import into an embedded brain and carry that to an "
                "empty repository with `cyberbrain move`."
            )
        repository.api.check_quota(requests + 1)

    def build(self, parent: str | None, message: str, likely_base: str | None = None) -> str:
        """The new commit's SHA. `likely_base` saves asking for the parent's tree, if right."""
        for data in self._blobs.values():
            self._post("blobs", {"content": base64.b64encode(data).decode(), "encoding": "base64"})
        tree = None
        if likely_base and self._trees:
            with suppress(_InvalidObjectError):
                tree = self._chain(likely_base)
        tree = tree or self._chain(self._commits.tree_of(parent) if parent else None)
        parents = (parent,) if parent else ()
        sha = self._post("commits", {"message": message, "tree": tree, "parents": parents})
        self._commits.note(sha, parents, str(tree))
        return sha

    def _chain(self, tree: str | None) -> str | None:
        for entries in self._trees:
            tree = self._post("trees", {"tree": entries} | ({"base_tree": tree} if tree else {}))
        return tree

    def _entry(self, path: str, data: bytes | None) -> dict[str, str | None]:
        entry: dict[str, str | None] = {"path": path, "mode": "100644", "type": "blob"}
        if data is None:
            return entry | {"sha": None}
        # Only plain text can travel inside the tree's request.
        with suppress(UnicodeDecodeError):
            text = data.decode()
            if text and "\0" not in text and len(json.dumps(text)) < _TREE_BYTES:
                return entry | {"content": text}
        self._blobs[sha := blob_sha(data)] = data
        return entry | {"sha": sha}

    def _post(self, kind: str, body: Mapping[str, object]) -> str:
        repository = self._repository
        for _ in attempts():  # An object that was made a moment ago may not be known everywhere.
            reply = repository.api.call("POST", f"{repository.path}/git/{kind}", body)
            if reply.status == 201:
                return str(reply.data["sha"])
            if reply.status == 409:
                raise EmptyRepositoryError(
                    "GitHub is still setting the repository up. Try again in a moment."
                )
        raise _InvalidObjectError(*failures.unexpected(reply).args)


def seed(repository: Repository) -> str:
    """Give an empty repository its first commit, a README, in the only way that GitHub allows."""
    body = {"message": "Add a README", "content": base64.b64encode(_README).decode()}
    reply = repository.api.call("PUT", f"{repository.path}/contents/README.md", body)
    if reply.status in (409, 422):
        raise HeadMovedError
    if reply.status != 201:
        raise failures.unexpected(reply)
    if reply.data["commit"]["parents"]:
        raise HeadMovedError
    return str(reply.data["commit"]["sha"])
