"""Weighs a message's words and the agent's state, and picks the sentences with lessons."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from cyberbrain.transcripts.corrections.cues import ENOUGH, Role
from cyberbrain.transcripts.corrections.features import A_RULE, Evidence
from cyberbrain.transcripts.corrections.prose import own_prose
from cyberbrain.transcripts.corrections.sentence_groups import Statement, statements
from cyberbrain.transcripts.corrections.summary import lesson, points_back, stands_alone, tells
from cyberbrain.transcripts.messages import AgentState

# The log-odds that the words must reach. Half of the examples are corrections, but far fewer real
# messages are, except after the person has stopped the agent.
_NEEDED = {
    AgentState.OPENING: 0.8,
    AgentState.ASKED: 1.3,  # "No" may be only the answer.
    AgentState.ANSWERED: 0.6,
    AgentState.BUSY: 0.0,
    AgentState.INTERRUPTED: -0.5,
    AgentState.REJECTED: -2.5,
}
# A long message in these states sets out a task or a design, with its dos and don'ts.
_SETTING_OUT = (AgentState.OPENING, AgentState.ASKED)
_STOPPED = (AgentState.INTERRUPTED, AgentState.REJECTED)
# Real messages stray far from the examples, so words with no cue behind them must say more.
_WEAKEST_CUE = 5
_NO_CUE_PENALTY = 0.8
_LONG_WORDS = 40
_VERY_LONG_WORDS = 120


@dataclass(frozen=True)
class Correction:
    """`sentence` is in the person's own words. A `lasting` correction holds beyond its task."""

    sentence: str
    lasting: bool


def find_corrections(text: str, state: AgentState = AgentState.ANSWERED) -> list[Correction]:
    """Return a message's corrections: one for each lasting rule, or else the main one."""
    prose = own_prose(text)
    if not prose.sentences:
        return []
    size = (prose.length > _LONG_WORDS) + (prose.length > _VERY_LONG_WORDS) + prose.is_document
    is_brief = prose.is_document or (size > 0 and state in _SETTING_OUT)
    whole = Evidence.of(prose.sentences, is_brief=is_brief)
    needed = _NEEDED[state] + size / 2
    if whole.weights.total() < _WEAKEST_CUE and state not in _STOPPED:
        needed += _NO_CUE_PENALTY
    is_wordy = (whole.is_framed or size > 0) and state is not AgentState.REJECTED
    corrects = _odds("correction", whole) >= needed and (not is_wordy or _has_strong_cues(whole))
    if not corrects and (is_brief or not _opens_with_correction(prose.sentences, needed)):
        return []
    parts = [Evidence.of([s]) for s in prose.sentences] if len(prose.sentences) > 1 else [whole]
    best = parts.index(max(parts, key=_instructiveness))
    is_lasting = whole.weights[Role.STANDING] > 0 or _odds("lasting", whole) > 0
    said = statements(prose.lines)
    main = _main(said, prose.sentences[best])
    main_lasts = is_lasting and not parts[best].is_for_now
    corrections = [
        Correction(lesson(*one), one is not main or main_lasts)
        for one in said
        if one is main or (is_lasting and _is_rule(one, is_brief=is_brief or whole.is_framed))
    ]
    return list(dict.fromkeys(corrections))


def _main(said: list[Statement], sentence: str) -> Statement:
    """The statement with this sentence. One that is only a scolding borrows a neighbour."""
    if len(said) == 1:
        return said[0]
    at = next((n for n, one in enumerate(said) if sentence in (*one.sentences, *one.lead_ins)), 0)
    text = lesson(*said[at])
    if stands_alone(text):
        return said[at]
    follower = next((one for one in said[at + 1 :] if stands_alone(lesson(*one))), None)
    has_antecedent = at > 0 and stands_alone(lesson(*said[at - 1]))
    if has_antecedent and (points_back(text) or not (tells(text) or follower)):
        said[at - 1].sentences.extend(said.pop(at).sentences)
        return said[at - 1]
    return follower if follower and not tells(text) else said[at]


def _is_rule(statement: Statement, *, is_brief: bool) -> bool:
    """Whether it would last by itself, or is listed under words that say so."""
    sentences, lead_ins = statement
    own = Evidence.of(sentences, is_brief=is_brief)
    if own.is_for_now or sentences[-1].endswith(("?", "？")) or not tells(" ".join(sentences)):
        return False
    if lead_ins and Evidence.of(lead_ins, is_brief=is_brief).rule >= A_RULE:
        return True
    is_firm = own.rule >= A_RULE or own.weights[Role.ORDER] >= A_RULE
    lasts = own.weights[Role.STANDING] > 0 or _odds("lasting", own) > 0
    return is_firm and lasts and _odds("correction", own) > 0 and stands_alone(lesson(*statement))


def _has_strong_cues(evidence: Evidence) -> bool:
    """Whether it has outright cues, which tasks and long messages need."""
    return evidence.weights.total() >= ENOUGH


def _opens_with_correction(sentences: tuple[str, ...], needed: float) -> bool:
    """Whether the first sentence alone is a correction, which a following task would hide."""
    if len(sentences) < 2:
        return False
    first = Evidence.of(sentences[:1])
    return _has_strong_cues(first) and _odds("correction", first) >= needed


def _instructiveness(sentence: Evidence) -> tuple[bool, int, float]:
    firmness = sentence.rule + sentence.weights[Role.ORDER]
    return sentence.rule >= ENOUGH, firmness // ENOUGH, _odds("correction", sentence)


def _odds(question: str, evidence: Evidence) -> float:
    weights = _weights()[question]
    # A plain sum would depend on the order of a set, and so could differ from run to run.
    return math.fsum(weights.get(name, 0) * value for name, value in evidence.features.items())


@cache
def _weights() -> dict[str, dict[str, float]]:
    """Written by `python -m scripts.train_corrections`, from the examples in the tests."""
    weights: dict[str, dict[str, float]] = json.loads(
        (files(__package__) / "weights.json").read_bytes()
    )
    return weights
