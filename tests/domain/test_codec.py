import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from cyberbrain import InputError, Memory
from cyberbrain.domain.codec import parse_memory, read_body, render_memory, rewrite_memory
from cyberbrain.domain.document import Document, render
from cyberbrain.domain.fields import clean_fields
from cyberbrain.domain.scalars import dump_value, load_simple

CLEAN = """---
id: staging-roles
kind: pitfall
summary: 在 staging 配权限 needs the qa-admin account.
tags: [permissions, staging]
---
    indented code

Détails.
"""

texts = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=40)
awkward = st.lists(
    st.sampled_from(
        [
            *"-?:,[]{}#&*!|>'\"%@`\\ \n\r\t~.=<\x85\u2028\x7f\ufeff\u3000\xa0\u200d",
            "no",
            "1",
            "a",
            "---",
        ]
    )
).map("".join)


def parse(text, path="memories/a.md"):
    return parse_memory(text.encode() if isinstance(text, str) else text, path)


@pytest.mark.parametrize(
    "variant",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("gb18030"),
        f"\n\n{CLEAN}\n\n",
        f"<!-- a note -->\n{CLEAN}",
        CLEAN.replace(" needs", "\n  needs"),
        CLEAN.replace("kind: pitfall", "Kind:  PITFALL  # learnt the hard way"),
        CLEAN.replace("summary:", "Summary："),
        CLEAN.replace("summary:", "description:"),
        CLEAN.replace("summary: ", "summary: >-\n  "),
        CLEAN.replace("[permissions, staging]", "permissions, staging"),
        CLEAN.replace("[permissions, staging]", "permissions，staging"),
        CLEAN.replace("[permissions, staging]", "#permissions #staging"),
        CLEAN.replace("[permissions, staging]", "[#permissions, 'staging']"),
        CLEAN.replace("[permissions, staging]", "\n  - permissions\n  - staging"),
        CLEAN.replace("[permissions, staging]", "\n- permissions\n# next\n- staging"),
        CLEAN.replace("[permissions, staging]", "\n\t- permissions\n\t- staging"),
        CLEAN.replace("id: staging-roles", "id: Staging Roles\naliases:\n  nested: {a: b}"),
        CLEAN.replace("---\n", "--- \n"),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(variant):
    assert parse(variant) == parse(CLEAN)
    assert parse(variant).body == "    indented code\n\nDétails."


@pytest.mark.parametrize(
    "typed",
    [
        *("Note: pin versions", "2025-03-01", "*Draft*", "no", "null", "12:30", "0123", "1234e56"),
        *("[WIP] do it", "Fix issue #12 first", "`uv` only", "@team knows", "{braces}", "- dash"),
        *('"Quoted" at the start', "'tis so", "&more", "!important", "> 5 retries", "100%"),
    ],
)
def test_a_summary_is_the_text_as_typed(typed):
    assert parse(f"---\nsummary: {typed}\n---\n").summary == typed
    assert parse(f"---\ntitle: Wrapped\n  {typed}\n---\n").summary == f"Wrapped {typed}"


@pytest.mark.parametrize(
    ("line", "globs"),
    [
        ("**/*.py", ["**/*.py"]),
        ("*.py, src/*.{ts,tsx}", ["*.py", "src/*.{ts,tsx}"]),
        ("[*.py, docs/**]", ["*.py", "docs/**"]),
        ("\n  - *.py\n  - docs/**", ["*.py", "docs/**"]),
        ("{src,lib}/**", ["{src,lib}/**"]),
    ],
)
def test_unquoted_globs(line, globs):
    assert parse(f"---\nsummary: s\npaths: {line}\n---\n").paths == globs


def test_without_frontmatter_the_first_heading_or_sentence_is_the_summary():
    assert parse("# Deploying\n\nFirst this.").summary == "Deploying"
    assert parse("先备份。再迁移。").summary == "先备份。"
    ruled = parse("---\nUse uv. It is fast.\n---\nMore.")
    assert (ruled.summary, "More." in ruled.body) == ("Use uv.", True)
    assert parse("Use uv.\n").is_fragment


def test_chinese_file_names_give_different_ids():
    ids = {parse("文字", f"memories/{name}.md").id for name in ("部署", "回滚")}
    assert len(ids) == 2
    assert all(one.isascii() for one in ids)


def test_a_scope_under_its_singular_name_still_limits():
    assert parse("---\nsummary: s\nproject: acme/portal\n---\n").projects == ["acme/portal"]


def test_a_long_summary_is_shortened_and_kept_in_the_body():
    memory = parse(f"---\nsummary: {'word ' * 150}end\n---\n")
    assert len(memory.summary) <= 500
    assert memory.body.endswith("end")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\nsummary: s\nBody without a closing line", "no closing"),
        ("---\nsummary: s\ntags: [a, b\n---\n", "never closed"),
        ("---\nsummary: s\nsummary: t\n---\n", "line 3 repeats"),
        ("---\n- a\n- b\n---\nText", "line 2"),
        ("---\nsummary: s\na: &x [1]\nb: [*x, *x]\n---\n", "alias"),
        ("---\nsummary: s\na: &x one\nb: *x\n---\n", "alias"),
        (f"---\nsummary: s\na: {'[' * 100}{']' * 100}\n---\n", "nested"),
        ("---\nsummary: s\nexpires: 01/02/2027\n---\n", "YYYY-MM-DD"),
        ("---\nsummary: s\nstatus: draft\n---\n", "status"),
        (f"---\nsummary: s\na: {'x' * 70_000}\n---\n", "64 KB"),
        ("x" * 1_100_000, "1 MB"),
        (" \n", "no summary"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0", "not text"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_an_unreadable_file_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_rewrite_touches_only_what_changed(encoding, newline):
    before = (
        "---\n# Mine\nSummary: Note: old\ntags:\n  - a\n# about globs\npaths: **/*.py\n"
        "kind: fact # for now\nrating: {stars: 5}\n---\n\n  正文  \n\n"
    )
    after = before.replace("tags:\n  - a\n", "tags: [b]\n").replace("kind: fact", "kind: pitfall")
    after = after.replace("5}\n", "5}\nalways: true\n")
    data, expected = (text.replace("\n", newline).encode(encoding) for text in (before, after))
    assert (
        rewrite_memory(data, replace(parse(data), tags=["b"], kind="pitfall", always=True))
        == expected
    )


def test_a_new_body_does_not_change_a_summary_that_came_from_the_old_one():
    data = b"# Deploying\n\nOld steps."
    changed = parse(rewrite_memory(data, replace(parse(data), body="New steps.")))
    assert (changed.summary, changed.body) == ("Deploying", "New steps.")


@given(texts | awkward, st.lists(texts | awkward, max_size=3), texts | awkward)
def test_any_text_survives_writing_and_rewriting(summary, triggers, body):
    fields = clean_fields(
        {"summary": f"{summary}x", "triggers": triggers, "paths": triggers, "body": body}
    )
    memory = Memory(id="a", **fields)
    for data in (render_memory(memory), rewrite_memory(CLEAN.encode(), memory)):
        again = parse(data)
        assert (again.header(), again.body) == (memory.header(), memory.body)


@given(texts | awkward)
@example("1_000")
@example("2026-12-25 10:00:00")
def test_what_we_write_means_the_same_to_yaml_libraries(text):
    for value in (text, [text, text]):
        line = f"key: {dump_value(value)}"
        assert YAML(typ="safe", pure=True).load(line) == yaml.safe_load(line) == {"key": value}


@given(texts | awkward | st.text('ab ,"[]#:~\\', max_size=9))
@example('"a, b"')
@example("a,b")
def test_a_line_read_without_yaml_means_the_same_to_it(text):
    for line in (text, f'"{text}"', f"[{text}]", f'[a, "{text}"]'):
        value = load_simple(line)
        if value is not None:
            assert yaml.load(f"key: {line}\n", yaml.BaseLoader) == {"key": value}


@given(texts | awkward)
@example("Plan A:\tnow")
@example('Open "D:\\temp\\new"')
def test_what_we_write_needs_no_repair(text):
    fields = {"reason": text, "other": text, "paths": [text, text]}
    assert Document.parse(render(fields)).fields == fields
    assert Document.parse(Document.parse(render(fields)).text(fields)).fields == fields


@pytest.mark.parametrize("path", [r"D:\temp\new\bin", r"C:\Users\sam", "C:\\tmp\\", r"src\lib"])
def test_a_windows_path_in_double_quotes_keeps_its_backslashes(path):
    header = f'summary: "Builds go to {path}" # note\npaths: ["{path}", b]\nneeds:\n  - "{path}"'
    memory = parse(f"---\n{header}\n---\n")
    assert memory.summary == f"Builds go to {path}"
    assert (memory.paths, memory.needs) == ([path, "b"], [path])


def test_escapes_in_double_quotes_are_still_yaml():
    memory = parse("---\n" + r'summary: "C:\\temp is \"hot\"\tcaf\u00e9"' + "\n---\n")
    assert memory.summary == 'C:\\temp is "hot"\tcafé'


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("[name] or --list", "[name] or --list"),
        ("[ASR model: small | medium]", ["ASR model: small | medium"]),
        ("Read Bash(rg:*) Bash(fd:*)", "Read Bash(rg:*) Bash(fd:*)"),
        ("{{date}}", "{{date}}"),
        ("\n  nested: {a: b}\n  more:\n    - c", {"nested": {"a": "b"}, "more": ["c"]}),
        ("|\n  # kept\n  text", "# kept\ntext\n"),
    ],
)
def test_other_tools_keys_do_not_make_a_file_unreadable(line, value):
    assert Document.parse(f"---\nhint: {line}\n---\n").fields == {"hint": value}


