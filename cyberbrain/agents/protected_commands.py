"""The commands that are the person's to run, which every host is told to ask about."""

from __future__ import annotations

import re

# `setup` can take these very rules out, and a leading `--brain` would hide any command from them.
DECIDING = (
    "approve",
    "reject",
    "review",
    "teach",
    "edit",
    "retire",
    "rescope",
    "revert",
    "dismiss",
    "import",
    "policy",
    "move",
    "share",
    "mount",
    "unmount",
    "init --switch",
    "config",
    "noise",
    "off",
    "on",
    "doctor --fix",
    "ui",
    "setup",
    "--brain",
)
# For hosts that match only a command's start, where a flag could come after any other option.
PREFIXES = tuple(command.split()[0] for command in DECIDING)
REASON = "This command changes what CyberBrain tells your agents, so it needs your consent."
# For a host whose hooks cannot ask.
DENIAL = (
    "This command changes what CyberBrain tells the user's agents, so it is the user's to run. "
    "Show it to them, to run in their own terminal."
)

_ANY = "|".join(command.replace(" ", r"\s[^;&|\n]{0,200}?") for command in DECIDING)
_DECIDES = rf"""(?i)\bcyberbrain(?:\.exe)?["']?\s+["']?(?:{_ANY})(?![\w-])"""


def decides(command_line: str) -> bool:
    """Return whether any part of a shell command runs a deciding command. In doubt, yes."""
    return re.search(_DECIDES, command_line.replace("\\\n", " ")) is not None
