"""The parts of a text that no rewording may drop or invent: addresses, code, numbers and names."""

from __future__ import annotations

import re

from cyberbrain.text.terms import STOP_WORDS, fold, stem, words

_PARTICULAR = re.compile(
    r"""
      `(?P<code>[^`\n]+)`
    | (?:[A-Za-z][A-Za-z0-9+]{1,15}://|www\.)[!#-&(-;=?-_a-z~]+
    | (?<![\w./~$@-])(?:
          --?[A-Za-z][\w-]*                    # an option
        | [\w~$@.-]*\w[/_@.][A-Za-z][\w./@-]*  # a path, host, file or identifier
        | [~.]*/[\w./-]+ | \$\w+
        | [A-Za-z][\w-]*?\d+(?:[\w-]|\.\d)*    # a name with a digit, such as us-east-1
      )
    | (?:(?<![\w-])-)?\d+(?:[.,:/-]\d+)*%?
    """,
    re.VERBOSE | re.ASCII,
)
_ABBREVIATIONS = frozenset({"e.g", "i.e", "and/or"})
_CAPITALISED = re.compile(r"(?<![A-Za-z'’])[a-z]*[A-Z][A-Za-z]*")
_OPENING = re.compile(r"(?:^|[.!?:;。\n-])[\s\"'“(*]*$")


def particulars(text: str) -> set[str]:
    """Its URLs, code spans, paths, options and numbers, exactly as they are written."""
    found = (match["code"] or match[0].rstrip(".,;:!?)]") for match in _PARTICULAR.finditer(text))
    return set(found) - _ABBREVIATIONS


def names(text: str) -> set[str]:
    """The stems of words that are capitalised, other than for opening a sentence."""
    return {
        stem(fold(word[0]))
        for word in _CAPITALISED.finditer(text)
        if fold(word[0]) not in STOP_WORDS
        and not (
            word[0].istitle() and _OPENING.search(text[max(word.start() - 8, 0) : word.start()])
        )
    }


def is_grounded(text: str, source: str) -> bool:
    """Whether the source has each particular and name of the text. Backticks may come or go."""
    unmatched = particulars(text) - particulars(source)
    if unmatched:
        unmatched -= particulars(source.replace("`", " "))
    code = {match["code"] for match in _PARTICULAR.finditer(text)}
    return all(
        found in code and re.search(rf"(?<![\w/-]){re.escape(found)}(?![\w/-])", source, re.ASCII)
        for found in unmatched
    ) and names(text) <= set(map(stem, words(source)))
