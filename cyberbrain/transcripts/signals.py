"""Groups corrections that say the same thing into signals, and ranks them."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import PureWindowsPath
from typing import NamedTuple

from cyberbrain.corrections.summary import MASK, gist, stands_alone, subjects
from cyberbrain.hosts.table import agent_title
from cyberbrain.recall.project import find_project, without_host
from cyberbrain.text.likeness import has_same_words
from cyberbrain.text.terms import normalise
from cyberbrain.transcripts.detector import Correction
from cyberbrain.transcripts.gatherer import Finding
from cyberbrain.transcripts.messages import Message

# How many earlier groups a sentence is compared with, of those that share most of its subjects.
_GROUPS_COMPARED = 4
_GROUPS_PER_SUBJECT = 200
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
        """Who heard it how often, such as "You said this 4 times, to Claude Code and Codex"."""
        *others, last = map(agent_title, self.agents or [self.agent])
        names = f"{', '.join(others)} and {last}" if others else last
        times = "once" if self.count == 1 else f"{self.count} times"
        return f"You said this {times}, to {names}"


class _Occurrence(NamedTuple):
    correction: Correction
    message: Message
    task: str


def group(findings: Iterable[Finding]) -> list[Signal]:
    """Group and sort: whole before incomplete, then by count, lasting first, latest first."""
    occurrences = (
        _Occurrence(correction, finding.message, finding.task)
        for finding in findings
        for correction in finding.corrections
    )
    project_of = cache(_project_of)
    signals = [_signal(members, project_of) for members in _groups(occurrences)]
    signals.sort(
        key=lambda s: (not s.incomplete, s.count, s.lasting, s.last_said or ""), reverse=True
    )
    return signals


def says_the_same(a: str, b: str) -> bool:
    """Whether two sentences give an instruction in the same words, however insistently.

    Mere likeness is not enough, as only one of the two is proposed.
    """
    return has_same_words(a, b) or has_same_words(gist(a), gist(b))


def _groups(occurrences: Iterable[_Occurrence]) -> list[list[_Occurrence]]:
    wordings: dict[str, list[_Occurrence]] = defaultdict(list)
    for occurrence in occurrences:
        wordings[normalise(occurrence.correction.sentence)].append(occurrence)
    groups: list[list[_Occurrence]] = []
    by_subject: dict[str, list[int]] = defaultdict(list)
    for members in sorted(wordings.values(), key=len, reverse=True):
        sentence = members[0].correction.sentence
        # Sentences with different numbers never say the same, so they are not compared.
        numbers = " ".join(sorted(set(_NUMBER.findall(sentence))))
        about = [f"{term} {numbers}" for term in sorted(subjects(sentence))]
        shared = Counter(n for term in about for n in by_subject[term][:_GROUPS_PER_SUBJECT])
        for number, overlap in shared.most_common(_GROUPS_COMPARED):
            other = groups[number][0].correction.sentence
            if 3 * overlap >= len(about) and says_the_same(sentence, other):
                groups[number] += members
                break
        else:
            for term in about:
                by_subject[term].append(len(groups))
            groups.append(members)
    return groups


def _project_of(folder: str) -> str | None:
    """Return the folder's project, or its bare name if it is gone or on another computer."""
    if os.path.isabs(folder):  # noqa: PTH117
        project = find_project(folder)
        if project:
            return without_host(project)
    if os.path.isdir(folder):  # noqa: PTH112
        return None
    return PureWindowsPath(folder).name or None


def _projects(messages: list[Message], project_of: Callable[[str], str | None]) -> list[str]:
    """Return the projects where these were said. `portal` is dropped beside `acme/portal`."""
    found = {project_of(message.folder) for message in messages if message.folder}
    projects = {project for project in found if project}
    bare_names = {project.rpartition("/")[2] for project in projects if "/" in project}
    return sorted(projects - bare_names)


def _signal(members: list[_Occurrence], project_of: Callable[[str], str | None]) -> Signal:
    # One message may say a thing twice.
    messages = list(dict.fromkeys(member.message for member in members))
    wordings = Counter(member.correction for member in members)
    best = max(
        wordings,
        key=lambda c: (MASK not in c.sentence, c.lasting, stands_alone(c.sentence), wordings[c]),
    )
    agents = [agent for agent, _ in Counter(message.agent for message in messages).most_common()]
    projects = _projects(messages, project_of)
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
