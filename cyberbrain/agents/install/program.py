"""How a host starts this installation of CyberBrain, and with which variables."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

_ALWAYS_FORWARDED = ("CYBERBRAIN_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN", "SSH_AUTH_SOCK")
_FORWARDED_IF_SET = (
    "CYBERBRAIN_LOCATION",
    "CYBERBRAIN_GITHUB_API",
    "CYBERBRAIN_AUTO_DREAM",
    "GH_CONFIG_DIR",
    "HTTPS_PROXY",
    "NO_PROXY",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
)


@dataclass(frozen=True)
class Program:
    """An absolute command, since a host that is started from a desktop has another `PATH`."""

    words: tuple[str, ...]
    home: str | None = None
    variables: tuple[str, ...] = _ALWAYS_FORWARDED

    @classmethod
    def find(cls) -> Program:
        """Describe the running installation."""
        home = None
        if os.environ.get("CYBERBRAIN_HOME"):
            home = Path(os.environ["CYBERBRAIN_HOME"]).expanduser().absolute().as_posix()
        also_forwarded = tuple(name for name in _FORWARDED_IF_SET if os.environ.get(name))
        return cls(_own_command(), home, _ALWAYS_FORWARDED + also_forwarded)

    @property
    def spellings(self) -> list[tuple[str, ...]]:
        """Return the ways to call the program: by name, by its path, and by a link's target."""
        spellings = [("cyberbrain",), self.words]
        if len(self.words) == 1:
            spellings.append((Path(self.words[0]).resolve().as_posix(),))
        return list(dict.fromkeys(spellings))

    def command(self, *arguments: str) -> list[str]:
        command = [*self.words, *arguments]
        if self.home:
            command += ["--home", self.home]
        return command

    def shell_line(self, *arguments: str, powershell: bool = False) -> str:
        """Return the command quoted for a shell."""
        words = self.command(*arguments)
        if not (powershell and sys.platform == "win32"):
            return shlex.join(words)
        return "& " + " ".join(map(_quote_for_powershell, words))


def _quote_for_powershell(word: str) -> str:
    if shlex.quote(word) == word:
        return word
    return "'" + word.replace("'", "''") + "'"


def drop_unset_variables() -> None:
    """Forget variables that a host was to forward but lacked: they arrive empty or unexpanded."""
    for name in _ALWAYS_FORWARDED + _FORWARDED_IF_SET:
        if re.fullmatch(rf"(\$?\{{(env:)?{name}(:-)?\}})?", os.environ.get(name, "")):
            os.environ.pop(name, None)


def _own_command() -> tuple[str, ...]:
    scripts = (sysconfig.get_path("scripts"), str(Path(sys.argv[0]).parent))
    script = shutil.which("cyberbrain", path=os.pathsep.join(scripts))
    if script is None:
        return (Path(sys.executable).as_posix(), "-P", "-m", "cyberbrain")
    # A link on the PATH outlives upgrades that move the installation itself.
    linked = shutil.which("cyberbrain")
    if linked and Path(linked).samefile(script):
        script = linked
    return (Path(script).absolute().as_posix(),)
