"""`policy` (kept in the repository), `config` (kept on this machine) and `completion`."""

from __future__ import annotations

import json
from typing import Any

import click

from cyberbrain.cli import common
from cyberbrain.cli.output import print_json, say
from cyberbrain.domain.policy import APPROVALS, AUTO_APPROVALS
from cyberbrain.errors import InputError
from cyberbrain.settings import Home, Settings

_CONFIGURABLE = (
    "index",
    "auto-dream",
    "model-url",
    "model-name",
    "model-key-variable",
    "model-command",
    "model-timeout",
)


@click.command()
@click.argument("part", required=False, type=click.Choice(["auto-approve", "approval"]))
@click.argument(
    "values",
    nargs=-1,
    type=click.Choice([*AUTO_APPROVALS, "off", "none", *APPROVALS]),
    metavar="[VALUE]...",
)
@common.yes_option
@common.brain_option
@common.json_option
def policy(part: str | None, values: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Show or set what may land without review, and how people approve.

    \b
    auto-approve  any of learned, document, dream and corrections; or off
    approval      terminal (refuses --yes) or any

    \b
    Example: cyberbrain policy auto-approve learned dream
    """
    brain = common.open_brain()
    if not part:
        state = brain.policy()
    elif not values or (part == "approval" and len(values) > 1):
        raise InputError(f"Say what {part} should be. `cyberbrain policy --help` lists the values.")
    else:
        via = common.confirm(f"Set {part} to {', '.join(values)}?", yes, default=False)
        if part == "approval":
            state = brain.set_policy(approval=values[0], via=via)
        else:
            rules = () if values in (("off",), ("none",)) else values
            state = brain.set_policy(auto_approve=rules, via=via)
    if as_json:
        print_json(state)
    else:
        say(f"approval: {state.approval}\nauto-approve: {', '.join(state.auto_approve) or 'off'}")


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("key", required=False, type=click.Choice(_CONFIGURABLE), metavar="[KEY]")
@click.argument("values", nargs=-1, metavar="[VALUE]...")
@click.option("--unset", is_flag=True, help="Go back to the default.")
@common.json_option
def config(key: str | None, values: tuple[str, ...], unset: bool, as_json: bool) -> None:
    """Show or change this machine's settings.

    \b
    index               disk, or memory to keep no summary on this disk
    auto-dream          on or off
    model-url           an OpenAI-compatible endpoint, such as http://localhost:11434/v1
    model-name          the model to ask there
    model-key-variable  the NAME of the environment variable that holds its key
    model-command       or a program that reads a prompt on standard input
    model-timeout       in seconds

    \b
    Example: cyberbrain config model-command -- claude -p
    """
    home = Home.find()
    settings = Settings.load(home)
    if key and (values or unset):
        name = key.replace("-", "_")
        with Settings.changing(home) as settings:
            setattr(settings, name, getattr(Settings(), name) if unset else _parsed(key, values))
        if settings.index == "memory":
            for file in home.cache.glob("*/index-*.sqlite*"):
                file.unlink(missing_ok=True)
    shown = {name: getattr(settings, name.replace("-", "_")) for name in _CONFIGURABLE}
    shown = {key: shown[key]} if key else shown
    if as_json:
        print_json({"file": home.settings_file, "settings": shown})
        return
    for name, value in shown.items():
        say(f"{name}: {json.dumps(value, ensure_ascii=False)}")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands in a shell.

    \b
    Example: eval "$(cyberbrain completion bash)"
    """
    from click.shell_completion import shell_complete

    root = click.get_current_context().find_root().command
    shell_complete(root, {}, "cyberbrain", "_CYBERBRAIN_COMPLETE", f"{shell}_source")


def _parsed(key: str, values: tuple[str, ...]) -> object:
    import shlex
    import shutil

    from cyberbrain.secrets import refuse_secrets

    refuse_secrets(text := " ".join(values), f"the setting {key}")
    if key == "model-command":
        is_line = len(values) == 1 and not shutil.which(text)
        return shlex.split(text) if is_line else list(values)
    if key == "model-key-variable" and not text.isidentifier():
        raise InputError("Give the name of an environment variable, not the key itself.")
    kinds: dict[str, click.ParamType[Any]] = {
        "index": click.Choice(["disk", "memory"]),
        "auto-dream": click.BOOL,
        "model-timeout": click.FloatRange(min=0, min_open=True),
    }
    return kinds.get(key, click.STRING).convert(text, None, click.get_current_context())
