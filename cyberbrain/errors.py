"""Every failure that a caller can act on: what went wrong, and the next step."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

# The ways in to the package. Each has its own means of taking a next step.
Entrance = Literal["cli", "library", "mcp", "web"]


class NextStep:
    """What to do about a failure, as data. `name` is a key of `advice.ADVICE`."""

    def __init__(self, name: str, /, **values: str) -> None:
        self.name = name
        self.values = values

    def __repr__(self) -> str:
        return f"NextStep({self.name!r}, **{self.values!r})"

    def worded_for(self, entrance: Entrance, translate: Callable[[str], str] = str) -> str:
        """Return the step as a sentence, or "" if it cannot be taken from that entrance.

        `translate` is given the English template, before its values are filled in.
        """
        from cyberbrain.advice import ADVICE

        template: str = getattr(ADVICE[self.name], entrance)
        return translate(template).format(**self.values)


def advise(text: str, step: NextStep | None, entrance: Entrance) -> str:
    """Return the text, followed by the step as that entrance words it."""
    if step is None:
        return text
    separator = "" if text.endswith("\n") else " "
    return f"{text}{separator}{step.worded_for(entrance)}".rstrip()


def with_full_stop(text: str) -> str:
    """End a message as a sentence. Some problems are clauses, so that they can follow a name."""
    if text.endswith((".", "?", "`", '"', "。", "？")):
        return text
    return f"{text}."


class CyberBrainError(Exception):
    """The root of all expected failures. `exit_code` is what the command line exits with.

    `problem` says what went wrong, with any advice that suits every caller. Advice that names a
    flag, an argument or a tool is in `next_step`. `str(error)` gives both, worded for a program.
    """

    exit_code = 1
    kind = "error"
    next_step: NextStep | None = None
    _problem = ""

    def __init__(self, *args: object) -> None:
        """Take a problem and its `NextStep` or None, or else whatever `Exception` takes."""
        match args:
            case (str(problem), NextStep() | None as step):
                self._problem = problem
                self.next_step = step
                args = (advise(problem, step, "library"),)
        super().__init__(*args)

    @property
    def problem(self) -> str:
        return self._problem or super().__str__()

    def __str__(self) -> str:
        return self.explain("library")

    def explain(self, entrance: Entrance) -> str:
        """Return the problem and the next step, worded for that entrance."""
        return advise(self.problem, self.next_step, entrance)


class InputError(CyberBrainError):
    """An argument or a file cannot be used as it is."""

    exit_code = 2
    kind = "input"


class NotFoundError(CyberBrainError):
    """No such memory, candidate, commit or brain."""

    exit_code = 3
    kind = "not_found"


class NoBrainError(NotFoundError):
    """No brain has been set up here."""

    kind = "no_brain"


class ConflictError(CyberBrainError):
    """The write would overwrite a change or contradict a decision. Nothing was written."""

    exit_code = 4
    kind = "conflict"


class StoreError(CyberBrainError):
    """The store cannot be reached, or it denies access.

    `nothing_saved` is true if it stopped a write, and that write is known not to have landed.
    """

    exit_code = 5
    kind = "store"
    nothing_saved = False

    def explain(self, entrance: Entrance) -> str:
        text = super().explain(entrance)
        if self.nothing_saved:
            return f"{text} Nothing was saved."
        return text


class RefusedError(CyberBrainError):
    """A safeguard stopped the action: a secret, a readable repository, or no human."""

    exit_code = 6
    kind = "refused"


class SecretError(RefusedError):
    """The text holds a secret. The message names the rule and the line, never the value."""

    kind = "secret"


class BrainWarning(UserWarning):
    """Something was skipped or looks wrong, and the rest of the answer stands."""
