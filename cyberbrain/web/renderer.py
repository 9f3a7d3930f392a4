"""Turns templates and Markdown into HTML in which a user's text is only ever text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

from cyberbrain.domain import stamps
from cyberbrain.domain.memory import KINDS, SOURCES, STATUSES, split_id
from cyberbrain.errors import CyberBrainError, with_full_stop
from cyberbrain.text.display import plural, shorten, visible
from cyberbrain.web import forms

_SPANS = (
    ("year", 365 * 86400),
    ("month", 30 * 86400),
    ("day", 86400),
    ("hour", 3600),
    ("minute", 60),
)


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802 - markdown-it's name
        """Allow web and mail links only. A relative one would point into this page."""
        return url.lower().startswith(("https://", "http://", "mailto:"))


class _Renderer(RendererHTML):
    def image(self, tokens: Sequence[Token], idx: int, *_: object) -> str:
        """Describe an image. Fetching it would tell its host that the memory was read."""
        token = tokens[idx]
        described = Markup('<span class="unloaded">Image not loaded: {} ({})</span>')
        return str(described.format(token.content, token.attrs["src"]))

    def link_open(self, tokens: Sequence[Token], idx: int, *_: object) -> str:
        opening = Markup('<a href="{0}" title="{0}" target="_blank" rel="noopener noreferrer">')
        return str(opening.format(tokens[idx].attrs["href"]))

    def th_open(self, tokens: Sequence[Token], idx: int, *_: object) -> str:
        """Give a column's alignment as a class, since the page's policy forbids inline styles."""
        side = str(tokens[idx].attrs.get("style", "")).removeprefix("text-align:")
        return f'<{tokens[idx].tag} class="{side}">'

    td_open = th_open


_markdown = _Markdown("js-default", {"html": False}, renderer_cls=_Renderer)


def markdown(text: str) -> Markup:
    # Made visible afterwards, since an entity such as `&#x202e;` only then is a character.
    return Markup(visible(_markdown.render(text)))


def message(text: object) -> Markup:
    """Render an error or a note, with what it quotes set as code."""
    if isinstance(text, CyberBrainError):
        text = text.explain("web")
    sentence = with_full_stop(visible(str(text)))
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(sentence))))


def mount_of(memory_id: str) -> str:
    """Return the name of the mount that a memory is from, or "" for one's own."""
    return split_id(memory_id)[0]


def ago(when: str | float) -> str:
    """Describe an ISO time, or seconds since the epoch, as in `3 days ago`."""
    try:
        then = datetime.fromisoformat(when).timestamp() if isinstance(when, str) else when
    except (ValueError, OSError):
        return str(when)
    seconds = datetime.now(UTC).timestamp() - then
    for unit, span in _SPANS:
        if seconds >= span:
            return f"{plural(int(seconds // span), unit)} ago"
    return "just now"


def _make_visible(value: object) -> object:
    """Show control characters in each value of a template. A form escapes first, to be exact."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return visible(value)
    return value


_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    finalize=_make_visible,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(
    mount=mount_of, markdown=markdown, message=message, ago=ago, shorten=shorten, plural=plural
)
_templates.tests["plain"] = lambda text: visible(text) == text.replace("\r\n", "\n")
_templates.globals.update(
    KINDS=KINDS, SOURCES=SOURCES, STATUSES=STATUSES, today=stamps.today, as_typed=forms.as_typed
)


def render(template: str, /, **shown: object) -> str:
    return _templates.get_template(template).render(shown)
