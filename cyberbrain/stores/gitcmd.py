"""The environment in which Git runs: no inherited `GIT_*` variable, and no personal setting."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from cyberbrain.errors import StoreError

ISOLATED = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    # Git 3 has other defaults, and hosts and our own ref reader need these.
    "GIT_DEFAULT_HASH": "sha1",
    "GIT_DEFAULT_REF_FORMAT": "files",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_TERMINAL_PROMPT": "0",
}


class GitMissingError(StoreError):
    def __init__(self) -> None:
        super().__init__("Git is not on the PATH. Install it (https://git-scm.com) and try again.")


def find_program(name: str) -> str | None:
    """Find a program in the PATH's absolute folders.

    Given a bare name, Windows first tries the working folder, which may be a stranger's project.
    """
    suffix = ".exe" if sys.platform == "win32" else ""
    for folder in os.get_exec_path():
        program = Path(folder.strip('"'), name + suffix)
        if program.is_absolute() and os.access(program, os.X_OK) and program.is_file():
            return str(program)
    return None


def git_program() -> str:
    program = find_program("git")
    if not program:
        raise GitMissingError
    return program


def environment(variables: Mapping[str, str] = ISOLATED) -> dict[str, str]:
    """Copy this process's environment, with `variables` in place of all `GIT_*` ones."""
    kept = {key: value for key, value in os.environ.copy().items() if not key.startswith("GIT_")}
    return {**kept, **variables}


def inherited(prefixes: tuple[str, ...]) -> dict[str, str]:
    """Return this process's variables whose names start with one of `prefixes`."""
    return {key: value for key, value in os.environ.copy().items() if key.startswith(prefixes)}


def config_variables(settings: Mapping[str, str]) -> dict[str, str]:
    """Encode Git settings as environment variables, which process listings do not show."""
    variables = {"GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, value) in enumerate(settings.items()):
        variables[f"GIT_CONFIG_KEY_{number}"] = key
        variables[f"GIT_CONFIG_VALUE_{number}"] = value
    return variables
