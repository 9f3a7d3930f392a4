import re
from itertools import combinations

from playwright.sync_api import expect

from cyberbrain.domain.memory import Memory
from cyberbrain.web.graph.picture import draw
from tests.support.making import load


def shapes(response, kind):
    return re.findall(rf'<a class="{kind}[^>]*?data-node="([^"]+)"', response.text)


def test_a_recall_lights_memories_up_and_a_click_leads_to_their_neighbours(brain, page):
    load(
        brain,
        {"id": "pin", "summary": "Pin Docker base images.", "tags": ["Ops"]},
        {"id": "keys", "summary": "Rotate keys quarterly.", "tags": ["ops", "安全"]},
        {"id": "tabs", "summary": "Prefer tabs."},
    )
    page.goto("net")
    expect(page.locator("#net .hub text")).to_have_text(["ops", "安全"])
    expect(page.locator("#net path")).to_have_count(3)

    page.get_by_label("Recall something").fill("docker images")
    page.keyboard.press("Enter")
    expect(page.locator("#net [data-node=pin]")).to_have_class(re.compile("lit"))
    expect(page.locator("#net [data-node=tabs]")).not_to_have_class(re.compile("lit"))

    dot = page.locator("#net [data-node=pin] circle").last
    dot.hover()
    expect(page.locator("#pointed")).to_have_text("Pin Docker base images.")
    dot.click()
    expect(page.locator("aside .title")).to_have_text(["Rotate keys quarterly."])


def test_a_large_brain_shows_its_top_tags_and_then_one_part(brain, site):
    rules = (
        {"id": f"m{n}", "summary": f"Rule {n}.", "tags": ["all", f"t{n // 2}"]} for n in range(200)
    )
    load(brain, *rules)

    whole = site.get("net")
    assert shapes(whole, "dot") == []
    assert shapes(whole, "hub")[0] == "#all" and len(shapes(whole, "hub")) == 40
    assert sorted(shapes(site.get("net", tag="t99"), "dot")) == ["m198", "m199"]
    assert "of which 48 are drawn" in site.get("net", tag="all").text
    around = shapes(site.get("net", memory="m198"), "dot")
    assert "m199" in around and len(around) == 19


def test_no_shapes_overlap_or_leave_the_frame():
    taggings = [[f"t{n % 7}", f"t{n % 3}"][: n % 3] for n in range(120)]
    memories = [Memory(id=f"m{n}", summary="A rule.", tags=t) for n, t in enumerate(taggings)]

    drawing = draw(memories, {f"t{n}": 9 for n in range(7)}, taggings, lit=["m1"], chosen_tag="")

    centres = [node.at for node in drawing.tags + drawing.memories]
    assert len(centres) == 127
    assert min(abs(a - b) for a, b in combinations(centres, 2)) >= 20
    left, top, width, height = drawing.frame
    assert all(left < at.real < left + width and top < at.imag < top + height for at in centres)


def test_empty_pages_say_what_to_do(site):
    for path in ("inbox", "memories", "net"):
        assert "cyberbrain teach" in site.get(path).text
    assert "no memories yet" in site.get("try", task="deploy").text
