"""Asks about a section of imported candidates at once: one decision, with exceptions."""

from __future__ import annotations

import re
from collections.abc import Collection

import click

from cyberbrain.brain import Brain
from cyberbrain.cli.candidate_output import print_candidate
from cyberbrain.cli.output import say, warn
from cyberbrain.domain.enrichment import ENRICHED_KEYS
from cyberbrain.domain.memory import AUTHORED_KEYS
from cyberbrain.domain.origin import heading_of
from cyberbrain.errors import ConflictError, InputError, SecretError
from cyberbrain.recall.standing import STANDING_BYTES, standing_cost
from cyberbrain.review.pending import Pending
from cyberbrain.review.sections import ReviewSection
from cyberbrain.text.display import one_line, plural

_MENU = (
    "[a] approve all  [a but 2 5-7] and reject those  [r] reject all  [t 2 5-7] switch always-on\n"
    "[v 2] view in full  [o] one by one  [s] skip  [q] quit      a, r and o also take numbers"
)
_SHORT_MENU = "[a] approve all  [a but 2 5-7]  [r] reject all  [s] skip  [q] quit  [?] more"
_ANSWER = re.compile(
    r"(?P<key>a(?:pprove)?|r(?:eject)?|s(?:kip)?|q(?:uit)?|[tvo])"
    r"\s*(?:all\s*)?(?P<but>but|except)?(?P<numbers>[\d\s,-]*)"
)


class SectionReview:
    """The dialogue about one section. `set_aside` gathers those to be asked about one by one."""

    def __init__(self, brain: Brain, section: ReviewSection, *, is_first: bool) -> None:
        self._brain = brain
        self._section = section
        self._menu = _MENU if is_first else _SHORT_MENU
        self._open = dict(enumerate(section.candidates, 1))
        self._switched: dict[str, bool] = {}
        self.set_aside: list[Pending] = []

    def run(self, position: str) -> bool:
        """Ask until all are decided or skipped. Returns False if the person quits."""
        say(f"\n{position} {one_line(self._section.title)}", bold=True, err=True)
        self._print_list()
        if self._section.is_dispute:
            say("To keep one version, reject the other with `a but NUMBER`.", fg="cyan", err=True)
        while self._open:
            key, named, others = self._ask()
            if key in "sq":
                return key == "s"
            try:
                self._act(key, named, others)
            except (ConflictError, InputError, SecretError) as error:
                warn(error.explain("cli"), label="Not saved", colour="red")
        return True

    def _ask(self) -> tuple[str, list[int], list[int]]:
        """Return the key, the numbers that it is for, and those that `but` excepts."""
        while True:
            typed = click.prompt(
                self._menu, "s", show_default=False, prompt_suffix="\n> ", err=True
            )
            answer = _ANSWER.fullmatch(typed.strip().lower())
            numbers = parse_numbers(answer["numbers"], self._open) if answer else None
            if not answer or numbers is None or (answer["but"] and not numbers):
                say("Give one of these letters, then any numbers from the list.", err=True)
                self._menu = _MENU
            elif answer["but"]:
                return answer["key"][0], [n for n in self._open if n not in numbers], numbers
            else:
                return answer["key"][0], numbers or list(self._open), []

    def _act(self, key: str, named: list[int], excepted: list[int]) -> None:
        if key == "a":
            self._approve(named)
            self._reject(excepted)
        elif key == "r":
            self._reject(named)
        elif key == "o":
            self.set_aside += (self._open.pop(number) for number in named)
        elif key == "v":
            for number in named:
                print_candidate(self._open[number], f"{number}. ")
        else:
            for pending in (self._open[number] for number in named):
                if pending.changes[0].action in ("add", "update"):
                    self._switched[pending.candidate] = not self._is_always(pending)
            self._print_list()

    def _approve(self, numbers: list[int]) -> None:
        if numbers:
            cids = [self._open[number].candidate for number in numbers]
            always = {cid: self._switched[cid] for cid in cids if cid in self._switched}
            decided = self._brain.approve(cids, always=always, via="terminal")
            self._close(numbers, "Approved", decided.commit)

    def _reject(self, numbers: list[int]) -> None:
        if numbers:
            cids = [self._open[number].candidate for number in numbers]
            self._close(numbers, "Rejected", self._brain.reject(cids, via="terminal").commit)

    def _close(self, numbers: list[int], verb: str, commit: str) -> None:
        say(f"{verb} {len(numbers):,} in commit {commit[:12]}.", fg="green")
        for number in numbers:
            del self._open[number]

    def _is_always(self, pending: Pending) -> bool:
        memory = pending.changes[0].after
        is_proposed_so = bool(memory and memory.always and memory.status == "active")
        return self._switched.get(pending.candidate, is_proposed_so)

    def _print_list(self) -> None:
        above = ""
        for number, pending in self._open.items():
            heading = _heading(pending)
            if heading != above:
                say(f"     {one_line(heading)}".rstrip(), dim=True, err=True)
                above = heading
            mark = "*" if self._is_always(pending) else " "
            say(f"{number:>3}{mark} {one_line(self._describe(pending))}", err=True)
            for line in _additions(pending):
                say(f"       {one_line(line)}", fg="green", err=True)
            for line in _warnings(pending):
                say(f"       {one_line(line)}", fg="yellow", err=True)
        standing = [p.changes[0].after for p in self._open.values() if self._is_always(p)]
        if standing:
            cost = sum(standing_cost(memory) for memory in standing if memory)
            share = f"{cost / STANDING_BYTES:.0%} of the budget for standing rules"
            line = (
                f"* Always on: {len(standing)}, about {cost // 4:,} tokens a conversation; {share}."
            )
            if cost > STANDING_BYTES:
                line += " What does not fit comes only when it matches."
            say(line, fg="cyan", err=True)

    def _describe(self, pending: Pending) -> str:
        """Return the statement, with whatever else approving it would do."""
        first, *others = pending.changes
        if not first.after or pending.is_enrichment:
            return pending.summary
        about = []
        if first.action == "retire":
            about.append(f"retires it. {pending.reason}")
        elif first.before:
            old = vars(first.before)
            changed = [key for key in AUTHORED_KEYS if old[key] != getattr(first.after, key)]
            about.append(f"changes {', '.join(changed) or 'its origin'}")
        if first.after.interrupt and first.action != "retire":
            about.append("holds a matching tool call")
        if first.after.body and first.action != "retire":
            about.append("has a body")
        if others:
            about.append(f"replaces {plural(len(others), 'other')}")
        if self._section.is_mixed:
            about.append(pending.file)
        if not about:
            return first.after.summary
        return f"{first.after.summary} ({'; '.join(about)})"


