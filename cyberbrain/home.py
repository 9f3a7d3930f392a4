"""This machine's folders, and how its small files are written."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple, Self

from cyberbrain import log


class Home(NamedTuple):
    """The folders for settings, for data that cannot be rebuilt, and for caches."""

    config: Path
    data: Path
    cache: Path

    @classmethod
    def find(cls, folder: str | os.PathLike[str] | None = None) -> Self:
        """Use `folder` or `CYBERBRAIN_HOME` for everything, else the platform's folders."""
        folder = folder or os.environ.get("CYBERBRAIN_HOME")
        if folder:
            root = Path(folder).expanduser().absolute()
            return cls(root, root, root / "cache")
        import platformdirs

        folders = platformdirs.PlatformDirs("cyberbrain", appauthor=False)
        return cls(folders.user_config_path, folders.user_data_path, folders.user_cache_path)

    @property
    def settings_file(self) -> Path:
        return self.config / "settings.json"

    @property
    def embedded_brain(self) -> Path:
        return self.data / "brain.git"

    @property
    def variables(self) -> dict[str, str]:
        """The environment in which another process finds these folders."""
        is_one_folder = self.config == self.data == self.cache.parent
        return {"CYBERBRAIN_HOME": str(self.data) if is_one_folder else ""}


def private_folder(path: Path) -> Path:
    """Make the folder and any missing parents, for the owner only."""
    if not path.is_dir():
        private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def private_file(path: Path) -> Path:
    """Make sure that the file exists, for the owner only, before another library opens it."""
    if not path.exists():
        private_folder(path.parent)
        path.touch(mode=0o600)
    return path


def write_atomically(path: Path, data: bytes, *, mode: int = 0o600, sync: bool = True) -> None:
    """Replace the file in one step, so that no reader sees half of it.

    `sync` waits until the data is on the disk, so that a crash cannot leave the file empty.
    """
    temporary = path.with_name(f".{path.name}.{os.urandom(6).hex()}")
    try:
        temporary.touch(mode=0o600)
        with temporary.open("wb") as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        temporary.chmod(mode)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_private(path: Path, text: str, *, sync: bool = True) -> None:
    """Write text and a final newline atomically, for the owner only."""
    private_folder(path.parent)
    write_atomically(path, text.encode() + b"\n", sync=sync)


def read_state(path: Path) -> dict[str, Any]:
    """Read a small JSON file that is safe to lose. A missing or damaged one is empty."""
    try:
        state = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        log.debug(__name__, "ignored %s: %s", path, type(error).__name__)
        return {}
    return state if isinstance(state, dict) else {}


def write_state(path: Path, state: dict[str, Any]) -> bool:
    """Write a file for `read_state`. False means that the home folder is full or read-only."""
    try:
        write_private(path, json.dumps(state), sync=False)
    except OSError as error:
        log.debug(__name__, "did not write %s: %s", path, error.strerror)
        return False
    return True
