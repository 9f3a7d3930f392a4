"""The one-step changes that a button or the list's menu makes to memories.

A form's `action` is one of the fixed ones, or `add-FIELD`, `remove-FIELD` or `set-FIELD` with a
`value`.
"""

from __future__ import annotations

from typing import Any

from cyberbrain.domain.broad_cues import cue_warnings
from cyberbrain.domain.fields import clean_field
from cyberbrain.domain.memory import AUTHORED_KEYS
from cyberbrain.errors import InputError
from cyberbrain.text.display import shorten
from cyberbrain.web.i18n import _, ngettext
from cyberbrain.web.library_texts import translated
from cyberbrain.web.request import RequestContext
from cyberbrain.web.session import Notice

_FIXED: dict[str, dict[str, Any]] = {
    "retire": {"status": "retired"},
    "restore": {"status": "active"},
    "always": {"always": True},
    "not-always": {"always": False},
    "everywhere": {"projects": [], "agents": [], "folders": []},
    "never-expire": {"expires": ""},
}


def apply(request: RequestContext, ids: list[str]) -> Notice:
    """Make the form's change to these memories, named as `ID@VERSION`, in one commit."""
    action = request.text("action")
    decided = request.brain.edit_many(ids, via="web", **_arguments(action, request.text("value")))
    count = len(decided.changes)
    if not count:
        return Notice(_("Nothing was changed."))
    warnings = []
    if count == 1:
        [memory] = request.brain.read(decided.changes[0].id, track=False).items
        what = _("“%(summary)s”", summary=shorten(memory.summary, 120))
        if action.startswith("add-"):
            warnings = cue_warnings(memory)
    else:
        what = ngettext("%(num)s memory", "%(num)s memories", count)
    wordings = {
        "retire": _("Retired: %(what)s", what=what),
        "restore": _("Restored: %(what)s", what=what),
    }
    said = wordings.get(action, _("Changed: %(what)s", what=what))
    return Notice(" ".join([said, *map(translated, warnings)]), decided.commit)


def _arguments(action: str, value: str) -> dict[str, Any]:
    if action in _FIXED:
        return _FIXED[action]
    verb, _dash, field = action.partition("-")
    if verb not in ("add", "remove", "set") or field not in AUTHORED_KEYS:
        raise InputError(_("Choose what to do with the ticked memories."))
    # A lone comma is no names at all, which as a scope would mean everywhere.
    if not (value and clean_field(field, value)):
        raise InputError(_("That change needs a value. Type one, and send it again."))
    if verb == "set":
        return {field: value}
    return {verb: {field: value}}
