"""A scripted model for `enrich`, which answers each note by a word in it."""

import re


def notes_in(prompt):
    """The text of each note, by its code."""
    return dict(re.findall(r"^\[(n\d{3})\] (.*)$", prompt, re.MULTILINE))


def asks_for_steps(prompt):
    return "\nprovides: " in prompt


def answering(script=None):
    """Reply with the script's lines for each word that a note has, and triggers for any note."""

    def reply(prompt):
        lines = []
        for code, text in notes_in(prompt).items():
            own = [line for word, given in (script or {}).items() if word in text for line in given]
            if not own and not asks_for_steps(prompt):
                own = [f"triggers: look up {code}; 查询{code}"]
            lines += (f"{code} {line}" for line in own)
        return "\n".join([*lines, "END"])

    return reply
