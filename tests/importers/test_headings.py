"""What the headings, labels and furniture of a rule file do to its rules."""

import pytest


@pytest.fixture
def imported(brain, write, stored, checkout):
    def imported(text, name="CLAUDE.md"):
        brain.import_(write(checkout("portal") / name, text), approve=True)
        return {summary: memory.tags for summary, memory in stored().items()}

    return imported


@pytest.mark.parametrize(
    "title", ["Me", "CLAUDE.md", "CLAUDE.md - Portal", "Repository Guidelines", "我的偏好"]
)
def test_a_mere_title_is_no_tag(imported, title):
    text = f"# {title}\n- Answer briefly.\n## 🚨 C++ 🚨\n- Use smart pointers."

    assert imported(text) == {"Answer briefly.": [], "Use smart pointers.": ["c++"]}


@pytest.mark.parametrize(("name", "tags"), [("AGENTS.md", []), ("api.mdc", ["billing api"])])
def test_a_title_over_every_section_is_a_tag_only_in_a_file_on_one_subject(imported, name, tags):
    text = "# Billing API\n## Errors\n- Log the cause.\n## Money\n- Count in cents."

    assert imported(text, name)["Log the cause."] == [*tags, "errors"]


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ("## Never\n### Database\n- Drop any table", "Never: Database: Drop any table"),
        ("## Never\nIn tests:\n- call the bank", "Never: In tests: call the bank"),
        ("## Banned\n### Libraries\n- moment\n- lodash", "Banned: Libraries: moment; lodash"),
        ("## Avoid\n### Shell\n```\nrm -rf build\n```", "Avoid: Shell: rm -rf build"),
        ("## Don't mock\n### Instead\n- Start a server", "Don't mock: Instead: Start a server"),
        ("Things to avoid\n- Use global state", "Things to avoid: Use global state"),
        ("DON'T\n\n- Use global state", "DON'T: Use global state"),
        ("# Read before you start\n## Git\n- Sign each commit", "Sign each commit"),
    ],
)
def test_no_rule_loses_the_words_that_forbid_it(imported, text, summary):
    assert list(imported(text)) == [summary]


def test_plain_text_headings_are_tags(imported):
    text = "Error Handling\n- Log the cause.\n\nNever commit keys\n- Pin each version."

    assert imported(text, ".cursorrules") == {
        "Log the cause.": ["error handling"],
        "Never commit keys": [],
        "Pin each version.": [],
    }


def test_contents_badges_and_boilerplate_are_no_rules(imported):
    text = """
        This file provides guidance to Claude Code when working with code in this repository.

        [![CI](https://example.com/ci.svg)](https://example.com/ci)

        ## What is in this file
        - [Git](#git)
          - [Signing commits](#signing)

        ## Git
        - See [the guide](#guide) first.
    """

    assert list(imported(text)) == ["See [the guide](#guide) first."]


def test_included_files_are_rules_of_the_file_that_includes_them(brain, write, stored, checkout):
    project = checkout("portal")
    write("private.md", "Not the project's.")
    write(project / "docs/git.md", "- Sign each commit.\n\n@../CLAUDE.md\n@more.md")
    write(project / "docs/more.md", "Rebase often.")
    write(project / "docs/sample.md", "Only named in code.")
    write(project / "CLAUDE.md", "@docs/git.md\n\n@../private.md\n\nWrite `@docs/sample.md` so.")

    brain.import_(project, approve=True)

    assert {summary: (m.origin, m.projects, m.paths) for summary, m in stored().items()} == {
        "Sign each commit.": ("docs/git.md", ["acme/portal"], []),
        "Rebase often.": ("docs/more.md", ["acme/portal"], []),
        "@../private.md": ("CLAUDE.md", ["acme/portal"], []),
        "Write `@docs/sample.md` so.": ("CLAUDE.md", ["acme/portal"], []),
    }


@pytest.mark.parametrize(
    "heading",
    [
        *("红线", "不允许的操作", "以下行为是不允许的", "请勿", "禁用", "不推荐", "反模式"),
        *("常见错误", "错误做法", "需要先确认的操作", "Requires approval", "Ask first"),
        *("Out of scope", "No-nos", "Common pitfalls", "Needs my sign-off", "Off limits"),
    ],
)
@pytest.mark.parametrize("layout", ["## {}\n- {}", "## {}\n1. {}", "{}\n- {}"])
def test_a_heading_that_forbids_or_asks_for_approval_leads_its_rules(imported, heading, layout):
    text = layout.format(heading, "Drop the users table")

    assert list(imported(text)) == [f"{heading}: Drop the users table"]


@pytest.mark.parametrize(
    ("lead_in", "summaries"),
    [
        ("The following are forbidden.", {"The following are forbidden: Wipe the disk"}),
        ("以下操作一律禁止。", {"以下操作一律禁止: Wipe the disk"}),
        (
            "Prod is live. Leave these to Ana.",
            {"Prod is live.", "Leave these to Ana: Wipe the disk"},
        ),
        ("Follow these rules.", {"Wipe the disk"}),
        ("Keep files below 500 lines.", {"Keep files below 500 lines.", "Wipe the disk"}),
        ("Never skip a review.", {"Never skip a review.", "Wipe the disk"}),
    ],
)
def test_a_sentence_governs_a_list_only_if_it_points_at_it(imported, lead_in, summaries):
    assert set(imported(f"## Ops\n{lead_in}\n- Wipe the disk")) == summaries


@pytest.mark.parametrize("number", ["一、", "（二）", "3. ", "第四章 "])
def test_a_headings_number_is_neither_tag_nor_text(imported, number):
    text = f"## {number}禁止事项\n- 直接修改生产数据库"

    assert imported(text) == {"禁止事项: 直接修改生产数据库": ["禁止事项"]}


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        ("## Legacy (Python 2 only)\n- {}", 'Under "Legacy (Python 2 only)": {}'),
        ("# Portal\n## Backend\n### 1. Tests\n- {}", 'Under "Backend > Tests": {}'),
        ("Legacy Service\n- {}", 'Under "Legacy Service": {}'),
        ("## Backend\n- {0}\n## Jobs\n- {0}", 'Under "Backend | Jobs": {}'),
        ("## Backend\n### Never\n- {}", 'Under "Backend": Never: {}'),
        ("## Backend\n- {0}\n## General\n- {0}", "{}"),
        ("## US\n- {}", 'Under "US": {}'),
        ("## Codex\n- {}\n## Git", 'Under "Codex": {}'),
        ("# My rules\n- {}", "{}"),
    ],
)
def test_a_rule_is_served_and_exported_with_its_headings(brain, imported, write, text, statement):
    rule = "Use print statements"
    imported(text.format(rule))
    statement = statement.format(rule)

    assert f"] {statement} (" in brain.catalog("print statements", project="portal").text
    for format in ("agents-md", "cursor"):
        [(name, exported)] = brain.export(format).files.items()
        assert f" {statement} (only in project" in exported
        assert brain.import_(write(f"portal/{name}", exported)).known == 1


def test_the_id_of_a_line_of_json_is_no_heading(brain, write):
    brain.import_(write("a.jsonl", '{"id": "first", "summary": "Use uv."}'), approve=True)

    assert "] Use uv. (" in brain.catalog("use uv").text
