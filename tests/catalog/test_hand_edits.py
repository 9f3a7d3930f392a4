"""Clone, change, push: the next read is right."""

import pytest

from cyberbrain import Brain, ConflictError, InputError, NotFoundError, RefusedError
from cyberbrain.settings import Settings
from tests.support.by_hand import push_by_hand
from tests.support.making import ids, token
from tests.support.tools import git


def test_adding_changing_renaming_and_deleting(brain, warned):
    push_by_hand(brain.location, {"memories/ops/deploy.md": "Deploy on Fridays."})
    assert ids(brain.recall("fridays")) == ["deploy"]
    push_by_hand(brain.location, {"memories/ops/deploy.md": "Deploy on Mondays."})
    assert (ids(brain.recall("fridays")), ids(brain.recall("mondays"))) == ([], ["deploy"])
    moved = {"memories/ops/deploy.md": None, "memories/release.MD": "Deploy on Mondays."}
    push_by_hand(brain.location, moved)
    assert ids(brain.recall("mondays")) == ["release"]
    push_by_hand(brain.location, {"memories/release.MD": None, "memories/.trash/a.md": "Mondays."})
    assert (ids(brain.recall("mondays")), warned.said) == ([], [])


def test_the_next_commit_mends_the_catalog(brain):
    brain.teach("Old words.", id="a")
    brain.teach("Gone soon.", id="b")
    edits = {
        "memories/fact/a.md": "New words.",
        "memories/fact/b.md": None,
        "catalog/00.jsonl": "{x",
    }
    push_by_hand(brain.location, edits)
    brain.teach("Unrelated.")
    generated = git(brain.location, "grep", "-h", "", "main", "--", "catalog", "CATALOG.md")
    assert generated.count("New words.") == 2
    assert not any(text in generated for text in ("Old words", "Gone soon", "{x"))


def test_a_bad_file_is_named_hides_nothing_and_is_never_written_over(brain, warned):
    broken = "---\nsummary: Mine\nnever closed"
    push_by_hand(brain.location, {"memories/fact/a.md": broken, "memories/z.md": "Use zebras."})
    assert ids(brain.recall("zebras")) == ["z"]
    assert "memories/fact/a.md" in warned.said[0]
    assert "closing" in warned.said[0]
    with pytest.raises(InputError, match="closing"):
        brain.edit("a", tags=["t"])
    brain.teach("Another.", id="a")
    assert git(brain.location, "show", "main:memories/fact/a.md") == broken


def test_files_that_claim_one_id_are_all_served(brain, warned):
    push_by_hand(brain.location, {f"memories/{n}/notes.md": f"Zebra number {n}." for n in "ab"})
    first, second = ids(brain.list())
    assert (first, second[:6]) == ("notes", "notes-")
    assert "memories/b/notes.md" in warned.said[0]
    brain.edit(second, tags=["t"])
    assert brain.read(second).items[0].summary == "Zebra number b."
    assert "duplicate-id" not in [finding.check for finding in brain.doctor().problems]


def test_a_secret_is_withheld_reported_and_kept_out_of_generated_files(brain, warned, home):
    secret = token()
    push_by_hand(brain.location, {"memories/leak.md": f"Zebras log in with {secret}."})
    assert ids(brain.recall("zebras")) == []
    assert "Withheld memories/leak.md" in warned.said[0]
    with pytest.raises(RefusedError):
        brain.read("leak")
    brain.teach("Unrelated.")
    assert git(brain.location, "grep", "-il", "zebra", "main") == "main:memories/leak.md"
    assert not any(secret.encode() in file.read_bytes() for file in home.rglob("*.sqlite*"))


def test_a_rewritten_history_is_reported_once_with_the_old_commit(brain, warned):
    kept, lost = (brain.teach(f"Fact {name}.", id=name).commit for name in "ab")
    git(brain.location, "update-ref", "refs/heads/main", kept)
    assert ids(brain.list()) == ids(brain.list()) == ["a"]
    (warning,) = warned.said
    assert lost in warning
    with pytest.raises(NotFoundError):
        brain.read("b", at=lost)


