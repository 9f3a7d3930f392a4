import re

import pytest
from bs4 import BeautifulSoup
from jinja2 import Environment, nodes
from playwright.sync_api import expect

from cyberbrain.web import i18n, renderer
from scripts import update_catalogues as catalogues
from tests.support.making import load


@pytest.fixture(scope="module")
def extracted():
    return catalogues.extract()


@pytest.mark.parametrize("domain", catalogues.DOMAINS)
@pytest.mark.parametrize("code", catalogues.TRANSLATED)
def test_every_message_is_translated_with_its_values(extracted, code, domain):
    path = catalogues.catalogue_path(code, domain)
    catalogue = catalogues.updated(path, extracted[domain])
    assert catalogues.untranslated(catalogue) == [], "Run `make messages`, and translate these."
    assert _entries(catalogues.as_bytes(catalogue)) == _entries(path.read_bytes())
    for message in list(catalogue)[1:]:
        assert _values_and_tags(message.string) == _values_and_tags(message.id), message.id


def _entries(po):
    """Leave out the header, which names Babel's version."""
    return po.decode().split("\n\n")[1:]


def _values_and_tags(text):
    return set(re.findall(r"%\(\w+\)s|</?\w+", str(text)))


@pytest.mark.parametrize(
    "path", sorted(catalogues.WEB.glob("templates/*.html")), ids=lambda path: path.stem
)
def test_a_template_has_no_words_outside_the_catalogue(path):
    tree = Environment(extensions=["jinja2.ext.i18n"]).parse(path.read_text("utf-8"))
    # A single letter stands for each expression, which may be the name of an element.
    html = "x".join(node.data for node in tree.find_all(nodes.TemplateData))
    soup = BeautifulSoup(html, "html.parser")
    for literal in soup(["code", "kbd"]) + soup(translate="no"):
        literal.extract()
    shown = list(soup.stripped_strings)
    for name in ("alt", "aria-label", "placeholder", "title"):
        shown += [element[name] for element in soup(attrs={name: True})]
    assert [
        text for text in shown if re.search("[A-Za-wyz][a-z]", text.replace("CyberBrain", ""))
    ] == []


@pytest.mark.parametrize(
    ("header", "chosen"),
    [
        ("zh-CN,zh;q=0.9,en;q=0.8", "zh"),
        ("ZH-Hant-TW", "zh"),
        ("en-GB,zh;q=0.5", "en"),
        ("fr, zh;q=0.5", "zh"),
        ("fr", "en"),
        ("", "en"),
        (";,*", "en"),
    ],
)
def test_the_browsers_first_known_language_is_used(header, chosen):
    assert i18n.negotiate(header) == chosen


def test_a_value_in_a_message_stays_text():
    source = "{% trans %}<b>{{ said }}</b> {{ count }}{% endtrans %}"
    shown = renderer._templates.from_string(source).render(said="<i>100%s\u202e", count=1200)
    assert shown == "<b>&lt;i&gt;100%s\\u202e</b> 1,200"


def test_the_page_follows_the_browser_until_the_switch_is_used(browser, site, brain):
    brain.propose("提交前先跑测试。")
    with browser.new_context(base_url=site.url, locale="zh-CN") as context:
        page = context.new_page()
        page.goto("inbox")
        expect(page.locator("html")).to_have_attribute("lang", "zh")
        page.locator("[data-ticks-all]").check()
        expect(page.get_by_text("已选 1 条")).to_be_visible()
        page.goto("memories?q=测试")
        page.get_by_role("link", name="English").click()
        expect(page.get_by_role("link", name="Inbox")).to_be_visible()
        expect(page.get_by_role("searchbox")).to_have_value("测试")
        page.goto("nowhere")
        page.get_by_role("link", name="中文").click()
        expect(page.get_by_role("navigation").get_by_role("link", name="收件箱")).to_be_visible()


def test_a_chinese_brain_shows_no_english(browser, site, brain):
    load(
        brain,
        {"summary": "周二发布。", "tags": ["发布"], "triggers": ["上线"], "provides": ["版本"]},
        {"summary": "不要在周二发布。", "tags": ["发布"]},
        {"summary": "发布前冻结代码。", "expires": "2020-01-01", "projects": ["商店"]},
    )
    brain.propose("发布后看监控。", agent="助手")
    brain.record_serving(brain.catalog("上线").items, moment="prompt", agent="助手")
    paths = ("inbox", "memories?q=发布", "add", "try?task=上线发布", "activity", "upkeep", "net")
    with browser.new_context(base_url=site.url, locale="zh-CN") as context:
        page = context.new_page()
        for path in (*paths, "nowhere"):
            page.goto(path)
            page.locator("code, kbd, pre, .diff").evaluate_all(
                "all => all.forEach(e => e.remove())"
            )
            shown = page.locator("main").inner_text()
            assert (path, re.findall(r"[A-Za-z]{2,}|。\.", shown)) == (path, [])
