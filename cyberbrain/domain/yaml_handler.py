"""Real YAML, for the frontmatter entries that are not plain."""

from __future__ import annotations

import warnings
from typing import Any

from frontmatter.default_handlers import YAMLHandler
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import AliasEvent

from cyberbrain.errors import InputError

_MAX_DEPTH = 20


class TextHandler(YAMLHandler):
    """Leaves every scalar as text, so that `no`, `12:30` and `1234e56` stay as they were typed.

    Use one handler for one file: it remembers that file's anchors in order to refuse aliases.
    """

    def __init__(self) -> None:
        super().__init__()
        self._anchors: set[str] = set()

    def load(self, fm: str, **kwargs: object) -> Any:
        """The parsed text, or None if it is not YAML. A parser's message could quote a secret."""
        try:
            with warnings.catch_warnings(action="ignore"):
                self._check(fm)
                return YAML(typ="base", pure=True).load(fm)
        except (YAMLError, ValueError, TypeError, OverflowError, RecursionError):
            return None

    def _check(self, fm: str) -> None:
        depth = 0
        for event in YAML(typ="base", pure=True).parse(fm):
            name = type(event).__name__
            depth += name.endswith("StartEvent") - name.endswith("EndEvent")
            if depth > _MAX_DEPTH:
                raise InputError("its frontmatter is nested too deeply; flatten it")
            if isinstance(event, AliasEvent):
                # With no such anchor it is only text, such as `*.py` or `*Draft*`.
                if event.anchor in self._anchors:
                    raise InputError("its frontmatter uses a YAML alias; write the value out")
            elif anchor := getattr(event, "anchor", None):
                self._anchors.add(anchor)