def test_a_newer_format_is_refused(brain):
    push_by_hand(brain.location, {"brain.yaml": "format: 2\n"})
    for attempt in (brain.list, lambda: brain.teach("Use uv.")):
        with pytest.raises(RefusedError, match="Upgrade"):
            attempt()


def test_a_policy_value_that_we_do_not_know_grants_nothing(brain):
    text = (
        "\ufeffFormat: 1\r\napproval: termnal\r\nauto_approve:\r\n  - everything\r\n  - Dream\r\n"
    )
    push_by_hand(brain.location, {"brain.yaml": text})
    assert (brain.policy().approval, brain.policy().auto_approve) == ("terminal", ["dream"])


def test_text_cannot_break_out_of_a_catalog_row(brain):
    brain.teach("a](http://x) | <img src=x>\n# Heading \x1b[2J\u202e", id="a", projects=["p|<b>"])
    (row,) = git(brain.location, "show", "main:CATALOG.md").splitlines()[4:]
    assert not any(text in row for text in ("<", "a](http", " | ", "\x1b", "\u202e"))
    assert "Heading" not in git(brain.location, "log", "--format=%B")


def test_a_file_where_a_folder_must_go_is_not_deleted(brain):
    push_by_hand(brain.location, {"memories/pitfall": "Mine."})
    with pytest.raises(ConflictError, match="memories/pitfall"):
        brain.teach("Careful.", kind="pitfall")


@pytest.mark.parametrize(
    "slip",
    ["  approval: terminal", "aproval: terminal", "approvals: terminal", "\tApprovel：terminal"],
)
def test_a_slip_in_the_policy_fails_closed_and_names_its_line(brain, slip):
    push_by_hand(brain.location, {"brain.yaml": f"auto_approve: [dream]\nformat: 1\n{slip}\n"})
    assert (brain.policy().approval, brain.policy().auto_approve) == ("terminal", [])
    assert any("line 3" in problem.message for problem in brain.doctor().problems)


def test_a_policy_keeps_its_comments_and_unknown_keys(brain):
    text = "# Ours\nformat: 1\nowner:\n  team: ops\nauto_approve: [] # for now\n"
    push_by_hand(brain.location, {"brain.yaml": text})
    brain.set_policy(auto_approve="dream")
    expected = text.replace("[]", "[dream]") + "approval: any"
    assert git(brain.location, "show", "main:brain.yaml").strip() == expected


def test_doctor_names_a_folded_key_and_a_guessed_encoding(brain):
    files = {
        "memories/old.md": "---\nsummary: Use the blue script.\n status: retired\n---\n",
        "memories/fine.md": "---\nsummary: Fine.\nmetadata:\n  status: draft\n---\n",
        "memories/gbk.md": "部署前先备份数据库。".encode("gbk"),
    }
    push_by_hand(brain.location, files)
    slips = {one.path: one.message for one in brain.doctor().notices if one.check == "slip"}
    assert slips.keys() == {"memories/old.md", "memories/gbk.md"}
    assert "line 3" in slips["memories/old.md"]
    assert "gb18030" in slips["memories/gbk.md"]


def test_an_import_names_the_encoding_that_it_guessed(brain, warned, tmp_path):
    file = tmp_path / "note.md"
    file.write_bytes("Use the café account — always. ".encode() + b"It is na\xefve.\n")
    brain.import_(file)
    assert any("note.md" in said and "save it as UTF-8" in said for said in warned.said)


def test_the_index_setting_is_read_in_any_case_or_refused(monkeypatch):
    monkeypatch.delenv("CYBERBRAIN_INDEX", raising=False)
    assert not Settings(index="Memory").index_on_disk
    with pytest.raises(InputError, match="disk or memory"):
        assert Settings(index="memroy").index_on_disk


def test_a_setting_in_capitals_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("CYBERBRAIN_HOME", str(tmp_path))
    (tmp_path / "settings.json").write_text('{"Index": "memory"}')
    with pytest.raises(InputError, match="lower case"):
        Brain.open()
