"""Runs the real command in a process of its own, as a user would."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

COMMAND = [sys.executable, "-m", "cyberbrain"]


class Cli:
    """`cli("teach", "...", "--yes")` checks the exit code and returns the finished process.

    `Cli(CYBERBRAIN_HOME=other)` is a second machine.
    """

    def __init__(self, **variables):
        self.variables = {name: str(value) for name, value in variables.items()}

    @property
    def env(self):
        return {**os.environ, **self.variables}

    def __call__(self, *arguments, code=0, stdin="", cwd=None):
        done = subprocess.run(
            [*COMMAND, *map(str, arguments)],
            input=stdin,
            cwd=cwd,
            env=self.env,
            capture_output=True,
            encoding="utf-8",
            timeout=180,
            check=False,
        )
        assert code in (None, done.returncode), done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        assert "This is a bug" not in done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def ids(self, *arguments, **options):
        return [item["id"] for item in self.json(*arguments, **options)["items"]]

    @contextmanager
    def terminal(self, *arguments, code=0):
        """A pexpect child on a real pseudo-terminal, without colour. It must end with `code`."""
        if os.name == "nt":
            pytest.skip("needs a POSIX pseudo-terminal")
        import pexpect

        child = pexpect.spawn(
            COMMAND[0],
            [*COMMAND[1:], *map(str, arguments)],
            env={"NO_COLOR": "1", **self.env},
            encoding="utf-8",
            timeout=60,
            dimensions=(50, 200),
        )
        try:
            yield child
            child.expect(pexpect.EOF)
            child.wait()
            assert child.exitstatus == code, child.before
        finally:
            child.close(force=True)
