import json
from pathlib import Path

import pytest

from cyberbrain import Brain


@pytest.fixture(autouse=True)
def memories(brain):
    brain.teach("Use uv.", id="uv", kind="preference", paths=["*.py", "tests/**"], always=True)
    brain.teach("Ship on Mondays.", id="ship", projects=["acme/portal"], body="1. Tag.\n2. Push.")
    brain.teach("Long over.", id="over", expires="2001-01-01")
    brain.retire(brain.teach("Use pip.", id="pip").id)


def test_jsonl_is_printed_and_filtered_by_scope(cli):
    printed = cli("export", "--project", "acme/shop").stdout

    assert [json.loads(line)["id"] for line in printed.splitlines()] == ["over", "pip", "uv"]


def test_agents_md_has_what_is_served_and_states_its_limits(brain):
    assert brain.export("agents-md").files["AGENTS.md"] == (
        "# AGENTS.md\n\n## Preferences\n\n- Use uv. (for files `*.py`, `tests/**`)\n\n"
        "## Facts\n\n- Ship on Mondays. (only in project acme/portal)\n\n  1. Tag.\n  2. Push.\n"
    )


@pytest.mark.parametrize("format", ["markdown", "cursor"])
def test_folders_can_be_imported_elsewhere(cli, tmp_path, format):
    cli("export", "--format", format, "--project", "acme/portal", "--output", "out")

    with Brain.init(home=tmp_path / "other") as other:
        other.import_("out", approve=True, project="acme/portal")
        uv, ship = other.read(["uv", "ship"]).items

    assert (uv.summary, uv.body, uv.paths, uv.always) == ("Use uv.", "", ["*.py", "tests/**"], True)
    assert ship.summary == "Ship on Mondays." and ship.body.endswith("1. Tag.\n2. Push.")


def test_other_content_is_replaced_only_by_force(cli, write):
    command = ("export", "--format", "agents-md", "--output", write("AGENTS.md", "My own rules."))

    assert "--force" in cli(*command, code=4).stderr
    assert Path("AGENTS.md").read_text() == "My own rules."
    cli(*command, "--force")
    assert cli.json(*command)["count"] == 2
    assert "Use uv." in Path("AGENTS.md").read_text()


@pytest.mark.parametrize(("format", "output"), [("agents-md", "AGENTS.md"), ("cursor", "rules")])
def test_importing_exported_rules_adds_no_copies(brain, cli, format, output):
    brain.teach("Check (twice).", agents=["codex"], projects=["a/b", "c/*"], paths=["*.{ts,js}"])
    brain.teach("Review with care.", body="- Never skip the tests.\n- Never approve your own.")
    cli("export", "--format", format, "--output", output)

    report = brain.import_(output)

    assert (report.proposed, report.known) == (0, 4)


@pytest.mark.parametrize(
    ("format", "name"), [("cursor", "uv.mdc"), ("markdown", "preference/uv.md")]
)
def test_a_file_left_from_an_earlier_export_is_named_and_kept(brain, cli, write, format, name):
    command = ("export", "--format", format, "--output", "out")
    write(Path("out", name).with_stem("mine"), "My own rule.")
    assert cli.json(*command)["stale"] == []
    brain.retire("uv")

    assert cli.json(*command)["stale"] == [str(Path("out", name))]
    assert str(Path("out", name)) in cli(*command).stderr
    assert Path("out", name).exists()


@pytest.mark.parametrize(("format", "count"), [("jsonl", 4), ("agents-md", 2)])
def test_an_export_can_be_piped_into_an_import(cli, format, count):
    printed = cli("export", "--format", format).stdout

    report = cli.json("import", "-", "--approve", "--yes", stdin=printed)

    assert (report["known"], report["approved"], report["skipped"]) == (count, 0, [])


def test_a_second_piped_note_does_not_replace_the_first(cli, stored):
    for note in ("# VPN\n\nAsk IT.", "# Wifi\n\nAsk Ana."):
        cli("import", "-", "--approve", "--yes", stdin=note)

    assert [(stored()[name].id, stored()[name].origin) for name in ("VPN", "Wifi")] == [
        ("vpn", "stdin"),
        ("wifi", "stdin"),
    ]


@pytest.mark.parametrize(
    ("format", "output"),
    [("jsonl", "all.jsonl"), ("markdown", "out"), ("agents-md", "AGENTS.md"), ("cursor", "rules")],
)
def test_folders_and_cues_come_back_from_every_format(brain, cli, tmp_path, format, output):
    summary = "Ask Ana before `make ship` (or on ENOSPC)."
    fields = {
        "folders": ["apps/my web"],
        "commands": ["make ship", "make push"],
        "errors": ["ENOSPC", "no, denied", "cannot find `cc`"],
        "interrupt": True,
    }
    brain.teach(summary, **fields)
    cli("export", "--format", format, "--output", output)

    with Brain.init(home=tmp_path / "other") as other:
        other.import_(output, approve=True)
        [memory] = [memory for memory in other.list().items if memory.summary == summary]

    assert {key: getattr(memory, key) for key in fields} == fields
    assert memory.kind == ("preference" if format == "cursor" else "fact")
