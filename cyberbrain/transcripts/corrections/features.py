"""Turns sentences into the features that the weights are learned from and applied to."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from cyberbrain.text.terms import STOP_WORDS
from cyberbrain.transcripts.corrections.cues import ENOUGH, Role, languages_of
from cyberbrain.transcripts.corrections.prose import HAN, clauses

_TOKEN = re.compile(f"[{HAN}]|[^ {HAN}]+")
_TYPICAL_FEATURES = 20
A_RULE = 7


@dataclass(frozen=True)
class Evidence:
    """`weights` sums the cues that were found, by role."""

    form: str
    weights: Counter[Role]
    is_framed: bool

    @classmethod
    def of(cls, sentences: Sequence[str], *, is_brief: bool = False) -> Evidence:
        """In a task's brief, rules and orders are the task's requirements and count for nothing.

        Nor does what sounds like a rule in a question.
        """
        form = "; " + "".join(clauses(sentence)[2:] for sentence in sentences)
        languages = languages_of(form)
        for language in languages:
            form = language.idioms.sub(" _", form)
        found = [cue for language in languages for cue in language.cues_in(form)]
        if all(sentence.endswith(("?", "？")) for sentence in sentences):
            found = [cue for cue in found if cue.role is not Role.RULE]
        is_framed = is_brief or any(cue.role is Role.FRAME for cue in found)
        weights: Counter[Role] = Counter()
        for cue in found:
            if not (is_framed and cue.role in (Role.RULE, Role.ORDER)):
                weights[cue.role] += cue.weight
        return cls(form, weights, is_framed)

    @property
    def rule(self) -> int:
        return self.weights[Role.STANDING] + self.weights[Role.RULE]

    @property
    def is_for_now(self) -> bool:
        return any(language.for_now.search(self.form) for language in languages_of(self.form))

    @property
    def is_general(self) -> bool:
        languages = languages_of(self.form)
        return any(language.general.search(self.form) for language in languages) or not any(
            language.particular.search(self.form) for language in languages
        )

    @cached_property
    def features(self) -> dict[str, float]:
        """Cues catch set phrases; words and their shapes catch the rest. `#` marks a cue."""
        total = self.weights.total()
        against = self.weights[Role.OTHER]
        is_general = self.is_general
        return self._wording() | {
            "#bias": 1,
            "#for": min(total - against, ENOUGH + 4) / ENOUGH,
            "#against": against / ENOUGH,
            "#enough": total >= ENOUGH,
            "#framed": self.is_framed,
            "#standing": self.weights[Role.STANDING] > 0,
            "#rule": self.rule >= A_RULE,
            "#reproach": self.weights[Role.REPROACH] >= ENOUGH,
            "#general": is_general,
            "#general order": is_general and self.weights[Role.ORDER] >= A_RULE,
        }

    def _wording(self) -> dict[str, float]:
        tokens = ["^", *_TOKEN.findall(self.form)[1:]]
        shapes = [_shape(token) for token in tokens]
        names = {
            *tokens,
            " ".join(shapes[:3]),
            *map(" ".join, (*pairwise(tokens), *pairwise(shapes))),
        }
        # Without this, a long message would outweigh a short one by its length alone.
        share = 0.5 / math.sqrt(max(1, len(names) / _TYPICAL_FEATURES))
        return dict.fromkeys(names, share)


@lru_cache(maxsize=4096)
def _shape(token: str) -> str:
    """Grammar without the subject: "the tests failed" is "the -s -ed"."""
    if len(token) < 2 or token in STOP_WORDS:
        return token
    return next((f"-{ending}" for ending in ("ing", "ed", "s") if token.endswith(ending)), "-")
