"""Each memory makes sense without its neighbours, and what says nothing is none."""

import pytest

from tests.importers.test_any_text import read
from tests.importers.test_splitting import pieces

LONG = "with a description that runs on for long enough to make this list a long one"


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ("**Fast mode** (`f.py`)\n- Undo resets", "Fast mode (`f.py`): Undo resets"),
        ("**Safe** - default\n\n- Undo copies back", "Safe - default: Undo copies back"),
        ("Sync copies files.\n- Does not prune.", "Sync copies files: Does not prune."),
        ("**Queues**\n\nThey drain at night.", "Queues: They drain at night."),
        ("- Staging is shared\n- It resets daily", "Staging is shared; It resets daily"),
        ("Use the proxy.\n\nOtherwise npm hangs.", "Use the proxy. Otherwise npm hangs."),
        ("- **Sync tool**\n  - Leaves main alone", "Sync tool: Leaves main alone"),
        ("**快速模式**\n- 撤销会重置工作区", "快速模式: 撤销会重置工作区"),
    ],
)
def test_a_line_keeps_its_subject(text, summary):
    assert list(pieces(text)) == [summary]


@pytest.mark.parametrize("warning", ["**CI fails unless you run these:**", "Always run these:"])
def test_a_warning_keeps_its_commands(warning):
    [summary] = pieces(f"{warning}\n\n```sh\n$ just fmt  # quick\njust lint\n```")

    assert summary.endswith("run these: `just fmt`; `just lint`")


def test_rules_below_a_label_that_do_not_fit_one_summary_each_keep_it():
    rules = [f"Keep part {number} small, {LONG}" for number in range(8)]

    found = pieces("- **Billing**\n" + "".join(f"  - {rule}\n" for rule in rules))

    assert list(found) == [f"Billing: {rule}" for rule in rules]


@pytest.mark.parametrize("rule", ["- Use named exports.", "Use named exports."])
def test_the_one_rule_of_a_file_is_its_summary(rule):
    [item] = read("rules", f"---\ndescription: Frontend\n---\n{rule}")

    assert (item.fields["summary"], item.fields["tags"]) == ("Use named exports.", ["frontend"])


@pytest.mark.parametrize(
    "material",
    [
        "".join(f"- `dir{n}/` - a folder {LONG}\n" for n in range(4)),
        "".join(f"- Layer number {n} {LONG}\n" for n in range(4)),
        "Three layers.\n\n```\nsrc/\n├── api/\n└── web/\n```\n\nEach has tests.\n",
        "| Route | Does |\n|---|---|\n| /a | Lists |\n\nRoutes are versioned.\n",
    ],
    ids=["entries", "phrases", "tree", "table"],
)
def test_reference_material_is_one_module_and_its_rule_is_apart(material):
    module, rule = read("rules", f"## Backend\n\n{material}\n- Never edit `gen/` by hand.")

    assert module.inferred["kind"] == "fact"
    assert module.fields["body"] == material.strip()
    assert rule.fields["summary"] == "Never edit `gen/` by hand."


def test_numbered_headings_that_a_colon_announces_stay_together():
    text = "## Services\nBuild each like this:\n### 1. Isolate\nA folder.\n### 2. Export\nAn index."

    assert list(pieces(text)) == ["Services: Build each like this: Isolate; Export"]


@pytest.mark.parametrize(
    "leftover",
    [
        "- ~~Use npm.~~",
        "- ~~Use npm.~~ (we moved on)\n  - Pin its version",
        "- <del>Use npm.</del>",
        "- [-] Switch to yarn",
        "- [ ] Migrate to vitest",
        "\n§\n",
        "\n%% only\nfor me %%\n",
        "\n## To do\n- [ ] Remove the login\n- [ ] Rename the app",
    ],
)
def test_what_is_struck_out_or_only_a_task_is_no_memory(leftover):
    assert list(pieces(f"- Use pnpm.\n{leftover}")) == ["Use pnpm."]


def test_only_the_struck_words_go_and_code_keeps_its_marks():
    assert list(pieces("- Use ~~npm~~ pnpm.\n- Write `~~a~~` to strike.")) == [
        "Use pnpm.",
        "Write `~~a~~` to strike.",
    ]


@pytest.mark.parametrize(
    "stub",
    ["AGENTS.md", "../docs/rules.md", "# CLAUDE.md\n\nSee [AGENTS.md](./AGENTS.md) for it all."],
)
def test_a_file_that_only_points_at_another_gives_nothing(stub):
    assert pieces(stub) == {}


def test_a_long_rule_is_cut_after_a_sentence_and_kept_whole_in_the_body():
    rule = " ".join(f"Keep part {number} small, {LONG}." for number in range(8))

    [(summary, body)] = pieces(f"## Never\n- {rule}").items()

    assert summary.startswith("Never: Keep part 0") and summary.endswith("long one.")
    assert body == rule


@pytest.mark.parametrize(
    ("text", "summaries"),
    [
        ("本文件为 Claude Code (claude.ai/code) 在此工作时提供指导。", []),
        ("## Parts\nThere are two:\n### Web\n### Api", ["There are two: Web; Api"]),
        ("Never retry a payment.\n\n**Why:**\n- Banks charge twice", ["Never retry a payment."]),
        (
            "In a release week, never:\n\n**Git**\n- Rebase main\n\n**Data**\n- Drop a table",
            [
                "In a release week, never: Git: Rebase main",
                "In a release week, never: Data: Drop a table",
            ],
        ),
        (
            "These are copies (not links):\n- `a/` - the parser\n- `b/` - the lexer",
            ["These are copies (not links): `a/` - the parser; `b/` - the lexer"],
        ),
        (
            "## Commands\n- Run one test: `t one`\n- Run all tests: `t all`",
            ["Commands: Run one test: `t one`; Run all tests: `t all`"],
        ),
        (
            "- Run the tests with `t`.\n  - They take a minute\n  - Never set a timeout",
            ["Run the tests with `t`; Never set a timeout"],
        ),
    ],
    ids=["opening", "subsections", "reason", "lead-in", "listing", "commands", "nested warning"],
)
def test_no_line_is_cut_off_from_what_completes_it(text, summaries):
    assert list(pieces(text)) == summaries


def test_a_modules_summary_names_its_parts_and_a_procedure_is_apart():
    text = (
        "## Cache\nIt has two tiers.\n\n```\nram > disk\n```\n\n**Keys:**\n- `u` - users\n"
        "- `o` - orders\n\n**To add a tier:**\n1. Write a class\n2. Register it"
    )

    assert list(pieces(text)) == [
        "Cache: It has two tiers. | Keys",
        "Cache: To add a tier: Write a class; Register it",
    ]


def test_a_paragraph_that_only_describes_is_a_fact():
    items = read("rules", "This is an all-in-one tool.\n\nKeep commits small.")

    assert [item.inferred.get("kind") for item in items] == ["fact", None]
