"""Groups corrections that say the same thing into signals, and ranks them."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import PureWindowsPath

from cyberbrain.hosts.table import agent_title
from cyberbrain.recall.project import find_project, without_host
from cyberbrain.text.likeness import relation
from cyberbrain.text.terms import normalise
from cyberbrain.transcripts.corrections.summary import MASK, gist, stands_alone, subjects
from cyberbrain.transcripts.gatherer import Remark

# How many earlier groups a sentence is compared with, of those that share most of its subjects.
_RIVALS = 4
_COMMON_SUBJECT = 200
_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True)
class Signal:
    """Something that the person corrected, once or many times.

    `agent` is the one that heard it most. `project` is the scope that a proposal gets: None if it
    was said in several projects, or in none. A `secret` signal has `[redacted]` in its text, and an
    `incomplete` one is cut short or makes sense only in its conversation. If a memory already
    says it, `memory` is its id, and `trigger` the phrase that it lacks.
    """

    text: str
    agent: str
    lasting: bool
    count: int
    message_ids: list[str]
    agents: list[str] = field(default_factory=list)
    conversations: int = 1
    project: str | None = None
    projects: list[str] = field(default_factory=list)
    last_said: str | None = None
    secret: bool = False
    incomplete: bool = False
    memory: str | None = None
    memory_summary: str | None = None
    trigger: str | None = None

    @property
    def is_ready(self) -> bool:
        """Whether it is a lasting rule that can be proposed in its own words."""
        return self.lasting and not (self.secret or self.incomplete)

    @property
    def telling(self) -> str:
        """For example "You said this 4 times, to Claude Code and Codex"."""
        *others, last = map(agent_title, self.agents or [self.agent])
        names = f"{', '.join(others)} and {last}" if others else last
        return f"You said this {'once' if self.count == 1 else f'{self.count} times'}, to {names}"


def group(remarks: Iterable[Remark]) -> list[Signal]:
    """Most repeated first, then lasting before one-off, then the latest. Mere scoldings go last."""
    project_of = cache(_project_of)
    signals = [_signal(members, project_of) for members in _groups(remarks)]
    signals.sort(
        key=lambda s: (not s.incomplete, s.count, s.lasting, s.last_said or ""), reverse=True
    )
    return signals


def says_the_same(a: str, b: str) -> bool:
    """Whether two sentences give the same instruction, however insistently."""
    return relation(a, b) == "duplicate" or relation(gist(a), gist(b)) == "duplicate"


def _groups(remarks: Iterable[Remark]) -> list[list[Remark]]:
    wordings: dict[str, list[Remark]] = defaultdict(list)
    for remark in remarks:
        wordings[normalise(remark.correction.sentence)].append(remark)
    groups: list[list[Remark]] = []
    by_subject: dict[str, list[int]] = defaultdict(list)
    for members in sorted(wordings.values(), key=len, reverse=True):
        sentence = members[0].correction.sentence
        # Sentences with different numbers never say the same, so they are not compared.
        numbers = " ".join(sorted(set(_NUMBER.findall(sentence))))
        about = [f"{term} {numbers}" for term in sorted(subjects(sentence))]
        shared = Counter(n for term in about for n in by_subject[term][:_COMMON_SUBJECT])
        for number, overlap in shared.most_common(_RIVALS):
            rival = groups[number][0].correction.sentence
            if 3 * overlap >= len(about) and says_the_same(sentence, rival):
                groups[number] += members
                break
        else:
            for term in about:
                by_subject[term].append(len(groups))
            groups.append(members)
    return groups


def _project_of(folder: str) -> str | None:
    """A folder that is gone, or on another computer, leaves only its name to go by."""
    if os.path.isabs(folder) and (project := find_project(folder)):  # noqa: PTH117
        return without_host(project)
    return None if os.path.isdir(folder) else PureWindowsPath(folder).name or None  # noqa: PTH112


def _signal(members: list[Remark], project_of: Callable[[str], str | None]) -> Signal:
    # One message may say a thing twice.
    messages = list(dict.fromkeys(member.message for member in members))
    wordings = Counter(member.correction for member in members)
    best = max(
        wordings,
        key=lambda c: (MASK not in c.sentence, c.lasting, stands_alone(c.sentence), wordings[c]),
    )
    agents = [agent for agent, _ in Counter(message.agent for message in messages).most_common()]
    found = {project for m in messages if m.folder and (project := project_of(m.folder))}
    projects = sorted(found - {project.rpartition("/")[2] for project in found if "/" in project})
    times = [message.time for message in messages if message.time]
    tasks = Counter(member.task for member in members if member.task)
    return Signal(
        text=best.sentence,
        agent=agents[0],
        lasting=best.lasting,
        count=len(messages),
        message_ids=[message.id for message in messages],
        agents=agents,
        conversations=len({(message.agent, message.conversation) for message in messages}),
        project=projects[0] if len(projects) == 1 else None,
        projects=projects,
        last_said=max(times).isoformat(timespec="seconds") if times else None,
        secret=MASK in best.sentence,
        incomplete=not stands_alone(best.sentence),
        trigger=tasks.most_common(1)[0][0] if tasks else None,
    )
