"""Turns templates and Markdown into HTML in which a user's text is only ever text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

from cyberbrain.domain import stamps
from cyberbrain.domain.memory import KINDS, SOURCES, STATUSES, split_id
from cyberbrain.errors import CyberBrainError, with_full_stop
from cyberbrain.text.display import plural, shorten, visible
from cyberbrain.web import forms, i18n, vocabulary


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802 - markdown-it's name
        """Allow web and mail links only. A relative one would point into this page."""
        return url.lower().startswith(("https://", "http://", "mailto:"))


class _Renderer(RendererHTML):
    def image(self, tokens: Sequence[Token], idx: int, *_: object) -> str:
        """Describe an image. Fetching it would tell its host that the memory was read."""
        token = tokens[idx]
        said = i18n.gettext(
            "Image not loaded: %(text)s (%(address)s)",
            text=token.content,
            address=token.attrs["src"],
        )
        return str(Markup('<span class="unloaded">{}</span>').format(said))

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


def _make_visible(value: object) -> object:
    """Show control characters in each value of a template. A form escapes first, to be exact."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return visible(value)
    return value


def _fill(message: object, values: dict[str, object]) -> Markup:
    """Put values into a translated message. Jinja's own gettext would not make them visible."""
    shown = {name: _make_visible(value) for name, value in i18n.grouped(values).items()}
    return Markup(message) % shown


def _gettext(message: str, /, **values: object) -> Markup:
    return _fill(i18n.translations().gettext(message), values)


def _pgettext(context: str, message: str, /, **values: object) -> Markup:
    return _fill(i18n.translations().pgettext(context, message), values)


def _ngettext(singular: str, plural: str, num: int, /, **values: object) -> Markup:
    return _fill(i18n.translations().ngettext(singular, plural, num), {"num": num, **values})


_templates = Environment(
    extensions=["jinja2.ext.i18n"],
    loader=PackageLoader(__package__),
    autoescape=True,
    finalize=_make_visible,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.policies["ext.i18n.trimmed"] = True
_templates.newstyle_gettext = True  # type: ignore[attr-defined]
_templates.globals.update(gettext=_gettext, ngettext=_ngettext, pgettext=_pgettext)
_templates.filters.update(
    mount=mount_of,
    markdown=markdown,
    message=message,
    ago=vocabulary.ago,
    scope=vocabulary.scope,
    term=vocabulary.term,
    shorten=shorten,
    plural=plural,
)
_templates.tests["plain"] = lambda text: visible(text) == text.replace("\r\n", "\n")
_templates.globals.update(
    KINDS=KINDS,
    SOURCES=SOURCES,
    STATUSES=STATUSES,
    today=stamps.today,
    as_typed=forms.as_typed,
    LANGUAGES=i18n.LANGUAGES,
    language=i18n.language.get,
    script_messages=i18n.script_messages,
)


def render(template: str, /, **shown: object) -> str:
    return _templates.get_template(template).render(shown)
