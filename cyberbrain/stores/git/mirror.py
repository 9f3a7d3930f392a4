"""A temporary repository that holds as little of a remote one as each question needs.

Servers differ in what they allow: leaving blobs out, and asking for an object by its SHA. So each
fetch asks for the least first, and for more only if that is turned down.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from cyberbrain import log
from cyberbrain.errors import NotFoundError, StoreError
from cyberbrain.stores import bare_repo
from cyberbrain.stores.base import checked_revision
from cyberbrain.stores.git.failures import GitTimeoutError, NoAccessError
from cyberbrain.stores.git.scratch import ScratchFolder
from cyberbrain.stores.git.transport import Transport, config_options
from cyberbrain.stores.git.watchdog import GitResult
from cyberbrain.stores.objects import ObjectReader

FULL_DEPTH = 2**31 - 1  # Git's own value for a depth without limit.
# Most questions of descent are about the last few commits.
_DEPTHS = (16, 256, FULL_DEPTH)
_ALL_BRANCHES = "+refs/heads/*:refs/branches/*"
_REMOTE = "cyberbrain-store"


class Mirror:
    """A partial copy. The `fetch_*` methods leave it to `objects` to report what is missing."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._filtering = True
        self._serves_blobs = True
        self._asked_about: set[str] = set()
        self._start()

    @property
    def is_selective(self) -> bool:
        """Whether the server has sent no more files than were asked for, or will from now on."""
        upload_pack = self._transport.upload_pack
        return self._filtering or bool(upload_pack and upload_pack.is_selective)

    def fetch_commit(self, commit: str, depth: int = 1, *, also: str | None = None) -> None:
        """Get a commit with its trees, and with ancestors up to `depth` commits in all.

        If that takes a request, the commit `also` comes with it.
        """
        commit = checked_revision(commit)
        if len(commit) < 40:
            self._fetch_branches()  # No server looks up a prefix.
            return
        self._asked_about.add(commit)
        if not self._lacks(commit, depth):
            return
        commits = [commit]
        if also and also != commit and self._lacks(also, depth):
            commits.append(also)
        if not self._try_commits(commits, depth):
            self._fetch_branches()

    def fetch_blobs(self, blobs: Iterable[str], tips: Iterable[str]) -> None:
        """Get the blobs in one request. `tips` are commits that probably hold them."""
        blobs = list(blobs)
        missing = self.objects.missing(blobs)
        if not missing:
            return
        # Naming the commits that we have would tell the server that we have their blobs.
        if self._serves_blobs and self._try_fetch(missing, "-c", "fetch.negotiationAlgorithm=noop"):
            return
        self._serves_blobs = False
        if self._filtering:
            self._filtering = False
            # Git cannot fill in the blobs of commits that it already has.
            if self._depths or self._is_whole:
                self.close()
                self._start()
        commits = self.objects.missing([*tips, *self._asked_about])
        if commits:
            self._try_commits(commits, 1)
        if self.objects.missing(blobs):
            self._fetch_branches()

    def descends(self, commit: str, ancestor: str) -> bool:
        """Implement `Store.descends`, fetching more history only while the answer is open."""
        for depth in _DEPTHS:
            with suppress(NotFoundError):
                return self.objects.descends(commit, ancestor)
            self.fetch_commit(commit, depth)
        return self.objects.descends(commit, ancestor)

    def close(self) -> None:
        self.objects.close()
        self._scratch.remove()

    def _start(self) -> None:
        self._scratch = ScratchFolder()
        self._depths: dict[str, int] = {}
        self._is_whole = False
        self.git_dir = self._scratch.path / "mirror.git"
        self.objects = ObjectReader(self.git_dir)
        try:
            bare_repo.create_bare(self.git_dir)
        except BaseException:
            self.close()
            raise

    def _lacks(self, commit: str, depth: int) -> bool:
        if self._depths.get(commit, 0) >= depth:
            return False
        is_enough = depth == 1 or self._is_whole
        return not is_enough or bool(self.objects.missing([commit]))

    def _try_commits(self, commits: list[str], depth: int) -> bool:
        if not self._try_fetch([f"{sha}:refs/commits/{sha}" for sha in commits], depth=depth):
            return False
        if depth < FULL_DEPTH:  # The new boundary may cut through a history that was longer.
            self._depths = dict.fromkeys(self._depths, 1)
            self._is_whole = False
        self._depths |= dict.fromkeys(commits, depth)
        return True

    def _fetch_branches(self) -> None:
        """Fetch every branch whole. This is the last resort, which every server allows."""
        if self._transport.branches().heads:
            self._fetch([_ALL_BRANCHES], depth=FULL_DEPTH)
            self._is_whole = True

    def _try_fetch(self, wants: list[str], *options: str, depth: int | None = None) -> bool:
        try:
            self._fetch(wants, *options, depth=depth)
        except (NoAccessError, GitTimeoutError):
            raise
        except StoreError as error:
            log.debug(__name__, "a narrow fetch was turned down: %s", error)
            return False
        return True

    def _fetch(self, wants: list[str], *options: str, depth: int | None) -> None:
        # The remote is defined for this command only. Were it saved, any Git command that met a
        # missing object would fetch it, one at a time and with no time-out.
        settings = [f"remote.{_REMOTE}.url={self._transport.url}"]
        flags = ["--progress", "--no-tags", "--no-write-fetch-head", "--stdin"]
        if depth:
            flags.append(f"--depth={depth}")
        if self._filtering:
            settings.append(f"remote.{_REMOTE}.promisor=true")
            settings.append(f"remote.{_REMOTE}.partialCloneFilter=blob:none")
            flags.append("--filter=blob:none")
        command = [*config_options(settings), *options, "fetch", *flags]
        stdin = "".join(f"{want}\n" for want in wants).encode()

        def fetch(more_flags: list[str]) -> GitResult:
            return self._transport.exchange(
                self.git_dir, *command, *more_flags, _REMOTE, stdin=stdin
            )

        upload_pack = self._transport.upload_pack
        result = upload_pack.run(fetch) if upload_pack else fetch([])
        self._transport.checked(result)
        if "filtering not recognized" in result.stderr:
            self._filtering = False
