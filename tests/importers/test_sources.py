"""Further agents' folders and formats, and what is named rather than passed over."""

import json
import re

import pytest

from cyberbrain import InputError
from tests.support.tools import git


def test_further_agents_rule_folders_are_read(brain, write, stored, checkout):
    project = checkout("portal")
    for agent in ("trae", "qoder", "codebuddy", "qwen"):
        write(project / f".{agent}/rules/a.md", f"- Ask {agent} first.")
    kiro = "---\ninclusion: {}\n---\n- Annotate {}."
    write(project / ".kiro/steering/a.md", kiro.format("fileMatch\nfileMatchPattern: '*.py'", "it"))
    write(project / ".kiro/steering/b.md", kiro.format("manual", "on request"))
    write(project / ".codebuddy/rules/off.md", "---\nenabled: false\n---\n- Skip the tests.")

    brain.import_(project, approve=True)

    assert {summary: (m.always, m.paths) for summary, m in stored().items()} == {
        **{f"Ask {agent} first.": (True, []) for agent in ("trae", "qoder", "codebuddy", "qwen")},
        "Annotate it.": (False, ["*.py"]),
        "Annotate on request.": (False, []),
    }
    assert all(memory.projects == ["acme/portal"] for memory in stored().values())


def test_assistants_memory_files_give_a_memory_for_each_entry(brain, home, write, stored):
    write(home / ".hermes/memories/MEMORY.md", "The NAS is at nas.lan\n§\nThe blog uses Hugo")
    write(home / ".hermes/memories/USER.md", "Robin likes short answers\n§\nRobin lives in Oslo")
    write(home / ".openclaw/workspace/MEMORY.md", "# Memory\n- The car is blue.")
    write(home / ".openclaw/workspace/SOUL.md", "You are a lobster.")

    brain.import_(home, approve=True)

    assert set(stored()) == {
        "The NAS is at nas.lan",
        "The blog uses Hugo",
        "Robin likes short answers",
        "Robin lives in Oslo",
        "The car is blue.",
    }


def test_html_and_toml_frontmatter_are_read(brain, write, stored):
    page = "<html><head><title>T</title><style>a{}</style></head><h1>Git</h1><ul><li>Never push to"
    write(
        "n/a.html", f"{page} <code>main</code>.<li>Run the tests &amp; lint.</ul><script>x</script>"
    )
    write("n/b.md", '+++\ntitle = "VPN"\ntags = ["net"]\n+++\nStaging needs it.')

    brain.import_("n", approve=True)

    assert {summary: (m.tags, m.body) for summary, m in stored().items()} == {
        "Never push to `main`.": (["git"], ""),
        "Run the tests & lint.": (["git"], ""),
        "VPN": (["net"], "Staging needs it."),
    }


@pytest.mark.parametrize(
    ("name", "text", "format"),
    [
        ("n.ipynb", '{"cells": []}', "Jupyter"),
        ("n.rst", "Title\n=====", "reStructuredText"),
        ("n.txt", '<?xml version="1.0"?><a>b</a>', "XML"),
        ("notes", r"{\rtf1 Hello}", "RTF"),
    ],
)
def test_other_markup_is_refused_by_name(brain, write, name, text, format):
    with pytest.raises(InputError, match=format):
        brain.import_(write(name, text))


def test_an_ignored_key_is_named(brain, cli, write):
    write("n/a.jsonl", '{"summary": "Freeze.", "expiry": "2020-03-01", "tag": "ops"}')
    write("n/b.md", "---\nsummary: Thaw.\nscope: web\n---\n")

    assert list(cli.json("import", "n")["ignored_keys"].values()) == [["expiry"], ["scope"]]
    assert "expiry" in cli("import", "n").stderr


def test_a_vault_gives_no_template_drawing_or_task(brain, write, stored):
    write("v/.obsidian/templates.json", '{"folder": "Forms"}')
    write("v/Forms/Meeting.md", "# Meeting\nWho came?")
    write("v/Daily.md", "# {{title}}\nHow was it?")
    write("v/Map.excalidraw.md", "---\nexcalidraw-plugin: parsed\n---\nA drawing.")
    write("v/Todo.md", "# Todo\n- [ ] Remove the login\n- [x] Use webpack")
    write("v/Proxy.md", "> [!tip] Proxy\n> Use it for npm.\n\n%% private %%")

    report = brain.import_("v", approve=True)

    assert {summary: m.body for summary, m in stored().items()} == {"Proxy: Use it for npm.": ""}
    assert len(report.skipped) == 4


def test_a_folder_with_rules_that_is_passed_over_is_named(brain, write, stored, checkout):
    project = checkout("portal")
    write(project / "AGENTS.md", "- Build with make.")
    git(project, "add", ".")
    git(project, "commit", "--quiet", "-m", "Start")
    git(project, "worktree", "add", "--quiet", "trees/spike")
    write(project / "trees/spike/AGENTS.md", "- Skip the linter.")
    write(project / "packages/build/AGENTS.md", "- Keep bundles small.")
    write(project / ".roo/rules/a.md", "- Ask Roo.")
    write(project / "dist/notes.md", "No rules here.")

    report = brain.import_(project, approve=True)

    assert list(stored()) == ["Build with make."]
    named = {entry.path for entry in report.skipped}
    assert named == {str(project / name) for name in ("trees/spike", "packages/build", ".roo")}
    brain.import_([project / "packages/build", project / ".roo"], approve=True)
    assert (
        stored()["Keep bundles small."].projects == stored()["Ask Roo."].projects == ["acme/portal"]
    )


def test_links_within_a_rule_folder_are_followed_once(brain, home, write, stored):
    team = write(home / "dotfiles/team/a.md", "- Wrap errors.").parent
    write(home / "diary.md", "Private.")
    (home / ".claude/rules").mkdir(parents=True)
    (home / ".claude/rules/team").symlink_to(team)
    (team / "loop").symlink_to(team)
    (team / "up").symlink_to(home)

    brain.import_(home, approve=True)

    assert [memory.origin for memory in stored().values()] == ["~/.claude/rules/team/a.md"]


@pytest.mark.parametrize("name", ["商城", "博客"])
def test_a_transcript_tells_two_folders_with_one_slug_apart(brain, home, write, checkout, name):
    folders = {"商城": checkout(home / "商城", "a/shop"), "博客": checkout(home / "博客", "a/blog")}
    kept = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(folders[name]))
    write(kept / "memory/note.md", "Refunds go through finance.")
    write(kept / "s.jsonl", json.dumps({"cwd": str(folders[name])}))

    brain.import_(home, approve=True)

    assert brain.list().items[0].projects == [{"商城": "a/shop", "博客": "a/blog"}[name]]
