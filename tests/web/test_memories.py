import html
import re

from playwright.sync_api import expect

from cyberbrain.recall.usage import Usage
from tests.support.making import ids, load

MARKUP = '<img src=x onerror="document.title=1"></textarea><script>document.title=1</script>'


def listed(response):
    return re.findall(r'class="title" href="[^"]*/memories/([^"]+)"', response.text)


def test_search_and_filters_find_the_right_memories(brain, site):
    load(
        brain,
        {"id": "uv", "summary": "Install packages with uv.", "kind": "preference", "tags": ["c++"]},
        {"id": "zh", "summary": "数据库迁移必须可回滚。", "projects": ["shop"]},
        {"id": "brief", "summary": "Be brief.", "always": True},
        {"id": "old", "summary": "Install packages with pip."},
    )
    brain.retire("old")
    brain.read("uv")
    Usage(brain._connection.own.local_folder).fade(["zh"])

    assert listed(site.get("memories", q="installing a package")) == ["uv"]
    assert listed(site.get("memories", q="迁移")) == ["zh"]
    assert listed(site.get("memories", q="pip", status="any")) == ["old"]
    assert listed(site.get("memories", kind="preference", tag="c++")) == ["uv"]
    assert listed(site.get("memories", project="blog")) == ["brief", "uv"]
    assert listed(site.get("memories", only="faded")) == ["zh"]
    assert listed(site.get("memories", only="unused")) == ["brief", "zh"]
    assert listed(site.get("memories", order="uses"))[0] == "uv"
    assert "No memory matches" in site.get("memories", q="zebra").text
    assert "1 use" in site.get("memories/uv").text


def test_paging_keeps_the_filters(brain, site):
    load(brain, *({"summary": f"Rule {n}.", "tags": ["a&b"] * (n < 60)} for n in range(70)))

    first = site.get("memories", tag="a&b")
    link = html.unescape(re.search(r'rel="next" href="/[^/]+/([^"]+)"', first.text)[1])

    assert len({*listed(first), *listed(site.get(link))}) == 60


def test_markdown_is_rendered_but_markup_stays_text_and_nothing_is_fetched(brain, page, serve):
    elsewhere = serve().origin
    body = (
        f"**粗体**\n\n{MARKUP}\n\n![chart]({elsewhere}/a.png) [run](javascript:alert(1)) "
        f"[inside](../inbox) [docs]({elsewhere}/docs)\n\n| a |\n|--:|\n| 1 |"
    )
    taught = brain.teach(MARKUP, id="odd", body=body, tags=['"><img src=x>'], triggers=["odd"])
    brain.propose(f"Never {MARKUP}", body=body, reason=MARKUP, agent="<img src=x>")
    asked = []
    page.on("request", lambda request: asked.append(request.url))

    for path in ("inbox", "net", "try?task=odd", f"history/{taught.commit}", "memories/odd"):
        page.goto(path)
        assert MARKUP in page.locator("main").text_content()
        assert page.locator("main :is(img, script, [style])").count() == 0

    expect(page.locator(".prose strong")).to_have_text("粗体")
    expect(page.locator(".prose td")).to_have_css("text-align", "right")
    assert page.locator(".prose a").all_inner_texts() == ["docs"]
    assert not [url for url in asked if url.startswith(elsewhere)]


def test_an_edit_that_was_overtaken_is_kept_and_leaves_the_other_change(brain, page):
    brain.teach("Deploy on Tuesdays.", id="deploy", body="می\u200cخواهم\n\n    code")
    page.goto("memories/deploy")
    page.keyboard.press("e")
    page.get_by_label("Summary").fill("Deploy on Fridays.")
    brain.edit("deploy", tags=["ops"])

    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("changed meanwhile")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("Saved.")

    [memory] = brain.read("deploy").items
    assert (memory.summary, memory.tags) == ("Deploy on Fridays.", ["ops"])
    assert memory.body == "می\u200cخواهم\n\n    code"


def test_retiring_can_be_undone_from_the_history(brain, page):
    brain.teach("Deploy on Tuesdays.", id="deploy")
    page.goto("memories/deploy")
    page.get_by_role("button", name="Retire…").click()
    page.get_by_role("button", name="Retire it").click()
    expect(page.get_by_role("status")).to_contain_text("Retired.")
    assert ids(brain.list()) == []

    page.get_by_role("link", name="Undo…").first.click()
    expect(page.locator("ins")).to_contain_text("status: retired")
    page.get_by_role("button", name="Undo this commit").click()

    expect(page.get_by_role("status")).to_contain_text("Undid commit")
    assert ids(brain.list()) == ["deploy"]


def test_an_undo_that_would_lose_a_later_change_is_explained(brain, site):
    first = brain.teach("Deploy on Tuesdays.", id="deploy").commit
    brain.edit("deploy", "Deploy on Fridays.")

    refused = site.post(f"history/{first}/undo")

    assert refused.status_code == 409 and "has changed since" in refused.text
    assert brain.list().items[0].summary == "Deploy on Fridays."


def test_trying_a_task_shows_exactly_what_the_agent_would_get(brain, page):
    brain.teach(
        "周二发布。", body="先看监控。", triggers=["发布"], agents=["codex"], projects=["shop"]
    )
    page.goto("try")
    page.get_by_label("Task").fill("准备发布")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Answer")).to_contain_text("out of scope")

    page.get_by_label("Agent").fill("codex")
    page.get_by_label("Project").fill("shop")
    page.keyboard.press("Enter")

    answer = brain.context("准备发布", agent="codex", project="shop", track=False)
    expect(page.locator("progress")).to_have_attribute("value", str(answer.tokens))
    assert page.locator("pre").text_content() == answer.text
    expect(page.locator(".rows")).to_contain_text(answer.items[0].why)


def test_every_page_fits_a_phone_and_follows_the_dark_setting(brain, page):
    long = "x" * 200
    taught = brain.teach(long, id="long", body=f"    {long}", tags=[long[:60]], triggers=["go"])
    brain.propose(f"很长的句子{long}", from_project=f"acme/{long[:60]}", agent=long[:60])
    page.set_viewport_size({"width": 360, "height": 700})

    paths = ("inbox", "inbox/all", "memories", "memories/long", "try?task=go", "net", "history")
    for path in (*paths, f"history/{taught.commit}"):
        page.goto(path)
        assert (path, page.evaluate("document.documentElement.scrollWidth")) == (path, 360)
    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 245, 248)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 18, 24)")
