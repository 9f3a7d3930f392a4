"""A person's machine in a temporary folder: a home, a brain, a project and one real host."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests.hosts.drivers import TOOLS
from tests.hosts.model import Turn
from tests.support.tools import git

PROJECT = "acme/shop"
_RUN_SECONDS = 240


class Machine:
    def __init__(self, folder, driver, model):
        self.folder = folder
        self.driver = driver
        self.model = model
        self.home = folder / "home"
        self.project = folder / "shop"
        # Installers such as pipx put a link on the PATH.
        self.link = folder / "bin" / "cyberbrain"
        self.target = Path(sys.executable).with_name("cyberbrain")
        for path in (self.home, self.project, self.link.parent, folder / "tmp"):
            path.mkdir(parents=True, exist_ok=True)
        if not self.link.exists():
            self.link.symlink_to(self.target)
            git(self.project, "init")
            git(self.project, "remote", "add", "origin", f"https://git.invalid/{PROJECT}.git")
        self.own_files = self._write_own_files()

    @property
    def environment(self):
        """All that a program here is given. Nothing is inherited."""
        return {
            "HOME": str(self.home),
            "CYBERBRAIN_HOME": str(self.folder / "cyberbrain"),
            "TMPDIR": str(self.folder / "tmp"),
            "CLAUDE_CODE_TMPDIR": str(self.folder / "tmp"),
            "PATH": f"{self.link.parent}:{TOOLS / 'bin'}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "SHELL": "/bin/bash",
            "DO_NOT_TRACK": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "NODE_COMPILE_CACHE": str(TOOLS / "compile-cache"),
            **self.driver.variables(self.model.url),
        }

    def cyberbrain(self, *arguments):
        """Run a command as the person, and return its JSON."""
        code, output, errors = self._run([self.link, *arguments, "--json"])
        assert code == 0, output + errors
        return json.loads(output)

    def create_brain(self):
        self.cyberbrain("init", "--yes")
        self.cyberbrain("config", "auto-dream", "off")
        # For a busy machine. The hosts themselves give a hook 10 seconds.
        self.cyberbrain("config", "hook-timeout", "9")

    def teach(self, *memories):
        """Approve these memories, each a dictionary of fields."""
        file = self.folder / "memories.jsonl"
        file.write_text("\n".join(map(json.dumps, memories)), encoding="utf-8")
        self.cyberbrain("import", file, "--approve", "--yes")

    def set_up(self):
        self.cyberbrain("setup", self.driver.agent, "--yes")

    def say(self, prompt, *steps, flags=(), task=None, overflows=False):
        """Run the host with one prompt, while the model makes the calls of each step in turn.

        `task` and `overflows` are those of `Turn`.
        """
        turn = Turn(prompt, list(steps), task, list(self.driver.sub_agent_steps), overflows)
        self.model.play(turn)
        turn.output = self.run_host(*self.driver.arguments(prompt, flags))
        assert turn.requests, f"No request reached the model.\n{turn.output}"
        return turn

    def compact(self):
        """Make the host compact its latest conversation, in mid-turn if it can. Return the turn."""
        driver = self.driver
        if driver.compact_prompt:
            turn = Turn(driver.compact_prompt)
            self.model.play(turn)
            turn.output = self.run_host(*driver.arguments(turn.prompt, driver.resume))
            return turn
        flags = (*driver.resume, *driver.allow_shell)
        step = {"wait": driver.shell("true")}
        return self.say("Carry on", step, flags=flags, overflows=True)

    def run_host(self, *arguments):
        """Run the host and return what it printed. Some exit with 1 after a refused call."""
        _, output, errors = self._run([TOOLS / "bin" / self.driver.program, *arguments])
        return output + errors

    def _run(self, command):
        # Files, not pipes, which a helper that outlives the host would hold open.
        output, errors = self.folder / "stdout", self.folder / "stderr"
        with output.open("wb") as stdout, errors.open("wb") as stderr:
            process = subprocess.Popen(
                list(map(str, command)),
                cwd=self.project,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        try:
            code = process.wait(_RUN_SECONDS)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        return code, output.read_text("utf-8", "replace"), errors.read_text("utf-8", "replace")

    def _write_own_files(self):
        written = {}
        for name, content in self.driver.files(self.model.url, self.project).items():
            path = self.home / name
            path.parent.mkdir(parents=True, exist_ok=True)
            written[path] = content if isinstance(content, str) else json.dumps(content, indent=2)
            path.write_text(written[path], encoding="utf-8")
        return written
