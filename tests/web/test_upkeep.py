import re

import pytest
from playwright.sync_api import expect

from cyberbrain import Brain, InputError
from tests.support.making import ids, load


def serve_prompt(brain, prompt, agent="codex"):
    items = brain.catalog(prompt, unasked=True).items
    if items:
        brain.record_serving(items, moment="prompt", agent=agent)
    return [item.id for item in items]


def test_activity_shows_servings_and_marks_the_one_that_was_clicked_as_noise(brain, page):
    load(
        brain,
        {"id": "tag", "summary": "Sign the tag.", "triggers": ["go ahead", "cut a release"]},
        {"id": "idle", "summary": "Zebras sleep standing."},
    )
    serve_prompt(brain, "go ahead")
    serve_prompt(brain, "cut a release", agent="claude")
    page.goto("activity")
    expect(page.locator(".serving strong")).to_have_text(["Claude Code", "Codex"])
    expect(page.locator("#never")).to_have_text("Zebras sleep standing.")

    page.get_by_role("link", name="Codex").click()
    expect(page.locator(".serving")).to_contain_text("trigger: go ahead")
    page.get_by_role("button", name="Noise").click()
    expect(page.locator(".serving")).to_contain_text("marked as noise")
    assert (serve_prompt(brain, "go ahead"), serve_prompt(brain, "cut a release")) == ([], ["tag"])

    page.get_by_role("button", name="Unmark").click()
    expect(page.locator("#noise")).to_have_count(0)
    assert serve_prompt(brain, "go ahead") == ["tag"]


def test_a_step_that_came_with_another_cannot_be_marked(brain, site):
    load(
        brain,
        {"id": "fill", "summary": "Fill the cart.", "provides": ["cart"]},
        {
            "id": "pay",
            "summary": "Pay.",
            "needs": ["cart"],
            "provides": ["order"],
            "triggers": ["buy it"],
        },
    )
    assert serve_prompt(brain, "buy it") == ["fill", "pay"]

    assert site.get("activity").text.count(">Noise<") == 1
    with pytest.raises(InputError, match="comes before pay"):
        brain.mark_noise("fill")


def test_contradictions_and_expired_memories_are_settled_or_dismissed(brain, page):
    load(
        brain,
        {"id": "do", "summary": "Deploy on Fridays."},
        {"id": "dont", "summary": "Never deploy on Fridays."},
        {"id": "port-a", "summary": "The API listens on port 8080."},
        {"id": "port-b", "summary": "The API listens on port 9090."},
        {"id": "freeze", "summary": "The code is frozen.", "expires": "2020-01-01"},
    )
    page.goto("upkeep")
    expect(page.locator(".pair")).to_have_count(2)
    page.get_by_role("button", name="Retire this one").first.click()
    expect(page.get_by_role("status")).to_contain_text("Retired: “Deploy on Fridays.”")
    page.get_by_role("button", name="Both hold").click()
    expect(page.locator(".pair")).to_have_count(0)
    page.get_by_label("New last day").fill("2999-01-01")
    page.get_by_role("button", name="Renew").click()

    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert ids(brain.list()) == ["dont", "freeze", "port-a", "port-b"]
    report = brain.dream(dry_run=True)
    assert (report.contradictions, report.expired) == ([], [])


def test_the_language_switch_outlasts_a_launch_and_leads_only_into_the_page(serve):
    switched = serve().get("language/zh", back="/elsewhere")

    assert switched.status_code == 200
    assert '<html lang="zh">' in serve().get("upkeep").text


def test_a_mount_is_shown_as_it_is_served_and_its_own_page_says_whose_it_is(
    brain, page, serve, tmp_path
):
    with Brain.init(home=tmp_path / "team") as team:
        team.teach("Squash before merging.", id="squash", always=True)
        brain.mount("team", team.location, projects=["shop"])

    for path in ("memories", "memories/team:squash"):
        page.goto(path)
        expect(page.locator("main .badge")).to_have_text(["from team", "project shop"])
    expect(page.locator(".facts")).not_to_contain_text("everywhere")
    expect(page.get_by_role("note")).to_have_count(0)
    assert ids(brain.list(always=True)) == ids(brain.list(project="blog")) == []
    assert ids(brain.list(project="shop")) == ["team:squash"]
    page.goto("try?task=merge it&project=blog&expected=squash")
    expect(page.locator("#missed")).to_contain_text("It is only for project shop.")
    page.goto("net")
    expect(page.locator("#net .from-mount .mount")).to_have_text("team")

    with Brain.open(brain="team") as opened:
        page.goto(serve(brain=opened).url + "memories")
        expect(page.get_by_role("note")).to_contain_text("mounted brain team, not your own")
        expect(page).to_have_title(re.compile("· team ·"))


def test_a_step_names_the_one_that_it_came_with_by_its_sentence(brain, site):
    brain.teach("构建镜像。", provides=["镜像"])
    brain.teach("发到生产。", needs=["镜像"], triggers=["上线"])
    brain.record_serving(brain.catalog("上线").items, moment="prompt", agent="codex")
    for shown in (site.get("activity"), site.get("try", task="上线")):
        assert "comes before “发到生产。”" in shown.text
