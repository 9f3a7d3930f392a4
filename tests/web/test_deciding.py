"""A decision covers exactly what the person saw and chose."""

import math
from pathlib import Path

import pytest
from playwright.sync_api import expect

from cyberbrain import Brain
from tests.support.browsing import answer_next, click, press, ticked, wait_until_ready
from tests.support.github_fake_fixtures import *  # noqa: F403
from tests.support.making import fuse, ids, load

WORDS = ["Apples.", "Bridges.", "Clouds.", "Drums.", "Engines."]
RULES = """# Shop

## Testing
{testing}

## Releases
{releases}
"""


def propose(brain, *summaries):
    return {summary: brain.propose(summary).candidate for summary in summaries}


def served(brain):
    return {memory.summary for memory in brain.list().items}


def test_ticks_stay_with_their_candidates_while_the_list_changes(brain, page):
    cids = propose(brain, *WORDS)
    page.goto("inbox/all")
    first, second, third, *rest = page.locator(".candidate .title").all_text_contents()
    for summary in (second, third):
        page.get_by_label(f"Tick: {summary}").uncheck()
    page.get_by_label(f"Tick: {third}").press("Enter")
    page.get_by_label(f"Tick: {third}").press("Control+Enter")
    page.get_by_role("link", name=first).click()
    press(page, "w")
    propose(brain, "Late.")

    page.go_back()
    page.go_back()
    expect(page.locator(".candidate", has_text="Late.").get_by_text("just arrived")).to_be_visible()
    assert ticked(page) == set(rest)
    page.reload()
    assert ticked(page) == set(rest)
    brain.reject(cids[rest[0]])
    click(page, "Approve")
    expect(page.get_by_role("alert")).to_contain_text("already been rejected")
    assert ticked(page) == {rest[1]}
    click(page, "Approve")

    assert served(brain) == {rest[1]}


def test_a_tick_removed_before_the_script_arrives_stays_removed(brain, page):
    propose(brain, "Apples.", "Bridges.")
    held = []
    page.route("**/inbox_ticks.js", lambda route: held.append(route), times=1)
    page.goto("inbox/all", wait_until="commit")
    page.get_by_label("Tick: Apples.").dispatch_event("click")
    while not held:
        page.wait_for_timeout(10)

    held[0].continue_()
    click(page, "Approve")

    assert served(brain) == {"Bridges."}


def test_ticks_in_the_inbox_outlast_another_decision_and_back(brain, page):
    cids = propose(brain, *WORDS)
    page.goto("inbox")
    order = page.locator(".candidate .title").all_text_contents()
    page.get_by_label(f"Tick: {order[2]}").check()
    press(page, "a")
    assert ticked(page) == {order[2]}

    page.get_by_role("link", name="History").click()
    brain.reject(cids[order[1]])
    page.go_back()
    page.get_by_label(f"Tick: {order[2]}").press("Enter")

    assert (ticked(page), served(brain)) == ({order[2]}, {order[0]})


def test_a_double_click_or_key_decides_one_candidate_and_undo_returns_it(brain, page):
    propose(brain, *WORDS[:3])
    page.clock.install(time=0)
    page.goto("inbox")
    page.clock.pause_at(60)
    first = page.locator("#pane h1").inner_text()
    reject = page.locator("#pane [data-key=r]")
    with page.expect_navigation():
        reject.click()

    box = reject.bounding_box()
    for _ in range(2):
        page.clock.run_for(400)
        page.mouse.click(box["x"] + 5, box["y"] + 5)
    page.clock.run_for(400)
    page.keyboard.press("r")
    page.clock.run_for(1000)

    click(page, "Undo")
    expect(page.locator("#pane h1")).to_have_text(first)
    assert brain.waiting() == 3


def test_contradictions_start_unticked_and_rival_updates_are_named(brain, page):
    brain.teach("The staging database listens on port 5432.", id="port")
    propose(brain, "The staging database listens on port 6432.", "Lunch is at noon.")
    propose(brain, "Deploy on Fridays.", "Never deploy on Fridays.")
    for cost in (2, 3):
        brain.propose(update="port", cost=cost)
    page.goto("inbox/all")

    assert ticked(page) == {"Lunch is at noon."}
    expect(page.get_by_text("Against a memory: The staging database")).to_be_visible()
    expect(page.get_by_text("Against another candidate: Never deploy")).to_be_visible()
    page.get_by_label("1 ticked").check()
    click(page, "Approve")

    expect(page.get_by_role("alert")).to_contain_text("Two candidates change one memory")
    assert brain.waiting() == 6


