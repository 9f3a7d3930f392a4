"""`cyberbrain config`."""

from __future__ import annotations

import json
from typing import Any

import click

from cyberbrain.cli.options import json_option
from cyberbrain.cli.output import print_json, say
from cyberbrain.domain.fields import clean_field
from cyberbrain.errors import InputError
from cyberbrain.home import Home
from cyberbrain.hosts.table import canonical_agent
from cyberbrain.llm.agents import AGENTS, installed_agents, use_agent
from cyberbrain.llm.command import split_command
from cyberbrain.recall.request import HOOK_BARS
from cyberbrain.settings import Settings

_CONFIGURABLE = (
    "index",
    "eagerness",
    "hook-timeout",
    "auto-dream",
    "sub-agents",
    "notices",
    "languages",
    "model-agent",
    "model-url",
    "model-name",
    "model-key-variable",
    "model-command",
    "model-timeout",
)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("key", required=False, type=click.Choice(_CONFIGURABLE), metavar="[KEY]")
@click.argument("values", nargs=-1, metavar="[VALUE]...")
@click.option("--unset", is_flag=True, help="Go back to the default.")
@json_option
def config(key: str | None, values: tuple[str, ...], unset: bool, as_json: bool) -> None:
    """Show or change this machine's settings.

    \b
    index               disk, or memory to keep no summary on this disk
    eagerness           quiet, normal or eager: how readily a hook serves a memory
    hook-timeout        in seconds
    auto-dream          on or off
    sub-agents          on, or off to serve them no memories unasked
    notices             on, or off to hide the line that says what a hook recalled
    languages           those that you write prompts in, for `enrich`
    model-agent         an agent of yours to be the model, such as claude-code or codex
    model-url           or an OpenAI-compatible endpoint, such as http://localhost:11434/v1
    model-name          the model to ask there
    model-key-variable  the NAME of the environment variable that holds its key
    model-command       or a program that reads a prompt on standard input
    model-timeout       in seconds

    \b
    Example: cyberbrain config model-agent claude-code
    """
    home = Home.find()
    settings = Settings.load(home)
    if key and (values or unset):
        name = key.replace("-", "_")
        with Settings.changing(home) as settings:
            if unset:
                setattr(settings, name, getattr(Settings(), name))
            elif key == "model-agent":
                use_agent(settings, _parse_agent(" ".join(values)))
            else:
                setattr(settings, name, _parse_value(key, values))
        if settings.index.lower() == "memory":
            for file in home.cache.glob("*/index-*.sqlite*"):
                file.unlink(missing_ok=True)
    shown = {name: getattr(settings, name.replace("-", "_")) for name in _CONFIGURABLE}
    if key:
        shown = {key: shown[key]}
    if as_json:
        print_json({"file": home.settings_file, "settings": shown})
        return
    for name, value in shown.items():
        say(f"{name}: {json.dumps(value, ensure_ascii=False)}")


def _parse_agent(text: str) -> str:
    name = canonical_agent(text)
    installed = installed_agents()
    if name in installed:
        return name
    if name in AGENTS:
        problem = f"The command `{AGENTS[name].command[0]}` is not on the PATH."
    else:
        problem = f"These agents can be the model: {', '.join(AGENTS)}."
    raise InputError(f"{problem} Installed here: {', '.join(installed) or 'none of them'}.")


def _parse_value(key: str, values: tuple[str, ...]) -> object:
    import shutil

    from cyberbrain.secrets import refuse_secrets

    text = " ".join(values)
    refuse_secrets(text, f"the setting {key}")
    if key == "model-command":
        is_line = len(values) == 1 and not shutil.which(text)
        if is_line:
            return split_command(text)
        return list(values)
    if key == "languages":
        return clean_field("tags", values)
    if key == "model-key-variable" and not text.isidentifier():
        raise InputError("Give the name of an environment variable, not the key itself.")
    kinds: dict[str, click.ParamType[Any]] = {
        "index": click.Choice(["disk", "memory"]),
        "eagerness": click.Choice(list(HOOK_BARS), case_sensitive=False),
        "hook-timeout": click.FloatRange(min=1.5, max=60),
        "auto-dream": click.BOOL,
        "sub-agents": click.BOOL,
        "notices": click.BOOL,
        "model-timeout": click.FloatRange(min=0, min_open=True),
    }
    return kinds.get(key, click.STRING).convert(text, None, click.get_current_context())
