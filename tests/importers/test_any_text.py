"""The parsers on arbitrary text: a clear error or sound memories, and no word lost."""

import json
import re
from contextlib import suppress
from pathlib import Path

from hypothesis import example, given
from hypothesis import strategies as st

from cyberbrain.domain.fields import clean_fields
from cyberbrain.domain.memory import HEADER_KEYS
from cyberbrain.errors import InputError
from cyberbrain.importers.jsonl import read_lines
from cyberbrain.importers.markdown.parser import read_markdown
from cyberbrain.importers.source_file import SourceFile

FORMATS = ("rules", "skill", "auto-memory", "document")
STARTS = [
    "",
    "",
    "",
    "# ",
    "## ",
    "### Step 1 ",
    "- ",
    "- ",
    "  - ",
    "1. ",
    "2、",
    "• ",
    "> ",
    "    ",
]
STARTS += ["```", "| ", "Never ", "- [ ] ", "**", "## Rules ", "- [fact] ", "\t", "（1）", "Then "]
ENDS = ["\n", "\n", "\n\n", ".\n", ":\n", ":\n\n", "**\n", " |\n", "\n\n---\n", "\n===\n"]
ENDS += ["\n<never>\n", "\n</never>\n"]
KEYS = ["description", "title", "globs", "applyTo", "alwaysApply", "metadata", "permalink", "tags"]
KEYS += ["aliases", "name", "status", "id"]
VALUES = ["", "[a, b]", "{a: [b]}", "{a,b}", "**/*", '"', "true", "\n  - x: y", "x " * 300, "[[a]]"]

short = st.text(max_size=8)
entries = st.dictionaries(st.sampled_from(KEYS), st.sampled_from(VALUES) | short, max_size=4)
headers = entries.map(lambda d: "".join(["---\n", *(f"{k}: {v}\n" for k, v in d.items()), "---\n"]))
bodies = st.lists(st.sampled_from([*STARTS, *ENDS, "<!-- compiled_truth -->"]) | short).map("".join)
values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | short,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(short, inner, max_size=2),
    max_leaves=4,
)
records = st.dictionaries(st.sampled_from([*HEADER_KEYS, "body", "cyberbrain"]), values)


def read(format, text):
    return read_markdown(SourceFile(Path("x.md"), format, "x.md", ""), text)


def assert_sound(items):
    for item in items:
        assert item.fields["summary"]
        assert clean_fields(item.fields).keys() == item.fields.keys()


@example("```")
@example("\r0\n\n---\n- ")
@given(bodies)
def test_any_markdown_body_is_read_and_keeps_a_rule_above_it(body):
    text = f"- Never push to main.\n\n# Rest\n\n{body}".replace("\0", "")

    for format in FORMATS:
        items = read(format, text)
        assert_sound(items)
        assert "Never push to main." in repr([item.fields for item in items])


@given(headers, bodies)
def test_any_header_gives_sound_memories_or_an_input_error(header, body):
    for format in (*FORMATS, "project-brain"):
        with suppress(InputError):
            assert_sound(read(format, header + body))


@given(st.lists(records | values, max_size=3))
def test_each_line_of_json_gives_a_memory_or_is_named(others):
    data = "\n".join(map(json.dumps, [{"summary": "Use uv."}, *others])).encode()
    named = []

    items = list(read_lines(data, lambda line, error: named.append(line)))

    assert_sound(items)
    assert items[0].fields["summary"] == "Use uv."
    assert sorted([*named, *(item.line for item in items)]) == list(range(1, len(others) + 2))


@given(st.binary())
def test_any_bytes_give_sound_memories_or_an_input_error(data):
    with suppress(InputError):
        assert_sound(read_lines(data, lambda line, error: None))


@given(
    st.sampled_from(["", "---\ndescription: w999w\n---\n"]),
    st.lists(st.tuples(st.sampled_from(STARTS), st.sampled_from(ENDS)), max_size=12),
)
def test_splitting_loses_no_word(header, lines):
    text = header + "".join(f"{start}w{n}w{end}" for n, (start, end) in enumerate(lines))
    text = re.sub(r"(?m)^(#.*|===)$", r"\1\nText.\n", text)  # A heading over nothing says nothing.

    kept = repr([item.fields for item in read("rules", text)])

    assert set(re.findall(r"w\d+w", text)) <= set(re.findall(r"w\d+w", kept))
