"""Turns templates and Markdown into HTML in which a user's text is only ever text."""

from __future__ import annotations

import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from cyberbrain.domain import stamps
from cyberbrain.domain.memory import KINDS, SOURCES, STATUSES, split_id
from cyberbrain.domain.origin import heading_of
from cyberbrain.errors import CyberBrainError, StoreError, with_full_stop
from cyberbrain.hosts.table import agent_title
from cyberbrain.recall.memory_search import Search
from cyberbrain.review.decision_lookup import revert_id
from cyberbrain.text.display import shorten, visible
from cyberbrain.web import forms, i18n, vocabulary
from cyberbrain.web.library_texts import translated
from cyberbrain.web.markdown import markdown

_IMPORT_STAMP = re.compile(r"[+-]origin_hash: \S+")


def message(text: object) -> Markup:
    """Render an error or a note, with what it quotes set as code."""
    said = _explanation(text) if isinstance(text, CyberBrainError) else translated(str(text))
    sentence = with_full_stop(visible(said))
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(sentence))))


def _explanation(error: CyberBrainError) -> str:
    """Return what `error.explain` would, in the page's language."""
    sentences = [translated(error.problem), vocabulary.next_step(error.next_step)]
    if isinstance(error, StoreError) and error.nothing_saved:
        sentences.append(i18n.gettext("Nothing was saved."))
    return " ".join(filter(None, sentences))


def highlight(text: str, search: Search) -> Markup:
    """Mark the words of a search in a text."""
    text = visible(text)
    pieces = []
    position = 0
    for start, end in search.spans(text):
        pieces += [text[position:start], Markup("<mark>{}</mark>").format(text[start:end])]
        position = end
    return Markup().join([*pieces, text[position:]])


def changed_lines(diff: str) -> str:
    """Leave the unchanged lines out of a memory's diff, and the importer's own bookkeeping."""
    changed = [line for line in diff.split("\n") if line.startswith(("+", "-"))]
    return "\n".join(line for line in changed if not _IMPORT_STAMP.fullmatch(line))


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
    highlight=highlight,
    changed_lines=changed_lines,
    heading_of=heading_of,
    agent_title=agent_title,
    why=vocabulary.why,
    message=message,
    translated=translated,
    ago=vocabulary.ago,
    scope=vocabulary.scope,
    term=vocabulary.term,
    shorten=shorten,
)
_templates.tests["plain"] = lambda text: visible(text) == text.replace("\r\n", "\n")
_templates.globals.update(
    KINDS=KINDS,
    SOURCES=SOURCES,
    STATUSES=STATUSES,
    today=stamps.today,
    revert_id=revert_id,
    as_typed=forms.as_typed,
    typed_text=forms.typed_text,
    field_faults=forms.field_faults,
    LANGUAGES=i18n.LANGUAGES,
    language=i18n.language.get,
    script_messages=i18n.script_messages,
)


def render(template: str, /, **shown: object) -> str:
    return _templates.get_template(template).render(shown)
