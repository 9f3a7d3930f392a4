"""What a rule names becomes its cues, and a package's rules stay in that package."""

import pytest

from cyberbrain.importers.markdown.cues import commands_named, paths_named


@pytest.mark.parametrize(
    ("rule", "commands"),
    [
        ("Never use `git push --force`.", ["git push --force"]),
        ("Run `just fix -p <project>` first.", ["just fix -p"]),
        ("Use `uv`, never `pip`.", ["pip"]),
        ("Check with `cd web && CI=1 pnpm test [file]`.", ["pnpm test"]),
        ("提交前运行 `./scripts/check.sh`。", ["./scripts/check.sh"]),
        ("Prefer `export default`, `any`, `make(x)` and `go = 1`.", []),
    ],
)
def test_commands_become_cues_and_other_code_does_not(rule, commands):
    assert commands_named(rule) == commands


@pytest.mark.parametrize(
    ("rule", "paths"),
    [
        ("Never edit `gen/` or `*.pb.go`.", ["gen/**", "*.pb.go"]),
        ("Keep `./db/schema.sql` and `package.json` in step.", ["db/schema.sql", "package.json"]),
        ("Avoid `process.env`, `@acme/ui`, `feat/name`, `/api/*`, `.md` and `**`.", []),
    ],
)
def test_files_become_cues_and_other_code_does_not(rule, paths):
    assert paths_named(rule) == paths


def test_a_rule_comes_up_by_what_it_names_and_stays_as_it_is(brain, write, checkout):
    project = checkout("portal")
    rule = "## Data\n- Write a migration when `db/schema.sql` changes, and run `make check`."
    brain.import_(write(project / "AGENTS.md", rule), approve=True)

    for call in ({"commands": ["make -j2 check"]}, {"paths": ["db/schema.sql"]}):
        assert len(brain.catalog("", cwd=project, **call).items) == 1
    assert brain.import_(project).known == 1


@pytest.fixture
def monorepo(brain, write, checkout):
    project = checkout("mono")
    for package, tool in (("api", "pytest"), ("web", "vitest")):
        write(project / package / "AGENTS.md", f"- Run the tests with {tool}.\n- Never log names.")
    return project


def served(brain, cwd, task="run the tests", **options):
    return {item.summary for item in brain.catalog(task, cwd=cwd, **options).items}


def test_a_package_never_gets_the_rules_of_its_sibling(brain, monorepo):
    brain.import_(monorepo, approve=True)

    assert served(brain, monorepo / "api") == {"Run the tests with pytest.", "Never log names."}
    assert served(brain, monorepo, paths=["web/a.ts"]) == served(brain, monorepo / "web")
    assert served(brain, monorepo) == set()


def test_a_rule_at_the_root_covers_a_packages_copy(brain, write, checkout):
    for name, order in (("one", "rp"), ("two", "pr")):
        project = checkout(name, f"acme/{name}")
        for file in order:
            write(project / {"r": "AGENTS.md", "p": "web/AGENTS.md"}[file], "- Never log names.")
            brain.import_(project, approve=True)

        assert [memory.folders for memory in brain.list(project=f"acme/{name}").items] == [[]]
        assert brain.import_(project).proposed == 0


def test_a_packages_globs_are_relative_to_it_and_negated_ones_exclude(brain, write, monorepo):
    rule = "---\nglobs: src/**/*.ts, !*.test.ts\n---\n- Export by name."
    brain.import_(write(monorepo / "web/.cursor/rules/a.mdc", rule), approve=True)

    assert brain.list().items[0].paths == ["web/src/**/*.ts", "!web/**/*.test.ts"]
    files = ("web/src/a.ts", "web/src/a.test.ts", "api/src/a.ts", "web/lib/src/a.ts")
    assert [file for file in files if served(brain, monorepo, "", paths=[file])] == [files[0]]
