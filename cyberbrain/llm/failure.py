"""How a model fails, whichever way it is reached."""

from __future__ import annotations

from cyberbrain.errors import StoreError
from cyberbrain.secrets import mask_secrets
from cyberbrain.text.display import one_line, shorten

MAX_REPLY_BYTES = 1024 * 1024


class ModelError(StoreError):
    """The model gave no answer. `cause` leaves out what it `said`, which may quote the prompt."""

    kind = "model"

    def __init__(self, cause: str, advice: str, said: str = "") -> None:
        quoted = shorten(one_line(mask_secrets(said)), 200)
        super().__init__(f"{cause} ({quoted}). {advice}" if quoted else f"{cause}. {advice}")
        self.cause = cause


def timed_out(seconds: float) -> ModelError:
    return ModelError(
        f"The model did not answer within {seconds:g} s",
        "Try again, or allow longer with `cyberbrain config model-timeout SECONDS`.",
    )


def too_long() -> ModelError:
    return ModelError("The model's reply is over 1 MB", "Check it with `cyberbrain config`.")
