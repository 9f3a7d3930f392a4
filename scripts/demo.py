"""Runs the real loop in a throwaway brain, and shows each command with what it prints."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import chdir
from textwrap import indent


def run(*arguments):
    print(f"\n$ cyberbrain {shlex.join(arguments)}", flush=True)
    command = [sys.executable, "-m", "cyberbrain", *arguments]
    subprocess.run(command, input=b"", stderr=subprocess.STDOUT, check=True)


def step(text):
    print(f"\n# {text}", end="")


def hook(action, event, **fields):
    """Send the hook an event as Claude Code does, and show what the model is given."""
    print(f"\n{action}")
    command = [sys.executable, "-m", "cyberbrain", "hook", "claude-code"]
    stdin = json.dumps({"hook_event_name": event, "session_id": "demo", **fields}).encode()
    output = subprocess.run(command, input=stdin, capture_output=True, check=True).stdout
    reply = json.loads(output or "{}").get("hookSpecificOutput", {})
    text = reply.get("additionalContext") or reply.get("permissionDecisionReason")
    print(indent(text or "(nothing)", "    "))


def prompt(text):
    hook(f"You say: {text}", "UserPromptSubmit", prompt=text)


def shell(line):
    hook(f"The agent runs: {line}", "PreToolUse", tool_name="Bash", tool_input={"command": line})


def failure(line, error):
    call = {"tool_name": "Bash", "tool_input": {"command": line}}
    hook(f"`{line}` fails: {error}", "PostToolUseFailure", **call, error=error)


def loop():
    step("Make a brain, and teach it something.")
    run("init")
    lease = "Others build on main, so push with --force-with-lease."
    run("teach", lease, "--id", "lease", "--command", "git push --force", "--interrupt", "--yes")
    step("An agent learns the hard way. It can only propose, so nobody is served that yet.")
    roles = "Granting roles on staging needs the qa-admin account."
    run("propose", roles, "--id", "staging-roles", "--trigger", "配权限", "--agent", "codex")
    vpn = "The registry answers only on the VPN."
    run("propose", vpn, "--id", "vpn", "--error", "no route to host", "--agent", "codex")
    prompt("grant a role on staging")
    step("You approve both, in one commit.")
    run("approve", "--all", "--yes")
    step("Now every agent is told when it matters, in English or Chinese, and not otherwise.")
    prompt("给新同事配权限")
    prompt("thanks, now ship it")
    step("It is reminded in mid-run, when a command fails.")
    failure("docker push shop", "dial tcp 10.0.4.7:443: connect: no route to host")
    step("A dangerous command is held once, and then goes through.")
    shell("git push --force origin main")
    shell("git push --force origin main")
    step("You can see what was served, and why.")
    run("activity")


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name in [name for name in os.environ if name.startswith("CYBERBRAIN_")]:
            del os.environ[name]
        os.environ.update(HOME=folder, CYBERBRAIN_HOME=folder, CYBERBRAIN_AUTO_DREAM="0")
        loop()
