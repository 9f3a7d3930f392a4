import ast
import re

import pytest
from bs4 import BeautifulSoup
from jinja2 import Environment, nodes
from playwright.sync_api import expect

from cyberbrain.errors import ConflictError, NextStep, StoreError
from cyberbrain.web import i18n, library_texts, renderer
from scripts import update_catalogues as catalogues
from tests.support.making import load


@pytest.fixture(scope="module")
def extracted():
    return catalogues.extract()


@pytest.fixture
def in_chinese():
    chosen = i18n.language.set("zh")
    yield
    i18n.language.reset(chosen)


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
    return set(re.findall(r"%\(\w+\)s|\{\w+\}|</?\w+", str(text)))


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
    cues = {"errors": ["失败"], "commands": ["甲=乙"], "reason": "Shared by a standing order."}
    brain.propose("发布后看监控。", agent="助手", **cues)
    brain.record_serving(brain.catalog("上线").items, moment="prompt", agent="助手")
    paths = ("inbox", "memories?q=发布", "add", "try?task=上线发布", "activity", "upkeep", "net")
    with browser.new_context(base_url=site.url, locale="zh-CN") as context:
        page = context.new_page()
        for path in (*paths, "inbox/all", "nowhere"):
            page.goto(path)
            page.locator("code, kbd, pre, .diff").evaluate_all(
                "all => all.forEach(e => e.remove())"
            )
            shown = page.locator("main").inner_text()
            assert (path, re.findall(r"[A-Za-z]{2,}|。\.", shown)) == (path, [])


def test_the_library_still_says_each_text_that_is_recognised():
    files = [file for file in catalogues.WEB.parent.rglob("*.py") if file.parent != catalogues.WEB]
    parts = (node for file in files for node in ast.walk(ast.parse(file.read_bytes())))
    written = "\n".join(str(node.value) for node in parts if isinstance(node, ast.Constant))
    for text in library_texts.TEXTS:
        # These words are put into their sentences at run time.
        for literal in library_texts.PLACEHOLDER.split(text)[::2]:
            assert all(
                piece in written for piece in re.split(r"once| times|retired\.$", literal)
            ), text


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("You said this 4 times, to Codex", "你对 Codex 说过 4 次"),
        (
            "Fuses 3 memories on one subject, in their own words.",
            "合并了同一主题的 3 条记忆，保留原话。",
        ),
        (
            "In `paths`, “*” would fire nearly all the time. Nothing was saved.",
            "`路径`里的“*”太宽泛，几乎每次都会触发。 没有保存任何内容。",
        ),
        (
            "In `paths`, “*” would fire nearly all the time. Shared by a standing order.",
            "`路径`里的“*”太宽泛，几乎每次都会触发。 按长期共享的设置共享。",
        ),
        ("Ann put it in their own words", "Ann put it in their own words"),
    ],
)
def test_the_librarys_sentences_are_translated_and_a_persons_are_not(in_chinese, english, chinese):
    assert library_texts.translated(english) == chinese


@pytest.mark.parametrize(
    ("step", "shown"),
    [
        (
            NextStep("change_fusion", id="{a}<b>"),
            "请改为修改 {a}&lt;b&gt;，或者在“历史”里撤销那次合并。",
        ),
        (NextStep("list_candidates"), "收件箱里列出了所有候选。"),
    ],
)
def test_an_errors_next_step_is_translated(in_chinese, step, shown):
    assert renderer.message(ConflictError("No.", step)) == f"No. {shown}"


def test_a_step_that_the_page_cannot_take_is_left_out(in_chinese):
    error = StoreError("The host is down.", NextStep("create_repository"))
    error.nothing_saved = True
    assert renderer.message(error) == "The host is down. 没有保存任何内容。"
