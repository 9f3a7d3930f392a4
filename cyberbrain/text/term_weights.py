"""How much a search term tells, before any brain is looked at.

A small brain cannot show that `need` or `可以` is an everyday word: it may well occur only once.
"""

from __future__ import annotations

from functools import lru_cache

from cyberbrain.text.related import Word
from cyberbrain.text.terms import STOP_CHARACTERS, is_cjk, is_unspaced_alphabet

_EVERYDAY_WEIGHT = 0.45
_BIGRAM_WEIGHT = 0.6
_SLIGHT_SHARE = _EVERYDAY_WEIGHT**2
# A Chinese word of two characters gives three terms, and should count as about one.
_CHARACTER_SHARE = 0.25
_BIGRAM_SHARE = 0.5
_TRIGRAM_SHARE = 0.3
# How telling the commonest English words are, and the rarest, such as names and jargon.
_COMMONEST = 0.55
_RAREST = 1.3
_NUMBER_OR_LETTER = 0.3
# A pair of Chinese characters that is no known word is often the seam between two words.
_LONE_CHARACTER = 0.5
_KNOWN_PAIR = 2
# A Korean word has several pairs of syllables, as its endings are part of it. One alone is a sound.
_HANGUL_PAIR = 0.3

# Stems, as `terms` gives them.
_EVERYDAY = frozenset(
    """
    abl actual add ago almost alreadi alway anoth anybodi anyon anyth anyway around ask away back
    bad best better big bit call come current day differ done down easi els enough etc even ever
    everi everyon everyth exampl far feel find fine first get give go good got great hello help
    hey hi howev idea import includ instead interest keep kind know last later less let like littl
    long look lot made make mani mayb mean mention much need never new next nice now off often ok
    okay old one out over part peopl perhap possibl pretti provid put quick quit rather realli
    recent recommend right said say see seem sever show sinc small someth sometim soon sort specif
    start still stuff suggest sure take tell thank thing think thought time today tri two type
    under up use usual various via want way well went whether within without wonder work yes yet

    上 下 不 中 为 些 人 以 会 但 出 到 前 去 又 可 后 多 大 好 如 对 将 小 帮 并 很 得 想 所 才
    新 时 更 最 有 来 没 点 用 看 着 给 能 自 至 要 让 请 说 过 还 里 一
    需要 应该 可能 现在 已经 知道 觉得 然后 但是 因为 所以 如果 还是 就是 这样 那样 这些 那些 时候
    问题 东西 事情 一些 一点 一直 一起 之前 之后 以后 今天 进行 使用 通过 关于 看看 看一 麻烦 谢谢
    顺便 告诉 不要 不能 不会 怎样
    """.split()  # noqa: SIM905
)


def is_everyday(term: str) -> bool:
    return term in _EVERYDAY


def weight(term: str) -> float:
    """Return the term's weight in a BM25 score."""
    result = 1.0
    if len(term) == 2 and is_cjk(term):
        result *= _BIGRAM_WEIGHT
    if term in _EVERYDAY:
        result *= _EVERYDAY_WEIGHT
    return result


@lru_cache(maxsize=4096)
def word_share(term: str) -> float:
    """Return how much of one word the term amounts to."""
    if not term.isascii() and is_unspaced_alphabet(term):
        return _TRIGRAM_SHARE
    if term.isascii() or not is_cjk(term):
        return _SLIGHT_SHARE if term in _EVERYDAY else 1.0
    share = _BIGRAM_SHARE if len(term) == 2 else _CHARACTER_SHARE
    # A bigram with a particle in it is no word, but the seam between two.
    if term in _EVERYDAY or any(map(_is_particle, term)):
        share *= _SLIGHT_SHARE
    return share


def telling_share(term: str, word: Word) -> float:
    """Return `word_share`, adjusted for how common the term is in its language."""
    if "\uac00" <= term <= "\ud7af":
        return _HANGUL_PAIR * (len(term) - 1)
    if is_cjk(term):
        if len(term) == 1:
            return word_share(term) * _LONE_CHARACTER
        if word.near:
            return word_share(term) * _KNOWN_PAIR
        return word_share(term)
    if term.isdigit() or len(term) == 1:
        return _NUMBER_OR_LETTER
    if word.uncommonness is None:
        return word_share(term) * _RAREST
    return word_share(term) * (_COMMONEST + (_RAREST - _COMMONEST) * word.uncommonness)


def _is_particle(char: str) -> bool:
    """Whether it is a Chinese particle, or the hiragana in which Japanese writes its grammar."""
    return char in STOP_CHARACTERS or "\u3041" <= char <= "\u309f"
