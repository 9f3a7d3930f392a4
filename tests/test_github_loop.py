"""The whole product on GitHub: two machines, request budgets, faults, and the local disk."""

import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from cyberbrain import Brain
from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.decision import Decision, render_decision
from cyberbrain.domain.repo_paths import decision_path
from cyberbrain.errors import CyberBrainError, NotFoundError
from cyberbrain.review.proposals import submit_many
from tests.support.cli import Cli
from tests.support.emulate import emulated_github
from tests.support.github_fake import DROP
from tests.support.github_fake_fixtures import *  # noqa: F403

LOCATION = "github:me/brain"
INBOX = "cyberbrain/inbox"
TASK = "grant a role on staging"
SUMMARY = "Granting a role on staging needs the qa-admin account."
BODY = "With any other account the button silently does nothing at all."
REF_WRITE = ("PATCH|POST", "/git/refs")


@pytest.fixture(params=["fake", "emulate"])
def server(request):
    if request.param == "fake":
        yield request.getfixturevalue("github").environment
    else:
        with emulated_github() as variables:
            yield variables


@pytest.fixture
def machine(repo, tmp_path):
    """`with machine("name") as brain` stands for one command on that machine."""

    @contextmanager
    def machine(name="laptop"):
        home = tmp_path / name
        with Brain.open(home=home) if home.exists() else Brain.init(LOCATION, home=home) as brain:
            yield brain

    for name in ("laptop", "desktop"):
        with machine(name):
            pass
    return machine


def files_holding(text, folder, *, outside):
    files = [p for p in folder.rglob("*") if p.is_file() and outside not in p.parents]
    assert any(file.suffix == ".sqlite" for file in files)
    return [file for file in files if text.encode() in file.read_bytes()]


def test_two_machines_share_one_brain_and_keep_no_text_of_it(server, tmp_path):
    (tmp_path / "tmp").mkdir()
    laptop, desktop = (
        Cli(**server, CYBERBRAIN_HOME=tmp_path / name, TMPDIR=tmp_path / "tmp")
        for name in ("laptop", "desktop")
    )
    made = laptop.json("init", LOCATION, "--create")
    address = f"{server['CYBERBRAIN_GITHUB_API']}/me/brain"
    assert desktop.json("init", address)["commit"] == made["commit"]

    proposal = laptop.json("propose", SUMMARY, "--body", BODY)
    unwanted = laptop.json("propose", "Deploy on Friday evenings, when nobody is watching.")
    assert desktop.ids("catalog", TASK) == []
    assert len(desktop.json("review")["candidates"]) == 2
    approval = desktop.json("approve", proposal["candidate"], "--yes")
    answer = laptop.json("context", TASK)
    assert (answer["commit"], answer["items"][0]["body"].strip()) == (approval["commit"], BODY)

    laptop("reject", unwanted["candidate"], "--yes")
    desktop("revert", approval["commit"][:10], "--yes")
    assert laptop.ids("catalog", TASK) == []
    assert BODY in laptop("read", proposal["id"], "--at", approval["commit"][:10]).stdout
    assert approval["commit"] in laptop("log", "--json").stdout
    assert laptop.json("doctor")["problems"] == []

    for text in (BODY, "when nobody is watching", server["CYBERBRAIN_GITHUB_TOKEN"]):
        assert files_holding(text, tmp_path, outside=tmp_path / "github") == []


@pytest.mark.parametrize("files", [{}, {"README.md": "Mine", "docs/notes.md": "Also mine"}])
def test_any_default_branch_will_do_and_other_files_are_left_alone(github, files):
    repo = github.create("me/brain", default_branch="team/trunk")
    if files:
        repo.push(files)
    with Brain.init(LOCATION) as brain:
        commit = brain.teach(SUMMARY).commit
    assert repo.git("branch", "--format=%(refname:short) %(objectname)") == f"team/trunk {commit}"
    assert {path: repo.git("show", f"HEAD:{path}") for path in files} == files


def test_a_warm_read_costs_one_request_and_bodies_one_more(github, machine):
    with machine() as brain:
        brain.teach(SUMMARY, body=BODY, triggers=[TASK])
        brain.teach("Access expires after a week.", body="Ask for it again.", triggers=[TASK])
        brain.catalog(TASK)
    with github.counting() as requests, machine() as brain:
        assert len(brain.catalog(TASK).items) == 2
    assert [request.status for request in requests] == [304]
    with github.counting() as requests, machine() as brain:
        assert [bool(item.body) for item in brain.context(TASK).items] == [True, True]
    assert len(requests) == 2


