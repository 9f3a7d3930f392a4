"""The GitHub store: the store protocol, put together from this package's parts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cyberbrain.errors import StoreError
from cyberbrain.stores.base import Commit, checked_revision, diff_trees
from cyberbrain.stores.github.access import named_ca_bundle
from cyberbrain.stores.github.api import Api
from cyberbrain.stores.github.commits import Commits
from cyberbrain.stores.github.heads import Heads
from cyberbrain.stores.github.repo_admin import RepoAdmin, require_private
from cyberbrain.stores.lock import hold_lock

if TYPE_CHECKING:
    from cyberbrain.stores.github.files import Files


class GitHubStore:
    """A `Store` in a GitHub repository.

    `state_folder` gets SHAs, ETags, the repository's id and names, and a lock file, never any
    content. It may be missing or read-only.
    """

    remote = True

    def __init__(
        self,
        address: str,
        state_folder: Path,
        *,
        api_url: str | None = None,
        is_paired: bool = False,
    ) -> None:
        self.location = address
        self._api = Api(api_url, is_paired=is_paired)
        name = address.removeprefix("github:")
        self._repository = RepoAdmin(self._api, name, state_folder / "repository.json")
        self._heads = Heads(self._repository, state_folder)
        self._commits = Commits(self._repository)
        self._lock_file = state_folder / "write.lock"
        self._write_begins = False

    def prepare(self, *, create: bool) -> None:
        """Join the repository. A new one is left empty, so that a history can be pushed to it."""
        require_private(self._repository.join(create=create).raw_data)

    def check_private(self) -> None:
        self._repository.check_private()

    @contextmanager
    def checking_private(self) -> Iterator[None]:
        self.check_private()  # A second connection would take longer than this one request.
        yield

    def head(self, branch: str | None = None) -> str | None:
        repository = self._repository
        name = branch or repository.default_branch
        path = repository.path
        sha = None
        if self._write_begins and not branch:
            self._write_begins = False
            tip = self._commits.tip()
            if tip:
                sha = self._heads.observed(name, tip)
        sha = sha or self._heads.current(name)
        if not sha:
            # The repository may be hidden, or it or its default branch renamed.
            if branch:
                repository.check_visible()
            else:
                repository.describe()
            new_name = branch or repository.default_branch
            if repository.path != path or new_name != name:
                sha = self._heads.current(new_name)
        if sha:
            self._commits.existing.add(sha)
        return sha

    def resolve(self, revision: str) -> str:
        return self._commits.resolve(revision)

    def tree(self, commit: str, folder: str = "") -> dict[str, str]:
        return self._files.tree(commit, folder)

    def expect(self, commit: str) -> None:
        self._commits.expected = commit

    def diff(
        self, old: str, new: str, old_files: Mapping[str, str] | None = None
    ) -> dict[str, str | None]:
        if old_files is not None:
            return diff_trees(old_files, self._files.tree_after(old, old_files, new))
        return diff_trees(self.tree(old), self.tree(new))

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        return self._files.read(blobs)

    def history(
        self, commit: str, path: str | None = None, limit: int | None = None
    ) -> list[Commit]:
        return self._commits.history(commit, path, limit)

    def descends(self, commit: str, ancestor: str) -> bool:
        found = self._commits.descends(commit, ancestor)
        if found:
            self._heads.note_descent(commit, ancestor)
        return found

    def commit(
        self,
        branch: str | None,
        expected: str | None,
        files: Mapping[str, bytes | None],
        message: str,
    ) -> str:
        """Write a commit. An empty repository first gets one with a README, as GitHub needs.

        Raises `RefusedError` before sending anything if the change is too big for the rate
        limits, and `UnconfirmedWriteError` if GitHub cannot tell whether it landed.
        """
        from cyberbrain.stores.github.refs import RefUpdate
        from cyberbrain.stores.github.upload import EmptyRepositoryError, Upload

        repository = self._repository
        upload = Upload(repository, self._commits, files)
        name = branch or repository.default_branch
        expected = expected and checked_revision(expected)
        try:
            sha = upload.build(expected, message, self._files.likely_root(expected or ""))
        except EmptyRepositoryError:
            if expected:
                raise
            first = upload.seed()
            self._commits.existing.add(first)
            self._heads.supersede(repository.default_branch, None, first)
            expected = first if name == repository.default_branch else None
            sha = upload.build(expected, message)
        RefUpdate(repository, self._heads, self._commits, name, expected, sha).run()
        return sha

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Take the write lock. The first head then comes with its ancestry, to save a request."""
        with hold_lock(self._lock_file):
            self._write_begins = True
            try:
                yield
            finally:
                self._write_begins = False

    def git_access(self) -> tuple[str, dict[str, str]]:
        """Return the clone URL, and the environment variables with which Git may use it.

        They keep the token off command lines and disks, and from every other address. Raises
        `RefusedError` unless the repository is private.
        """
        from base64 import b64encode

        from cyberbrain.stores.gitcmd import config_variables

        described = self._repository.describe()
        require_private(described.raw_data)
        url = str(described.clone_url)
        if not self._api.server.serves_git(url):
            raise StoreError(
                f"GitHub gives {self.location} a clone URL outside its own server, and the token "
                "is not sent there. Check the API's address."
            )
        credential = b64encode(f"x-access-token:{self._api.token.secret}".encode()).decode()
        settings = {
            f"http.{url}.extraHeader": f"Authorization: Basic {credential}",
            "http.followRedirects": "false",
            "credential.helper": "",
        }
        if self._api.server.is_loopback:
            settings[f"http.{url}.proxy"] = ""
        bundle = named_ca_bundle()
        if bundle:
            key = "sslCAPath" if Path(bundle).is_dir() else "sslCAInfo"
            settings[f"http.{url}.{key}"] = str(Path(bundle).absolute())
        return url, config_variables(settings)

    def close(self) -> None:
        self._api.close()

    @cached_property
    def _files(self) -> Files:
        from cyberbrain.stores.github.files import Files

        return Files(self._repository, self._commits)
