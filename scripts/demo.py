"""Runs the real loop in a throwaway brain, and shows each command with what it prints."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import chdir


def run(*arguments, stdin=""):
    print(f"\n$ cyberbrain {shlex.join(arguments)}", flush=True)
    command = [sys.executable, "-m", "cyberbrain", *arguments]
    subprocess.run(command, input=stdin.encode(), stderr=subprocess.STDOUT, check=True)


def step(text):
    print(f"\n# {text}", end="")


def loop():
    step("Make a brain, and teach it something.")
    run("init")
    sso = "To act as someone else, sign out at the SSO portal first."
    run("teach", sso, "--id", "switch-identity", "--tag", "qa-admin", "--yes")
    step("An agent learns the hard way. It can only propose, so nobody is served that yet.")
    pitfall = "Granting roles on staging needs the qa-admin account."
    options = ["--kind", "pitfall", "--tag", "qa-admin", "--trigger", "配权限", "--agent", "codex"]
    run("propose", pitfall, "--id", "staging-roles", *options)
    run("catalog", "grant a role on staging")
    step("You approve it, in one commit.")
    run("review")
    run("approve", "--all", "--yes")
    step("Now every agent gets it, in English or Chinese, with a clue that shares a tag.")
    run("recall", "grant a role on staging")
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "demo", "prompt": "怎么配权限"}
    run("hook", "claude-code", stdin=json.dumps(prompt))
    step("When nothing applies, it stays quiet.")
    run("catalog", "write a haiku about autumn")
    run("log")


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name in [name for name in os.environ if name.startswith("CYBERBRAIN_")]:
            del os.environ[name]
        os.environ.update(HOME=folder, CYBERBRAIN_HOME=folder, CYBERBRAIN_AUTO_DREAM="0")
        loop()
