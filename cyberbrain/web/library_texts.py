"""Translates the sentences that the library writes: reasons, warnings and notes.

A reason is stored in Git as English text, perhaps by another release, so a sentence is recognised
by its wording. One that is not known, such as a person's own, stays as it is.
"""

from __future__ import annotations

import re
from functools import cache, partial

from cyberbrain.web import i18n
from cyberbrain.web.i18n import N_
from cyberbrain.web.vocabulary import term

# The value `field` is a word that `term` knows, and `phrase` is another of these texts.
TEXTS = (
    # Why a candidate was raised.
    N_("You said this once, to %(agents)s"),
    N_("You said this %(count)s times, to %(agents)s"),
    N_("Fuses %(count)s memories on one subject, %(phrase)s."),
    N_("in the model's words"),
    N_("in their own words"),
    N_("Its fusion, %(id)s, does not say this, so no agent is served it."),
    N_("Drawn from a run report by the model."),
    N_("Your model wrote these in `enrich`, so that the memory comes up when it is needed."),
    N_("Its source has changed, and now says what %(id)s says."),
    N_("Its source has changed, but a person has edited or retired it since it was imported."),
    N_("Its file still says this, and is now read differently."),
    N_("In its file it is struck out, a task, or only a label or separator."),
    N_("Shared by a standing order."),
    N_("Moved from another brain."),
    N_("Offered by `init --starter`."),
    N_("Rescope from %(old)s to %(new)s"),
    # Cues that may not do what was meant.
    N_("In `%(field)s`, %(cues)s would fire nearly all the time."),
    N_("In `commands`, “%(cue)s” would never fire. Start it with a program."),
    N_("In `commands`, “%(cue)s” would fire for any `%(read)s`, as the rest does not count."),
    N_("`interrupt` holds nothing without `commands` or `paths`."),
    # Notes on a write.
    N_("It stays retired."),
    N_("It expired on %(day)s, so it is not served."),
    N_("Its body still lists the statements that were fused."),
    N_("Empty the body to drop them."),
    # Commits that change no memory.
    N_("Start a CyberBrain"),
    N_("Mend the catalog"),
    N_("Set the policy: %(settings)s"),
    # Refusals.
    N_("%(name)s has changed since commit %(commit)s, so nothing was undone."),
    N_("Nothing was saved."),
)
PLACEHOLDER = re.compile(r"%\((\w+)\)s")


def translated(text: str) -> str:
    """Put each known sentence of a text into the page's language."""
    if i18n.language.get() == i18n.SOURCE_LANGUAGE:
        return text
    for template in TEXTS:
        text = _pattern(template).sub(partial(_filled, template), text)
    return text


def _filled(template: str, found: re.Match[str]) -> str:
    values = found.groupdict()
    if "field" in values:
        values["field"] = term(values["field"])
    if "phrase" in values:
        values["phrase"] = translated(values["phrase"])
    return i18n.gettext(template, **values)


@cache
def _pattern(template: str) -> re.Pattern[str]:
    """Match the template as a whole sentence. A value stays within one."""
    literal, *rest = PLACEHOLDER.split(template)
    pattern = re.escape(literal)
    for name, following in zip(rest[::2], rest[1::2], strict=True):
        pattern += rf"(?P<{name}>(?:(?!\. [A-Z`]).){{1,500}}?){re.escape(following)}"
    end = r"(?= |\Z)" if template.endswith(".") else r"\Z"
    return re.compile(rf"(?:\A|(?<=[.。] )){pattern}{end}")
