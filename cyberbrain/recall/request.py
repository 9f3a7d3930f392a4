"""What a caller asks of routing, checked and with its defaults filled in."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypedDict

from cyberbrain.catalog.tool_cues import ToolCall
from cyberbrain.domain.memory import Memory
from cyberbrain.errors import InputError
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import Pins
from cyberbrain.text.globs import paths_in
from cyberbrain.text.typed_words import own_words

LIMIT = 8
MAX_TASK_CHARACTERS = 20_000
MAX_UNASKED = 3
# The least relevance that is served to an agent that asked, and by each `eagerness` unasked.
ASKED_BAR = 0.06
HOOK_BARS = {"quiet": 0.35, "normal": 0.16, "eager": 0.08}


class Routing(TypedDict, total=False):
    """The options of `catalog`, `context` and `recall`."""

    agent: str | None  # The caller. Without it, memories limited to an agent are out of scope.
    project: str | None  # By default, the project of `cwd`.
    cwd: str | os.PathLike[str] | None  # By default, the working folder.
    any_scope: bool
    triggers: Sequence[str]
    paths: Sequence[str | os.PathLike[str]]
    commands: Sequence[str]  # Shell lines that the task runs.
    errors: Sequence[str]  # The output of calls that failed.
    limit: int
    budget: int  # In estimated tokens.
    at: Pins
    track: bool  # Whether it counts as use.
    exclude: Callable[[str, Memory], bool] | None  # Given an id and a memory that the caller has.
    unasked: bool  # Be as strict as a hook.
    explain: bool  # Fill `Answer.missed` with the near misses,
    id: str | None  # or with what happened to this memory.


class Reach(NamedTuple):
    """How far beyond the clear matches a verb goes."""

    bar: float
    least_share_of_best: float = 0
    neighbours: int = 0
    # A tag links memories only if it is on no more than so many, and this share of the brain.
    widest_tag: int = 0
    widest_tag_share: float = 0


class Verb(NamedTuple):
    """What sets `catalog`, `context` and `recall` apart. A search takes its query as typed."""

    reach: Reach
    budget: int
    bodies: bool = False
    track: bool = False
    is_search: bool = False


_GENEROUS = Reach(ASKED_BAR, 0.35, neighbours=2, widest_tag=5, widest_tag_share=0.2)
_WIDE = Reach(0, 0.1, neighbours=6, widest_tag=50, widest_tag_share=1)
CATALOG = Verb(_GENEROUS, budget=800)
CONTEXT = Verb(_GENEROUS, budget=2000, bodies=True, track=True)
RECALL = Verb(_WIDE, budget=800, track=True, is_search=True)


class Request:
    """One call of a verb. `eagerness` is the setting that gives an unasked request its bar."""

    def __init__(self, verb: Verb, task: str, options: Routing, eagerness: str = "normal") -> None:
        unknown = sorted(options.keys() - Routing.__annotations__.keys())
        if unknown:
            raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
        self.verb = verb
        self.task = _routed_part(task, verb)
        self.scope = Scope(
            options.get("agent"),
            options.get("project"),
            cwd=options.get("cwd"),
            any_scope=bool(options.get("any_scope")),
            paths=self.named_paths,
        )
        self.triggers = _as_texts(options.get("triggers"))
        self.paths = _as_texts(options.get("paths"))
        self.commands = _as_texts(options.get("commands"))
        self.errors = _as_texts(options.get("errors"))
        self.limit = _checked(options.get("limit"), LIMIT)
        self.budget = _checked(options.get("budget"), verb.budget)
        track = options.get("track")
        self.track = verb.track if track is None else track
        self.exclude = options.get("exclude")
        self.is_unasked = bool(options.get("unasked"))
        self.reach = Reach(_hook_bar(eagerness)) if self.is_unasked else verb.reach
        self.explained_id = options.get("id")
        self.explain = bool(options.get("explain") or self.explained_id)

    def named_paths(self) -> list[str]:
        """Return the given paths, and those that the task or a command names."""
        return [*ToolCall(self.commands, self.paths).named_paths(), *paths_in(self.task)]


def checked_limit(number: int) -> int:
    if number < 1:
        raise InputError("A limit or a budget must be at least 1.")
    return min(number, 10**9)


def _hook_bar(eagerness: str) -> float:
    if eagerness.lower() not in HOOK_BARS:
        raise InputError(f"The setting `eagerness` must be one of {', '.join(HOOK_BARS)}.")
    return HOOK_BARS[eagerness.lower()]


def _checked(number: int | None, default: int) -> int:
    return default if number is None else checked_limit(number)


def _as_texts(given: Sequence[str | os.PathLike[str]] | None) -> list[str]:
    if isinstance(given, str | os.PathLike):
        given = [given] if given else []
    return [os.fspath(one) for one in given or ()]


def _routed_part(task: str, verb: Verb) -> str:
    """Return the person's own words; of a very long task, its start and its end."""
    if not verb.is_search:
        # Cut only afterwards, since a host's block can be long and must be dropped whole.
        task = own_words(_ends(task, 50 * MAX_TASK_CHARACTERS))
    return _ends(task, MAX_TASK_CHARACTERS)


def _ends(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    return f"{text[: length // 2]}\n{text[-length // 2 :]}"
