"""Any sequence of actions leaves the brain as a plain dictionary says it should be."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from cyberbrain import Brain, ConflictError
from tests.support.by_hand import push_by_hand

names = st.sampled_from(["a", "b", "c"])
words = st.sampled_from(["zebra", "权限", "deploy zebra"])


def contents(brain):
    """All that an index holds, without the row numbers that depend on its past."""
    with brain._connection.own.snapshot() as snapshot:
        queries = (
            "SELECT * FROM files",
            "SELECT * FROM counts",
            "SELECT * FROM meta WHERE key != 'last_row'",
            "SELECT path, id, status, terms, line FROM rows",
            "SELECT kind, key, path FROM labels LEFT JOIN rows USING (n)",
            "SELECT path FROM search('zebra OR 权限') LEFT JOIN rows ON n = search.rowid",
        )
        return [sorted(snapshot.index.db.execute(query)) for query in queries]


class Actions(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir="."))
        self.brain = Brain.init(home=self.folder)
        self.memories = {}  # Every text is new, so it also stands for the version.
        self.pending = {}
        self.commits = []
        self.count = 0

    def text(self, word):
        self.count += 1
        return f"Fact {self.count} about {word}."

    def landed(self, commit, name, text):
        self.commits.append((commit, name, self.memories.get(name), text))
        self.memories = {k: v for k, v in (self.memories | {name: text}).items() if v}

    @rule(name=names, word=words)
    def propose(self, name, word):
        text = self.text(word)
        target = {"update" if name in self.memories else "id": name}
        cid = self.brain.propose(text, tags=[word], **target).candidate
        self.pending[cid] = (name, self.memories.get(name), text)

    @precondition(lambda self: self.pending)
    @rule(n=st.integers(0, 9), approve=st.booleans())
    def decide(self, n, approve):
        cid = list(self.pending)[n % len(self.pending)]
        name, base, text = self.pending[cid]
        if not approve:
            self.brain.reject(cid)
        elif self.memories.get(name) == base:
            self.landed(self.brain.approve(cid).commit, name, text)
        else:
            with pytest.raises(ConflictError):
                self.brain.approve(cid)
            return
        del self.pending[cid]

    @rule(name=names, word=words)
    def teach_or_edit(self, name, word):
        text = self.text(word)
        target = {"update" if name in self.memories else "id": name}
        self.landed(self.brain.teach(text, triggers=[word], **target).commit, name, text)

    @rule(name=names, word=words, delete=st.booleans())
    def edit_by_hand(self, name, word, delete):
        text = None if delete and name in self.memories else self.text(word)
        self.landed(
            push_by_hand(self.brain.location, {f"memories/fact/{name}.md": text}), name, text
        )

    @precondition(lambda self: self.commits)
    @rule(n=st.integers(0, 9))
    def revert(self, n):
        commit, name, before, after = self.commits.pop(-1 - n % len(self.commits))
        if self.memories.get(name) == after:
            self.landed(self.brain.revert(commit).commit, name, before)
        else:
            with pytest.raises(ConflictError):
                self.brain.revert(commit)

    @invariant()
    def agrees_with_the_model(self):
        assert {memory.id: memory.summary for memory in self.brain.list().items} == self.memories
        assert self.brain.status().items == sorted(self.pending)

    def teardown(self):
        with Brain.open(self.brain.location, home=self.folder / "fresh") as fresh:
            assert contents(self.brain) == contents(fresh)
        self.brain.teach("The last word.")
        assert self.brain.doctor().problems == []
        self.brain.close()


def test_the_brain_agrees_with_a_plain_model_and_its_index_with_a_new_one():
    run_state_machine_as_test(Actions, settings=settings(max_examples=12, stateful_step_count=20))
