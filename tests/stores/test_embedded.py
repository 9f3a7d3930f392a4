import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from cyberbrain.errors import InputError, NoBrainError, StoreError
from cyberbrain.stores import bare_repo
from cyberbrain.stores.embedded import EmbeddedStore
from tests.stores.contract import StoreContract
from tests.support.tools import git


@pytest.fixture
def path(tmp_path):
    return tmp_path / "大脑 brain.git"


@pytest.fixture
def open_store(path):
    EmbeddedStore(path).prepare(create=False)
    return lambda: EmbeddedStore(path)


class TestEmbedded(StoreContract):
    def test_the_head_is_found_after_gc(self, store, first, path):
        git(path, "gc", "--quiet")
        assert not (path / "refs/heads/main").exists()
        assert store.head() == first
        assert store.commit(None, first, {"c.md": b"c"}, "After") == store.head()

    @pytest.mark.parametrize("lock", ["refs/heads/main.lock", "HEAD.lock"])
    def test_a_killed_writers_lock_is_cleared(self, store, first, path, lock):
        (path / lock).touch()
        os.utime(path / lock, (0, 0))
        assert store.commit(None, first, {"c.md": b"c"}, "After") == store.head()

    def test_packs_are_merged_and_the_repository_stays_sound(self, store, first, path):
        for n in range(40):
            store.commit(None, store.head(), {f"{n}.md": b"%d" % n}, "More")
        assert len(list(path.glob("objects/pack/*.pack"))) < 30
        assert len(store.tree(store.head())) == 42
        assert git(path, "for-each-ref", "--format=%(refname)") == "refs/heads/main"
        git(path, "fsck", "--strict")

    @pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
    def test_only_the_owner_can_read_it(self, store, first, path):
        assert [file for file in [path, *path.rglob("*")] if file.stat().st_mode & 0o077] == []

    def test_a_symbolic_link_is_not_listed(self, store, first, path, tmp_path):
        git(tmp_path, "clone", "--quiet", path, "clone")
        clone = tmp_path / "clone"
        target = git(clone, "hash-object", "-w", "--stdin", stdin="/etc/hostname")
        git(clone, "update-index", "--cacheinfo", f"120000,{target},a.md")
        git(clone, "commit", "--quiet", "-m", "Link")
        git(clone, "push", "--quiet")
        assert store.diff(first, store.head()) == {"a.md": None}
        assert "a.md" not in store.tree(store.head())


@pytest.mark.parametrize("has_env_program", [True, False])
def test_git_variables_and_personal_settings_are_ignored(
    path, home, tmp_path, monkeypatch, has_env_program
):
    if not has_env_program:
        monkeypatch.setattr(bare_repo, "_ENV_PROGRAM", str(tmp_path / "no-env"))
    (home / ".gitconfig").write_text(
        "[commit]\ngpgsign = true\n[init]\ndefaultBranch = trunk\n[log]\nshowSignature = true\n"
        "[i18n]\nlogOutputEncoding = utf-16\n[safe]\nbareRepository = explicit\n"
    )
    elsewhere = str(tmp_path / "elsewhere")
    for name in ("DIR", "WORK_TREE", "OBJECT_DIRECTORY", "INDEX_FILE", "QUARANTINE_PATH"):
        monkeypatch.setenv(f"GIT_{name}", elsewhere)
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "nonsense")
    store = EmbeddedStore(path)
    store.prepare(create=False)
    commit = store.commit(None, None, {"a.md": b"a"}, "First")
    assert [entry.message for entry in store.history(commit)] == ["First"]
    assert list(store.tree(commit)) == ["a.md"]
    assert os.environ["GIT_DIR"] == elsewhere
    assert not (tmp_path / "elsewhere").exists()
    store.close()


def test_gitpython_loads_whatever_the_variables_hold(path, monkeypatch):
    for name in ("DIR", "CONFIG_COUNT", "CONFIG_PARAMETERS", "CONFIG_GLOBAL", "EXEC_PATH"):
        monkeypatch.setenv(f"GIT_{name}", "nonsense")
    subprocess.run([sys.executable, "-m", "cyberbrain", "init", path], check=True)
    assert EmbeddedStore(path).head()


def test_another_thread_keeps_its_git_variables_during_writes(open_store, monkeypatch):
    monkeypatch.setenv("GIT_SSH_COMMAND", "ssh -i key")
    store = open_store()

    def write():
        for n in range(8):
            store.commit(None, store.head(), {f"{n}.md": b"a"}, "Write")

    seen = set()
    with ThreadPoolExecutor() as pool:
        writer = pool.submit(write)
        while not writer.done():
            seen.add(os.environ.get("GIT_SSH_COMMAND"))
    writer.result()
    assert seen == {"ssh -i key"}


def test_a_write_that_git_refuses_gives_gits_reason(open_store):
    store = open_store()
    with pytest.raises(StoreError, match=r"Cannot write to .* \(fatal: [^\n]*bad name"):
        store.commit("bad..name", None, {"a.md": b"a"}, "Write")


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "work" / "notes.md").write_text("Mine")
    with pytest.raises(InputError, match="holds other files"):
        EmbeddedStore(tmp_path / "work").prepare(create=True)
    assert [file.name for file in (tmp_path / "work").iterdir()] == ["notes.md"]


def test_a_missing_repository_is_no_brain(path):
    with pytest.raises(NoBrainError):
        EmbeddedStore(path).head()


def put_git_wrapper(folder, line):
    folder.mkdir(exist_ok=True)
    (folder / "git").write_text(f'#!/bin/sh\n{line}\nexec "{shutil.which("git")}" "$@"\n')
    (folder / "git").chmod(0o700)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for Git is a script")
def test_a_git_with_version_3s_defaults_makes_a_usable_brain(path, tmp_path, monkeypatch):
    put_git_wrapper(
        tmp_path / "bin",
        'export GIT_DEFAULT_HASH="${GIT_DEFAULT_HASH:-sha256}" '
        'GIT_DEFAULT_REF_FORMAT="${GIT_DEFAULT_REF_FORMAT:-reftable}"',
    )
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    store = EmbeddedStore(path)
    store.prepare(create=False)
    assert store.commit(None, None, {"a.md": b"a"}, "First") == store.head()


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for Git is a script")
def test_a_git_in_the_working_folder_is_not_run(open_store, tmp_path, monkeypatch):
    put_git_wrapper(tmp_path / "work", "exit 1")
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")  # As Windows searches.
    store = open_store()
    assert list(store.tree(store.commit(None, None, {"a.md": b"a"}, "First"))) == ["a.md"]
