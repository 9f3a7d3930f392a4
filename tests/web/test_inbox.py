import re
from pathlib import Path

from playwright.sync_api import expect

from cyberbrain.domain.repo_paths import candidate_path
from tests.support.browsing import click, press
from tests.support.making import fuse, ids, token
from tests.support.tools import git


def import_rules(brain, name, count):
    lines = (f'{{"summary": "Rule {n} of {name} is about topic{n}."}}' for n in range(count))
    Path(f"{name}.jsonl").write_text("\n".join(lines), encoding="utf-8")
    brain.import_(f"{name}.jsonl")


def test_the_keyboard_alone_moves_ticks_and_decides(brain, page):
    for word in ("apples", "bridges", "清单", "drums", "engines"):
        brain.propose(f"{word}!")
    page.goto("inbox")
    order = page.locator(".candidate .title").all_inner_texts()
    heading = page.locator("#pane h1")

    page.keyboard.press("j")
    expect(heading).to_have_text(order[1])
    press(page, "a")
    expect(heading).to_have_text(order[2])
    press(page, "r")
    expect(page.get_by_role("status")).to_contain_text(f"Rejected for good: “{order[2]}”")
    for key in ("Space", "j", "Space"):
        page.keyboard.press(key)
    expect(heading).to_have_text(order[4])
    press(page, "Shift+A")
    press(page, "w")

    expect(page.get_by_text("Nothing awaits review")).to_be_visible()
    assert {memory.summary for memory in brain.list().items} == {order[1], order[3], order[4]}
    assert brain.propose(order[2]).status == "rejected"
    assert brain.propose(order[0]).status == "pending"


def test_no_key_decides_while_the_next_candidate_is_loading(brain, page):
    import_rules(brain, "rules", 2)
    page.goto("inbox")
    second = page.locator(".candidate .title").all_inner_texts()[1]
    held = []
    page.route(re.compile(r"/inbox/[0-9a-f]+-\d"), lambda route: held.append(route))

    with page.expect_request(re.compile("/inbox/")):
        page.keyboard.press("j")
    page.keyboard.press("a")
    held[0].continue_()

    expect(page.locator("#pane h1")).to_have_text(second)
    assert brain.waiting() == 2


def test_a_contradicted_memory_is_shown_beside_it_and_can_be_replaced_and_brought_back(brain, page):
    brain.teach("Install Python packages with pip.", id="pip")
    brain.propose("Never install Python packages with pip.", id="no-pip", reason="It broke CI.")
    page.goto("inbox")

    expect(page.locator(".similar")).to_contain_text("Install Python packages with pip.")
    expect(page.locator("#pane")).to_contain_text("It broke CI.")
    press(page, "x")
    assert ids(brain.list()) == ["no-pip"]
    expect(page.get_by_role("status")).to_contain_text("It replaces “Install Python packages")
    click(page, "Undo")
    assert ids(brain.list()) == ["pip"]
    expect(page.locator("#pane h1")).to_have_text("Never install Python packages with pip.")


def test_narrowing_keeps_it_to_the_project_it_came_from(brain, page):
    brain.propose("Deploy on Tuesdays.", from_project="acme/shop")
    page.goto("inbox")

    press(page, "n")

    assert brain.list().items[0].projects == ["acme/shop"]


def test_a_refused_edit_is_kept_and_can_be_mended(brain, page):
    brain.propose("Deploy on Tuesdays.", triggers=["ship it, now"], always=True)
    page.goto("inbox")
    page.keyboard.press("e")
    page.keyboard.type("a r x ")  # Typing, not shortcuts.
    page.get_by_label("Summary").fill("周二发布。")
    page.get_by_label("Always on").uncheck()
    page.get_by_label("Body").fill(token())
    click(page, "Approve as edited")

    expect(page.locator("#pane [role=alert]")).to_contain_text("secret")
    expect(page.get_by_label("Summary")).to_have_value("周二发布。")
    page.get_by_label("Body").fill("第一行\n第二行")
    press(page, "Control+Enter")

    [memory] = brain.read(ids(brain.list())).items
    assert (memory.summary, memory.body) == ("周二发布。", "第一行\n第二行")
    assert (memory.triggers, memory.always) == (["ship it, now"], False)


