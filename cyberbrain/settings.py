"""This machine's folders and settings, and how its small files are written. Never a token."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from cyberbrain import log
from cyberbrain.errors import InputError, StoreError


class Home(NamedTuple):
    """The folders for settings, for data that cannot be rebuilt, and for caches."""

    config: Path
    data: Path
    cache: Path

    @classmethod
    def find(cls, folder: str | os.PathLike[str] | None = None) -> Home:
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


@dataclass
class Settings:
    """What `settings.json` holds."""

    location: str | None = None
    api_url: str | None = None
    assume_private: bool = False
    index: str = "disk"
    auto_dream: bool = True
    eagerness: str = "normal"
    hook_timeout: float = 3
    sub_agents: bool = True
    model_url: str | None = None
    model_name: str | None = None
    model_key_variable: str | None = None
    model_command: list[str] = field(default_factory=list)
    model_timeout: float = 60
    # By name: `location`, and optionally `api_url`, `assume_private`, `projects` and `always`.
    mounts: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def load(cls, home: Home) -> Settings:
        """Read the settings. Raises `InputError` for a value of the wrong type."""
        stored = _read_settings(home.settings_file)
        settings = cls()
        for key in stored:
            if key != key.lower() and key.lower() in asdict(settings):
                raise InputError(
                    f"`{key}` in {home.settings_file} must be in lower case. Correct it."
                )
        for key, default in asdict(cls()).items():
            value = stored.get(key)
            if value is None:
                continue
            if not isinstance(value, _ACCEPTED_TYPES.get(type(default), type(default))):
                raise InputError(
                    f"`{key}` in {home.settings_file} has the wrong type. Correct or remove it."
                )
            setattr(settings, key, value)
        for name, mount in settings.mounts.items():
            if not _is_mount(mount):
                raise InputError(
                    f"The mount `{name}` in {home.settings_file} needs a `location`, and any "
                    "`projects` as a list. Correct or remove it."
                )
        return settings

    @property
    def index_on_disk(self) -> bool:
        """Whether the index may be stored. An unknown value is refused: it may mean `memory`."""
        place = (os.environ.get("CYBERBRAIN_INDEX") or self.index).strip().lower()
        if place not in ("disk", "memory"):
            raise InputError(
                "`index` in settings.json, or CYBERBRAIN_INDEX, must be disk or memory. Correct it."
            )
        return place == "disk"

    @classmethod
    @contextmanager
    def changing(cls, home: Home) -> Iterator[Settings]:
        """Yield the current settings under a lock, and save them afterwards."""
        from filelock import FileLock

        try:
            with FileLock(private_folder(home.config) / "settings.lock", mode=0o600):
                settings = cls.load(home)
                yield settings
                settings.save(home)
        except OSError as error:
            raise StoreError(
                f"Cannot write {home.settings_file}: {error.strerror}. Point CYBERBRAIN_HOME at a "
                "writable folder, or name the brain in CYBERBRAIN_LOCATION."
            ) from error

    def save(self, home: Home) -> None:
        """Write what differs from the defaults, keeping keys that a newer release added."""
        defaults = asdict(Settings())
        stored = _read_settings(home.settings_file)
        for key, value in asdict(self).items():
            stored.pop(key, None)
            if value != defaults[key]:
                stored[key] = value
        write_private(home.settings_file, json.dumps(stored, indent=2, ensure_ascii=False))


def _is_mount(mount: object) -> bool:
    if not isinstance(mount, dict):
        return False
    projects = mount.get("projects", [])
    if not isinstance(projects, list):
        return False
    texts = [mount.get("location") or None, mount.get("api_url") or "", *projects]
    return all(isinstance(text, str) for text in texts)


# The types that a setting takes, where they differ from the type of its default.
_ACCEPTED_TYPES: dict[type, type | tuple[type, ...]] = {type(None): str, int: (int, float)}


def _read_settings(path: Path) -> dict[str, Any]:
    try:
        stored = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise StoreError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    except ValueError:
        stored = None
    if not isinstance(stored, dict):
        raise InputError(
            f"{path} is not a JSON object. Correct it, or delete it and run `cyberbrain init`."
        )
    return stored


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
