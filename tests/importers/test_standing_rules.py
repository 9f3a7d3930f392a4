"""Which imported rules are proposed as always-on."""

import pytest


def test_all_that_a_global_file_says_is_always_on(brain, home, write, stored):
    tree = "```\ncode/\n└── old/\n```"
    text = f"- Odpowiadaj po polsku\n- Pisz krótko\n- Pytaj\n## Git\nI squash.\n## Layout\n{tree}"
    write(home / ".claude/CLAUDE.md", text)
    write(home / ".claude/rules/py.md", "---\npaths: '*.py'\n---\n- Never use eval.")

    brain.import_(home, approve=True)

    assert {summary for summary, memory in stored().items() if not memory.always} == {
        "Layout: code/; old/",
        "Never use eval.",
    }


@pytest.mark.parametrize(
    ("text", "always"),
    [
        ("- Keep commits small.", True),
        ("## Code style\n- Tabs, and no semicolons", True),
        ("## Database\n- Never drop a column.", True),
        ("## 红线\n- 直接修改生产数据库", True),
        ("## Critical rules\n### Git\n#### Main\n- Never rebase it.", True),
        ("## 代码规范\n### 格式\n- 缩进: 4个空格\n- 引号: 双引号", True),
        ("- Invoices are numbered by the ledger.", False),
        ("## Database\n- Use a transaction for each request.", False),
        ("- When you add a route, always add a test.", False),
        ("## API\n### Payloads\n- Never rename a field.", False),
    ],
)
def test_a_projects_standing_orders_are_always_on_there(brain, write, checkout, text, always):
    brain.import_(write(checkout("portal") / "AGENTS.md", text), approve=True)

    [memory] = brain.list().items
    assert (memory.always, memory.projects) == (always, ["acme/portal"])


def test_a_file_with_no_project_puts_nothing_into_every_conversation(brain, write):
    brain.import_(write("AGENTS.md", "- Never use tabs."), approve=True)

    assert not brain.list().items[0].always


def test_two_files_that_disagree_are_named_before_either_is_approved(brain, write, checkout):
    project = checkout("portal")
    write(project / "CLAUDE.md", "- Indent with 2 spaces")
    write(project / "GEMINI.md", "- Indent with 4 spaces")

    assert brain.import_(project).conflicts == {"indent-with-2-spaces": ["indent-with-4-spaces"]}
