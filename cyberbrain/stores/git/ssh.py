"""Lets Git commands share one SSH connection, which saves each of them seven round trips."""

from __future__ import annotations

import os
import re
import shlex
import socket
import subprocess
import sys
import zlib
from pathlib import Path

from cyberbrain import log
from cyberbrain.home import private_folder

IDLE_SECONDS = 30 * 60
# A connection that died, as when a laptop slept, would hang its users until this notices.
_KEEP_ALIVE = ("ServerAliveInterval=10", "ServerAliveCountMax=2")
_PROBE_SECONDS = 5
_SSH_URL = re.compile(r"(?:git\+)?(ssh://[^/]+)/.*|([^/:]+):(?!//|:).*")
_FILE_READ = re.compile(r"^debug1: Reading configuration data (.+)$", re.MULTILINE)
_OPT_OUT = re.compile(
    r"""^\s*Control(Master|Path|Persist)[\s=]+"?(no|false|none)\b""", re.IGNORECASE | re.MULTILINE
)


def ssh_destination(url: str) -> str | None:
    """Return the server of an SSH address, as `ssh` takes it, or None for any other address."""
    match = _SSH_URL.fullmatch(url)
    return match and (match[1] or match[2])


def sharing_command(command: str, destination: str, folder: Path) -> str | None:
    """Return `command` with options that share its connection through a socket in `folder`.

    None means that the client cannot share, or that the user's own settings deal with sharing.
    """
    if sys.platform == "win32":
        return None
    try:
        settings = _settings_if_sharing_is_open(shlex.split(command), destination)
        if settings is None:
            return None
        # Another key or account must not get this connection.
        path = private_folder(folder) / f"ssh-{zlib.crc32(settings):08x}"
        _check_socket_fits(path)
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        log.debug(__name__, "SSH connections are not shared: %r", error)
        return None
    escaped = str(path).replace("%", "%%")
    options = ("ControlMaster=auto", f'ControlPath="{escaped}"', f"ControlPersist={IDLE_SECONDS}")
    return f"{command} {shlex.join(f'-o{option}' for option in (*options, *_KEEP_ALIVE))}"


def _settings_if_sharing_is_open(command: list[str], destination: str) -> bytes | None:
    """Return OpenSSH's settings for the server, unless they turn sharing on or off."""
    if not command or Path(command[0]).name != "ssh":
        return None
    probe = subprocess.run(
        [*command, "-v", "-G", "--", destination],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=_PROBE_SECONDS,
        check=True,
    )
    if b"\ncontrolpath " in probe.stdout:
        return None
    # The output does not tell an explicit "no" from the default, so the files are searched.
    files = _FILE_READ.findall(os.fsdecode(probe.stderr))
    texts = [Path(file.strip()).read_text("utf-8", "replace") for file in files]
    texts += [word.removeprefix("-o") for word in command]
    if any(_OPT_OUT.search(text) for text in texts):
        return None
    return probe.stdout


def _check_socket_fits(path: Path) -> None:
    """Raise `OSError` if the path is too long, or takes no socket. SSH would give up altogether."""
    # SSH first binds a name that is 17 characters longer.
    trial = path.with_name(f"{path.name}.{os.urandom(8).hex()}")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(trial))
    trial.unlink()
