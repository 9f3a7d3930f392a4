"""The optional model. Only this machine's settings name one, and no secret is ever sent to it."""

from cyberbrain.llm.failure import ModelError
from cyberbrain.llm.lessons import draw_lessons
from cyberbrain.llm.model import Model, configured_model, required_model

__all__ = ["Model", "ModelError", "configured_model", "draw_lessons", "required_model"]
