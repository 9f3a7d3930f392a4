"""What setup writes is run as each host would run it."""

import json
import shutil
import subprocess

import pytest

from cyberbrain.cli.commands.setup import run_setup
from cyberbrain.hosts.places import locate
from cyberbrain.hosts.table import HOSTS
from tests.support.tools import require

LESSON = "Deploys need the VPN."
OPENCODE = """
const plugin = (await import(process.argv[1])).default;
const one = await plugin.server({ directory: process.cwd() });
const first = { system: [] };
await one["chat.message"]({ sessionID: "1" }, { parts: [{ type: "text", text: "deploy it" }] });
await one["chat.message"]({ sessionID: "1" }, { parts: [{ type: "text", text: "deploy again" }] });
await one["experimental.chat.system.transform"]({ sessionID: "1" }, first);

const two = {};
const hook = (name, handler) => (two[name] = handler);
await plugin.setup({ location: { directory: "." }, session: { hook } });
const second = { sessionID: "2", system: [] };
await two.prompt({ sessionID: "2", prompt: { text: "deploy it" } });
await two.context(second);
console.log(JSON.stringify([first.system, second.system.map((part) => part.text)]));
"""


@pytest.fixture
def wire(brain, monkeypatch):
    """Set a host up, then lose CYBERBRAIN_HOME, as a host that starts from a desktop does."""
    brain.teach(LESSON, triggers=["deploy"])

    def wire(agent):
        run_setup([agent])
        monkeypatch.delenv("CYBERBRAIN_HOME")
        return locate(HOSTS[agent], HOSTS[agent].hooks.file)

    return wire


@pytest.mark.parametrize(
    ("agent", "event"),
    [
        ("claude-code", "UserPromptSubmit"),
        ("cursor", "beforeSubmitPrompt"),
        ("copilot", "userPromptTransformed"),
    ],
)
def test_the_written_hook_serves_memories(wire, agent, event):
    (entry,) = json.loads(wire(agent).read_text())["hooks"][event]
    fields = {"prompt": "deploy it"} | ({} if agent == "copilot" else {"hook_event_name": event})

    command = entry.get("hooks", [entry])[0]["command"]

    assert LESSON in subprocess.check_output(
        ["sh", "-c", command], input=json.dumps(fields), text=True
    )


def test_the_opencode_plugin_serves_memories_once_in_both_generations(wire, tmp_path):
    node = require(shutil.which("node"), "Node.js")
    module = tmp_path / "plugin.mjs"
    shutil.copy(wire("opencode"), module)

    output = subprocess.check_output([node, "--input-type=module", "-e", OPENCODE, module.as_uri()])

    for (text,) in json.loads(output):
        assert LESSON in text


def test_at_a_terminal_setup_shows_the_diff_and_asks(cli, home):
    with cli.terminal("setup", "cursor") as terminal:
        terminal.expect("beforeShellExecution")
        terminal.expect("Change 2 files")
        terminal.sendline("n")
    assert not (home / ".cursor").exists()

    report = cli.json("setup", "cursor")

    assert (report["applied"], len(report["changes"])) == (True, 2)