@pytest.mark.parametrize(
    ("summary", "encoding"),
    [("部署前先备份数据库。", "gbk"), ("Zawsze używaj uv, nie wysyłaj zmian.", "cp1250")],
)
def test_a_rewrite_keeps_a_legacy_encoding(summary, encoding):
    data = f"---\nsummary: {summary}\n---\n".encode(encoding)
    rewritten = rewrite_memory(data, replace(parse(data), always=True))
    assert rewritten.decode(encoding) == f"---\nsummary: {summary}\nalways: true\n---\n"


def test_thousands_of_brackets_do_not_crash_the_parser():
    with suppress(InputError):  # Some builds of libyaml give up before our own limit is checked.
        assert parse(f"---\nsummary: s\na: {'[' * 30_000}{']' * 30_000}\n---\n").summary == "s"


def test_a_date_that_does_not_exist_can_be_replaced():
    data = b"---\nsummary: s\nupdated: 2026-13-45\n---\n"
    rewritten = rewrite_memory(data, replace(parse(data), updated="2026-12-25"))
    assert rewritten == b"---\nsummary: s\nupdated: 2026-12-25\n---\n"


@pytest.mark.parametrize(
    "text", ["Use uv.\n\n  More.", CLEAN, f"---\ntitle: {'long ' * 150}\n---\nB"]
)
def test_the_body_alone_is_the_body_of_the_whole(text):
    memory = parse(text)
    assert read_body(text.encode(), replace(memory, body="")) == memory.body


