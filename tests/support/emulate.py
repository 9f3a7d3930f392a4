"""Starts `emulate`, a GitHub emulator by other authors, as a second opinion beside our fake."""

import os
import secrets
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.tools import require

_HERE = Path(__file__).parent
_ENTRY = _HERE.parents[1] / ".tools/emulate/node_modules/emulate/dist/api.js"


@contextmanager
def emulated_github():
    """Yield the variables that point CyberBrain at it, as the user `me`."""
    node = require(_ENTRY.exists() and shutil.which("node"), "emulate")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = secrets.token_hex(20)
    with subprocess.Popen(
        [node, _HERE / "emulate.mjs", _ENTRY, str(port)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "EMULATE_TOKEN": token},
    ) as server:
        assert server.stdout.readline().strip() == b"ready"
        yield {
            "CYBERBRAIN_GITHUB_API": f"http://127.0.0.1:{port}",
            "CYBERBRAIN_GITHUB_TOKEN": token,
        }
