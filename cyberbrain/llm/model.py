"""Sends a prompt to the configured model, after checking it for secrets."""

from __future__ import annotations

import re

from cyberbrain.errors import InputError
from cyberbrain.llm.failure import ModelError
from cyberbrain.secrets import refuse_secrets
from cyberbrain.settings import Settings

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Model:
    """An OpenAI-compatible endpoint, or a command that reads a prompt on standard input."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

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
        if settings.model_url and settings.model_command:
            raise ModelError(
                "Both model-url and model-command are set",
                "Drop one, as in `cyberbrain config model-url --unset`.",
            )
        if settings.model_command:
            from cyberbrain.llm.command import ask_command

            return ask_command(settings.model_command, prompt, settings.model_timeout)
        from cyberbrain.llm.endpoint import ask_endpoint

        return ask_endpoint(settings, prompt)


def configured_model(settings: Settings) -> Model | None:
    """Return the model, if one is set. Nothing is contacted or checked until it is asked."""
    if settings.model_url or settings.model_command:
        return Model(settings)
    return None


def required_model(settings: Settings) -> Model:
    model = configured_model(settings)
    if model:
        return model
    raise InputError(
        "This needs a model, and none is set. Name a command that reads a prompt, as in "
        "`cyberbrain config model-command -- claude -p`, or an OpenAI-compatible endpoint with "
        "`cyberbrain config model-url URL` and `cyberbrain config model-name NAME`."
    )
