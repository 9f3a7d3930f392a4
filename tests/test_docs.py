"""A page that has gone stale fails here."""

import re
import shlex
from pathlib import Path

import click
import pytest

from cyberbrain.cli import cli as commands
from scripts.command_reference import PAGE, reference

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
SESSION = re.compile(r"```console\n(.*?)```", re.DOTALL)


def read(page):
    return page.read_text("utf-8")


def without_hashes(text):
    return re.sub(r"\b[0-9a-f]{12,}\b", "HASH", text).strip()


def test_the_command_reference_is_current():
    assert read(PAGE) == reference(), "run `make docs`"


@pytest.mark.parametrize("name", ["README.md", "README.zh-CN.md", "docs/routing.md"])
def test_a_session_prints_what_its_page_shows(name, brain, cli):
    steps = "".join(SESSION.findall(read(ROOT / name))).split("$ cyberbrain ")[1:]
    assert steps
    for step in steps:
        line, _, shown = step.partition("\n")
        printed = cli(*shlex.split(line)).stdout
        assert not shown.strip() or without_hashes(printed) == without_hashes(shown)


def test_every_command_and_option_that_a_page_mentions_exists():
    context, unknown = click.Context(commands), []
    for page in PAGES:
        text = read(page).replace("\\\n", " ")
        for name, rest in re.findall(
            r"(?:^|[`$]|^ +) ?cyberbrain ([a-z]+)([^`\n#|]*)", text, re.MULTILINE
        ):
            command = commands.get_command(context, name)
            options = (
                {o for p in command.params for o in p.opts + p.secondary_opts} if command else set()
            )
            unquoted = re.sub(r'"[^"]*"', "", rest.partition(" -- ")[0])
            used = set(re.findall(r"(?<= )--[a-z-]+", unquoted)) - {"--help"}
            if not command or used - options:
                unknown.append((page.name, name, used - options))
    assert unknown == []


def test_links_between_pages_lead_somewhere():
    broken = []
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", read(page)):
            file = page.parent / target if target else page
            headings = (
                re.findall(r"^#+ (.*)", read(file), re.MULTILINE)
                if anchor and file.exists()
                else []
            )
            anchors = {
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            }
            if not file.exists() or (anchor and anchor not in anchors):
                broken.append((page.name, target, anchor))
    assert broken == []
