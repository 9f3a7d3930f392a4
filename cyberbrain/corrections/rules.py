"""Picks out the sentences of a message that are rules meant to outlast its task."""

from __future__ import annotations

from cyberbrain.corrections.clauses import clauses
from cyberbrain.corrections.cues import (
    CITATION,
    FOR_NOW,
    HABIT,
    OBJECTION,
    RULE,
    STANDING,
    TASK,
    Cue,
    has_cue,
)
from cyberbrain.corrections.prose import Prose, own_prose
from cyberbrain.corrections.sentence_groups import Statement, statements, whole_lesson
from cyberbrain.corrections.summary import stands_alone

# Beyond this many words, a message sets out a task, a design or a finding.
_SHORT_WORDS = 45


def find_rules(text: str) -> list[str]:
    """Return the message's lasting rules in the person's own words. In doubt, none."""
    prose = own_prose(text)
    if not prose.sentences or has_cue(CITATION, clauses(prose.sentences[0])):
        return []
    said = statements(prose.lines)
    cues: tuple[Cue, ...] = STANDING
    if not sets_out_a_task(prose) or any(_has(STANDING, one) for one in said):
        cues += RULE
        if has_cue(OBJECTION, clauses(prose.sentences[0])):
            cues += HABIT
    rules = [whole_lesson(said, n) for n, one in enumerate(said) if _is_rule(one, cues)]
    # "How many times must I say it?" is no rule of its own beside the one that it introduces.
    return list(dict.fromkeys(filter(stands_alone, rules))) or rules[:1]


def sets_out_a_task(prose: Prose) -> bool:
    """Return whether the message's dos and don'ts are likely to be the requirements of a task."""
    is_long = prose.is_document or prose.length > _SHORT_WORDS
    return is_long or has_cue(TASK, clauses(prose.sentences[0]))


def _is_rule(statement: Statement, cues: tuple[Cue, ...]) -> bool:
    first = clauses(statement.sentences[0])
    if has_cue(FOR_NOW, first):
        return False
    if "?" in first:
        # Only a request can be a rule: "could you use pnpm from now on?"
        is_request = "; can you " in first or "; could you " in first
        return is_request and _has(STANDING, statement)
    # What follows a colon is mostly pasted, unless the words before it announce rules.
    if statement.lead_ins and not has_cue(cues, clauses(" ".join(statement.lead_ins))):
        return has_cue(STANDING, first)
    return _has(cues, statement)


def _has(cues: tuple[Cue, ...], statement: Statement) -> bool:
    return has_cue(cues, clauses(" ".join([*statement.lead_ins, *statement.sentences])))
