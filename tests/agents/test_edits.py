"""Each kind of edit: it adds valid entries, twice is once, and removing gives the text back."""

import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cyberbrain.agents.install.edits.base import UndoRecord, UneditableError
from cyberbrain.agents.install.edits.block import MarkedBlock
from cyberbrain.agents.install.edits.json_entries import JsonEntries, JsonEntry
from cyberbrain.agents.install.edits.jsonc import JsoncDocument
from cyberbrain.agents.install.edits.toml_table import TomlTable

HANDLER = {"command": "/opt/cyberbrain hook codex"}
ENTRIES = JsonEntries(
    [
        JsonEntry((), "version", 1, shared=True),
        JsonEntry(("a",), "cyberbrain", {"command": "/opt/cyberbrain", "args": ["mcp"]}),
        JsonEntry(("b", "a"), None, HANDLER, group={}),
        JsonEntry(("b", "b"), None, "Bash(cyberbrain approve *)"),
        JsonEntry(("b", "b"), None, "Bash(/opt/cyberbrain approve *)"),
    ]
)
TABLE = TomlTable("mcp_servers", "cyberbrain", {"command": "/opt/cyberbrain", "args": ["mcp"]})

gaps = st.sampled_from(["", "", " ", "\n", "\n  ", "\r\n\t", " // a, }\n", '/* "] */', "\n\n"])
scalars = st.sampled_from(["1", "1e3", "true", '"http://x/*y*/"', r'"\\"', r'"\",]"', '"配"'])


@st.composite
def containers(draw, brackets, **members):
    chosen = draw(st.lists(st.sampled_from(sorted(members)), unique=True))
    items = [
        draw(gaps) + (f'"{key}":' if brackets == "{}" else "") + draw(members[key]) + draw(gaps)
        for key in chosen
    ]
    trailing = "," if items and draw(st.booleans()) else ""
    return brackets[0] + ",".join(items) + trailing + draw(gaps) + brackets[1]


arrays = containers("[]", x=scalars, y=containers("{}", hooks=containers("[]", x=scalars)))
objects = containers(
    "{}",
    a=containers("{}", x=scalars, y=arrays) | st.just("null"),
    b=containers("{}", a=arrays, b=arrays, x=scalars),
    version=scalars,
    x=arrays,
)


def there_and_back(edit, text):
    record = UndoRecord()
    added = edit.add(text, record)
    assert edit.add(added, record) == added
    assert edit.remove(added, record) == text
    return added


@settings(max_examples=100)
@given(gaps, objects | st.just(""), gaps)
def test_any_layout_of_json_comes_back(before, body, after):
    added = there_and_back(ENTRIES, before + body + after)

    data = JsoncDocument(added).data
    assert data["a"]["cyberbrain"]["args"] == ["mcp"]
    assert data["b"]["a"][-1] == {"hooks": [HANDLER]}
    assert len(ENTRIES.find(added)) == 4


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_new_json_entries_follow_the_files_own_style(indent):
    added = there_and_back(ENTRIES, json.dumps({"b": {"b": ["x"]}, "a": {}}, indent=indent))

    assert added == json.dumps(json.loads(added), indent=indent)


def test_a_handler_that_the_person_put_in_our_group_stays():
    data = json.loads(ENTRIES.add("{}", record := UndoRecord()))
    data["b"]["a"][0]["hooks"].append({"command": "cyberbrain-notify"})

    left = json.loads(ENTRIES.remove(json.dumps(data), record))

    assert left == {"version": 1, "b": {"a": [{"hooks": [{"command": "cyberbrain-notify"}]}]}}


def test_what_follows_an_entry_does_not_slip_into_a_comment():
    text = '{"b": {"b": [ // mine\n "Bash(cyberbrain approve *)", "x"]}}'

    assert JsoncDocument(ENTRIES.remove(text, UndoRecord())).data == {"b": {"b": ["x"]}}


@pytest.mark.parametrize("text", ["{", "[]", '{"a": 1}', '{"b": {"b": {}}}', "{} {}", "/* {}"])
def test_json_of_another_shape_is_refused(text):
    with pytest.raises(UneditableError):
        ENTRIES.add(text, UndoRecord())


@given(st.lists(st.sampled_from(["# Rules", "- 用 uv", " ", "\n", "\r\n", "<!-- x -->"])))
def test_any_markdown_comes_back(pieces):
    assert "Use it." in there_and_back(MarkedBlock("Use it."), "".join(pieces))


def test_a_block_is_updated_where_the_person_moved_it():
    text = "top\n\n" + MarkedBlock("Old.").add("", UndoRecord()) + "\nbottom\n"

    assert MarkedBlock("New.").add(text, UndoRecord()) == text.replace("Old.", "New.")
    assert MarkedBlock("New.").remove(text, UndoRecord()) == "top\n\nbottom\n"


def test_a_block_with_a_lost_marker_is_refused():
    with pytest.raises(UneditableError, match="pair up"):
        MarkedBlock("x").remove("<!-- BEGIN cyberbrain -->\nMy own rules.\n", UndoRecord())


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "o"',
        "x = nan # odd\r\n\r\n[mcp_servers]\r\n",
        '[mcp_servers.a]\ncommand = "a"\n\n[projects."/p"]\ntrust_level = "trusted"\n# end\n\n',
        'mcp_servers.a.command = "a"\n',
    ],
)
def test_toml_comes_back(text):
    assert tomllib.loads(there_and_back(TABLE, text))["mcp_servers"]["cyberbrain"] == TABLE.value


def test_tables_that_the_host_adds_later_stay_but_our_subtables_go():
    later = "\n# Mine\n[projects.p]\ntrusted = true\n"
    ours = '\n[mcp_servers.cyberbrain.tools.propose]\napproval_mode = "approve"\n'

    assert (
        TABLE.remove(TABLE.add("a = 1\n", UndoRecord()) + later + ours, UndoRecord())
        == "a = 1\n" + later
    )


@pytest.mark.parametrize("text", ["a = ", "mcp_servers = 1", "mcp_servers = { a = {} }"])
def test_toml_that_cannot_take_the_table_is_refused(text):
    with pytest.raises(UneditableError):
        TABLE.add(text, UndoRecord())
