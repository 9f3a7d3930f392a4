"""Builds a commit at GitHub. Until a ref names it, it is no part of the brain."""

from __future__ import annotations

import base64
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from github import InputGitTreeElement
from github.GitCommit import GitCommit
from github.GithubObject import NotSet
from github.GitTree import GitTree

from cyberbrain.errors import RefusedError, StoreError
from cyberbrain.stores.base import HeadMovedError, blob_sha, check_paths
from cyberbrain.stores.github.api import attempts
from cyberbrain.stores.github.commits import Commits
from cyberbrain.stores.github.failures import RejectedError, protected
from cyberbrain.stores.github.files import batches
from cyberbrain.stores.github.repo_admin import RepoAdmin

# GitHub allows 80 writing requests a minute; the rest is left for a retry and for other machines.
_MAX_REQUESTS = 60
_TREE_BYTES = 1_500_000
# A new repository answers 404 or 409 for some seconds.
_SETUP_PAUSES = (1, 2, 4, 8)
_README = b"""# CyberBrain

A memory shared by AI agents. Start with [BRAIN.md](BRAIN.md), and keep this repository private.
"""


class EmptyRepositoryError(StoreError):
    """GitHub takes no Git objects until a repository has a first commit."""


class Upload:
    """One change, cut into requests. Raises `RefusedError` at once if they are too many."""

    def __init__(
        self, repository: RepoAdmin, commits: Commits, files: Mapping[str, bytes | None]
    ) -> None:
        check_paths(files)
        self._repository = repository
        self._commits = commits
        self._was_seeded = False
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
        """Upload the commit and return its SHA. `likely_base` is a guess at the parent's tree."""
        github = self._repository.github
        for data in self._blobs.values():
            self._create(partial(github.create_git_blob, base64.b64encode(data).decode(), "base64"))
        tree = None
        if likely_base and self._trees:
            with suppress(RejectedError):
                tree = self._chain(likely_base)
        if not tree:
            tree = self._chain(parent and self._commits.tree_of(parent))
        parents = (parent,) if parent else ()
        parent_objects = [self._named(GitCommit, sha) for sha in parents]
        sha = self._create(
            partial(github.create_git_commit, message, self._named(GitTree, tree), parent_objects)
        )
        self._commits.remember(sha, parents, str(tree))
        return sha

    def seed(self) -> str:
        """Commit a README to an empty repository, in the one way that GitHub allows."""
        self._was_seeded = True
        github = self._repository.github
        for _ in attempts(_SETUP_PAUSES):
            try:
                commit: Any = github.create_file("README.md", "Add a README", _README)["commit"]
            except RejectedError as error:
                if "rule violations" in error.reply.message:
                    raise protected(self._repository.default_branch, error.reply) from error
                if error.status == 422:  # The file is there.
                    raise HeadMovedError from error
                failure = error
            else:
                if commit.parents:
                    raise HeadMovedError
                return str(commit.sha)
        raise failure

    def _chain(self, tree: str | None) -> str | None:
        """Apply each batch of entries to the tree that the one before it made."""
        for entries in self._trees:
            elements = [InputGitTreeElement(mode="100644", type="blob", **one) for one in entries]
            base = self._named(GitTree, tree) if tree else NotSet
            tree = self._create(partial(self._repository.github.create_git_tree, elements, base))
        return tree

    def _entry(self, path: str, data: bytes | None) -> dict[str, Any]:
        if data is None:
            return {"path": path, "sha": None}
        # Only plain text can travel inside the tree's request.
        with suppress(UnicodeDecodeError):
            text = data.decode()
            if text and "\0" not in text and len(json.dumps(text)) < _TREE_BYTES:
                return {"path": path, "content": text}
        sha = blob_sha(data)
        self._blobs[sha] = data
        return {"path": path, "sha": sha}

    def _named(self, kind: type[GitCommit | GitTree], sha: str | None) -> Any:
        """Make the object that PyGithub wants in place of a SHA, without asking for it."""
        return kind(self._repository.api.client, attributes={"sha": sha}, completed=True)

    def _create(self, post: Callable[[], Any]) -> str:
        # An object that was made a moment ago may not be known everywhere.
        is_new = self._was_seeded or self._repository.was_created
        for _ in attempts(_SETUP_PAUSES if is_new else ()):
            try:
                return str(post().sha)
            except RejectedError as error:
                failure = error
            if failure.status == 409 and not self._was_seeded:
                break
        if failure.status == 409:
            raise EmptyRepositoryError(
                "GitHub is still setting the repository up. Try again in a moment."
            ) from failure
        raise failure
