"""Sends a prompt to the configured model, after checking it for secrets."""

from __future__ import annotations

import re

from cyberbrain.errors import InputError
from cyberbrain.hosts.table import HOSTS
from cyberbrain.llm.failure import ModelError
from cyberbrain.secrets import refuse_secrets
from cyberbrain.settings import Settings

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Model:
    """An installed agent, a command that reads a prompt, or an OpenAI-compatible endpoint."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @property
    def name(self) -> str:
        """What to call it when a person is asked whether to send it something."""
        settings = self._settings
        if settings.model_agent in HOSTS:
            return HOSTS[settings.model_agent].title
        if settings.model_command:
            return f"`{settings.model_command[0]}`"
        return settings.model_name or "your model"

    def ask(self, prompt: str) -> str:
        """Return the reply, without its reasoning. It is untrusted, and may be empty or nonsense.

        Raises `SecretError`, having sent nothing, if the prompt holds a secret, and `ModelError`
        if there is no reply in time.
        """
        refuse_secrets(prompt, "the text for the model")
        reply = self._send(prompt).encode(errors="replace").decode()
        return _COLOUR.sub("", reply).rpartition("</think>")[2].strip()

    def _send(self, prompt: str) -> str:
        settings = self._settings
        first, *others = _routes(settings)
        if others:
            raise ModelError(
                f"Both {first} and {others[0]} are set",
                f"Drop one, as in `cyberbrain config {first} --unset`.",
            )
        if settings.model_agent:
            from cyberbrain.llm.agents import ask_agent

            return ask_agent(settings.model_agent, prompt, settings.model_timeout)
        if settings.model_command:
            from cyberbrain.llm.command import ask_command

            return ask_command(settings.model_command, prompt, settings.model_timeout)
        from cyberbrain.llm.endpoint import ask_endpoint

        return ask_endpoint(settings, prompt)


def configured_model(settings: Settings) -> Model | None:
    """Return the model, if one is set. Nothing is contacted or checked until it is asked."""
    if _routes(settings):
        return Model(settings)
    return None


def required_model(settings: Settings) -> Model:
    model = configured_model(settings)
    if model:
        return model
    from cyberbrain.llm.agents import installed_agents

    agents = "|".join(installed_agents()) or "NAME"
    raise InputError(
        "This needs a model, and none is set. Use an agent that you have, with "
        f"`cyberbrain config model-agent {agents}`. Or name any command that reads a prompt with "
        "`cyberbrain config model-command`, or an OpenAI-compatible endpoint with "
        "`cyberbrain config model-url URL` and `cyberbrain config model-name NAME`."
    )


def _routes(settings: Settings) -> list[str]:
    """Return those of the settings that name a model which are set."""
    routes = {
        "model-url": settings.model_url,
        "model-command": settings.model_command,
        "model-agent": settings.model_agent,
    }
    return [name for name, value in routes.items() if value]
