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

    for path in (
        "inbox",
        "net?memory=odd",
        "memories?q=img",
        "try?task=odd",
        f"history/{taught.commit}",
        "memories/odd",
    ):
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
    page.get_by_role("button", name="Undo", exact=True).click()

    expect(page.get_by_role("status")).to_contain_text("Put back as before: “Deploy on Tuesdays.”")
    assert ids(brain.list()) == ["deploy"]


def test_an_undo_that_would_lose_a_later_change_is_explained(brain, site):
    first = brain.teach("Deploy on Tuesdays.", id="deploy").commit
    brain.edit("deploy", "Deploy on Fridays.")

    refused = site.post(f"history/{first}/undo")

    assert refused.status_code == 409 and "has changed since" in refused.text
    assert brain.list().items[0].summary == "Deploy on Fridays."


def test_adding_a_memory_with_suggestions_and_a_refusal(brain, page):
    brain.teach("Deploy on Tuesdays.", tags=["Ops", "发布"], projects=["acme/shop"])
    page.goto("memories")
    page.get_by_role("link", name="Add a memory").click()
    page.wait_for_load_state()
    offered = page.locator("#suggestions option")
    for field, typed, offer in [
        ("tags", "ops，发", "ops，发布"),
        ("projects", "sho", "acme/shop"),
        ("agents", "odex", "codex"),
    ]:
        page.locator(f"[name={field}]").fill(typed)
        expect(offered).to_have_count(1)
        expect(offered).to_have_attribute("value", offer)
        page.locator(f"[name={field}]").fill(offer)
    page.get_by_label("Summary").fill("Never deploy on Tuesdays.")
    page.get_by_label("Body").fill("**注意：**不要在周五发布，也别**“顺手”**改配置。2 * 3 * 4")
    page.locator("details.more summary").click()
    page.locator("[name=triggers]").fill("上线，发版\nship it")
    page.locator("[name=expires]").fill("soon")
    page.get_by_role("button", name="Add it").click()
    expect(page.get_by_role("alert")).to_contain_text("YYYY-MM-DD")

    page.locator("[name=expires]").fill("")
    page.get_by_role("button", name="Add it").click()

    expect(page.get_by_role("status")).to_contain_text("may contradict “Deploy on Tuesdays.”")
    expect(page.locator(".prose strong")).to_have_text(["注意：", "“顺手”"])
    expect(page.locator(".prose em")).to_have_count(0)
    [added] = [memory for memory in brain.list().items if memory.triggers]
    assert (added.triggers, added.tags) == (["上线", "发版", "ship it"], ["ops", "发布"])


def test_a_stored_trigger_keeps_its_comma_and_a_repeat_is_not_added(brain, site):
    brain.teach("Deploy on Tuesdays.", id="deploy", triggers=["ready, set, ship"])
    was = "ready, set, ship"
    site.post("memories/deploy/edit", {"was-triggers": was, "triggers": f"{was}\na，b"})
    again = site.post("add", {"was-summary": "", "summary": "deploy on tuesdays"})

    assert [memory.triggers for memory in brain.list().items] == [[was, "a", "b"]]
    assert "already says this" in again.text
    assert site.post("add", {"was-summary": "", "summary": " "}).status_code == 400


def test_many_memories_are_changed_in_one_commit_and_restored(brain, page):
    load(brain, *({"id": name, "summary": f"Rule {name}.", "tags": ["old"]} for name in "abcd"))

    def apply(action, value=None):
        commits = len(brain.log().entries)
        page.get_by_label("Tick: Rule a.").check()
        page.get_by_label("Tick: Rule c.").click(modifiers=["Shift"])
        page.get_by_label("What to do").select_option(label=action)
        page.get_by_label("Tick: Rule a.").press("Enter")
        if value:
            page.get_by_label("Names").fill(value)
        with page.expect_navigation():
            page.get_by_role("button", name="Apply to 3").click()
        expect(page.get_by_role("status")).to_contain_text("3 memories")
        assert len(brain.log().entries) == commits + 1

    page.goto("memories")
    apply("Add tags", "新，ops")
    apply("Serve only in projects", "shop")
    apply("Make always-on")
    apply("Retire")
    states = [(m.tags, m.projects, m.always, m.status) for m in brain.list(status=None).items]
    assert states[:3] == [(["old", "新", "ops"], ["shop"], True, "retired")] * 3
    assert states[3] == (["old"], [], False, "active")

    page.goto("memories/b")
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_role("status")).to_contain_text("Restored: “Rule b.”")
    assert ids(brain.list()) == ["b", "d"]


def test_a_change_to_many_stops_at_one_that_was_not_seen(brain, page):
    load(brain, *({"id": name, "summary": f"Rule {name}."} for name in "ab"))
    page.goto("memories")
    page.get_by_label("Tick all").check()
    page.get_by_label("What to do").select_option("retire")
    brain.edit("b", "Rule b, reworded.")

    page.get_by_role("button", name="Apply to 2").click()

    expect(page.get_by_role("alert")).to_contain_text("Rule b, reworded.")
    expect(page.get_by_label("Tick: Rule a.")).to_be_checked()
    expect(page.get_by_label("Tick: Rule b")).not_to_be_checked()
    assert ids(brain.list()) == ["a", "b"]


def test_search_puts_exact_hits_first_marks_them_and_reads_bodies(brain, page, monkeypatch):
    filler = " ".join(f"word{n} word{n}" for n in range(300))
    load(
        brain,
        {"id": "a-body", "summary": "Payments runbook.", "body": f"{filler}\n先查退款单 <b>"},
        {"id": "refund", "summary": "退款要先经过财务审批。", "tags": ["pay"]},
        {"id": "loan", "summary": "贷款和付款分开记账，退出前保存。", "tags": ["pay"]},
        {"id": "uv", "summary": "Install packages with uv."},
    )
    page.goto("memories?q=退款")
    expect(page.locator(".title")).to_have_text(["退款要先经过财务审批。", "Payments runbook."])
    expect(page.locator("mark")).to_have_text(["退款", "退款"])
    expect(page.locator(".found")).to_have_text("先查退款单 <b>")
    page.goto("memories?q=installing a broken PACKAGE")
    expect(page.locator(".divider")).to_be_visible()
    expect(page.locator("mark")).to_have_text(["Install", "packages"])

    monkeypatch.setattr(brain._connection.own.store, "remote", True)
    page.goto("memories?q=退款单")
    expect(page.locator(".callout")).to_contain_text("1 memory has a body that is not on this")


def test_every_page_fits_a_phone_and_follows_the_dark_setting(brain, page):
    long = "x" * 200
    taught = brain.teach(long, id="long", body=f"    {long}", tags=[long[:60]], triggers=["go"])
    brain.propose(f"很长的句子{long}", from_project=f"acme/{long[:60]}", agent=long[:60])
    page.set_viewport_size({"width": 360, "height": 700})

    paths = ("inbox", "inbox/all", "memories", "memories/long", "try?task=go", "net", "history")
    for path in (*paths, "add", "activity", "upkeep", f"history/{taught.commit}"):
        page.goto(path)
        assert (path, page.evaluate("document.documentElement.scrollWidth")) == (path, 360)
    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 245, 248)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 18, 24)")