@given(
    st.binary(max_size=60)
    | st.builds("---\nsummary: {}\ntags:{}\n---{}".format, awkward, awkward, awkward)
)
def test_any_file_gives_a_memory_or_a_clear_error(data):
    try:
        assert parse(data).summary
    except InputError as error:
        assert str(error)


def test_a_key_added_to_unevenly_indented_frontmatter_is_a_key():
    data = b"---\n\tid: a\nsummary: s\n---\n"
    changed = parse(rewrite_memory(data, replace(parse(data), status="retired")))
    assert (changed.summary, changed.status) == ("s", "retired")


@pytest.mark.parametrize(
    ("typed", "comment"),
    [
        ("Use the # noqa marker sparingly", ""),
        ("Lines that start # are skipped.", ""),
        ("注释用 # 开头，不要用 //", ""),
        ("Use uv.", " # It is faster."),
        ("Use uv", " # faster"),
        ("Use uv", "  # It is faster."),
    ],
)
def test_a_hash_in_a_summary_is_a_comment_only_once_the_sentence_is_over(typed, comment):
    data = f"---\nsummary: {typed}{comment}\n---\n".encode()
    memory = parse_memory(data, "memories/a.md")
    assert memory.summary == typed
    rewritten = rewrite_memory(data, replace(memory, summary="New."))
    # ruamel.yaml keeps a comment in its column.
    assert rewritten.decode().split() == f"---\nsummary: New.{comment}\n---\n".split()


def test_a_wrapped_chinese_sentence_gains_no_space():
    memory = parse_memory("部署前先\n备份数据库。然后再说。".encode(), "memories/a.md")
    assert memory.summary == "部署前先备份数据库。"


def test_reading_a_body_loads_no_library():
    program = """if True:
        import sys
        from cyberbrain.domain.codec import Memory, read_body
        assert read_body(sys.stdin.buffer.read(), Memory(id="a", summary="s")) == "配权限"
        assert not {"chardet", "yaml", "frontmatter", "ruamel.yaml"} & set(sys.modules)
    """
    data = '---\nsummary: "s"\ntags:\n  - a\n---\n配权限\n'.encode()
    subprocess.run([sys.executable, "-c", program], input=data, check=True)
