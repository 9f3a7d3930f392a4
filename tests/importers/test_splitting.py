"""Which parts of a section stand alone, and which stay together."""

import pytest

from cyberbrain.importers.markdown.markup import with_links_inline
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


def test_each_rule_beside_an_example_gives_a_summary():
    rule, example = "Do not touch billing without asking.", "Bad:\n\n```ts\nlet x: any\n```"

    assert pieces(f"## Style\n> **Note:** staging is reset nightly.\n\n{rule}\n\n{example}") == {
        "Note: staging is reset nightly.": "",
        f"Style: {rule}": f"{rule}\n\n{example}",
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


@pytest.mark.parametrize("title", ["Reset (dangerous)", "When it cannot start", "发布要求"])
def test_a_warning_in_its_title_does_not_break_a_procedure_up(title):
    steps = "1. Take a backup first\n2. Drop the old schema\n3. Restore the seed data"

    assert list(pieces(f"## {title}\n{steps}").values()) == [steps]


def test_code_keeps_the_warning_just_below_it():
    text = "```py\nrun('select ' + name)\n```\n\nNever build SQL by concatenation."

    assert pieces(text) == {"Never build SQL by concatenation.": text}


@pytest.mark.parametrize(
    "snippet",
    [
        "<Layout>\n  <Header />\n</Layout>",
        "<rule>\nname: a\nfilters:\n  # Any file\n  - type: event\n</rule>",
        "Add this to the pom:\n\n<dependency>\n<id>a</id>\n</dependency>",
    ],
)
def test_a_snippet_of_xml_or_yaml_stays_whole_and_heads_nothing(snippet):
    code, rule = read("rules", f"## Forms\n\n{snippet}\n\n## Deploy\n- Staging needs the VPN")

    assert (code.fields["body"], rule.anchor) == (snippet, "Deploy")


def test_rules_that_only_look_like_steps_or_links_are_left_as_they_are():
    rules = ["Next 14 serves the pages.", "Next Auth reads table[i][1] first."]

    assert list(pieces("\n\n".join([*rules, "[1]: https://a.example"])))[:2] == rules


def test_unpunctuated_lines_are_not_run_together():
    assert list(pieces("## 发布流程\n构建镜像\n推送镜像")) == ["发布流程: 构建镜像; 推送镜像"]


def test_links_cannot_swell_a_file():
    text = f"[a]: https://a.example/{'y' * 5000}\n\nSee {'[a] ' * 20_000}"

    assert with_links_inline(text) == text
