import subprocess
import sys

import pytest

from cyberbrain.agents.hook.message import RULE_NOTICE
from tests.agents.test_hook import prompt, told

RULE = "From now on, install with pnpm."


@pytest.mark.parametrize("text", [RULE, "以后安装依赖都用 pnpm"])
def test_a_rule_gets_one_line_once_and_nothing_is_stored(text, brain, home):
    line = told(prompt(text))

    assert RULE_NOTICE in line and "\n" not in line
    assert told(prompt(text)) == ""
    assert RULE_NOTICE in told(prompt("Never force-push to main."))
    assert brain.waiting() == 0
    assert not any(b"pnpm" in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "fields",
    [
        prompt("no, the other file"),
        prompt("Why does it always fail?"),
        prompt(f"<task-notification>{RULE}</task-notification>"),
        prompt(RULE, agent_id="sub"),
    ],
    ids=["one-off", "question", "notification", "sub-agent"],
)
def test_what_is_not_the_persons_rule_gets_none(fields, brain):
    assert told(fields) == ""


def test_a_prompt_without_a_cue_loads_only_the_cues():
    program = (
        "import sys; from cyberbrain.corrections import states_a_rule;"
        "states_a_rule('Run the tests, please.'); print(*sys.modules)"
    )

    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()

    assert "cyberbrain.corrections.rules" not in loaded
