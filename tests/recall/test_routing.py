import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pytest

from cyberbrain import InputError
from cyberbrain.recall.project import find_project
from cyberbrain.recall.usage import Usage
from cyberbrain.text.globs import glob_matches
from cyberbrain.text.terms import estimate_tokens
from tests.support.making import ids, load
from tests.support.tools import git

ROLES = {
    "id": "roles",
    "summary": "Roles are granted in the permissions system.",
    "tags": ["permissions", "company"],
}
PROSE = (
    "The river bends twice before the old mill, where herons wait among the reeds and children "
    "skim flat stones across the water until the evening bell calls them home to supper. "
)


def filler(count):
    return [
        {"summary": f"Widget w{n} ships from depot d{n % 50}.", "tags": ["company"]}
        for n in range(count)
    ]


@pytest.mark.parametrize("others", [2, 1500])
def test_the_cut_off_holds_for_any_size_of_brain_and_task(brain, others):
    load(brain, ROLES, *filler(others))
    for task in (
        "grant role",
        "How do I grant a role to the new tester?",
        PROSE * 60 + "Now grant the role its permissions.",
    ):
        assert ids(brain.catalog(task)) == ["roles"]
    scattered = f"{PROSE * 20} A grant paid for it. {PROSE * 20} The heron has a role. {PROSE * 20}"
    for task in (
        "write a haiku",
        "thanks",
        "",
        "Explain how the solar system formed from dust and gas",
        scattered,
    ):
        answer = brain.catalog(task)
        assert (answer.items, answer.text, answer.tokens) == ([], "", 0)


def test_common_words_still_match_a_short_task(brain):
    load(brain, *filler(300))
    assert len(brain.catalog("widget depot").items) == 8


def test_a_very_long_task_is_routed_by_its_start_and_end(brain):
    load(brain, ROLES)
    assert ids(brain.catalog(PROSE * 5000 + "grant roles in the permissions system")) == ["roles"]


def test_chinese_and_mixed_text(brain):
    load(
        brain,
        {"id": "zh", "summary": "测试环境配权限要用管理员账号。"},
        {"id": "sso", "summary": "换用户要先在SSO里退出。"},
    )
    assert ids(brain.catalog("怎么配权限")) == ["zh"]
    assert ids(brain.catalog("sso")) == ids(brain.catalog("SSO怎么退出")) == ["sso"]
    assert ids(brain.catalog("今天天气怎么样")) == []


def test_words_of_the_body_are_found(brain):
    brain.teach("How we release.", id="release", body="Tag the commit, then promote the canary.")
    assert ids(brain.catalog("promote the canary")) == ["release"]


def test_words_close_in_meaning_count_but_less(brain):
    load(
        brain,
        {"id": "dog", "summary": "My dog sleeps in the hotel."},
        {"id": "puppy", "summary": "My puppy sleeps in the hostel."},
        {"id": "zh", "summary": "部署之前先检查数据。"},
    )
    answer = brain.recall("puppy hostel")
    assert ids(answer) == ["puppy", "dog"]
    assert "~puppy" in answer.items[1].why
    assert ids(brain.recall("check the data before deploying")) == ["zh"]


def test_recall_follows_rare_tags_to_clues_that_share_no_word(brain):
    load(
        brain,
        ROLES,
        {"id": "admin", "summary": "Only qa-admin can press that button.", "tags": ["Permissions"]},
        {"id": "sso", "summary": "Switch identity at the SSO portal.", "tags": ["permissions"]},
        *filler(80),
    )
    answer = brain.recall("how do I grant a role")
    assert ids(answer) == ["roles", "admin", "sso"]
    assert "permissions" in answer.items[1].why


def test_neighbours_never_displace_a_strong_hit(brain):
    linked = [{"summary": f"Clue {n}.", "tags": ["x"]} for n in range(3)]
    direct = [
        {"id": f"d{n}", "summary": f"Zebra crossing {n}.", "tags": ["x"] * (n == 0)}
        for n in range(3)
    ]
    load(brain, *linked, *direct)
    assert sorted(ids(brain.recall("zebra crossing", limit=3))) == ["d0", "d1", "d2"]


def test_triggers_and_paths_call_memories_up_first(brain):
    load(
        brain,
        ROLES,
        {
            "id": "t",
            "summary": "Ask in the channel.",
            "triggers": ["grant a role", "配权限", "how to"],
        },
        {"id": "p", "summary": "Keep them reversible.", "paths": ["db/**/*.sql", "Dockerfile"]},
    )
    assert ids(brain.catalog("Granting Roles"))[:2] == ["t", "roles"]
    for options in (
        {"task": "帮我配权限吧"},
        {"task": "", "triggers": ["配权限"]},
        {"task": "How to?"},
    ):
        assert ids(brain.catalog(**options))[0] == "t"
    for options in (
        {"task": "修改db/m/1.sql文件"},
        {"task": "fix the Dockerfile."},
        {"task": "x", "paths": [r"C:\repo\db\1.sql"]},
    ):
        assert [(item.id, item.why[:5]) for item in brain.catalog(**options).items] == [
            ("p", "path:")
        ]
    assert ids(brain.catalog("open docs/1.sql")) == []


