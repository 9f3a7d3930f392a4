"""Finds a message's corrections, by its words and by what the agent had just done."""

from __future__ import annotations

from dataclasses import dataclass

from cyberbrain.corrections import cues
from cyberbrain.corrections.clauses import clauses
from cyberbrain.corrections.cues import has_cue
from cyberbrain.corrections.prose import Prose, own_prose
from cyberbrain.corrections.rules import find_rules, sets_out_a_task
from cyberbrain.corrections.sentence_groups import statements, whole_lesson
from cyberbrain.transcripts.messages import AgentState

_CUT_IN = (AgentState.BUSY, AgentState.INTERRUPTED)
# A long message in these states sets out a task or a design, with its dos and don'ts.
_SETTING_OUT = (AgentState.OPENING, AgentState.ASKED)
# People object at once, not after a paragraph.
_OPENING_STATEMENTS = 2


@dataclass(frozen=True)
class Correction:
    """`sentence` is in the person's own words. A `lasting` correction holds beyond its task."""

    sentence: str
    lasting: bool


def find_corrections(text: str, state: AgentState = AgentState.ANSWERED) -> list[Correction]:
    """Return a message's corrections: one for each lasting rule, or else its objection."""
    rules = find_rules(text)
    if rules:
        return [Correction(rule, lasting=True) for rule in rules]
    objection = _objection(own_prose(text), state)
    return [Correction(objection, lasting=False)] if objection else []


def may_hold_a_rule(text: str) -> bool:
    """Return whether a model might find a rule where the cues are too weak to call it one."""
    prose = own_prose(text)
    form = clauses("\n".join(prose.sentences))
    if has_cue(cues.STANDING + cues.RULE + cues.HABIT, form):
        return True
    return "?" not in form and has_cue(cues.HINT, form) and not sets_out_a_task(prose)


def _objection(prose: Prose, state: AgentState) -> str | None:
    said = statements(prose.lines)
    forms = [clauses(" ".join(one.sentences)) for one in said[:_OPENING_STATEMENTS]]
    if not forms or has_cue(cues.HARMLESS + cues.CITATION, forms[0]):
        return None
    if state is not AgentState.REJECTED and sets_out_a_task(prose):
        if state in _SETTING_OUT or has_cue(cues.TASK, forms[0]):
            return None
        del forms[1:]
    wanted: tuple[cues.Cue, ...] = cues.OBJECTION
    if state in _CUT_IN:
        wanted += cues.REDIRECTION
    for number, form in enumerate(forms):
        if has_cue(wanted, form):
            return whole_lesson(said, number)
    if state is AgentState.REJECTED and forms[0] != "; " and not has_cue(cues.GO_AHEAD, forms[0]):
        return whole_lesson(said, 0)
    return None
