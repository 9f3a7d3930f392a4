"""How much a search term tells, before any brain is looked at.

A small brain cannot show that `need` or `可以` is an everyday word: it may well occur only once.
"""

from __future__ import annotations

from functools import lru_cache

from cyberbrain.text.terms import STOP_CHARACTERS, is_cjk

_EVERYDAY_WEIGHT = 0.45
_SLIGHT_SHARE = _EVERYDAY_WEIGHT**2
# A Chinese word of two characters gives three terms, and should count as about one.
_CHARACTER_SHARE, _BIGRAM_SHARE = 0.25, 0.5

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
    """The term's weight in a score."""
    bigram = 0.6 if len(term) == 2 and is_cjk(term) else 1
    return bigram * (_EVERYDAY_WEIGHT if term in _EVERYDAY else 1)


@lru_cache(maxsize=4096)
def word_share(term: str) -> float:
    """How much of one telling word the term amounts to."""
    if term.isascii() or not is_cjk(term):
        return _SLIGHT_SHARE if term in _EVERYDAY else 1.0
    share = _BIGRAM_SHARE if len(term) == 2 else _CHARACTER_SHARE
    # A bigram with a particle in it is no word, but the seam between two.
    is_slight = term in _EVERYDAY or not STOP_CHARACTERS.isdisjoint(term)
    return share * (_SLIGHT_SHARE if is_slight else 1)