@pytest.mark.parametrize("is_behind", [False, True])
@pytest.mark.parametrize("change", ["add", "update", "retire"])
def test_a_proposal_and_an_approval_cost_at_most_twelve_requests(
    github, machine, change, is_behind
):
    def cost(act, elsewhere):
        with machine("desktop" if is_behind else "laptop") as brain:
            brain.approve(brain.propose(elsewhere).candidate)
        with github.counting() as requests, machine() as brain:
            result = act(brain)
        assert len(requests) <= 12, requests
        return result

    with machine() as brain:
        known = brain.teach(SUMMARY, body=BODY).id
    fields = {
        "add": {"summary": "Staging is rebuilt every night.", "body": "At two."},
        "update": {"update": known, "tags": ["staging"]},
        "retire": {"retire": known},
    }[change]
    proposal = cost(lambda brain: brain.propose(**fields), "Prefer tabs in Makefiles.")
    assert cost(lambda brain: brain.approve(proposal.candidate), "Logs are in UTC.").candidates


def test_many_candidates_cost_no_more_requests_than_one(github, machine):
    with machine("desktop") as brain:
        candidates = [brain.propose(f"Service s{n} has port {n}.").candidate for n in range(8)]
    with github.counting() as requests, machine() as brain:
        assert len(brain.approve(candidates).candidates) == 8
    assert len(requests) <= 12, requests


def test_a_cold_start_on_ten_thousand_memories_downloads_no_body(github, tmp_path):
    fields = ({"summary": f"Service s{n} has port {n}.", "body": BODY} for n in range(10_000))
    with Brain.init(tmp_path / "big.git", home=tmp_path / "maker") as brain:
        candidates = [Candidate([Change.add(one)], "document") for one in fields]
        submit_many(brain._connection.own, candidates, via="flag")
    github.create("me/brain").git("fetch", tmp_path / "big.git", "main:main")
    with github.counting() as requests:
        answer = Cli(CYBERBRAIN_LOCATION=LOCATION).json("recall", "s4321")
    assert answer["items"][0]["summary"] == "Service s4321 has port 4321."
    assert len(requests) <= 40
    assert not any(BODY.encode() in request.reply for request in requests)


def test_searching_the_log_does_not_walk_the_history(github, repo, machine):
    def decide(number, via):
        cid = f"{number:020x}"[::-1] + "-1"
        at = f"2026-01-01T00:{number // 60:02}:{number % 60:02}Z"
        changes = [("add", "removed")] if number == 7 else []
        record = Decision(candidate=cid, decision="approved", via=via, at=at, changes=changes)
        return repo.push({decision_path(cid): render_decision(record)}, f"Add\n\nDecision: {cid}")

    by_policy = (3, 4, 249)
    commits = [decide(n, "policy" if n in by_policy else "flag") for n in range(250)]
    with machine() as brain:
        brain.status()
    with github.counting() as requests, machine() as brain:
        assert len(brain.log(via="flag").entries) == 20
    assert len(requests) == 3
    with github.counting() as requests, machine() as brain, pytest.raises(NotFoundError):
        brain.log("mistyped")
    assert len(requests) == 1 + 3  # The head, and the records by the hundred.
    with github.counting() as requests, machine() as brain, pytest.raises(NotFoundError):
        brain.log("mistyped")
    assert len(requests) == 1
    with github.counting() as requests, machine() as brain:
        found = [entry.commit for entry in brain.log(via="policy").entries]
    assert found == [commits[n] for n in reversed(by_policy)]
    assert len(requests) <= 7
    with machine() as brain:
        assert [entry.commit for entry in brain.log(via="policy", limit=2).entries] == found[:2]
        assert [entry.commit for entry in brain.log("removed").entries] == [commits[7]]


def test_catching_up_loads_no_library(machine, tmp_path):
    with machine("desktop") as brain:
        brain.approve([brain.propose(text).candidate for text in (SUMMARY, "Logs are in UTC.")])
    program = (
        "import sys; from cyberbrain import Brain\n"
        "print(len(Brain.open(home=sys.argv[1]).list().items), 'github' in sys.modules)"
    )
    command = [sys.executable, "-c", program, tmp_path / "laptop"]
    assert subprocess.check_output(command, text=True).split() == ["2", "False"]


def always(*reply):
    return lambda github, repo: github.fail(*reply, times=math.inf)


def switch(**values):
    return lambda github, repo: vars(repo).update(values)


