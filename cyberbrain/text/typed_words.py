"""Reduces a prompt to what the person said."""

from __future__ import annotations

import re

# Hosts name their blocks with a hyphen or an underscore, as in `<task-notification>`, and so do
# we. Gemini CLI escapes the brackets. A block that was cut short runs to the end of the text.
_BLOCK = (
    r"(?ms)(?:^|(?<=>))[ \t]*(?:<|&lt;)([a-z]+(?:[-_][a-z]+)+)(?:\s[^<>\n]*?)?(?:>|&gt;)"
    r"(.*?)(?:(?:<|&lt;)/\1(?:>|&gt;)|\Z)"
)
# The blocks in which a host wraps the person's own words.
_TYPED_BLOCKS = {"user_query", "user_request", "user_message", "command-args", "pasted_content"}
_ADDRESS_START = r"(?<![a-z])[a-z]{2,10}://[^\s/?#]*"
# Such as `[Image #1]`, and `[Pasted text #2 +40 lines]`.
_PLACEHOLDER = r"\[[A-Z][a-z ]{2,20} #\d+[^\]\n]{0,20}\]"
# Such as `e.g.` and `i.e.`
_ABBREVIATION = r"(?<![A-Za-z0-9./])(?:(?:[A-Za-z]\.){2,}|e\.g|i\.e)(?![A-Za-z0-9])"
_LONE_DIGIT = r"(?<![A-Za-z0-9./_-])[0-9](?![A-Za-z0-9/_-]|\.[A-Za-z0-9])"
# Compiling a pattern costs more than running it, so each waits for a character that it needs.
_IGNORED = (
    (":", _ADDRESS_START),
    ("#", _PLACEHOLDER),
    (".", _ABBREVIATION),
    ("0123456789", _LONE_DIGIT),
)


def own_words(prompt: str) -> str:
    """Drop hosts' blocks and placeholders, each URL's scheme and host, `e.g.` and lone digits."""
    if "<" in prompt or "&lt;" in prompt:
        prompt = re.sub(_BLOCK, _typed_part, prompt)
    for marks, pattern in _IGNORED:
        if any(mark in prompt for mark in marks):
            prompt = re.sub(pattern, " ", prompt)
    return prompt


def _typed_part(block: re.Match[str]) -> str:
    name, content = block.groups()
    return f"\n{content}\n" if name in _TYPED_BLOCKS else "\n"
