"""Writes the tables of Traditional Chinese characters and of grammar words, from two libraries.

    python -m scripts.build_language_tables

Importing either library takes as long as a whole hook, so CyberBrain reads these extracts instead.
OpenCC is by Carbo Kuo and contributors (Apache-2.0), and the stop lists by Stopwords ISO (MIT).
"""

from opencc import OpenCC
from stopwordsiso import langs, stopwords

from cyberbrain.text.languages import GRAMMAR_TABLE
from cyberbrain.text.terms import TRADITIONAL_TABLE, terms

# `terms` itself knows the grammar words of these two.
BUILT_IN = {"en", "zh"}
HAN = [chr(code) for code in range(0x4E00, 0xA000)]


def traditional_table():
    """Return two lines: Traditional characters, and below each its Simplified form."""
    simplify = OpenCC("t2s").convert
    common = set(HAN)
    changed = [char for char in HAN if simplify(char) != char and simplify(char) in common]
    return f"{''.join(changed)}\n{''.join(map(simplify, changed))}\n"


def grammar_table():
    """Return a line for each language: its code, and the search terms of its stop list."""
    lines = []
    for language in sorted(langs() - BUILT_IN):
        found = {term for word in stopwords(language) for term in terms(word, stemmed=False)}
        kept = sorted(term for term in found if not term.isdigit())
        lines.append(f"{language}\t{' '.join(kept)}\n")
    return "".join(lines)


if __name__ == "__main__":
    TRADITIONAL_TABLE.write_bytes(traditional_table().encode())
    GRAMMAR_TABLE.write_bytes(grammar_table().encode())
