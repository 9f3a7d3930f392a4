"""Each entrance advises only what its own caller can do."""

import ast
import pickle
import re
from pathlib import Path
from string import Formatter

import pytest

import cyberbrain
from cyberbrain import ConflictError, NotFoundError
from cyberbrain.advice import ADVICE
from cyberbrain.cli import cli as commands

PACKAGE = Path(cyberbrain.__file__).parent
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]+")


def source_nodes():
    for path in PACKAGE.rglob("*.py"):
        tree = ast.parse(path.read_text("utf-8"))
        docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        for node in ast.walk(tree):
            if not (isinstance(node, ast.Constant) and node in docstrings):
                yield path.relative_to(PACKAGE).as_posix(), node


def test_every_step_has_advice_and_is_given_the_values_that_it_names():
    used = set()
    for path, node in source_nodes():
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "NextStep":
            name = node.args[0].value
            parts = Formatter().parse("".join(ADVICE[name]))
            needed = {field for _, field, _, _ in parts if field}
            assert {keyword.arg for keyword in node.keywords} == needed, (path, name)
            used.add(name)

    assert used == set(ADVICE)


@pytest.mark.parametrize("entrance", ["library", "mcp", "web"])
def test_only_the_command_line_is_advised_to_use_a_flag(entrance):
    assert [name for name, one in ADVICE.items() if FLAG.search(getattr(one, entrance))] == []


def test_no_message_outside_the_command_line_names_one_of_its_flags():
    """A whole command in backticks is fine: a person can run it from anywhere."""
    flags = {
        flag
        for name in commands.list_commands(None)
        for parameter in commands.get_command(None, name).params
        for flag in parameter.opts
    }
    exempt = ("cli/", "advice.py", "agents/protected_commands.py")
    found = []
    for path, node in source_nodes():
        text = node.value if isinstance(node, ast.Constant) else None
        if isinstance(text, str) and " " in text and not path.startswith(exempt):
            # A command may be cut in two by a value in an f-string.
            prose = re.sub(r"^[^`]*\S`(?![^`]*`)|`[^`]*(`|$)", "", text)
            found += [(path, flag) for flag in FLAG.findall(prose) if flag in flags]

    assert found == []


def test_one_failure_is_worded_for_a_program_and_for_the_command_line(brain, cli):
    brain.teach("Use uv.", id="tool")

    with pytest.raises(ConflictError) as caught:
        brain.propose("Use ruff.", id="tool")

    error = caught.value
    assert (error.next_step.name, error.next_step.values) == ("choose_id", {"id": "tool"})
    assert str(error).startswith(error.problem) and 'update="tool"' in str(error)
    reported = cli.json("propose", "Use ruff.", "--id", "tool", code=4)["error"]
    assert reported == {"code": 4, "kind": "conflict", "message": error.explain("cli")}
    assert "--update tool" in reported["message"]


def test_a_note_is_worded_for_its_entrance(brain, cli):
    brain.reject(brain.propose("Use pip.").candidate)

    assert "again=True" in brain.propose("Use pip.").note
    assert "--again" in cli("propose", "Use pip.").stdout


def test_an_error_keeps_its_step_between_processes(brain):
    with pytest.raises(NotFoundError) as caught:
        brain.read("nothing")

    copy = pickle.loads(pickle.dumps(caught.value))

    assert (str(copy), copy.explain("mcp")) == (str(caught.value), caught.value.explain("mcp"))


@pytest.mark.parametrize(
    ("entrance", "step"),
    [
        ("cli", "Name yours with --project and --agent, or use --any-scope."),
        ("library", "Pass `project` and `agent`, or `any_scope=True`."),
    ],
)
def test_an_empty_answer_advises_each_entrance_in_its_own_terms(brain, warned, entrance, step):
    warned.entrance = entrance
    brain.teach("Zebras cross here.", projects=["acme/zoo"])

    note = brain.recall("zebras cross").note

    assert note.endswith(step)