def test_a_whole_file_is_decided_at_once_but_only_as_it_was_shown(brain, page):
    import_rules(brain, "team", 80)
    brain.propose("Deploy on Tuesdays.", agent="codex")
    page.goto("inbox")
    expect(page.locator(".candidate")).to_have_count(50)
    page.get_by_role("link", name="Decide all 80").click()
    page.get_by_label("Tick: Rule 7 of").uncheck()
    import_rules(brain, "team", 81)

    click(page, "Approve")

    expect(page.get_by_role("status")).to_contain_text("Approved: 79 candidates")
    assert brain.waiting() == 3


def test_more_than_a_thousand_are_paged_and_decided_in_one_commit(brain, site):
    import_rules(brain, "many", 1100)
    assert "1,051–1,100 of 1,100" in site.get("inbox", page=999).text
    assert "These are numbers 1 to 100." in site.get("inbox/all").text
    named = re.findall(r'name="candidate" value="([^"]+)"', site.get("inbox/all", by="whole").text)

    done = site.post("inbox/reject", {"candidate": named, "for-now": ""})

    assert "Rejected for now: 1,100 candidates" in done.text
    assert brain.waiting() == 0


def test_a_decision_made_elsewhere_is_reported_and_an_edit_is_not_lost(brain, site):
    cid = brain.propose("Deploy on Tuesdays.").candidate
    brain.reject(cid)
    form = {"candidate": cid, "at": cid, "was-summary": "", "summary": "My careful words"}

    refused = site.post("inbox/revise", form)

    assert refused.status_code == 409
    assert "already rejected" in refused.text and "My careful words" in refused.text
    assert "already been decided" in site.post("inbox/reject", form).text
    assert site.post("inbox/approve").status_code == 400


def test_a_rejection_records_its_reason(brain, site):
    form = {"candidate": brain.propose("Deploy on Tuesdays.").candidate, "reason": "已经过时"}

    site.post("inbox/reject", form)

    assert brain.log().entries[0].decisions[0].reason == "已经过时"


def test_a_fusion_and_a_retirement_show_every_change(brain, site):
    for name in ("one", "two", "old"):
        brain.teach(f"Fragment {name}.", id=name)
    fused = fuse(brain, "both", "one", "two")
    retiring = brain.propose(retire="old").candidate

    assert site.get(f"inbox/{fused}").text.count("status: consolidated") == 2
    assert "status: retired" in site.get(f"inbox/{retiring}").text
    site.post("inbox/approve", {"candidate": [fused, retiring]})

    assert ids(brain.list()) == ["both"]
    assert "/memories/both" in site.get("memories/one").text


def test_a_candidate_changed_after_its_proposal_can_only_be_dropped(brain, page):
    cid = brain.propose("Deploy on Tuesdays.").candidate
    git(".", "clone", "--branch", "cyberbrain/inbox", brain.location, "clone")
    file = Path("clone", candidate_path(cid))
    file.write_bytes(file.read_bytes().replace(b"Tuesdays", b"Fridays"))
    git("clone", "commit", "-am", "Change it")
    git("clone", "push")
    page.goto("inbox")

    expect(page.locator("main")).to_contain_text("1 candidate cannot be trusted")
    click(page, "Reject for now")

    assert brain.waiting() == 0


def test_a_failure_offers_a_button_and_never_a_flag(brain, site):
    rejected = brain.propose("Use pip.").candidate
    rejection = brain.reject(rejected).commit
    taken = brain.propose("Use ruff.", id="tool").candidate
    brain.teach("The port is 80.", id="tool")
    stale = brain.propose("The port is 81.", update="tool").candidate
    brain.edit("tool", "The port is 82.")

    responses = [
        site.post("inbox/approve", {"candidate": rejected}),
        site.post("inbox/approve", {"candidate": taken}),
        site.post("inbox/approve", {"candidate": stale}),
        site.post(f"history/{rejection}/undo", {"for-good": ""}),
        site.get("memories/team:nothing"),
    ]

    assert [response.status_code for response in responses] == [409, 409, 409, 400, 404]
    assert [re.findall(r"\s--[a-z]+", response.text) for response in responses] == [[]] * 5
    buttons = [
        re.findall(r'"button" href="[^"]+">(Open|Search) the (\w+)', r.text) for r in responses
    ]
    assert [found[0][1] for found in buttons] == [
        "history",
        "candidate",
        "candidate",
        "commit",
        "memories",
    ]


def test_a_list_shows_the_cues_that_a_tick_would_approve(brain, site):
    brain.propose("Look before you push.", commands=["git"], triggers=["ship it"])
    listed = site.get("inbox/all").text
    assert "triggers: ship it" in listed
    assert "“git” would fire nearly all the time" in listed