REFUSALS = {
    "bad token": (always("", "", 401, "Bad credentials"), 5, "gh auth login"),
    "hidden": (always("", "", 404, "Not Found"), 5, "token's repository access"),
    "read only": (switch(writable=False), 5, "contents=write"),
    "archived": (switch(archived=True), 5, "Unarchive"),
    "public": (switch(visibility="public"), 6, "Make it private"),
    "internal": (switch(visibility="internal"), 6, "Make it private"),
    "protected": (switch(protected={"main", INBOX}), 5, "bypass"),
    "primary limit": (lambda github, repo: vars(github).update(remaining=3), 5, "30 minutes"),
    "secondary limit": (always(*REF_WRITE, 403, "A secondary rate limit"), 5, "60 s"),
    "outage": (always("POST", "/git/commits", 503), 5, "Try again"),
    "outage at the end": (always(*REF_WRITE, 502), 5, "repeat the command"),
}
HICCUPS = {
    "renamed before": lambda github, repo: repo.rename("acme/memory"),
    "renamed meanwhile": lambda github, repo: github.before(*REF_WRITE, lambda: repo.rename("a/b")),
    "server error": lambda github, repo: github.fail(*REF_WRITE, 502),
    "error after landing": lambda github, repo: github.fail(*REF_WRITE, 502, landed=True),
    "lost reply": lambda github, repo: github.fail(*REF_WRITE, DROP, landed=True),
    "short limit": lambda github, repo: github.fail(*REF_WRITE, 429, "", {"Retry-After": "0"}),
    "lag": switch(lag=3),
}


class Write:
    """A proposal or an approval, and what the repository holds if it lands exactly once."""

    def __init__(self, verb, machine, repo):
        self.verb, self.machine, self.repo = verb, machine, repo
        self.branch = INBOX if verb == "propose" else "main"
        with machine() as brain:
            self.candidate = brain.propose(SUMMARY).candidate
        self.start = repo.head(self.branch)

    def run(self):
        with self.machine() as brain:
            if self.verb == "propose":
                return brain.propose("Logs are in UTC.")
            return brain.approve(self.candidate)

    @property
    def commits(self):
        return self.repo.ancestry(self.branch).index(self.start)

    def assert_landed_once(self, others=0):
        assert self.commits == 1 + others
        with self.machine() as brain:
            found = (len(brain.review().candidates), len(brain.catalog(TASK).items))
        assert found == ((2, 0) if self.verb == "propose" else (0, 1))


@pytest.fixture(params=["propose", "approve"])
def write(request, machine, repo):
    return Write(request.param, machine, repo)


@pytest.mark.parametrize("fault", REFUSALS)
def test_a_refused_write_changes_nothing_and_can_be_repeated(github, repo, write, fault):
    cause, exit_code, advice = REFUSALS[fault]
    cause(github, repo)
    with pytest.raises(CyberBrainError, match=advice) as raised:
        write.run()
    assert (raised.value.exit_code, write.commits) == (exit_code, 0)
    if exit_code == 5:
        assert ("Nothing was saved" in str(raised.value)) == (fault != "outage at the end")
    github.faults, github.remaining = [], 5000
    vars(repo).update(writable=True, archived=False, visibility="private", protected=set())
    write.run()
    write.assert_landed_once()


@pytest.mark.parametrize("fault", HICCUPS)
def test_a_write_lands_once_in_spite_of_a_hiccup(github, repo, write, fault):
    HICCUPS[fault](github, repo)
    write.run()
    write.assert_landed_once()


def test_a_lost_race_is_run_again_and_keeps_the_winner(github, repo, write):
    github.before(*REF_WRITE, lambda: repo.push({"note.txt": "Won"}, branch=write.branch))
    write.run()
    write.assert_landed_once(others=1)
    assert repo.git("show", f"{write.branch}:note.txt") == "Won"


def test_repeating_an_unconfirmed_write_does_not_double_it(github, repo, write):
    github.before(*REF_WRITE, lambda: github.fail("GET", "", 503, times=math.inf))
    github.fail(*REF_WRITE, DROP, landed=True)
    with pytest.raises(CyberBrainError, match="did not confirm"):
        write.run()
    github.faults.clear()
    write.run()
    write.assert_landed_once()


def test_machines_that_write_at_once_all_succeed(repo, machine):
    def teach(n):
        with machine(f"machine-{n}") as brain:
            return brain.approve(brain.propose(f"Service s{n} has port {n}.").candidate)

    with ThreadPoolExecutor() as pool:
        assert all(decided.candidates for decided in pool.map(teach, range(4)))
    with machine() as brain:
        assert (len(brain.list().items), brain.doctor().problems) == (4, [])
    assert len(repo.ancestry("main")) == 2 + 4


def test_the_command_line_fails_clearly_and_gives_no_old_answer(github, repo):
    cli = Cli()
    repo.visibility = "public"
    assert "private" in cli("init", LOCATION, code=6).stderr
    assert len(repo.ancestry("main")) == 1
    assert "--create" in cli("init", "github:me/typo", code=3).stderr
    repo.visibility = "private"
    cli("init", LOCATION)
    cli("teach", SUMMARY, "--yes")

    repo.visibility = "public"
    repo.push({"README.md": "Now for everyone"})
    assert cli("catalog", TASK, code=6).stdout == ""
    github.fail("", "", DROP, times=math.inf)
    assert cli("catalog", TASK, code=5).stdout == ""
    error = cli.json("propose", "Logs are in UTC.", code=5)["error"]
    assert "Nothing was saved" in error["message"]
