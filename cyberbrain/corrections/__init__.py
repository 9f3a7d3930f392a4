"""Tells a correction from everything else that people type, in English and Chinese.

The prompt hook loads this package, so all but the cues is imported only once a cue is found.
"""

from cyberbrain.corrections.clauses import clauses
from cyberbrain.corrections.cues import HABIT, OBJECTION, RULE, STANDING, has_cue

# People put their own words before or after a paste, never in the middle of it.
EDGE_CHARACTERS = 1200


def states_a_rule(prompt: str) -> bool:
    """Return whether a prompt reads like a rule that should outlast its task."""
    form = clauses(f"{prompt[:EDGE_CHARACTERS]}\n{prompt[EDGE_CHARACTERS:][-EDGE_CHARACTERS:]}")
    is_habit = has_cue(HABIT, form) and has_cue(OBJECTION, form)
    if not is_habit and not has_cue(STANDING + RULE, form):
        return False
    from cyberbrain.corrections.rules import find_rules

    return bool(find_rules(prompt))
