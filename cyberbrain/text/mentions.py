"""The commands, addresses and errors that a sentence mentions. They serve as its implicit cues."""

from __future__ import annotations

import re

_CODE_SPAN = r"`([^`]+)`"
_QUOTED = r"""["“「]([^"”」]{2,120})["”」]|(?<![A-Za-z])'([^']{8,120})'(?![A-Za-z])"""
# Such as `ORA-01555`, `TS2307`, `ECONNRESET`, `ERR_SSL_PROTOCOL` and `ModuleNotFoundError`.
_ERROR_CODE = (
    r"(?<![A-Za-z0-9])(?:[A-Z]{1,6}-?\d{3,6}|E[A-Z]{5,}|ERR_[A-Z_]+|[A-Z]\w+(?:Error|Exception))"
    r"(?![A-Za-z0-9])"
)
_NAME = r"[A-Za-z@][A-Za-z0-9_./-]{3,60}"
# ESLint sets the name off with two spaces; the others put it in brackets.
_RULE_AT_LINE_END = rf"(?m)(?<=\S)(?: +[(\[]|  +)({_NAME})[)\]]?\r?$"
_HTTP_STATUS = r"(?<![\w.:-])[45][0-2][0-9](?![\w%-]|\.\d)"
_ADDRESS = (
    r"(?:(?<=://)[a-z0-9.-]+(?::\d+)?|(?<![a-z0-9@./-])(?:[a-z0-9-]+\.){2,}[a-z]{2,}(?::\d+)?"
    r"|localhost:\d+)(?:/[a-z0-9_./-]*)?"
)
# What may follow a command's first two words in prose, and still be part of it.
_ARGUMENTS = r"(?: +(?:--?[A-Za-z]|[\w.-]+[:/=]\w)[\w.:/=-]*+)*"
_FEWEST_QUOTED_BYTES = 12


def errors_in(sentence: str) -> list[str]:
    """Return the error codes and quoted messages of a sentence."""
    quoted = [one or other for one, other in re.findall(_QUOTED, sentence)]
    # One word in quotes is a name, which any output may have.
    messages = [
        text.rstrip(".,。")
        for text in quoted
        if len(text.encode()) >= _FEWEST_QUOTED_BYTES and (" " in text or not text.isascii())
    ]
    return messages + re.findall(_ERROR_CODE, sentence)


def names_in(sentence: str) -> list[str]:
    """Return the code spans that are one name, and so may name a checker's rule."""
    return [span for span in re.findall(_CODE_SPAN, sentence) if re.fullmatch(_NAME, span)]


def rules_reported(output: str) -> set[str]:
    """Return the names that checkers put after a diagnostic, as in `(errcheck)` or `[arg-type]`."""
    return set(re.findall(_RULE_AT_LINE_END, output))


def statuses_in(text: str) -> set[str]:
    """Return the HTTP error statuses in a text. Alone, one is too common to be a cue."""
    return set(re.findall(_HTTP_STATUS, text, re.ASCII))


def addresses_in(text: str) -> list[str]:
    """Return each host, with any path, in lower case and without its scheme."""
    return [address.rstrip("./") for address in re.findall(_ADDRESS, text.lower())]


def commands_starting(program: str, argument: str, sentence: str) -> list[str]:
    """Return the commands that the sentence writes out and that could be this one.

    A code span is taken whole. In prose, the program and its first argument must stand together.
    """
    spans = [span for span in re.findall(_CODE_SPAN, sentence) if program in span.lower()]
    prose = re.sub(_CODE_SPAN, "\n", sentence)
    start = rf"(?<![A-Za-z0-9_./-]){re.escape(program)} {re.escape(argument)}(?![A-Za-z0-9_-])"
    written = re.findall(start + _ARGUMENTS, prose, re.ASCII)
    return spans + [command.rstrip(".:") for command in written]
