import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from cyberbrain.domain.memory import Memory
from cyberbrain.web.graph.picture import draw, draw_steps
from tests.support.making import load


def shapes(response, kind):
    return re.findall(rf'<a class="{kind}[^>]*?data-node="([^"]+)"', response.text)


def test_a_recall_lights_memories_up_and_a_click_leads_to_their_neighbours(brain, page):
    load(
        brain,
        {"id": "pin", "summary": "Pin Docker base images.", "tags": ["Ops"]},
        {"id": "keys", "summary": "Rotate keys quarterly.", "tags": ["ops", "安全"]},
        {"id": "scan", "summary": "Scan Docker images weekly."},
        {"id": "tabs", "summary": "Prefer tabs."},
    )
    page.goto("net")
    expect(page.locator("#net .hub text")).to_have_text(["ops 2", "安全 1"])
    expect(page.locator("#net path.tagged")).to_have_count(3)
    expect(page.locator("#net [data-node=tabs]")).to_have_text("Prefer tabs.")

    page.get_by_label("Recall something").fill("base images")
    page.keyboard.press("Enter")
    card = page.locator("#net [data-node=pin]")
    expect(card).to_have_class(re.compile("lit"))
    expect(page.locator("#net [data-node=tabs]")).not_to_have_class(re.compile("lit"))

    card.hover()
    expect(page.locator("#pointed")).to_have_text("Pin Docker base images.")
    card.click()
    expect(page.locator("aside .title")).to_have_text([re.compile("Scan"), re.compile("Rotate")])


def test_steps_are_paths_and_the_net_pans_zooms_and_fits_a_phone(brain, page):
    load(
        brain,
        {"id": "a-ship", "summary": "Ship it.", "needs": ["Paid order"], "provides": ["parcel"]},
        {"id": "b-pay", "summary": "Pay.", "needs": ["cart"], "provides": ["paid-order"]},
        {"id": "c-fill", "summary": "Fill the cart.", "provides": ["cart"]},
    )
    page.goto("net")
    page.get_by_role("link", name="Show steps as paths").click()
    expect(page.get_by_role("heading")).to_have_text("3 steps")
    page.wait_for_load_state()
    expect(page.locator("path.step")).to_have_count(2)
    cards = [page.locator(f"#net [data-node={step}]") for step in ("c-fill", "b-pay", "a-ship")]
    heights = [card.bounding_box()["y"] for card in cards]
    assert heights[0] < heights[1] < heights[2]

    start = cards[1].bounding_box()
    page.mouse.move(start["x"] + 20, start["y"] + 20)
    page.mouse.down()
    page.mouse.move(start["x"] + 120, start["y"] + 20, steps=2)
    page.mouse.up()
    assert cards[1].bounding_box()["x"] == pytest.approx(start["x"] + 100, abs=1)
    page.get_by_label("Zoom in").click()
    assert cards[1].bounding_box()["width"] > 1.3 * start["width"]
    page.get_by_role("button", name="Fit").click()
    assert cards[1].bounding_box() == pytest.approx(start, abs=1)

    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("net?memory=b-pay")
    expect(cards[1]).to_be_in_viewport(ratio=0.99)
    assert cards[1].bounding_box()["width"] > 130


def test_a_large_brain_shows_its_top_tags_and_then_one_part(brain, site):
    rules = (
        {"id": f"m{n}", "summary": f"Rule topic{n % 50} m{n}.", "tags": ["all", f"t{n // 2}"]}
        for n in range(100)
    )
    load(brain, *rules)

    whole = site.get("net")
    assert shapes(whole, "memory") == []
    assert shapes(whole, "hub")[0] == "#all" and len(shapes(whole, "hub")) == 40
    assert sorted(shapes(site.get("net", tag="t49"), "memory")) == ["m98", "m99"]
    assert len(shapes(site.get("net", tag="all", page=4), "memory")) == 10
    assert sorted(shapes(site.get("net", memory="m98"), "memory")) == ["m48", "m98", "m99"]


def test_no_shapes_overlap_or_leave_the_frame():
    taggings = [[f"t{n % 7}", f"t{n % 3}"][: n % 3] for n in range(60)]
    memories = [Memory(id=f"m{n}", summary="A rule.", tags=t) for n, t in enumerate(taggings)]

    drawing = draw(memories, {f"t{n}": 9 for n in range(7)}, [("m1", "m2")])

    assert len(drawing.nodes) == 67
    for a, b in combinations(drawing.nodes, 2):
        apart, least = a.at - b.at, (a.size + b.size) / 2
        assert abs(apart.real) > least.real or abs(apart.imag) > least.imag
    left, top, width, height = drawing.frame
    centres = [node.at for node in drawing.nodes]
    assert all(left < at.real < left + width and top < at.imag < top + height for at in centres)


def test_steps_in_a_cycle_are_still_drawn():
    steps = [Memory(id=a, summary=a, needs=[a], provides=[b]) for a, b in ("xy", "yz", "zx")]

    assert len({node.at for node in draw_steps(steps).nodes}) == 3


def test_empty_pages_say_what_to_do(site):
    for path in ("inbox", "memories", "net"):
        assert "cyberbrain import" in site.get(path).text
    assert "no memories yet" in site.get("try", task="deploy").text
