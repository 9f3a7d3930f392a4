"""Every command is either asked about or known to decide nothing."""

import click
import pytest

from cyberbrain.agents.protected_commands import DECIDING, decides
from cyberbrain.cli import cli as group

# These only read, propose, or write outside the brain and its settings.
NOT_DECIDING = {
    "activity",
    *("catalog", "context", "recall", "read", "plan", "list", "status", "log", "diff"),
    *("propose", "learn", "scan", "dream", "enrich"),
    *("export", "completion", "hook", "mcp"),
}


def test_every_command_is_classed_as_deciding_or_not():
    commands = set(group.list_commands(click.Context(group)))
    deciding = {command.split()[0] for command in DECIDING if not command.startswith("-")}

    assert commands == deciding | NOT_DECIDING
    assert not deciding & NOT_DECIDING


@pytest.mark.parametrize("line", ["init --switch /other", "init /other --switch", "unmount team"])
def test_changing_which_brains_are_read_is_deciding(line):
    assert decides(f"cyberbrain {line}")


def test_a_plain_init_is_not_deciding():
    assert not decides("cyberbrain init && git switch main")
