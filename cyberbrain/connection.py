"""Which brains this machine is connected to, by its settings and environment."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from threading import RLock
from typing import TYPE_CHECKING, Any

from cyberbrain import log
from cyberbrain.errors import (
    ConflictError,
    CyberBrainError,
    InputError,
    NextStep,
    NoBrainError,
    NotFoundError,
)
from cyberbrain.home import Home
from cyberbrain.processes import start_detached
from cyberbrain.recall.sources import OWN, Mount
from cyberbrain.reporter import Reporter
from cyberbrain.repository import MOUNT_SECONDS, Repository
from cyberbrain.settings import Settings
from cyberbrain.stores.location import Location

if TYPE_CHECKING:
    from cyberbrain.admin.move import Moved
    from cyberbrain.admin.standing_order import StandingOrder
    from cyberbrain.review.human_gate import Via

_LOCATION_VARIABLE = "CYBERBRAIN_LOCATION"


class Connection:
    """Opens and keeps the repositories of one `Brain`.

    `own` is the brain that verbs act on: the person's, or the mount named by `brain`.
    """

    def __init__(
        self,
        home: Home,
        reporter: Reporter,
        location: str | None = None,
        brain: str | None = None,
        deadline: float | None = None,
    ) -> None:
        self.home = home
        self.reporter = reporter
        self.settings = Settings.load(home)
        self._deadline = deadline
        self._given_location = location
        self.mount_name = None if brain == OWN else brain
        self._is_named = brain is not None
        # By name too, as a mount is read in another thread even if it is also the own brain.
        self._repositories: dict[tuple[Location, str], Repository] = {}
        self._location: Location | None = None
        self._lock = RLock()
        self._depth = 0

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Hold the connection for one verb, which may call others.

        Settings are read afresh first, to follow a `move` or `mount` by another process. Afterwards
        no Git process runs, and no temporary copy of a remote brain exists.
        """
        with self._lock:
            if self._depth == 0:
                self._reload_settings()
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1
                if self._depth == 0:
                    self._release_stores()

    @property
    def location(self) -> Location | None:
        """Where `own` is, or None if this machine has no brain yet."""
        if self._location is None:
            self._location = self._find_location()
        return self._location

    @property
    def own(self) -> Repository:
        if self.location is None:
            raise NoBrainError("There is no brain here yet.", NextStep("init"))
        return self._repository(self.location, self.mount_name or OWN)

    @property
    def mounts(self) -> list[Mount]:
        """The brains to read beside `own`. One that the caller named is read alone."""
        if self._is_named or self._given_location:
            return []
        return [
            Mount(
                name,
                self.mounted(name),
                saved.get("projects", ()),
                bool(saved.get("always")),
                saved.get("share"),
            )
            for name, saved in self.settings.mounts.items()
        ]

    def mounted(self, name: str) -> Repository:
        return self._repository(self._mount_location(name), name)

    def init(
        self,
        *,
        create: bool,
        switch: bool,
        starter: bool,
        api_url: str | None,
        assume_private: bool,
    ) -> None:
        """Make or join the brain, and remember it."""
        from cyberbrain.admin.init import init_brain

        variable = os.environ.get(_LOCATION_VARIABLE)
        current = variable or self.settings.location
        default = variable if switch else current
        text = self._given_location or default or str(self.home.embedded_brain)
        wanted = self._parse(text, api_url, assume_private)
        if current:
            in_use = self._parse(current, api_url, assume_private)
            problem = f"This machine already uses the brain at {in_use.address}."
            if wanted.is_same(in_use):
                if self.settings.assume_private:
                    wanted = wanted._replace(assume_private=True)
            elif variable:
                raise ConflictError(f"{problem} Change {_LOCATION_VARIABLE}, or move the brain.")
            elif not switch:
                raise ConflictError(problem, NextStep("switch_or_move", location=wanted.address))
        init_brain(self._repository(wanted), create=create, starter=starter)
        self._location = wanted
        self._given_location = None
        if not variable:
            self._save_location(wanted)

    def move(
        self, text: str, via: Via, *, create: bool, api_url: str | None, assume_private: bool
    ) -> Moved:
        """Carry the brain and its counts of use to another store, and use that from now on."""
        from cyberbrain.admin.move import move
        from cyberbrain.recall.usage import Usage

        old = self.own
        new = self._repository(self._parse(text, api_url, assume_private))
        if new.location.is_same(old.location):
            raise InputError("The brain is already there.")
        self._refuse_if_in_use(new.location)
        moved = move(old, new, via, create=create)
        Usage(old.local_folder).copy_to(new.local_folder)
        if self.mount_name:
            with self._saving(new.location):
                self.settings.mounts.setdefault(self.mount_name, {}).update(
                    _as_settings(new.location)
                )
        elif os.environ.get(_LOCATION_VARIABLE):
            self.reporter.warn(f"{_LOCATION_VARIABLE} still names the old brain. Change it.")
        elif self._given_location:
            self._given_location = new.location.address
        else:
            self._save_location(new.location)
        self._location = new.location
        return moved

    def mount(
        self,
        name: str,
        text: str,
        projects: Sequence[str],
        always: bool,
        *,
        api_url: str | None,
        assume_private: bool,
    ) -> str:
        """Add a mount, and return its head. Mounting the same brain again changes its options."""
        if name == OWN:
            raise InputError(f"`{OWN}` is your own brain. Choose another name, such as team.")
        if not re.fullmatch(r"[a-z][a-z0-9-]{0,31}", name):
            raise InputError(
                "A mount's name is lower-case letters, digits and hyphens, such as team."
            )
        location = self._parse(text, api_url, assume_private)
        if name in self.settings.mounts and not self._mount_location(name).is_same(location):
            raise ConflictError(f"{name} is another brain.", NextStep("unmount", name=name))
        self._refuse_if_in_use(location, but=name)
        repository = self._repository(location)
        # Asked first, so that a wrong address fails and is not made into an empty repository.
        if not repository.store.head():
            raise NoBrainError(
                f"{location.address} holds no brain yet. One person makes it there, by running "
                "`cyberbrain init` on it with CYBERBRAIN_HOME set to a new folder."
            )
        repository.store.prepare(create=False)
        with repository.snapshot() as snapshot, self._saving(location):
            options = {"projects": list(projects), "always": always}
            saved = self.settings.mounts.setdefault(name, {})
            saved.update(_as_settings(location) | options)
            return snapshot.commit

    def unmount(self, name: str) -> None:
        """Forget the mount, and delete this machine's index of it."""
        import shutil

        repository = self.mounted(name)
        with Settings.changing(self.home) as self.settings:
            self.settings.mounts.pop(name, None)
        shutil.rmtree(repository.index_file.parent, ignore_errors=True)

    def set_standing_order(self, name: str, order: StandingOrder | None) -> None:
        """Save what is to be shared with a mount from now on, or with None end that."""
        self._mount_location(name)
        with Settings.changing(self.home) as self.settings:
            saved = self.settings.mounts.get(name, {})
            saved.pop("share", None)
            if order:
                saved["share"] = vars(order)

    def share_by_standing_orders(self) -> None:
        """Carry out each mount's order. A failure is only a warning, and is made up for later."""
        for mount in self.mounts:
            if mount.share:
                from cyberbrain.admin.standing_order import follow

                follow(mount, self.own)

    def start_dream_after_approval(self, approved: int) -> None:
        """Count newly approved memories, and start a background dream if one is due."""
        self._start_dream_if_due(run_ended=False, approved=approved)

    def start_dream_after_run(self) -> bool:
        """Start a background dream if one is due, and return whether it did."""
        # Through a connection of its own, so as not to wait for another thread's verb.
        try:
            fresh = Connection(self.home, self.reporter, self._given_location, self.mount_name)
        except CyberBrainError as error:
            log.debug(__name__, "no dream, as the settings cannot be read: %s", error.kind)
            return False
        with closing(fresh):
            return fresh._start_dream_if_due(run_ended=True, approved=0)

    def close(self) -> None:
        with self._lock:
            for repository in self._repositories.values():
                repository.close()

    def _start_dream_if_due(self, *, run_ended: bool, approved: int) -> bool:
        """Never waits or fails. Only the person's own brain dreams unasked."""
        is_on = self.settings.auto_dream and os.environ.get("CYBERBRAIN_AUTO_DREAM") != "0"
        if not is_on or self.mount_name:
            return False
        from cyberbrain.dream.schedule import start_if_due

        try:
            return start_if_due(self.own, run_ended=run_ended, approved=approved)
        except CyberBrainError as error:
            log.debug(__name__, "no dream was started: %s", error.kind)
            return False

    def _reload_settings(self) -> None:
        settings = Settings.load(self.home)
        if settings != self.settings:
            self.settings = settings
            self._location = None

    def _release_stores(self) -> None:
        for repository in self._repositories.values():
            repository.release_store()

    def _find_location(self) -> Location | None:
        if self.mount_name:
            return self._mount_location(self.mount_name)
        saved = self.settings
        text = self._given_location or os.environ.get(_LOCATION_VARIABLE) or saved.location
        if not text:
            return None
        return self._parse(text, saved.api_url, saved.assume_private)

    def _parse(self, text: str, api_url: str | None, assume_private: bool) -> Location:
        """Parse a location. With no `api_url`, the saved one applies."""
        api_url = api_url or self.settings.api_url
        return self._paired(Location.parse(text, api_url=api_url, assume_private=assume_private))

    def _paired(self, location: Location) -> Location:
        """Pair the server with GH_TOKEN if the environment or an earlier release named it.

        That release knew no other variable, so such set-ups keep their Enterprise token there.
        """
        saved = self.settings
        if not location.api_url or location.api_url in saved.unpaired_servers:
            return location
        named = [os.environ.get("CYBERBRAIN_GITHUB_API"), saved.api_url]
        named += [mount.get("api_url") for mount in saved.mounts.values()]
        return location._replace(is_paired=location.api_url in named)

    @contextmanager
    def _saving(self, location: Location) -> Iterator[None]:
        """Change the settings so as to save a location, without that pairing its server."""
        with Settings.changing(self.home) as self.settings:
            yield
            unpaired = self.settings.unpaired_servers
            if location.api_url and not location.is_paired and location.api_url not in unpaired:
                unpaired.append(location.api_url)

    def _repository(self, location: Location, name: str = OWN) -> Repository:
        known = self._repositories.get((location, name))
        if known and not known.is_abandoned:
            return known
        self._repositories[location, name] = Repository(
            location,
            self.home,
            self.reporter,
            index_on_disk=self.settings.index_on_disk,
            deadline=self._deadline,
            patience=max(MOUNT_SECONDS, self.settings.hook_timeout),
            on_late=partial(self._start_refresh, name),
        )
        return self._repositories[location, name]

    def _start_refresh(self, name: str) -> None:
        """Have a process without our deadline connect to a late brain, and catch up with it."""
        if self._deadline is None:
            return
        variables = self.home.variables
        if self._given_location:
            variables[_LOCATION_VARIABLE] = self._given_location
        start_detached(["hook", "--refresh", name], variables)

    def _mount_location(self, name: str) -> Location:
        saved = self.settings.mounts.get(name)
        if not saved:
            raise NotFoundError(f"No brain is mounted as {name[:40]!r}.", NextStep("list_mounts"))
        location = Location.parse(
            str(saved.get("location", "")),
            api_url=saved.get("api_url"),
            assume_private=bool(saved.get("assume_private")),
        )
        return self._paired(location)

    def _refuse_if_in_use(self, location: Location, but: str | None = None) -> None:
        used = {mount.name: mount.repository for mount in self.mounts} | {OWN: self.own}
        for name, repository in used.items():
            if name != but and repository.location.is_same(location):
                raise ConflictError(f"That is the brain `{name}`, which is already in use here.")

    def _save_location(self, location: Location) -> None:
        saved = self.settings
        if (
            saved.location == location.address
            and saved.api_url == location.api_url
            and saved.assume_private == location.assume_private
        ):
            return
        with self._saving(location):
            self.settings.location = location.address
            self.settings.api_url = location.api_url
            self.settings.assume_private = location.assume_private


def _as_settings(location: Location) -> dict[str, Any]:
    return {
        "location": location.address,
        "api_url": location.api_url,
        "assume_private": location.assume_private,
    }
