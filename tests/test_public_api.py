"""What a typed program sees of the package."""

import ast
import inspect
import subprocess
import sys
import threading
from pathlib import Path
from typing import get_args, get_origin, get_type_hints

import pytest

import cyberbrain
from cyberbrain import Brain, InputError
from cyberbrain.settings import Settings

EXPORTED = {name: getattr(cyberbrain, name) for name in cyberbrain.__all__}
CLASSES = [value for value in EXPORTED.values() if inspect.isclass(value)]


def public_functions(cls):
    for name, member in vars(cls).items():
        function = getattr(member, "fget", None) or getattr(member, "__func__", member)
        if inspect.isfunction(function) and not name.startswith("_"):
            yield function


def classes_in(hint):
    """Every class that a type hint names, at any depth."""
    if isinstance(hint, list):  # The parameters of a Callable.
        parts = hint
    else:
        parts = get_args(hint)
        if inspect.isclass(get_origin(hint) or hint):
            yield get_origin(hint) or hint
    for part in parts:
        yield from classes_in(part)


@pytest.mark.parametrize("cls", CLASSES, ids=lambda cls: cls.__name__)
def test_every_type_in_a_signature_or_a_field_resolves_and_is_exported(cls):
    named = set()
    for annotated in (cls, *public_functions(cls)):
        for hint in get_type_hints(annotated).values():
            named.update(classes_in(hint))

    ours = {one for one in named if one.__module__.startswith("cyberbrain")}
    assert ours - set(CLASSES) == set()


def test_every_verb_is_documented_and_says_what_it_returns():
    verbs = list(public_functions(Brain))

    assert len(verbs) > 30
    assert [verb for verb in verbs if "return" not in get_type_hints(verb)] == []
    assert [verb for verb in verbs if not verb.__doc__] == []


def test_dir_and_type_checkers_see_every_export():
    tree = ast.parse(Path(cyberbrain.__file__).read_text("utf-8"))
    for_checkers = {
        alias.name
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("cyberbrain")
        for alias in node.names
    }

    assert for_checkers == set(EXPORTED)
    assert set(dir(cyberbrain)) >= set(EXPORTED)


def test_a_catalog_imports_none_of_what_other_verbs_return(brain):
    brain.teach("Zebras cross here.")
    program = (
        "import sys; from cyberbrain import Brain;"
        "assert Brain.open().catalog('zebras cross').items; print(*sys.modules)"
    )

    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()

    cold = ["admin", "advice", "dream", "export", "importers", "plan", "review", "transcripts"]
    assert {f"cyberbrain.{name}" for name in cold} & set(loaded) == set()


@pytest.mark.parametrize(
    "verb", ["catalog", "recall", "read", "teach", "propose", "edit", "revise"]
)
def test_a_mistyped_keyword_is_a_type_error(brain, verb):
    with pytest.raises(TypeError, match="tagz"):
        getattr(brain, verb)("text", tagz=["a"])


def test_a_mistyped_field_is_an_input_error_too(brain):
    with pytest.raises(InputError, match="The fields are"):
        brain.teach("Use uv.", tagz=["a"])


def test_usage_takes_a_lone_id(brain):
    brain.teach("Use uv.", id="uv")
    brain.read("uv")

    assert brain.usage("uv")["uv"].uses == 1


@pytest.mark.parametrize("as_given", [str, Path])
def test_scan_takes_a_lone_path(brain, as_given):
    Path("chat").mkdir()
    line = '{"type": "user", "sessionId": "s", "message": {"role": "user", "content": "Hello"}}\n'
    Path("chat/talk.jsonl").write_text(line)

    assert brain.scan(as_given("chat")).files == 1


@pytest.mark.parametrize("index", ["disk", "memory"])
def test_an_exclude_function_may_read_the_brain_at_the_answers_commit(brain, monkeypatch, index):
    brain.teach("Zebras cross here.", id="here", body="Known already.")
    first = brain.teach("Zebras sleep standing.", id="sleep", body="New.").commit
    brain.edit("sleep", body="Known already.")
    monkeypatch.setenv("CYBERBRAIN_INDEX", index)

    with Brain.open() as reader:

        def is_known(memory_id, _):
            return reader.read(memory_id, track=False).items[0].body.startswith("Known")

        answer = reader.recall("zebras", exclude=is_known, at=first)

        assert [item.id for item in answer.items] == ["sleep"]
        assert reader.recall("zebras", exclude=is_known).items == []


def test_an_exclude_function_that_writes_gets_a_clear_error(brain):
    commit = brain.teach("Zebras cross here.").commit

    with pytest.raises(InputError, match="wait until that verb has returned"):
        brain.recall("zebras", exclude=lambda *_: brain.teach("Lions wait."))

    assert brain.status().commit == commit


def test_location_and_usage_follow_a_move_by_another_process(brain, cli, tmp_path):
    brain.teach("Use uv.", id="uv")
    with Brain.open() as other:
        assert other.usage() == {}

        cli("move", str(tmp_path / "new.git"), "--yes")
        cli("read", "uv")

        assert brain.location == Settings.load(brain.home).location
        assert Path(brain.location).name == "new.git"
        assert other.usage()["uv"].uses == 1


def test_dream_soon_does_not_wait_for_another_threads_verb(brain):
    brain.teach("Zebras cross here.")
    results = []

    def ask_from_another_thread(*_):
        thread = threading.Thread(target=lambda: results.append(brain.dream_soon()))
        thread.start()
        thread.join(60)
        return False

    brain.recall("zebras", exclude=ask_from_another_thread)

    assert results == [False]
