"""What commands print. Results go to stdout; warnings, notes and progress go to stderr."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import click

from cyberbrain.errors import Entrance
from cyberbrain.reporter import Reporter
from cyberbrain.text.display import shorten, visible

_T = TypeVar("_T")
_LONG_WORK = 500
_MAX_NAMES = 300
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def print_json(result: object, **more: object) -> None:
    """Print a dataclass or dictionary, with any further keys, as one line of JSON."""
    if not isinstance(result, dict):
        result = dict(_as_json(result))
    click.echo(json.dumps(result | more, ensure_ascii=False, default=_as_json))


def say(text: str = "", **style: Any) -> None:
    """Print text that may hold a user's own. Escape codes are shown rather than obeyed."""
    click.secho(visible(text), **style)


def note(text: str) -> None:
    click.secho(visible(text), err=True, dim=True)


def warn(text: str, *, label: str = "Warning", colour: str = "yellow") -> None:
    click.echo(f"{click.style(label + ':', fg=colour, bold=True)} {visible(text)}", err=True)


def print_diff(diff: str, *, err: bool = False) -> None:
    for line in diff.split("\n"):
        say(f"  {line}", fg=_DIFF_COLOURS.get(line[:1]), err=err)


def join_names(names: list[str]) -> str:
    """Join names with commas, and cut a long list short."""
    return shorten(", ".join(names), _MAX_NAMES)


class TerminalReporter(Reporter):
    """Says each warning once, and draws a bar for long work if a person is watching."""

    def __init__(self, entrance: Entrance = "cli") -> None:
        self.entrance = entrance
        self._said: set[str] = set()

    def warn(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            warn(message)

    def track(self, items: Iterable[_T], label: str, total: int) -> Iterable[_T]:
        if total < _LONG_WORK or not sys.stderr.isatty():
            return items
        return self.track_slow(items, label, total)

    def track_slow(self, items: Iterable[_T], label: str, total: int) -> Iterable[_T]:
        if not sys.stderr.isatty():
            return _with_notes(items, label, total)
        from rich.console import Console
        from rich.progress import track

        return track(items, label, total, console=Console(stderr=True), transient=True)


def _with_notes(items: Iterable[_T], label: str, total: int) -> Iterable[_T]:
    for number, item in enumerate(items, 1):
        note(f"{label}: {number:,} of {total:,}")
        yield item


def _as_json(value: object) -> Any:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, set | frozenset):
        return sorted(value)
    return str(value)
