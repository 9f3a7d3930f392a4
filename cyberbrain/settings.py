"""This machine's settings. Never a token."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, Self

from cyberbrain.errors import InputError, StoreError
from cyberbrain.home import Home, private_folder, write_private


@dataclass
class Settings:
    """What `settings.json` holds."""

    location: str | None = None
    api_url: str | None = None
    assume_private: bool = False
    # The Enterprise servers that `--api-url` added. They never get github.com's token.
    unpaired_servers: list[str] = field(default_factory=list)
    index: str = "disk"
    auto_dream: bool = True
    eagerness: str = "normal"
    hook_timeout: float = 3
    sub_agents: bool = True
    notices: bool = True
    # Absolute folders, and names of projects.
    hooks_off_in: list[str] = field(default_factory=list)
    # Those that the person writes prompts in. If empty, those of the memories are taken.
    languages: list[str] = field(default_factory=list)
    # What the page's switch was last set to. Without it, the page follows the browser.
    page_language: str | None = None
    model_agent: str | None = None
    model_url: str | None = None
    model_name: str | None = None
    model_key_variable: str | None = None
    model_command: list[str] = field(default_factory=list)
    model_timeout: float = 60
    # By name: `location`, and optionally `api_url`, `assume_private`, `projects`, `always` and
    # `share`, which is a standing order's `projects`, `tags` and `anonymous`.
    mounts: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def load(cls, home: Home) -> Self:
        """Read the settings. Raises `InputError` for a value of the wrong type."""
        stored = _read_settings(home.settings_file)
        settings = cls()
        for key in stored:
            if key != key.lower() and key.lower() in vars(settings):
                raise InputError(
                    f"`{key}` in {home.settings_file} must be in lower case. Correct it."
                )
        for key, default in vars(cls()).items():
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
                    "`projects` or `tags` as lists. Correct or remove it."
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
    def changing(cls, home: Home) -> Iterator[Self]:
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
        defaults = vars(Settings())
        stored = _read_settings(home.settings_file)
        for key, value in vars(self).items():
            stored.pop(key, None)
            if value != defaults[key]:
                stored[key] = value
        write_private(home.settings_file, json.dumps(stored, indent=2, ensure_ascii=False))


def _is_mount(mount: object) -> bool:
    if not isinstance(mount, dict):
        return False
    projects = mount.get("projects", [])
    share = mount.get("share", {})
    if not isinstance(share, dict):
        return False
    lists = [projects, share.get("projects", []), share.get("tags", [])]
    if not all(isinstance(names, list) for names in lists):
        return False
    texts = [mount.get("location") or None, mount.get("api_url") or "", *chain(*lists)]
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