def parse_numbers(typed: str, offered: Collection[int]) -> list[int] | None:
    """Read a list such as `2 5-7`. None means that it names something that is not on offer."""
    numbers: set[int] = set()
    for part in typed.replace(",", " ").split():
        span = re.fullmatch(r"([0-9]{1,6})(?:-([0-9]{1,6}))?", part)
        if not span:
            return None
        first = int(span[1])
        last = int(span[2] or first)
        if first > last or first not in offered or last not in offered:
            return None
        numbers.update(number for number in offered if first <= number <= last)
    return sorted(numbers)


def _heading(pending: Pending) -> str:
    """Return the line that goes above the candidates of one heading."""
    memory = pending.changes[0].after
    if not memory or not heading_of(memory):
        return ""
    return f'Under "{heading_of(memory)}":'


def _additions(pending: Pending) -> list[str]:
    """Return a line for each field that an enrichment adds to."""
    change = pending.changes[0]
    if not pending.is_enrichment:
        return []
    lines = []
    for key in ENRICHED_KEYS:
        added = [
            one for one in getattr(change.after, key) if one not in getattr(change.before, key)
        ]
        if added:
            lines.append(f"{key}: {'; '.join(added)}")
    return lines


def _warnings(pending: Pending) -> list[str]:
    lines = list(pending.warnings)
    before = pending.changes[0].before
    if before and before.summary != pending.summary:
        lines.append(f"Was: {before.summary}")
    for other in pending.similar:
        if other.relation != "related":
            lines.append(f"{other.relation.capitalize()}: {other.summary}")
    return lines
