"""What a program or a teammate's machine that still has release 0.1 relies on."""

import pickle
import re

import pytest

from cyberbrain import Brain, InputError, NotFoundError, StoreError
from cyberbrain.catalog.rows import GENERATOR
from cyberbrain.domain.repo_paths import INBOX_BRANCH
from tests.support.by_hand import push_by_hand
from tests.support.making import load
from tests.support.tools import git

# The files of the inbox that release 0.1 lists.
RELEASED_CANDIDATE_FILE = re.compile(r"candidates/([0-9a-f]{2})/(\1[0-9a-f]+-\d+)\.md")


def inbox_files(brain):
    return git(brain.location, "ls-tree", "-r", "--name-only", INBOX_BRANCH).split()


def shards_changed_by(brain, commit):
    return git(brain.location, "diff", "--name-only", f"{commit}^", commit, "--", "catalog").split()


def commit_as_the_release(brain, summary, home):
    """Add a memory on another machine, and leave every shard in the release's rows."""
    with Brain.open(brain.location, home=home) as other:
        other.teach(summary)
    shards = {}
    for path in git(brain.location, "ls-tree", "--name-only", "HEAD", "catalog/").split():
        text = git(brain.location, "show", f"HEAD:{path}") + "\n"
        shards[path] = text.replace(f'"generator":{GENERATOR}', '"generator":1')
    push_by_hand(brain.location, shards)


def test_a_use_unpacks_into_four_values(brain):
    brain.teach("Use uv.", id="uv")
    brain.read("uv")

    uses, first_used, last_used, faded = brain.usage()["uv"]

    assert (uses, first_used, faded) == (1, last_used, False)


@pytest.mark.parametrize("args", [(), ("Bad.",), (OSError("Down."),), ("Bad.", 7), (1, "a", None)])
def test_an_error_takes_what_any_exception_takes(args):
    error = StoreError(*args)

    assert (error.args, str(error)) == (args, str(Exception(*args)))


def test_a_subclass_need_not_call_the_constructor():
    class QuotaError(InputError):
        def __init__(self, message):
            self.retry = False

    assert str(QuotaError("Over quota.")) == "Over quota."


def test_an_error_has_its_whole_message_in_args_and_can_cross_processes(brain):
    with pytest.raises(NotFoundError) as raised:
        brain.read("absent")
    error = raised.value

    copy = pickle.loads(pickle.dumps(error))

    assert error.args == copy.args == (str(error),)
    assert copy.explain("cli") == error.explain("cli") != str(error)


@pytest.mark.parametrize(
    "fields",
    [
        {"commands": ["make lint"]},
        {"errors": ["lint failed"]},
        {"paths": ["*.py"], "interrupt": True},
        {"folders": ["api"]},
    ],
)
def test_the_release_is_shown_only_the_candidates_that_it_can_read(brain, fields):
    plain = brain.propose("Use uv.").candidate
    extended = brain.propose("Lint first.", **fields).candidate

    listed = filter(None, map(RELEASED_CANDIDATE_FILE.fullmatch, inbox_files(brain)))

    assert [match[2] for match in listed] == [plain]
    assert {pending.candidate for pending in brain.review().candidates} == {plain, extended}


def test_a_candidate_with_newer_fields_is_swept_and_can_be_reopened(brain):
    extended = brain.propose("Lint first.", id="lint", commands=["make lint"]).candidate
    rejection = brain.reject(extended).commit
    brain.propose("Use uv.")
    assert len(inbox_files(brain)) == 1

    brain.revert(rejection, reopen=True)
    brain.approve(all=True)

    assert brain.read("lint").items[0].commands == ["make lint"]


def test_two_releases_do_not_rewrite_each_others_catalog(brain, tmp_path):
    load(brain, *(f"Filler number {n}." for n in range(10)))
    commit_as_the_release(brain, "Use uv.", tmp_path / "teammate")

    commit = brain.teach("Use ruff.").commit

    assert len(shards_changed_by(brain, commit)) == 1
    assert brain.doctor().problems == []


def test_the_first_commit_after_an_upgrade_converts_the_catalog(brain, tmp_path):
    load(brain, *(f"Filler number {n}." for n in range(10)))
    commit_as_the_release(brain, "Use uv.", tmp_path / "before")

    with Brain.open(brain.location, home=tmp_path / "after") as upgraded:
        upgraded.teach("Use ruff.")
        health = upgraded.doctor()

    assert health.problems == health.notices == []