def test_an_overtaken_update_is_merged_and_asks_only_about_the_clash(brain, page):
    brain.teach("Deploy on Tuesdays.", id="deploy", tags=["ops"], body="Build.")
    brain.propose("Deploy on Fridays.", update="deploy", tags="ops, k8s", body="Build.\nWatch.")
    page.goto("inbox")
    brain.edit("deploy", "Deploy on Mondays.", tags="ops, ci", body="Test.\nBuild.")

    press(page, "a")

    expect(page.locator("#pane [role=alert]")).to_contain_text("Nothing was saved")
    expect(page.locator(".clash legend")).to_have_text(["Both changed this field: Summary"])
    page.get_by_role("button", name="Approve onto the new version").click()  # Nothing is chosen.
    page.get_by_label("Deploy on Mondays.").check()
    click(page, "Approve onto the new version")
    [memory] = brain.read("deploy").items
    assert (memory.summary, memory.tags) == ("Deploy on Mondays.", ["ops", "ci", "k8s"])
    assert memory.body == "Test.\nBuild.\nWatch."


def test_an_update_to_a_fused_or_retired_memory_is_never_just_approved(brain, page):
    load(brain, *({"id": name, "summary": f"Old {name}."} for name in ("a", "b", "c")))
    fused, retired = (brain.propose(f"New {name}.", update=name).candidate for name in "ac")
    page.goto(f"inbox?at={fused}")
    brain.approve(fuse(brain, "both", "a", "b"))
    brain.retire("c")

    press(page, "a")

    expect(page.get_by_role("link", name="Open the fusion")).to_be_visible()
    expect(page.locator("#pane").get_by_role("button", name="Approve")).to_have_count(0)
    page.goto(f"inbox?at={retired}")
    click(page, "Restore it with this update")
    assert served(brain) == {"Both.", "New c."}


def test_replacing_a_wider_memory_warns_and_offers_its_scope(brain, page):
    brain.teach("Install Python packages with pip.", id="pip")
    brain.propose("Never install Python packages with pip.", id="new", projects="acme/shop")
    page.goto("inbox")

    page.keyboard.press("x")
    expect(page.get_by_text("This memory applies more widely")).to_be_focused()
    page.keyboard.press("e")
    page.get_by_label("And retire").check()
    click(page, "Approve as edited")
    expect(page.get_by_role("alert")).to_contain_text("applies more widely")
    expect(page.get_by_label("Retire it all the same")).not_to_be_checked()
    page.get_by_role("button", name="Cancel").click()
    click(page, "Replace it, and take its scope")

    assert [(memory.id, memory.projects) for memory in brain.list().items] == [("new", [])]


def test_typing_is_never_lost_unasked_nor_saved_once_dropped(brain, page):
    propose(brain, *WORDS[:2])
    page.goto("inbox")
    summary = page.locator("#pane h1").inner_text()
    tags = page.locator("#pane [name=tags]")
    expires = page.get_by_label("Expires")
    page.get_by_label(f"Tick: {summary}").check()
    page.keyboard.press("e")
    tags.fill("refused")
    page.get_by_text("Triggers, paths").click()
    expires.fill("soon")
    click(page, "Approve as edited")
    expect(expires).to_be_focused()
    expect(page.get_by_text("Write a date such as")).to_be_visible()

    for leave in (
        page.locator(".candidate:not([aria-current]) a").click,
        page.locator("#ticked").get_by_role("button", name="Approve").click,
        lambda: page.keyboard.press("Escape"),
        lambda: page.get_by_role("link", name="History").click(no_wait_after=True),
    ):
        with page.expect_event("dialog"):
            answer_next(page, agree=False)
            leave()
        expect(tags).to_have_value("refused")
    page.get_by_role("button", name="Cancel").click()
    page.keyboard.press("e")
    tags.fill("escaped")
    answer_next(page, agree=True)
    page.keyboard.press("Escape")
    page.get_by_text("Reject with a reason").click()
    page.get_by_label("Reason").fill("Half a thought")
    page.keyboard.press("Escape")
    asked = answer_next(page, agree=True)
    page.keyboard.press("j")
    expect(page.locator("#pane h1")).not_to_have_text(summary)
    page.keyboard.press("e")
    tags.fill("cancelled")
    page.get_by_role("button", name="Cancel").click()
    page.keyboard.press("e")
    page.locator("#pane [name=body]").fill("Kept.")
    press(page, "Control+Enter")

    [memory] = brain.read(ids(brain.list())).items
    assert (len(asked), memory.tags, memory.body) == (1, [], "Kept.")


