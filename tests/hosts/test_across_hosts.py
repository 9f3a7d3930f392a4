from tests.hosts.drivers import DRIVERS
from tests.hosts.machine import Machine

LESSON = "Before you restore a backup, pause the quillfeather worker."
PROMPT = "Please restore a backup of the orders table"


def test_a_lesson_from_claude_code_reaches_codex_once_it_is_approved(model, tmp_path):
    claude = Machine(tmp_path, DRIVERS["claude-code"], model)
    codex = Machine(tmp_path, DRIVERS["codex"], model)
    claude.create_brain()
    claude.set_up()
    codex.set_up()

    proposal = claude.driver.mcp("propose", summary=LESSON, triggers=["restore a backup"])
    claude.say("Remember what went wrong today", {"propose": proposal})
    assert codex.say(PROMPT).first.count(LESSON) == 0

    claude.cyberbrain("approve", "--all", "--yes")
    assert codex.say(PROMPT).first.count(LESSON) == 1
