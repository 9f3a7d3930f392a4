import html

from playwright.sync_api import expect

from cyberbrain.domain.broad_cues import cue_warnings
from tests.support.making import load


def attempt(page, text, moment="A task"):
    page.get_by_role("radio", name=moment).check()
    page.locator("[name=task]").fill(text)
    with page.expect_navigation():
        page.get_by_role("button", name="Try it").click()


def test_trying_a_task_shows_exactly_what_the_agent_would_get(brain, page):
    brain.teach(
        "周二发布。", body="先看监控。", triggers=["发布"], agents=["codex"], projects=["shop"]
    )
    page.goto("try?verb=context")
    attempt(page, "准备发布")
    expect(page.locator("#missed")).to_contain_text("It is only for project shop; agent codex.")

    page.get_by_label("Agent", exact=True).fill("codex")
    page.get_by_label("Project", exact=True).fill("shop")
    page.keyboard.press("Enter")

    answer = brain.context("准备发布", agent="codex", project="shop", track=False)
    expect(page.locator("progress")).to_have_attribute("value", str(answer.tokens))
    assert page.locator("pre").text_content() == answer.text
    expect(page.locator("#served")).to_contain_text(answer.items[0].why)
    assert brain.usage() == {}


def test_each_near_miss_says_why_and_is_fixed_in_one_step(brain, page):
    load(
        brain,
        {"id": "roles", "summary": "Staging needs the qa-admin account."},
        {"id": "old", "summary": "Grant a role from the console.", "expires": "2020-01-01"},
        {"id": "shop", "summary": "Grant a role by ticket.", "projects": ["shop"]},
        {"id": "gone", "summary": "Grant a role only on weekdays."},
    )
    brain.retire("gone")
    waiting = brain.propose("Grant a role with care.", id="care").candidate
    page.goto("try?project=blog&expected=qa-admin")
    attempt(page, "Hi, grant a role")
    expect(page.locator("#missed .title").first).to_contain_text("qa-admin")
    assert waiting in page.get_by_role("link", name="Review it").get_attribute("href")

    for name, reason, fix in [
        ("old", "expired", "Keep for good"),
        ("shop", "out of scope", "Also serve it in blog"),
        ("gone", "retired", "Restore"),
        ("roles", "below the bar", "Add as a trigger"),
    ]:
        row = page.locator(f"[data-memory={name}]")
        expect(row).to_contain_text(reason)
        with page.expect_navigation():
            row.get_by_role("button", name=fix).click()

    expect(page.locator("#served")).to_contain_text("trigger: grant a role")
    fixed = {memory.id: memory for memory in brain.list().items}
    assert (fixed["old"].expires, fixed["shop"].projects) == (None, ["shop", "blog"])
    assert "gone" in fixed


def test_a_command_or_an_error_is_served_by_its_cues_alone(brain, page):
    load(
        brain,
        {"id": "push", "summary": "Ask before a force push to origin in Git."},
        {"id": "db", "summary": "A refused connection means that the database is down."},
    )
    page.goto("try")
    for moment, text, fix, why in [
        (
            "A command",
            "cd x && git push --force origin",
            "its command",
            "command: git push --force",
        ),
        (
            "An error",
            "Traceback:\ndatabase connection refused",
            "its error",
            "error: database conn",
        ),
    ]:
        attempt(page, text, moment)
        expect(page.locator("#served")).to_contain_text("No memory is served")
        expect(page.locator("#missed li")).to_contain_text("no cue matches")
        page.get_by_role("button", name=fix).click()
        expect(page.locator("#served")).to_contain_text(why)

    assert [one.item.id for one in brain.remind(commands="git push --force").items] == ["push"]


def test_a_fix_warns_of_a_broad_cue_and_refuses_an_empty_scope(brain, site):
    brain.teach("Ask before pushing.", id="push", projects=["shop"])

    broad = site.post("memories/push/change", {"action": "add-commands", "value": "git"})
    empty = site.post("memories/push/change", {"action": "set-projects", "value": "，"})

    [memory] = brain.list().items
    assert cue_warnings(memory)[0] in html.unescape(broad.text)
    assert (empty.status_code, memory.projects) == (400, ["shop"])
