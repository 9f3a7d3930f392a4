import pytest

from cyberbrain import ConflictError, InputError, NotFoundError, SecretError
from tests.support.making import ids, load, token


@pytest.fixture
def rules(brain):
    load(brain, *({"id": name, "summary": f"Rule {name}.", "tags": ["Old"]} for name in "ab"))


def test_a_change_can_be_undone_made_again_and_repeated(brain, rules):
    change = {"add": {"tags": "new", "agents": "claude"}, "remove": {"tags": ["old"]}}
    for named in (["a"], ["a"], ["a", "b", "B"]):
        brain.revert(brain.edit_many(named, **change).commit)

    made = brain.edit_many(["a", "b"], **change)

    assert [(m.tags, m.agents) for m in brain.list().items] == [(["new"], ["claude-code"])] * 2
    repeated = brain.edit_many(["a", "b"], **change)
    assert (repeated.commit, repeated.changes) == (made.commit, [])
    assert brain.doctor().problems == []


def test_nothing_lands_if_any_of_it_is_refused(brain, rules):
    before = brain.status().commit
    for error, named, change in [
        (ConflictError, ["a", "b@0000"], {"status": "retired"}),
        (NotFoundError, ["a", "c"], {"status": "retired"}),
        (SecretError, ["a"], {"add": {"triggers": token()}}),
        (InputError, ["a"], {"add": {"kind": "fact"}}),
        (InputError, ["a"], {"status": "consolidated"}),
        (InputError, ["a"], {"add": {"tags": " , "}}),
    ]:
        with pytest.raises(error):
            brain.edit_many(named, **change)
    assert (brain.status().commit, ids(brain.list())) == (before, ["a", "b"])