@pytest.mark.parametrize(
    ("glob", "path", "matches"),
    [
        ("*.py", "a/b.py", True),
        ("src/*.py", "src/a/b.py", False),
        ("src/**", "/repo/src/a/b.py", True),
        ("src/", "src/a.py", True),
        ("**/*.{ts,tsx}", "App.TSX", True),
        ("*.py", "a.pyc", False),
    ],
)
def test_globs(glob, path, matches):
    assert glob_matches(glob, path) is matches


@pytest.mark.parametrize(
    ("glob", "path", "root", "matches"),
    [
        ("src/**", "/me/src/shop/README.md", "/me/src/shop", False),
        ("src/**", "/me/src/shop/src/a.py", "/me/src/shop", True),
        ("src/**", "/me/src/library/a.py", "/me/src/shop", False),
        ("app/**", "/app/README.md", "/app", False),
        ("app/**", "app/a.py", "/app", True),
        ("/me/src/shop/*.md", "/me/src/shop/README.md", "/me/src/shop", True),
        (".ssh/config", "/me/.ssh/config", "/me/src/shop", True),
        ("**/src/**", r"c:\Src\shop\README.md", "C:/src/shop", False),
        ("src/**", r"C:\src\shop\src\a.py", r"C:\src\shop", True),
    ],
)
def test_the_folders_above_a_project_are_no_part_of_its_paths(glob, path, root, matches):
    assert glob_matches(glob, path, root) is matches


@pytest.mark.parametrize(
    ("limits", "caller", "served"),
    [
        ({"agents": ["Codex"]}, {"agent": "CODEX"}, True),
        ({"agents": ["codex"]}, {"agent": "gemini"}, False),
        ({"agents": ["codex"]}, {}, False),
        ({"agents": ["codex"]}, {"any_scope": True}, True),
        ({"projects": ["portal"]}, {"project": "github.com/acme/Portal"}, True),
        ({"projects": ["acme/*"]}, {"project": "git@github.com:acme/portal.git"}, True),
        ({"projects": ["github.com/acme/portal"]}, {"project": "acme/portal"}, True),
        ({"projects": ["acme/portal"]}, {"project": "other/portal"}, False),
        ({"projects": ["portal"]}, {"project": "acme/old-portal"}, False),
        ({"projects": ["portal"]}, {}, False),
        ({"projects": ["*"]}, {"limit": None}, True),
    ],
)
def test_scope(brain, limits, caller, served):
    brain.teach("Zebras cross here.", always=True, triggers=["zebra"], **limits)
    answer = brain.catalog("zebra", **caller)
    assert bool(answer.items) is served
    assert ("out of scope" in answer.note) is not served
    assert len(brain.list().items) == 1


def test_many_better_matches_out_of_scope_hide_nothing(brain):
    others = [{"summary": f"Zebra {n}.", "projects": ["other"]} for n in range(200)]
    load(brain, *others, {"id": "ours", "summary": "A zebra crossing is painted outside."})
    assert ids(brain.recall("zebra")) == ["ours"]


def test_the_project_is_the_remote_in_subfolders_and_worktrees(brain, tmp_path):
    git(tmp_path, "init", "--quiet", "portal")
    checkout = tmp_path / "portal"
    git(checkout, "commit", "--quiet", "--allow-empty", "-m", "First")
    git(checkout, "worktree", "add", "--quiet", tmp_path / "feature")
    (checkout / "src").mkdir()
    folders = (checkout, checkout / "src", tmp_path / "feature")
    brain.teach("Zebras cross here.", projects=["acme/portal"])
    assert {find_project(folder) for folder in folders} == {"portal"}
    assert brain.catalog("zebra", cwd=checkout).items == []

    git(checkout, "remote", "add", "origin", "https://someone@git.example.com:8443/acme/portal.git")
    assert {find_project(folder) for folder in folders} == {"git.example.com/acme/portal"}
    assert len(brain.catalog("zebra", cwd=folders[2]).items) == 1
    assert brain.teach("Here.", projects=[str(checkout)]).scope == "project acme/portal"


def test_a_memory_is_served_through_its_last_day(brain):
    brain.teach("Zebra today.", id="today", expires=date.today())
    brain.teach("Zebra yesterday.", expires=date.today() - timedelta(1), always=True)
    assert ids(brain.recall("zebra", any_scope=True)) == ["today"]


