"""Which brains this machine is connected to, by its settings and environment."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cyberbrain.errors import (
    ConflictError,
    CyberBrainError,
    InputError,
    NextStep,
    NoBrainError,
    NotFoundError,
)
from cyberbrain.recall.sources import OWN, Mount
from cyberbrain.reporter import Reporter
from cyberbrain.repository import Repository
from cyberbrain.settings import Home, Settings
from cyberbrain.stores.location import Location

if TYPE_CHECKING:
    from cyberbrain.admin.move import Moved
    from cyberbrain.review.human_gate import Via

_VARIABLE = "CYBERBRAIN_LOCATION"


class Connection:
    """`own` is the brain that verbs act on: the person's, or the mount named by `brain`."""

    def __init__(
        self, home: Home, reporter: Reporter, location: str | None = None, brain: str | None = None
    ) -> None:
        self.home = home
        self.reporter = reporter
        self.settings = Settings.load(home)
        # Mounts that this process is not to ask.
        self.passed_over: set[str] = set()
        self._given = location
        self._name = None if brain == OWN else brain
        self._is_named = brain is not None
        self._repositories: dict[Location, Repository] = {}

    @cached_property
    def location(self) -> Location | None:
        """None if this machine has no brain yet."""
        if self._name:
            return self._mount_location(self._name)
        saved = self.settings
        if not (text := self._given or os.environ.get(_VARIABLE) or saved.location):
            return None
        return Location.parse(text, api_url=saved.api_url, assume_private=saved.assume_private)

    @property
    def own(self) -> Repository:
        if self.location is None:
            raise NoBrainError("There is no brain here yet.", NextStep("init"))
        return self._repository(self.location)

    @property
    def mounts(self) -> list[Mount]:
        """A brain that was named outright is read alone."""
        if self._is_named or self._given:
            return []
        return [
            Mount(name, self.mounted(name), saved.get("projects", ()), bool(saved.get("always")))
            for name, saved in self.settings.mounts.items()
            if name not in self.passed_over
        ]

    def mounted(self, name: str) -> Repository:
        return self._repository(self._mount_location(name))

    def init(self, *, create: bool, switch: bool, starter: bool, **access: Any) -> None:
        """Make or join the brain, and remember it."""
        from cyberbrain.admin.init import found

        saved, variable = self.settings, os.environ.get(_VARIABLE)
        access["api_url"] = access["api_url"] or saved.api_url
        current = variable or saved.location
        default = (variable if switch else current) or str(self.home.embedded_brain)
        wanted = Location.parse(self._given or default, **access)
        in_use = Location.parse(current, **access) if current else wanted
        if not wanted.is_same(in_use) and (variable or not switch):
            problem = f"This machine already uses the brain at {in_use.address}."
            if variable:
                raise ConflictError(f"{problem} Change {_VARIABLE}, or move the brain.")
            raise ConflictError(problem, NextStep("switch_or_move", location=wanted.address))
        if current and wanted.is_same(in_use) and saved.assume_private:
            wanted = wanted._replace(assume_private=True)
        found(self._repository(wanted), create=create, starter=starter)
        self.location, self._given = wanted, None
        if not variable:
            self._remember(wanted)

    def move(self, text: str, via: Via, *, create: bool, **access: Any) -> Moved:
        from cyberbrain.admin.move import move
        from cyberbrain.recall.usage import Usage

        access["api_url"] = access["api_url"] or self.settings.api_url
        old, new = self.own, self._repository(Location.parse(text, **access))
        if new.location.is_same(old.location):
            raise InputError("The brain is already there.")
        self._refuse_if_in_use(new.location)
        moved = move(old, new, via, create=create)
        Usage(old.local_folder).copy_to(new.local_folder)
        if self._name:
            with Settings.changing(self.home) as self.settings:
                self.settings.mounts.setdefault(self._name, {}).update(_saved_form(new.location))
        elif os.environ.get(_VARIABLE):
            self.reporter.warn(f"{_VARIABLE} still names the old brain. Change it.")
        elif self._given:
            self._given = new.location.address
        else:
            self._remember(new.location)
        self.location = new.location
        return moved

    def mount(
        self, name: str, text: str, projects: Sequence[str], always: bool, **access: Any
    ) -> str:
        """Returns the mount's head. Mounting the same brain again changes its options."""
        if name == OWN:
            raise InputError(f"`{OWN}` is your own brain. Choose another name, such as team.")
        if not re.fullmatch(r"[a-z][a-z0-9-]{0,31}", name):
            raise InputError(
                "A mount's name is lower-case letters, digits and hyphens, such as team."
            )
        access["api_url"] = access["api_url"] or self.settings.api_url
        location = Location.parse(text, **access)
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
        with repository.snapshot() as snapshot, Settings.changing(self.home) as self.settings:
            options = {"projects": list(projects), "always": always}
            self.settings.mounts[name] = _saved_form(location) | options
            return snapshot.commit

    def unmount(self, name: str) -> None:
        """Forget the mount, and delete this machine's index of it."""
        import shutil

        repository = self.mounted(name)
        with Settings.changing(self.home) as self.settings:
            self.settings.mounts.pop(name, None)
        shutil.rmtree(repository.index_file.parent, ignore_errors=True)

    def start_dream_if_due(self, *, run_ended: bool = False, approved: int = 0) -> bool:
        """Only the person's own brain dreams unasked. This never waits, and never fails."""
        is_on = self.settings.auto_dream and os.environ.get("CYBERBRAIN_AUTO_DREAM") != "0"
        if not is_on or self._name:
            return False
        from cyberbrain.dream.schedule import start_if_due

        with suppress(CyberBrainError):
            return start_if_due(self.own, run_ended=run_ended, approved=approved)
        return False

    def refresh(self) -> None:
        """Follow a `move` or `mount` by another process, so that no write goes astray."""
        if (settings := Settings.load(self.home)) != self.settings:
            self.settings = settings
            vars(self).pop("location", None)

    def rest(self) -> None:
        """Between verbs no Git process runs, and no temporary copy of a remote brain exists."""
        for repository in self._repositories.values():
            repository.store.close()

    def close(self) -> None:
        for repository in self._repositories.values():
            repository.close()

    def _repository(self, location: Location) -> Repository:
        if location not in self._repositories:
            on_disk = (os.environ.get("CYBERBRAIN_INDEX") or self.settings.index) != "memory"
            self._repositories[location] = Repository(
                location, self.home, self.reporter, index_on_disk=on_disk
            )
        return self._repositories[location]

    def _mount_location(self, name: str) -> Location:
        if not (saved := self.settings.mounts.get(name)):
            raise NotFoundError(f"No brain is mounted as {name[:40]!r}.", NextStep("list_mounts"))
        return Location.parse(
            str(saved.get("location", "")),
            api_url=saved.get("api_url"),
            assume_private=bool(saved.get("assume_private")),
        )

    def _refuse_if_in_use(self, location: Location, but: str | None = None) -> None:
        used = {mount.name: mount.repository for mount in self.mounts} | {OWN: self.own}
        for name, repository in used.items():
            if name != but and repository.location.is_same(location):
                raise ConflictError(f"That is the brain `{name}`, which is already in use here.")

    def _remember(self, location: Location) -> None:
        if not _saved_form(location).items() <= vars(self.settings).items():
            with Settings.changing(self.home) as self.settings:
                vars(self.settings).update(_saved_form(location))


def _saved_form(location: Location) -> dict[str, Any]:
    return {
        "location": location.address,
        "api_url": location.api_url,
        "assume_private": location.assume_private,
    }