def test_an_import_is_reviewed_by_section(brain, page):
    testing = "\n".join(f"- Run suite{n} after changing module{n}." for n in range(9))
    releases = "\n".join(f"- Tag service{n} with label{n}." for n in range(9))
    Path("notes.md").write_text(RULES.format(testing=testing, releases=releases), "utf-8")
    brain.import_("notes.md")
    standing = [{"summary": summary, "always": True} for summary in ("Be brief.", "Be kind.")]
    load(brain, *standing, approve=False)
    page.goto("inbox")
    page.get_by_role("link", name="Review 20 imported rules by section").click()

    expect(page.locator("h1")).to_have_text("Standing rules")
    page.locator(".candidate", has_text="Be kind.").get_by_label("Keep on").uncheck()
    click(page, "Approve")
    expect(page.get_by_text("Section 1 of 2")).to_be_visible()
    exception = page.locator(".candidate .title").first.text_content()
    page.get_by_label(f"Tick: {exception}").uncheck()
    click(page, "Approve")
    expect(page.get_by_role("status")).to_contain_text("Approved: 8 candidates")
    click(page, "Not now")

    expect(page.locator("#pane h1")).to_have_text(exception)
    assert [memory.summary for memory in brain.list().items if memory.always] == ["Be brief."]
    assert (len(served(brain)), brain.waiting()) == (10, 1)


def test_the_history_speaks_in_sentences_and_undo_says_what_it_will_do(brain, page):
    brain.reject(brain.propose("周五不发布。").candidate, for_now=True)
    brain.reject(brain.propose("Use tabs.", agent="codex").candidate, reason="We use spaces.")
    load(brain, *({"id": f"r{n}", "summary": f"Rule {n}."} for n in range(12)))
    page.goto("history")
    titles = ["Added12 memories", "Rejected for goodUse tabs.", "Rejected for now周五不发布。"]
    expect(page.locator(".log .title")).to_contain_text(titles)
    page.get_by_role("link", name="Use tabs.").click()
    expect(page.locator(".facts")).to_contain_text("We use spaces.")
    expect(page.locator(".facts")).to_contain_text("codex")
    expect(page.locator(".facts")).to_contain_text("just now")

    page.goto("memories/r7")
    page.get_by_role("link", name="Undo…").click()
    expect(page.locator(".undo .effect")).to_contain_text("1 memory is removed")
    expect(page.locator(".undo")).to_contain_text("11 other memories of this commit stay")
    click(page, "Undo", exact=True)

    expect(page.get_by_role("status")).to_contain_text("Removed: “Rule 7.”")
    assert len(served(brain)) == 11
    expect(page.locator(".log .title").first).to_contain_text("Rule 7.")
    page.get_by_role("link", name="12 memories").click()
    expect(page.locator(".undo")).to_contain_text("11 memories are removed")


class TestOnGitHub:
    @pytest.fixture
    def brain(self, repo, warned):
        with Brain.init("github:me/brain", reporter=warned) as brain:
            yield brain

    def test_the_main_path_of_the_inbox(self, brain, github, page):
        propose(brain, *WORDS)
        page.goto("inbox")
        order = page.locator(".candidate .title").all_text_contents()
        press(page, "a")
        propose(brain, "This sweeps the decided one away.")
        click(page, "Undo")
        expect(page.locator("#pane h1")).to_have_text(order[0])
        press(page, "r")

        wait_until_ready(page)
        page.keyboard.press("e")
        page.get_by_label("Summary").fill("Typed during an outage.")
        github.fail("", "", 503, "Unavailable", times=math.inf)
        click(page, "Approve as edited")
        expect(page.locator(".unsaved")).to_contain_text("Typed during an outage.")
        github.faults.clear()
        click(page, "Try again")
        page.get_by_role("link", name="Decide all…").click()
        click(page, "Approve")
        page.get_by_role("link", name="History").click()

        expect(page.locator(".log")).to_contain_text(f"Rejected for good{order[0]}")
        assert (len(served(brain)), brain.waiting()) == (5, 0)
        assert "Typed during an outage." in served(brain)
