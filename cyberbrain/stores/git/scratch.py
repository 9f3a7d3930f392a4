"""Owner-only temporary folders that do not outlast their process, even one that is killed."""

from __future__ import annotations

import os
import shutil
import stat
import sys
import tempfile
import time
import weakref
from contextlib import suppress
from pathlib import Path

from cyberbrain.errors import StoreError

_PREFIX = "cyberbrain-git-"
_CLAIM = "in-use"
# A new folder is unclaimed for an instant, during which it holds nothing.
_UNCLAIMED_SECONDS = 60


class ScratchFolder:
    """A folder that exists until `remove` is called or the object is dropped."""

    def __init__(self) -> None:
        sweep()
        try:
            self.path = Path(tempfile.mkdtemp(prefix=_PREFIX))
            claim = _claim(self.path)
        except OSError as error:
            raise StoreError(
                f"Cannot make a temporary folder ({error.strerror}). Point TMPDIR at a writable "
                "one."
            ) from None
        self.remove = weakref.finalize(self, _release, self.path, claim)


def sweep() -> None:
    """Remove this user's folders whose process is gone."""
    with suppress(OSError):
        for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
            with suppress(OSError):  # It is in use, or someone else was quicker.
                _remove_if_abandoned(folder)


if sys.platform == "win32":

    def _claim(folder: Path) -> int:
        return os.open(folder / _CLAIM, os.O_CREAT | os.O_WRONLY)

    def _check_released(claim: Path) -> None:
        claim.unlink()  # Windows refuses while a process has it open.

else:
    import fcntl

    def _claim(folder: Path) -> int:
        # It gets its name once it is locked, so that no sweeper finds it free.
        descriptor, draft = tempfile.mkstemp(dir=folder)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        Path(draft).rename(folder / _CLAIM)
        return descriptor

    def _check_released(claim: Path) -> None:
        with claim.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove_if_abandoned(folder: Path) -> None:
    status = folder.lstat()
    is_foreign = sys.platform != "win32" and status.st_uid != os.getuid()
    if is_foreign or not stat.S_ISDIR(status.st_mode):
        return
    try:
        _check_released(folder / _CLAIM)
    except FileNotFoundError:
        if time.time() - status.st_mtime < _UNCLAIMED_SECONDS:
            return
    _remove(folder)


def _release(folder: Path, claim: int) -> None:
    os.close(claim)
    _remove(folder)


def _remove(folder: Path) -> None:
    if sys.platform == "win32":  # There, Git's read-only packs cannot be deleted as they are.
        for file in folder.rglob("*"):
            with suppress(OSError):
                file.chmod(stat.S_IWRITE)
    shutil.rmtree(folder, ignore_errors=True)
