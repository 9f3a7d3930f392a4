"""The fields `commands`, `errors`, `interrupt` and `folders`, and what a sentence mentions."""

import pytest

from cyberbrain import InputError
from cyberbrain.domain.broad_cues import cue_warnings
from cyberbrain.domain.memory import Memory
from tests.support.making import ids, load
from tests.support.tools import git


def whys(brain, **call):
    return {item.id: item.why for item in brain.catalog("", **call).items}


def test_the_fields_go_from_flags_to_the_file_and_call_the_memory_up(brain, cli):
    cues = ["--command", "git push --force", "--error", "stale info, rejected", "--interrupt"]
    cli("teach", "Others build on this branch.", "--id", "force", *cues, "--yes")

    (memory,) = brain.read("force").items
    assert (memory.commands, memory.errors) == (["git push --force"], ["stale info, rejected"])
    assert memory.interrupt
    assert cli.ids("catalog", "--command", "git push origin --force") == ["force"]
    assert cli.ids("recall", "--error", "! \x1b[31mSTALE\x1b[0m info,\n  rejected") == ["force"]
    assert cli.ids("context", "--command", "git push") == []


def test_a_negated_glob_excludes(brain):
    brain.teach("Zebras cross here.", id="z", paths=["src/**/*.ts", "!**/*.test.ts"])
    assert whys(brain, paths=["src/a/b.ts"]) == {"z": "path: src/**/*.ts"}
    assert whys(brain, paths=["src/a/b.test.ts"]) == {}


@pytest.mark.parametrize(
    ("sentence", "call", "other"),
    [
        (
            "`terraform apply -auto-approve` skips the plan review.",
            {"commands": ["terraform apply -var x=1 -auto-approve"]},
            {"commands": ["terraform apply"]},
        ),
        (
            "Never run git clean -fdx here, as it deletes the seeded data.",
            {"commands": ["git clean -fdx ."]},
            {"commands": ["git clean -n", "git status"]},
        ),
        (
            "执行kubectl rollout之前先切到测试集群。",
            {"commands": ["kubectl rollout restart deploy/web"]},
            {"commands": ["kubectl get pods"]},
        ),
        (
            "A blank page at https://admin.example.com/roles means that you lack the role.",
            {"commands": ["curl -s 'https://admin.example.com/roles/7?x=1'"]},
            {"commands": ["curl https://admin.example.com/users https://example.com/roles"]},
        ),
        (
            "ECONNRESET from the registry goes away on the second try.",
            {"errors": ["npm ERR! code ECONNRESET"]},
            {"errors": ["npm ERR! code ECONNRESETX"]},
        ),
        (
            'If the build says "no space left on device", prune the builder cache.',
            {"errors": ["write /var/x: No space left on device"]},
            {"errors": ["no such device"]},
        ),
        (
            "Silence `arg-type` only with a reason.",
            {"errors": ["a.py:3: error: Argument 1 has the wrong type  [arg-type]\r\nFound 1"]},
            {"errors": ["cannot open docs/arg-type"]},
        ),
        (
            "`no-console` is on, so use the logger.",
            {"errors": ["  3:1  error  Unexpected console statement  \x1b[2mno-console\x1b[22m"]},
            {"errors": ["unknown option: no-console"]},
        ),
        (
            "A 404 from `gh api` on review comments means that the path needs the pull number.",
            {"commands": ["gh api repos/a/b/comments"], "errors": ["gh: Not Found (HTTP 404)"]},
            {"commands": ["curl localhost"], "errors": ["HTTP 404"]},
        ),
    ],
)
def test_what_a_sentence_mentions_serves_as_its_cue(brain, sentence, call, other):
    brain.teach(sentence, id="m")
    assert whys(brain, **call)["m"].startswith("mentions ")
    assert whys(brain, **other) == {}


def test_what_many_sentences_mention_calls_up_none(brain):
    load(brain, *(f"Run `make check` after changing part p{n}." for n in range(4)))
    assert whys(brain, commands=["make check"]) == {}


def test_folders_limit_a_memory_to_the_working_folder_or_a_named_path(brain, tmp_path):
    git(tmp_path, "init", "--quiet", "mono")
    root = tmp_path / "mono"
    for name in ("web", "web-admin"):
        (root / "packages" / name / "src").mkdir(parents=True)
        brain.teach("Zebras cross here.", id=name, folders=[f".\\packages\\{name}/"])

    def served(cwd, task="zebras cross", **options):
        return ids(brain.catalog(task, cwd=root / cwd, **options))

    assert brain.read("web").items[0].scope == "folder packages/web"
    assert served(".") == []
    assert served("packages/web/src") == ["web"]
    assert served(".", "zebras cross in packages/web-admin/src/a.ts") == ["web-admin"]
    assert served("packages", paths=["web/a.ts"]) == ["web"]
    assert served(".", paths=[root / "packages/web/a.ts"]) == ["web"]
    for line in ("cd web && make", "make -C web", "make web/a.ts"):
        assert served("packages", commands=[line]) == ["web"]
    assert served("packages", commands=["make web"]) == []
    with pytest.raises(InputError, match="relative"):
        brain.teach("Elsewhere.", folders=["../other"])


def test_review_warns_of_cues_that_would_always_fire(brain, cli):
    proposal = brain.propose(
        "Be careful.", commands=["git", "git push"], errors=["Error:", "E404"], paths=["**/*"]
    )
    (pending,) = brain.review().candidates
    assert [warning.split(" would")[0] for warning in pending.warnings] == [
        "In `commands`, “git”",
        "In `errors`, “Error:”",
        "In `paths`, “**/*”",
    ]
    assert pending.warnings[0] in proposal.note
    assert pending.warnings[0] in cli("review").stdout


@pytest.mark.parametrize(
    ("cue", "warning"),
    [
        ("--no-verify", "would never fire"),
        ('psql -c "DROP TABLE"', "for any `psql -c`"),
        ("sudo pip install", "for any `pip install`"),
        ("git push <branch>", "for any `git push`"),
        ("./gradlew test --tests=a && git push", None),
    ],
)
def test_review_warns_of_a_command_that_is_not_matched_as_it_reads(cue, warning):
    warnings = cue_warnings(Memory(id="m", summary="Be careful.", commands=[cue]))
    assert [warning in one for one in warnings] == [True] * bool(warning)


def test_no_policy_approves_an_interrupt(brain):
    brain.set_policy(auto_approve=["learned", "corrections"])
    assert brain.propose("Zebras cross.", id="z", commands=["zebra run"]).status == "approved"
    assert brain.propose(update="z", interrupt=True).status == "pending"
    assert brain.propose("Herons wait.", commands=["heron run"], interrupt=True).status == "pending"
