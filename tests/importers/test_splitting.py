"""Which parts of a section stand alone, and which stay together."""

import pytest

from tests.importers.test_any_text import read


def pieces(text):
    return {item.fields["summary"]: item.fields.get("body", "") for item in read("rules", text)}


@pytest.mark.parametrize("gap", ["\n", "\n\n", "\n- "])
@pytest.mark.parametrize(
    ("title", "steps"),
    [
        ("Deploy", ["Step 1: Build it", "Step 2: Ship it"]),
        ("Deploy", ["First, build it.", "Then ship it."]),
        ("Deploy steps", ["Build it", "Ship it"]),
        ("发布", ["第一步：构建镜像", "第二步：推送镜像"]),
        ("发布", ["首先，构建镜像。", "然后，推送镜像。", "最后，通知大家。"]),
    ],
)
def test_steps_stay_one_module_however_they_are_laid_out(title, steps, gap):
    [item] = read("rules", gap.join([f"## {title}", *steps]))

    assert item.fields["kind"] == "workflow"
    assert all(step in item.fields["body"] for step in steps)


def test_a_name_that_starts_like_a_step_is_none():
    assert len(pieces("Next.js serves the pages.\nFirst-class errors are logged.")) == 2


def test_rules_beside_an_example_are_fragments():
    rule, example = "Do not touch billing without asking.", "Bad:\n\n```ts\nlet x: any\n```"

    assert pieces(f"## Style\n> **Note:** staging is reset nightly.\n\n{rule}\n\n{example}") == {
        "Note: staging is reset nightly.": "",
        rule: "",
        "Style: Bad: let x: any": example,
    }


def test_code_keeps_the_rule_just_above_it():
    text = "Avoid mutable defaults.\n\n```py\ndef f(x=[]): ...\n```\n\nThis shares the list."

    assert pieces(f"> [!WARNING]\n> Staging is shared.\n\n{text}") == {
        "Warning: Staging is shared.": "",
        "Avoid mutable defaults.": text,
    }


def test_an_xml_tag_is_a_heading_over_what_it_holds():
    text = (
        "## Tags\n<important>\nNever delete the audit log.\n</important>\n\nKeep commits small.\n"
        "<forbidden_actions>\n- Push to main\n</forbidden_actions>\n<note>Ana owns CI.</note>"
    )

    assert {item.fields["summary"]: item.anchor for item in read("rules", text)} == {
        "Never delete the audit log.": "Tags > important",
        "Keep commits small.": "Tags",
        "forbidden actions: Push to main": "Tags > forbidden actions",
        "note: Ana owns CI.": "Tags",
    }


def test_a_quoted_example_keeps_its_tags():
    text = "<example>\n<user>\nHello.\n</user>\n</example>"

    assert list(pieces(text).values()) == [text]


@pytest.mark.parametrize(
    ("text", "summaries"),
    [
        ("See [the guide][g].\n\n[g]: https://a.example", ["See [the guide](https://a.example)."]),
        ("- Sign each commit\n@docs/git.md", ["Sign each commit", "@docs/git.md"]),
        (
            "- 提交之前必须\n  运行测试，\n  用 pytest\n  即可。",
            ["提交之前必须运行测试，用 pytest 即可。"],
        ),
        ("## 规范\n（1）提交信息用中文。\n（2）不要强推。", ["提交信息用中文。", "不要强推。"]),
    ],
    ids=range(4),
)
def test_layout_leaves_no_trace_in_a_summary(text, summaries):
    assert list(pieces(text)) == summaries
