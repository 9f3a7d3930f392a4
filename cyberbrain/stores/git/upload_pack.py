"""Gets single files from a stock SSH server, which would otherwise send a whole commit.

Such a server has filters off, and speaks a protocol that serves no file by its SHA. An
account with a shell can turn both on for its own fetch, with Git's `--upload-pack`.
"""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from pathlib import Path

from cyberbrain.home import read_state, write_state
from cyberbrain.stores.git.watchdog import GitResult

_SELECTIVE = "git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack"
_LIMITED = re.compile(r"filtering not recognized|request for unadvertised object")
_REFUSAL_SECONDS = 24 * 3600


class UploadPack:
    """Chooses the server's program. Ours is tried only once the usual one has proved limited."""

    def __init__(self, state_file: Path) -> None:
        self._state_file = state_file

    @property
    def is_selective(self) -> bool:
        """Whether the next fetch names our program."""
        after = read_state(self._state_file).get("selective_after")
        return isinstance(after, float) and after <= time.time()

    def run(self, fetch: Callable[[list[str]], GitResult]) -> GitResult:
        """Call `fetch` with the flags that suit this server, and learn from the result."""
        if self.is_selective:
            return self._run_selective(fetch)
        result = fetch([])
        if _LIMITED.search(result.stderr) and not read_state(self._state_file):
            self._use_selective_in(0)
            if result.status:
                return self._run_selective(fetch)
        return result

    def _run_selective(self, fetch: Callable[[list[str]], GitResult]) -> GitResult:
        result = fetch([f"--upload-pack={_SELECTIVE}"])
        if result.status:  # Hosts, and accounts with `git-shell`, run no other program.
            result = fetch([])
        if _LIMITED.search(result.stderr):
            self._use_selective_in(_REFUSAL_SECONDS)
        return result

    def _use_selective_in(self, seconds: float) -> None:
        write_state(self._state_file, {"selective_after": time.time() + seconds})
