import pytest

from cyberbrain.corrections import states_a_rule
from cyberbrain.transcripts.detector import find_corrections
from cyberbrain.transcripts.messages import AgentState

BRIEF = """Build a command that exports invoices.

## Requirements
- Always validate the dates
- Never overwrite a file
- Don't add dependencies
"""


def kind(text, moment=AgentState.ANSWERED):
    found = find_corrections(text, moment)
    return ("lasting" if found[0].lasting else "one-off") if found else None


def sentences(text):
    return [correction.sentence for correction in find_corrections(text)]


@pytest.mark.parametrize("moment", [AgentState.OPENING, AgentState.ANSWERED])
@pytest.mark.parametrize(
    "text, expected",
    [
        ("No, use ripgrep here.", "lasting"),
        ("No, use pnpm, not npm.", "lasting"),
        ("Never deploy on a Friday.", "lasting"),
        ("Always run the linter before committing.", "lasting"),
        ("pls dont put emoji in release notes", "lasting"),
        ("From now on, sign your commits.", "lasting"),
        ("以后提交前先跑一遍单元测试", "lasting"),
        ("不要用 yarn，我们用 bun", "lasting"),
        ("no, I meant the second table", "one-off"),
        ("You edited the wrong template.", "one-off"),
        ("Don't run the migration yet.", "one-off"),
        ("不对，我说的是另一个分支", "one-off"),
        ("No problem.", None),
        ("Never mind.", None),
        ("Why does the import always fail on Windows?", None),
        ("The worker never starts after a reboot.", None),
        ("Write a parser for these logs. Don't use regular expressions.", None),
        ("The guide says never to share a connection. Is that right?", None),
        ("没关系，继续吧", None),
        ("```\nNever call this twice.\n```", None),
        ("error: do not use this flag, always pass --safe instead", None),
        (BRIEF, None),
    ],
)
def test_rules_and_one_off_corrections_are_told_from_other_messages(text, expected, moment):
    assert kind(text, moment) == expected
    assert states_a_rule(text) == (expected == "lasting")


@pytest.mark.parametrize(
    "text",
    [
        "Could you read it from the manifest instead?",
        "shouldn't this go through the cache?",
        "I don't think we need a second queue",
        "Don't stub it. Is there a sandbox that we could call, and how do we get access?",
        "只改文案，别的不动",
    ],
)
def test_a_correction_may_be_put_politely_or_lead_to_a_question(text):
    assert kind(text) is not None


@pytest.mark.parametrize(
    "text",
    [
        "Nope, still won't start.",
        "To be clear, which branch gets deployed?",
        "So we don't sign the builds, is what you're saying?",
        "gem: wrong number of arguments (given 1, expected 2)",
        "这个函数每次都会重新请求，对吧？",
    ],
)
def test_a_failed_fix_or_a_check_of_understanding_is_not_a_correction(text):
    assert kind(text) is None


@pytest.mark.parametrize("opening", ["---\ndescription: Plan\n---", "## Input\n\n## Steps"])
def test_a_saved_prompt_that_the_host_expanded_is_not_a_correction(opening):
    assert kind(f"{opening}\nRemember: never skip a step. From now on, cite the spec.") is None


def test_a_long_answer_to_the_agents_question_sets_out_a_design():
    text = (
        "Mostly teachers, on old school laptops, and a few parents who look at the marks from "
        "their phones in the evening. Don't assume a fast connection. The timetable comes from "
        "the office as a spreadsheet once a term, and the marks are typed in by each teacher."
    )

    assert kind(text, AgentState.ASKED) is None


@pytest.mark.parametrize("text", ["put it under scripts/", "use the staging bucket"])
def test_a_plain_order_is_a_correction_after_a_refused_tool_call(text):
    assert kind(text, AgentState.ASKED) is None
    assert kind(text, AgentState.REJECTED) is not None


@pytest.mark.parametrize("text", ["continue", "what does this flag do?"])
def test_a_go_ahead_or_a_question_is_not_one_even_then(text):
    assert kind(text, AgentState.REJECTED) is None


@pytest.mark.parametrize(
    "text, sentence",
    [
        ("No, use uv here.", "Use uv here."),
        (
            "That's wrong. I was out all morning. Never force-push to main.",
            "Never force-push to main.",
        ),
        (
            "You deleted a fixture. Never do that again.",
            "You deleted a fixture. Never do that again.",
        ),
        ("不对。以后日志都用英文写。谢谢", "以后日志都用英文写。"),
        ("```\n" + "a log line\n" * 5000 + "```\nalways use the venv", "always use the venv"),
        ("Never use \ud83d tabs.", "Never use ? tabs."),
    ],
    ids=range(6),
)
def test_one_sentence_is_kept(text, sentence):
    assert sentences(text) == [sentence]