@pytest.mark.parametrize("budget", [1, 30, 60, 200, 700])
def test_what_is_printed_fits_the_budget_and_is_never_cut(brain, budget):
    bodies = {f"m{n}": f"第{n}步。" * 15 * n for n in range(10)}
    load(
        brain,
        *({"id": name, "summary": f"Zebra {name}.", "body": body} for name, body in bodies.items()),
    )
    for verb in (brain.catalog, brain.context):
        answer = verb("zebra", budget=budget)
        assert estimate_tokens(answer.text) == answer.tokens <= budget
        assert len(answer.items) + answer.omitted == 10
        assert f"{answer.omitted} left out" in answer.text or "budget" in answer.note
    served = {item.id: item.body for item in brain.context("zebra", budget=budget).items}
    assert served.items() <= bodies.items()
    assert bool(served) is (budget > 1)


def test_a_module_too_long_for_the_budget_is_still_named(brain):
    brain.teach("Zebra care.", id="care", body="Feed them. " * 2000)
    answer = brain.context("zebra care")
    assert (answer.items, [item.id for item in answer.too_long]) == ([], ["care"])
    assert "Zebra care." in answer.text


def test_always_on_memories_leave_half_the_budget_to_matches(brain):
    load(brain, ROLES, *({"summary": f"Rule {n}: {PROSE}", "always": True} for n in range(12)))
    answer = brain.catalog("grant a role", budget=300)
    assert answer.items[-1].id == "roles"
    assert 0 < sum(estimate_tokens(item.text) for item in answer.items[:-1]) <= 150
    assert len(brain.catalog("write a haiku", budget=300).items) > len(answer.items) - 1


@pytest.mark.parametrize(
    "task",
    [
        'zebra" OR *',
        "NEAR(zebra",
        "terms: zebra^",
        "zebra'; DROP TABLE rows; --",
        "zebra \0 \ud800",
    ],
)
def test_search_syntax_is_only_text(brain, task):
    brain.teach("Zebras cross here.", id="z", triggers=["'"], paths=["["])
    assert ids(brain.recall(task, triggers=[task], paths=[task])) == ["z"]


def test_reads_and_a_url_break_ties_but_never_beat_relevance(brain):
    load(
        brain,
        {"id": "best", "summary": "Zebra crossing permits."},
        *({"id": name, "summary": f"Zebra crossing {name}."} for name in ("x1", "x2", "x3")),
    )
    brain.teach("Zebra crossing x4://", id="x4")
    usage = Usage(brain._connection.own.local_folder)
    usage.record(["x2", "x3"] * 500)
    usage.record_reads(["x3"] * 500)
    usage.fade(["x1", "best"])
    assert ids(brain.recall("zebra crossing permits", track=False)) == [
        "best",
        "x3",
        "x4",
        "x2",
        "x1",
    ]


def test_which_verbs_count_as_use(brain):
    brain.teach("Zebras cross here.", id="z")
    brain.catalog("zebra"), brain.list(), brain.recall("zebra", track=False)
    assert brain.usage() == {}
    brain.context("zebra"), brain.recall("zebra"), brain.read("z")
    assert brain.usage()["z"].uses == 3
    assert Usage(brain._connection.own.local_folder).reads_of(["z"]) == {"z": 1}


def test_locked_or_damaged_usage_never_fails_a_read(brain):
    brain.teach("Zebras cross here.", id="z")
    brain.read("z")
    (file,) = brain.home.data.rglob("usage.sqlite")
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        assert ids(brain.recall("zebra")) == ["z"]
    file.write_bytes(b"damaged" * 100)
    assert ids(brain.recall("zebra")) == ["z"]
    assert brain.usage()["z"].uses == 1


@pytest.mark.parametrize(
    "options", [{"limit": 0}, {"budget": -1}, {"at": "../x"}, {"at": "team=abcd"}]
)
def test_bad_options_are_refused(brain, options):
    with pytest.raises(InputError):
        brain.catalog("zebra", **options)


def test_a_typo_still_finds_its_word(brain):
    brain.teach("Staging logs are in Grafana.", id="logs")
    assert ids(brain.catalog("stagign grafna")) == ["logs"]


def test_a_rare_word_is_found_among_thousands_of_look_alikes(brain):
    load(brain, *({"id": f"s{n}", "summary": f"Service s{n} has port {n}."} for n in range(3500)))
    assert ids(brain.catalog("port of s2321")) == ["s2321"]
    assert len(brain.catalog("service port").items) == 8


@pytest.mark.parametrize(
    ("glob", "task"),
    [
        ("文档/*.md", "请更新 文档/安装.md。"),
        ("app/[id]/page.tsx", "fix `app/[id]/page.tsx` now"),
        ("app/(shop)/**", "fix app/(shop)/cart.tsx"),
    ],
)
def test_a_path_may_hold_any_letters_and_brackets(brain, glob, task):
    brain.teach("Zebras cross here.", paths=[glob])
    assert [item.why for item in brain.catalog(task).items] == [f"path: {glob}"]
