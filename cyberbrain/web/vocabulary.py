"""The library's own words, such as a memory's kind or scope, in the page's language."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import partial

from babel.dates import format_timedelta

from cyberbrain.domain.memory import Memory
from cyberbrain.errors import NextStep
from cyberbrain.recall.answer import ALWAYS_ON, Item
from cyberbrain.recall.noise import BY_TEXT, came_with_another
from cyberbrain.text.display import shorten
from cyberbrain.web import i18n
from cyberbrain.web.i18n import _, pgettext

_NAME_LENGTH = 24


def term(word: str) -> str:
    """Translate a word such as a kind, a status or a field's name. Others stay as they are."""
    return str(i18n.translations().pgettext("term", word))


def next_step(step: NextStep | None) -> str:
    """Translate an error's next step. It is "" if the page has no means of taking it."""
    if step is None:
        return ""
    return step.worded_for("web", partial(i18n.pgettext, "next step"))


def scope(memory: Memory) -> str:
    """Say where a memory applies."""
    limits = []
    if memory.projects:
        limits.append(_("project %(names)s", names=", ".join(memory.projects)))
    if memory.folders:
        limits.append(_("folder %(names)s", names=", ".join(memory.folders)))
    if memory.agents:
        limits.append(_("agent %(names)s", names=", ".join(memory.agents)))
    return pgettext("between clauses", "; ").join(limits) or _("everywhere")


def why(reason: str, known: Iterable[Memory | Item] = ()) -> str:
    """Translate why a memory was served. The cue or words that it ends with stay as they are.

    One that came with another names it by its sentence, if that one is `known`.
    """
    if came_with_another(reason):
        opening, _space, other_id = reason.rpartition(" ")
        other = next((one for one in known if one.id == other_id), None)
        if other:
            named = _("“%(summary)s”", summary=shorten(other.summary, _NAME_LENGTH))
            reason = f"{opening} {named}"
    if reason == ALWAYS_ON:
        return _("always on")
    if reason == BY_TEXT:
        return _("matches its text")
    kind, colon, cue = reason.partition(": ")
    if colon and kind.isalpha():
        return _("%(kind)s: %(cue)s", kind=term(kind), cue=cue)
    openings = {
        "matches ": _("matches "),
        "comes before ": _("comes before "),
        "goes before ": _("goes before "),
        "mentions ": _("mentions "),
        "overrides ": _("overrides "),
        "shares the tag ": _("shares the tag "),
    }
    for opening, translated in openings.items():
        if reason.startswith(opening):
            return translated + reason.removeprefix(opening)
    return reason


def ago(when: str | float) -> str:
    """Describe an ISO time, or seconds since the epoch, as in `3 days ago`."""
    try:
        then = datetime.fromisoformat(when).timestamp() if isinstance(when, str) else when
    except (ValueError, OSError):
        return str(when)
    seconds = datetime.now(UTC).timestamp() - then
    if seconds < 60:
        return _("just now")
    elapsed = timedelta(seconds=-seconds)
    return format_timedelta(elapsed, threshold=1, add_direction=True, locale=i18n.language.get())
