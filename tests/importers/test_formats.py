import re

import pytest

from cyberbrain.importers import find_agent_files
from tests.support.making import token

RULES = """
# CLAUDE.md

@AGENTS.md

## Code style
- **Always** use `uv`, never pip.
- Type hints are required on
  public functions.
- Log errors with their cause:
  ```python
  log.exception("lost")
  ```

### Don't
- Edit files under `gen/**` or `out/**`

## Stack
- Python 3.12
- FastAPI

In tests, never:
- call the real payment service

## Release
1. Bump the version.
2. Push the tag.

If it fails, ask Ana.

## 规范
1、提交信息用中文。
2、不要直接推送到主分支。

<!-- BEGIN cyberbrain -->
- Ask the brain first.
<!-- END cyberbrain -->
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_rules_become_fragments_and_a_procedure_stays_whole(brain, write, stored, encoding):
    brain.import_(write("CLAUDE.md", RULES.replace("\n", "\r\n").encode(encoding)), approve=True)

    assert {summary: (m.tags, m.body) for summary, m in stored().items()} == {
        "Always use `uv`, never pip.": (["code style"], ""),
        "Type hints are required on public functions.": (["code style"], ""),
        'Log errors with their cause: `log.exception("lost")`': (
            ["code style"],
            '```python\nlog.exception("lost")\n```',
        ),
        "Don't: Edit files under `gen/**` or `out/**`": (["code style", "don't"], ""),
        "Stack: Python 3.12; FastAPI": (["stack"], ""),
        "In tests, never: call the real payment service": (["stack"], ""),
        "Release: Bump the version; Push the tag": (
            ["release"],
            "1. Bump the version.\n2. Push the tag.\n\nIf it fails, ask Ana.",
        ),
        "提交信息用中文。": (["规范"], ""),
        "不要直接推送到主分支。": (["规范"], ""),
    }


def test_lines_without_bullets_are_rules_unless_they_are_only_wrapped(brain, write, stored):
    text = "Indent with tabs\nWrite short functions\n\nOur services are all written in\nGo."
    brain.import_(write(".cursorrules", text), approve=True)

    assert set(stored()) == {
        "Indent with tabs",
        "Write short functions",
        "Our services are all written in Go.",
    }


@pytest.mark.parametrize("bullet", ["* ", "• ", "-\u00a0", "- [ ] "])
def test_any_bullet_marks_a_rule(brain, write, stored, bullet):
    brain.import_(write("rules.txt", f"{bullet}Use uv.\n{bullet}Pin versions."), approve=True)

    assert set(stored()) == {"Use uv.", "Pin versions."}


def test_a_project_gives_its_agents_files_with_their_routing(brain, write, stored, checkout):
    project = checkout("portal")
    files = {
        ".cursor/rules/a.mdc": "---\nglobs: **/*.{ts,tsx},tests/**\nalwaysApply: false\n---\nMdc.",
        ".cursor/rules/b.mdc": "---\ndescription:\nglobs:\nalwaysApply: true\n---\nAlways.",
        ".github/instructions/a.instructions.md": '---\napplyTo: "*.py,docs/**"\n---\nCopilot.',
        ".claude/rules/a.md": '---\npaths:\n  - "api/**"\n---\n# API\nClaude.',
        "web/AGENTS.md": "Nested.",
        "README.md": "Not a rule.",
        "node_modules/x/AGENTS.md": "Not ours.",
    }
    for name, text in files.items():
        write(project / name, text)
    (project / "web" / "loop").symlink_to(project)

    brain.import_(project, approve=True)

    assert {summary: (m.origin, m.paths, m.always) for summary, m in stored().items()} == {
        "Mdc.": (".cursor/rules/a.mdc", ["**/*.{ts,tsx}", "tests/**"], False),
        "Always.": (".cursor/rules/b.mdc", [], True),
        "Copilot.": (".github/instructions/a.instructions.md", ["*.py", "docs/**"], False),
        "Claude.": (".claude/rules/a.md#API", ["api/**"], False),
        "Nested.": ("web/AGENTS.md", [], False),
    }
    assert all(memory.projects == ["acme/portal"] for memory in stored().values())
    assert [m.folders for m in stored().values() if m.folders] == [["web"]]


def test_a_home_gives_global_rules_and_each_projects_memory(brain, home, write, stored, checkout):
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(checkout(home / "my-code" / "portal")))
    memory = home / ".claude" / "projects" / slug / "memory"
    wanted = [
        write(home / ".claude/CLAUDE.md", "# Tone\n- Answer briefly."),
        write(home / ".agents/skills/ship/SKILL.md", "---\ndescription: Ships.\n---\n- a b c\n- d"),
        write(memory / "MEMORY.md", "- [uv](uv.md) - the installer"),
        write(
            memory / "uv.md", "---\ndescription: Likes uv\nmetadata:\n  type: feedback\n---\nYes."
        ),
    ]
    write(home / ".claude/plugins/x/skills/y/SKILL.md", "Someone else's.")
    write(memory.parent / "session.jsonl", '{"summary": "A transcript."}')
    write(home / "diary.md", "Private.")

    assert sorted(find_agent_files(home)) == sorted(wanted)
    brain.import_(home, approve=True)

    assert {summary: (m.origin, m.projects, m.kind) for summary, m in stored().items()} == {
        "Answer briefly.": ("~/.claude/CLAUDE.md#Tone", [], "preference"),
        "Ships.": ("~/.agents/skills/ship/SKILL.md", [], "workflow"),
        "Likes uv": ("~/.claude/projects/portal/memory/uv.md", ["acme/portal"], "preference"),
    }


def test_a_long_description_is_shortened_and_kept(brain, write, stored):
    description = "Use this for releases. " * 40 + "The end."
    brain.import_(
        write("ship/SKILL.md", f"---\ndescription: {description}\n---\nGo."), approve=True
    )

    [memory] = stored().values()
    assert (memory.id, memory.body) == ("ship", f"{description}\n\nGo.")
    assert len(memory.summary) <= 500


def test_notes_are_not_scoped_and_namesakes_are_both_kept(brain, write, stored, checkout):
    notes = checkout("repo") / "notes"
    write(notes / "部署.md", "先备份。")
    write(notes / "a/deploy.md", "# Deploy\n\n1. Build it.\n2. Ship it.")
    write(notes / "b/deploy.md", "---\nsummary: Ours.\n---\n- Never do this.\n- Never do that.")
    write(notes / "vpn.md", "---\naliases: [tunnel]\nstatus: draft\n---\n# VPN\nAsk IT. #network")
    write(notes / "broken.md", "---\nsummary: Never closed")
    write(notes / ".trash/old.md", "Deleted.")

    report = brain.import_(notes, approve=True)

    assert [entry.path for entry in report.skipped] == [str(notes / "broken.md")]
    assert set(stored()) == {"先备份。", "Deploy", "Ours.", "VPN"}
    assert not any(memory.projects for memory in stored().values())
    assert (stored()["VPN"].tags, stored()["VPN"].triggers) == (["network"], ["tunnel"])
    assert stored()["Deploy"].kind == "workflow"


def test_another_tools_id_and_project_are_not_taken_for_ours(brain, write, stored):
    write("notes/a.md", "---\nid: intro\ntitle: Paint\nproject: Home\n---\nText.")
    write("notes/b.md", "---\nid: intro\naliases: [tunnel]\n---\n# VPN\nText.")
    write("notes/c.md", '---\nsummary: Trip\nalias: Rome\nproject: "[[Summer]]"\n---\nText.')

    brain.import_("notes", approve=True)

    assert {summary: (m.projects, m.triggers) for summary, m in stored().items()} == {
        "Paint": ([], []),
        "VPN": ([], ["tunnel"]),
        "Trip": ([], ["Rome"]),
    }
    assert stored()["Paint"].id == "intro"


@pytest.mark.parametrize("space", [" ", "\u00a0"])
def test_basic_memory_observations_are_fragments(brain, write, stored, space):
    note = """
        ---
        title: Coffee
        permalink: coffee
        ---
        ## Observations
        - [preference] Brew at 94 degrees #heat

        ## Relations
        - pairs_with [[Cake]]
    """
    brain.import_(write("coffee.md", note.replace("] ", f"]{space}")), approve=True)

    assert stored()["Brew at 94 degrees"].tags == ["preference", "Coffee", "heat"]
    assert "pairs_with [[Cake]]" in stored()["Coffee"].body


def test_a_project_brain_gives_its_written_active_pages(brain, write, stored, checkout):
    def page(status, truth):
        return (
            f'---\ntitle: "Say \\"no\\""\ncategory: decision\nstatus: {status}\n'
            f"tags: [权限, #sso, a: b]\n---\n<!-- compiled_truth -->\n{truth}\n\n"
            "## Timeline\n\n- time: 2026-06-22T12:00:00\n  summary: Agreed"
        )

    project = checkout("portal")
    write(project / "BRAIN.md", "The protocol.")
    write(project / "brain/index.md", "Generated.")
    write(project / "brain/stack.md", "---\ntitle: Stack\n---\n| placeholder | placeholder |")
    write(project / "brain/pages/admin.md", page("active", "Use the admin account."))
    write(project / "brain/pages/old.md", page("archived", "Use any account."))
    write(project / "brain/pages/new.md", page("active", "<current best understanding>"))

    brain.import_(project, approve=True)

    [memory] = stored().values()
    assert (memory.id, memory.summary, memory.kind) == ("admin", 'Say "no"', "decision")
    assert (memory.tags, memory.projects) == (["权限", "sso", "a: b"], ["acme/portal"])
    assert memory.body.startswith("Use the admin account.") and "Agreed" in memory.body


def test_a_secret_holds_back_only_its_own_rule(brain, write, stored):
    secret = token()
    report = brain.import_(write("AGENTS.md", f"- Use uv.\n- Log in with {secret}"), approve=True)

    assert list(stored()) == ["Use uv."]
    assert report.skipped[0].secret and report.skipped[0].reason.startswith("line 2: ")
    assert secret not in repr(report)
