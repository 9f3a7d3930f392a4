import json

import pytest

from cyberbrain import Brain
from cyberbrain.errors import InputError, SecretError
from tests.support.making import token

RECORDS = [
    {"id": "use-uv", "summary": "Use uv.", "tags": ["python"], "kind": "preference"},
    {"summary": "部署前先备份数据库。", "body": "先运行 `make backup`，再部署。"},
]


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


SHOUTED = [{key.upper(): value for key, value in record.items()} for record in RECORDS]
SAVED_AS = {
    "clean": lines(*RECORDS).encode(),
    "bom": lines(*RECORDS).encode("utf-8-sig"),
    "utf-16": lines(*RECORDS).encode("utf-16"),
    "gbk": lines(*RECORDS).encode("gbk"),
    "crlf and blank lines": lines(*RECORDS).replace("\n", "\r\n\r\n").encode(),
    "keys in capitals": lines(*SHOUTED).encode(),
    "array": json.dumps(RECORDS, indent=2).encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_memories(brain, write, stored, form):
    report = brain.import_(write("m.jsonl", SAVED_AS[form]), approve=True)

    assert (report.approved, report.skipped) == (2, [])
    uv, backup = (stored()[record["summary"]] for record in RECORDS)
    assert (uv.id, uv.kind, uv.tags) == ("use-uv", "preference", ["python"])
    assert backup.body == RECORDS[1]["body"]


def test_an_import_is_one_commit_and_repeating_it_changes_nothing(brain, cli, write):
    file = write("m.jsonl", lines(*RECORDS))
    commits = len(brain.log().entries)
    cli("import", file, "--approve", code=6)

    first = cli.json("import", file, "--approve", "--yes")
    second = cli.json("import", file, "--approve", "--yes")

    assert (first["approved"], second["approved"], second["known"]) == (2, 0, 2)
    assert first["commit"] == second["commit"]
    assert len(brain.log().entries) == commits + 1


def test_bad_lines_are_named_and_the_rest_go_in(brain, write):
    secret = token()
    bad = [{"tags": ["x"]}, {"summary": "Soon.", "expires": "soon"}, {"summary": f"Use {secret}"}]
    data = f"{lines(*RECORDS)}{{cut off\n{lines(*bad)}".encode() + b'{"summary": "\xff"}\n'

    report = brain.import_(write("m.jsonl", data))

    assert report.proposed == 2
    reasons = sorted(entry.reason for entry in report.skipped)
    causes = ["not valid JSON", "no `summary`", "`expires`", "secret", "not UTF-8"]
    for number, (reason, cause) in enumerate(zip(reasons, causes, strict=True), 3):
        assert reason.startswith(f"line {number}: ") and cause in reason
    assert secret not in repr(report)


def test_it_fails_only_if_nothing_was_usable(brain, write):
    with pytest.raises(InputError, match=r"(?s)gone\.md.*m\.jsonl: line 1"):
        brain.import_(["gone.md", write("m.jsonl", "nonsense")])
    with pytest.raises(SecretError):
        brain.import_(write("m.jsonl", lines({"id": token(), "summary": "Fine."})))


def test_a_file_over_the_limit_is_refused_by_name(brain, write):
    with write("huge.jsonl", "").open("wb") as file:
        file.truncate(100 * 1024 * 1024 + 1)

    with pytest.raises(InputError, match=r"huge\.jsonl: it is over the limit of 100 MB"):
        brain.import_("huge.jsonl")


def test_a_file_cannot_choose_its_source_or_take_an_id(brain, write, stored):
    brain.teach("Mine.", id="use-uv")
    other = {"summary": "Theirs.", "source": "taught", "origin": "/etc/rules"}

    report = brain.import_(write("m.jsonl", lines(RECORDS[0], other)), approve=True)

    assert "use-uv is taken" in report.skipped[0].reason
    assert stored()["Mine."].id == "use-uv"
    assert (stored()["Theirs."].source, stored()["Theirs."].origin) == ("document", "m.jsonl")


def test_lines_are_updated_by_id_and_never_by_likeness(brain, write, stored):
    def port(number):
        return lines({"id": "a", "summary": f"A has port {number}."}, {"summary": f"B: {number}."})

    brain.import_(write("m.jsonl", port(1)), approve=True)
    report = brain.import_(write("m.jsonl", port(2)), approve=True)

    assert (report.approved, report.updated) == (2, 1)
    assert set(stored()) == {"A has port 2.", "B: 1.", "B: 2."}


@pytest.mark.parametrize("through_inbox", [False, True])
def test_export_then_import_loses_nothing(brain, write, tmp_path, through_inbox):
    fused = {"summary": "Old.", "status": "consolidated", "merged_into": "use-uv"}
    dated = {"summary": "Dated.", "created": "2020-01-02", "updated": "2021-03-04"}
    brain.import_(write("m.jsonl", lines(*RECORDS, fused, dated)), approve=True)
    brain.retire(brain.teach("Twice.", id="z").id)
    brain.teach("Twice.", id="a", agents=["codex"], projects=["acme/*"], always=True)
    brain.teach(
        "Step.", needs=["a"], provides=["b"], cost=2.5, expires="2001-01-01", body="  x\n\ny"
    )
    backup = brain.export().files["memories.jsonl"]

    with Brain.init(home=tmp_path / "other") as other:
        other.import_(write("backup.jsonl", backup.encode()), approve=not through_inbox)
        if through_inbox:
            other.approve([pending.candidate for pending in other.review().candidates])

        assert other.export().files["memories.jsonl"] == backup
        assert other.import_("backup.jsonl").known == 7
