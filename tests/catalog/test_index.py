"""The index can always be thrown away."""

import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import Stemmer

from cyberbrain import Brain, NoBrainError, NotFoundError, Reporter, StoreError
from cyberbrain.catalog import database
from cyberbrain.catalog.index import Index
from cyberbrain.catalog.updater import catch_up
from tests.support.making import ids, load
from tests.support.tools import git


@pytest.fixture
def index(brain):
    load(brain, {"id": "uv", "summary": "Use uv."}, *(f"Filler number {n}." for n in range(300)))
    (file,) = brain.home.cache.rglob("index-*.sqlite")
    return file


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:8192] + b"\xff" * (len(data) - 8192),
    ],
    ids=["emptied", "replaced", "cut", "overwritten"],
)
def test_a_damaged_index_is_rebuilt(brain, index, damage):
    for verb in (
        lambda: brain.recall("uv"),
        lambda: brain.teach(f"Size {index.stat().st_mtime_ns}."),
    ):
        index.write_bytes(damage(index.read_bytes()))
        with Brain.open() as brain:
            verb()
            assert ids(brain.recall("uv")) == ["uv"]
        with closing(sqlite3.connect(index)) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_everything_local_can_be_deleted(brain, index):
    before = brain.recall("uv filler", track=False)
    shutil.rmtree(brain.home.cache)
    assert brain.recall("uv filler", track=False) == before


def test_another_version_of_the_stemmer_gets_an_index_of_its_own(brain):
    brain.teach("Use uv.")
    program = (
        f"import Stemmer; Stemmer.version = lambda: '{Stemmer.version()}.1';"
        "from cyberbrain import Brain; assert Brain.open().recall('uv').items"
    )

    subprocess.run([sys.executable, "-c", program], check=True)

    assert len(list(brain.home.cache.rglob("index-*.sqlite"))) == 2


@pytest.mark.parametrize("place", ["disk", "memory"])
@pytest.mark.parametrize("fault", ["was built without FTS5", "is too old"])
def test_an_unfit_sqlite_is_named_as_the_cause(brain, monkeypatch, place, fault):
    shutil.rmtree(brain.home.cache, ignore_errors=True)
    monkeypatch.setenv("CYBERBRAIN_INDEX", place)
    with monkeypatch.context() as unfit:
        if fault == "is too old":
            unfit.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
        else:
            unfit.setattr(database, "_SCHEMA", database._SCHEMA.replace("fts5", "absent"))
        with Brain.open() as reader, pytest.raises(StoreError, match=f"{fault}.*another Python"):
            reader.recall("uv")

    assert brain.teach("Use uv.").status == "approved"


def test_a_read_at_an_old_commit_does_not_move_the_index(brain, index):
    old = brain.status().commit
    brain.retire("uv")
    stored = index.read_bytes()
    assert ids(brain.recall("uv", at=old)) == ["uv"]
    assert index.read_bytes() == stored
    assert ids(brain.recall("uv")) == []


def test_the_inbox_cannot_be_read_by_pinning_it(brain):
    brain.propose("Use uv.")
    with pytest.raises(NotFoundError):
        brain.list(at=git(brain.location, "rev-parse", "cyberbrain/inbox"))


def test_the_index_can_stay_in_memory(brain, index, cli):
    cli("config", "index", "memory")
    cli("teach", "Use ruff.", "--id", "ruff", "--yes")
    assert cli.ids("recall", "ruff") == ["ruff"]
    assert list(brain.home.cache.rglob("*.sqlite*")) == []


def test_a_home_that_cannot_be_written_still_reads_and_writes(brain, index, tmp_path):
    (tmp_path / "file").touch()
    with Brain.open(brain.location, home=tmp_path / "file" / "home") as homeless:
        assert ids(homeless.recall("uv")) == ["uv"]
        assert homeless.teach("Use ruff.").status == "approved"


def test_a_missing_store_is_an_error_and_never_an_old_answer(brain, index, tmp_path):
    shutil.move(brain.location, tmp_path / "gone")
    with pytest.raises(NoBrainError):
        brain.recall("uv")


def test_threads_can_share_a_brain(brain):
    def work(n):
        brain.teach(f"Zebra {n}.", id=f"z{n}")
        return f"z{n}" in ids(brain.recall(f"zebra {n}"))

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(work, range(12)))


def test_catching_up_does_not_read_the_whole_index(brain, index, tmp_path):
    """Counted in SQLite's own steps, which unlike time do not vary."""

    def steps_after_a_write_elsewhere(name):
        with Brain.open(brain.location, home=tmp_path / "elsewhere") as other:
            commit = other.teach(f"Fact {name}.").commit
        steps = []
        with closing(database.connect(index)) as db:
            db.set_progress_handler(lambda: steps.append(1), 10)
            catch_up(Index(db), store := brain._connection.own.store, commit, Reporter())
            store.close()
        return len(steps)

    few = steps_after_a_write_elsewhere("one")
    load(brain, *(f"More filler {n}." for n in range(1500)))
    assert steps_after_a_write_elsewhere("two") < 1.5 * few
