"""Writes cyberbrain/text/tables/related.tsv, the table of how common words are and which are close.

    pip install . sentence-transformers
    python scripts/build_related_words.py

Words come from the two models' own vocabularies, and closeness from their embeddings. Both are by
Reimers, Gurevych and the Sentence Transformers project, under Apache-2.0. CyberBrain itself never
loads a model: it only looks words up in the table.
"""

import math
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

from cyberbrain.text import related
from cyberbrain.text.term_weights import is_everyday
from cyberbrain.text.terms import is_cjk, stem, terms

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def vocabulary_words(model, pattern):
    tokens = model.tokenizer.get_vocab()
    words = (token.lstrip("▁") for token in sorted(tokens, key=tokens.get))
    return [word for word in words if re.fullmatch(pattern, word)]


def uncommonness(rank):
    return str(round(9 * math.log(max(rank, 300) / 300, 100)))


def vocabulary(model, pattern):
    """Each search term among the model's words, with its two most frequent spellings."""
    spellings = defaultdict(list)
    for word in vocabulary_words(model, pattern):
        term = word if is_cjk(word) else stem(word)
        if term in terms(word) and not is_everyday(term) and is_simplified(word):
            spellings[term].append(word)
    return {term: words[:2] for term, words in spellings.items()}


def is_simplified(word):
    return word.encode("gb2312", "ignore").decode("gb2312") == word


def unit(vectors):
    centred = vectors - vectors.mean(axis=0)
    return centred / np.linalg.norm(centred, axis=1, keepdims=True)


def embed(model, spellings):
    words = sorted({word for group in spellings.values() for word in group})
    vectors = dict(
        zip(words, model.encode(words, batch_size=512, normalize_embeddings=True), strict=True)
    )
    return unit(
        np.array([np.mean([vectors[w] for w in group], axis=0) for group in spellings.values()])
    )


def link(table, sources, targets, most, floor, trust=1.0):
    """Add each source's `most` nearest targets, graded from 1 at `floor` up to 9."""
    (names, vectors), (other_names, other_vectors) = sources, targets
    for name, vector in zip(names, vectors, strict=True):
        closeness = other_vectors @ vector
        nearest = [i for i in np.argsort(-closeness)[: most + 1] if other_names[i] != name]
        for i in (i for i in nearest[:most] if closeness[i] >= floor):
            share = trust * min(1, (closeness[i] - floor + 0.1) / (0.9 - floor))
            table[name].append(f"{max(1, round(9 * share))}{other_names[i]}")


def main():
    small, multilingual = map(SentenceTransformer, (ENGLISH_MODEL, MULTILINGUAL_MODEL))
    english, chinese = vocabulary(small, "[a-z]{3,}"), vocabulary(multilingual, "[一-鿿]{1,2}")
    in_common = (list(english), embed(multilingual, english))
    averaged = (list(english), np.hstack([embed(small, english), in_common[1]]) / 2**0.5)
    hanzi = (list(chinese), embed(multilingual, chinese))
    # A vocabulary lists its words by frequency, which grades how uncommon each is, from 0 to 9.
    ranks = {word: n for n, word in enumerate(vocabulary_words(small, "[a-z]{3,}"))}
    table = {term: [uncommonness(ranks[words[0]])] for term, words in english.items()}
    table |= {term: ["-"] for term in chinese}
    link(table, averaged, averaged, most=14, floor=0.47)
    link(table, hanzi, hanzi, most=6, floor=0.7, trust=0.7)
    link(table, in_common, hanzi, most=3, floor=0.7)
    link(table, hanzi, in_common, most=3, floor=0.7)
    lines = sorted(
        f"{term}\t{' '.join(near)}\n".encode() for term, near in table.items() if near != ["-"]
    )
    Path(related.TABLE).write_bytes(b"".join(lines))


if __name__ == "__main__":
    main()
