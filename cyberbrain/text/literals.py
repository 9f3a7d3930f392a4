"""The parts of a text that no rewording may drop or invent: addresses, code, numbers and names."""

from __future__ import annotations

import re

from cyberbrain.text.terms import STOP_WORDS, fold, stem, words

LITERAL = re.compile(
    r"""
      `(?P<code>[^`\n]+)`
    | (?:[A-Za-z][A-Za-z0-9+]{1,15}://|www\.)[!#-&(-;=?-_a-z~]+
    | (?<![\w./~$@-])(?:
          --?[A-Za-z][\w-]*                    # an option
        | [\w~$@.-]*\w[/_@.][A-Za-z][\w./@-]*  # a path, host, file or identifier
        | [~.]*/[\w./-]+ | \$\w+
        | [A-Za-z][\w-]*?\d+(?:[\w-]|\.\d)*    # a name with a digit, such as us-east-1
        | (?<=\w[ ])[A-HJ-Z](?![\w'+#-])          # a letter as a name, such as plan B
      )
    | (?:(?<![\w-])-)?\d+(?:[.,:/-]\d+)*%?
    """,
    re.VERBOSE | re.ASCII,
)
_ABBREVIATIONS = frozenset({"e.g", "i.e", "and/or"})
_CAPITALISED = re.compile(r"(?<![A-Za-z'’])[a-z]*[A-Z][A-Za-z]*")
_OPENING = re.compile(r"(?:^|[.!?:;。\n-])[\s\"'“(*]*$")


def literals_in(text: str) -> set[str]:
    """Return the text's URLs, code spans, paths, options and numbers, exactly as written."""
    return {literal_of(match) for match in LITERAL.finditer(text)} - _ABBREVIATIONS


def literal_of(match: re.Match[str]) -> str:
    """Return a match of `LITERAL` without its backticks or the punctuation that follows it."""
    return match["code"] or match[0].rstrip(".,;:!?)]")


def names_in(text: str) -> set[str]:
    """Return the stems of words that are capitalised, other than for opening a sentence."""
    names = set()
    for match in _CAPITALISED.finditer(text):
        word = match[0]
        before = text[max(match.start() - 8, 0) : match.start()]
        opens_a_sentence = word.istitle() and _OPENING.search(before)
        if not opens_a_sentence and fold(word) not in STOP_WORDS:
            names.add(stem(fold(word)))
    return names


def is_grounded(text: str, source: str) -> bool:
    """Whether the source has each literal and name of the text. Backticks may come or go."""
    unmatched = literals_in(text) - literals_in(source)
    if unmatched:
        unmatched -= literals_in(source.replace("`", " "))
    code_spans = {match["code"] for match in LITERAL.finditer(text)}
    for literal in unmatched:
        whole = rf"(?<![\w/-]){re.escape(literal)}(?![\w/-])"
        if literal not in code_spans or not re.search(whole, source, re.ASCII):
            return False
    return names_in(text) <= set(map(stem, words(source)))