@pytest.mark.parametrize(
    "text, rules",
    [
        (
            "以后注意：\n1. 不要用 any\n2. 提交前必须跑测试\n3. 注释用中文",
            ["不要用 any", "提交前必须跑测试", "注释用中文"],
        ),
        (
            "From now on:\n- use ruff for linting\n- never use black\n- always add type hints",
            ["use ruff for linting", "never use black", "always add type hints"],
        ),
        (
            "From now on, never:\n- push to main\n- skip hooks\nThe build is green.",
            ["From now on, never: push to main", "From now on, never: skip hooks"],
        ),
        (
            "From now on, in tests:\nuse fixtures\nnever sleep",
            ["In tests: use fixtures", "In tests: never sleep"],
        ),
        (
            "From now on:\n" + "".join(f"- pin tool{n}\n" for n in range(9)),
            [f"pin tool{n}" for n in range(9)],
        ),
        (
            "No. Always use pnpm. Never commit the lockfile of npm.",
            ["Always use pnpm.", "Never commit the lockfile of npm."],
        ),
        ("Always use pnpm. Now fix the login page.", ["Always use pnpm."]),
        ("From now on use pnpm. Then run the tests for me.", ["From now on use pnpm."]),
        ("From now on, no more:\n- emojis", ["From now on, no more: emojis"]),
        (
            "Never do any of these again.\n- skip the hooks",
            ["Never do any of these again. skip the hooks"],
        ),
        (
            "From now on, avoid:\ndefault exports\nNow fix the header bug.",
            ["avoid: default exports"],
        ),
        (
            "From now on:\n- In tests:\n  - use pytest\n- never use black",
            ["In tests: use pytest", "never use black"],
        ),
    ],
    ids=range(12),
)
def test_each_lasting_rule_is_a_correction(text, rules):
    assert sentences(text) == rules
    assert all(correction.lasting for correction in find_corrections(text))


@pytest.mark.parametrize(
    "text",
    [
        "Never run migrations on prod. Unless I explicitly say so.",
        "If the tests fail, stop. Never push in that case.",
        "Never use mocks. But only in integration tests.",
        "以后不要直接改数据库。除非我明确同意。",
    ],
)
def test_an_exception_or_condition_stays_with_its_rule(text):
    assert sentences(text) == [text]


def test_a_rambling_sentence_is_shortened():
    text = "Never deploy " + "the-very-long-name-of-a-service and " * 10

    assert len(sentences(text)[0]) <= 200


@pytest.mark.parametrize(
    "text",
    [
        "Medium Severity\n\nThe cache is stale after a write. Always clear it in `save`.",
        "The reviewer wrote: from now on, never use globals.",
        "Should we always pin versions from now on?",
        "Add a dark mode. Never show a white flash, and always follow the system's setting.",
        "When the queue is empty the worker spins. " * 6 + "Always sleep between polls.",
        "12:01:07 WARN never call close() twice\n12:01:08 INFO from now on, using the replica",
        "In the future we might support Windows.",
        "Don't use mocks for now.",
        "I prefer option B",
        "Bugbot found these:\n- Always close the file.\n- Never ignore the error.",
        "Reviewer: never ignore the error.",
        "评审意见：不要用全局变量",
        "登录以后页面是空白的",
        "以后再说吧，先提交",
        "帮我写一个导出功能，一律用 UTF-8",
        "同事说以后不要用这个接口",
    ],
    ids=range(16),
)
def test_findings_logs_questions_and_specifications_are_not_rules(text):
    assert kind(text) != "lasting"
    assert not states_a_rule(text)


@pytest.mark.parametrize(
    "text",
    [
        "from now on, use pnpm",
        "从现在开始用 pnpm",
        "以后都用 pnpm",
        "Could you use pnpm from now on?",
        "Fix the login page. And next time, use pnpm.",
        "The queue is empty and the worker spins. " * 6 + "Going forward, use pnpm.",
        "no, this repo is pnpm only",
        "we use pnpm, not npm",
    ],
    ids=range(8),
)
def test_a_plain_rule_is_found_wherever_it_stands(text):
    [rule] = find_corrections(text)

    assert rule.lasting and "pnpm" in rule.sentence
    assert states_a_rule(text)


def test_a_change_of_course_is_a_correction_only_if_the_person_cut_in():
    assert kind("just run the unit tests") is None
    assert kind("just run the unit tests", AgentState.INTERRUPTED) == "one-off"
