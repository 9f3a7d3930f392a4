"""What `catalog --explain` prints below the answer."""

from __future__ import annotations

from cyberbrain.cli.output import say
from cyberbrain.recall.answer import Answer
from cyberbrain.text.display import one_line, shorten

_SUMMARY_LENGTH = 80


def print_explanation(answer: Answer, hooks_answer: Answer, memory_id: str | None) -> None:
    """Say whether a hook would serve each item too, and why each near miss was left out."""
    unasked = {item.id for item in hooks_answer.items}
    items = [item for item in answer.items if memory_id in (None, item.id)]
    if items:
        say("\nServed:")
    for item in items:
        if item.id in unasked:
            verdict = "a hook serves it too"
        else:
            verdict = "only when asked for; a trigger in the task's words would let a hook serve it"
        say(f"- {item.id}: relevance {item.relevance:.2f}, {verdict}.")
    if answer.missed:
        say("\nNot served:")
    elif not memory_id:
        say("\nNo other memory came close.")
    for miss in answer.missed:
        say(f"- {miss.id}: {miss.reason}. {shorten(one_line(miss.summary), _SUMMARY_LENGTH)}")
        say(f"  {miss.advice}", dim=True)
