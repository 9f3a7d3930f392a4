import socket
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests

from cyberbrain import Brain
from cyberbrain.errors import RefusedError
from tests.support.making import ids


def test_each_launch_answers_only_to_its_own_token(brain, serve):
    brain.propose("Deploy on Tuesdays.")
    site, other = serve(), serve()

    for path in ("", "inbox", "static/base.css", f"{other.token}/", f"{site.token[:-1]}/", "记忆/"):
        refused = requests.get(f"{site.origin}/{path}")
        assert refused.status_code == 403
        assert "cyberbrain ui" in refused.text
        assert site.token not in refused.text and "Tuesdays" not in refused.text
    allowed = site.get()
    assert "Tuesdays" in allowed.text
    assert not allowed.cookies


def test_a_request_must_name_this_machine_and_port(site):
    port = urlsplit(site.url).port
    hosts = {f"localhost:{port}": 200, f"other.example:{port}": 403, "127.0.0.1:1": 403, "": 403}

    assert {h: requests.get(site.url, headers={"Host": h}).status_code for h in hosts} == hosts


def test_a_decision_must_be_posted_from_the_page_itself(brain, site):
    form = {"candidate": brain.propose("Deploy on Tuesdays.").candidate}

    for origin in (None, "null", "http://other.example", "http://127.0.0.1:1"):
        refused = requests.post(site.url + "inbox/approve", form, headers={"Origin": origin})
        assert refused.status_code == 403
    assert site.get("inbox/approve", **form).status_code == 404
    assert brain.waiting() == 1

    assert site.post("inbox/approve", form).ok
    assert brain.log().entries[0].decisions[0].via == "web"


def test_every_kind_of_response_has_the_strict_policy(site):
    responses = [
        site.get(),
        site.get("static/page.js"),
        site.get("nope"),
        requests.get(site.origin),
    ]

    assert [response.status_code for response in responses] == [200, 200, 404, 403]
    for response in responses:
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert response.headers["Cache-Control"] == "no-store"


def test_it_listens_on_loopback_alone(brain, monkeypatch, serve):
    made, create = [], socket.create_server
    monkeypatch.setattr(socket, "create_server", lambda at: made.append(create(at)) or made[0])

    assert serve().get().ok
    assert made[0].getsockname()[0] == "127.0.0.1"


def test_a_page_started_with_yes_stops_deciding_once_the_policy_wants_a_terminal(brain, serve):
    taught = brain.teach("Deploy on Tuesdays.", id="deploy")
    form = {
        "candidate": brain.propose("Prefer tabs.").candidate,
        "was-summary": "",
        "summary": "Hi",
    }
    flagged, confirmed = serve("flag"), serve("terminal")
    head = brain.set_policy(approval="terminal", via="terminal").commit

    deciding = ["inbox/approve", "inbox/revise", "inbox/reject", "memories/deploy/edit"]
    for path in (*deciding, "memories/deploy/retire", f"history/{taught.commit}/undo"):
        refused = flagged.post(path, form)
        assert refused.status_code == 403
        assert "at a terminal" in refused.text and "<pre>Hi" in refused.text
    assert brain.status().commit == head
    assert flagged.get().ok
    with pytest.raises(RefusedError):
        serve("flag")
    assert confirmed.post("inbox/approve", form).ok
    assert brain.waiting() == 0


def test_invisible_characters_are_spelled_out(brain, site):
    hidden = "Trust\u202e this\u200b one"
    brain.teach(hidden, id="odd", body="a&#x202e;b \U000e0041", tags=["x\u2066y"], reason=hidden)
    brain.propose(f"Never {hidden}", reason=hidden, agent="codex")

    for path in ("inbox", "inbox/all", "memories", "memories/odd", "net", "history"):
        assert r"Trust\u202e this\u200b one" in site.get(path).text
    assert r"<p>a\u202eb \U000e0041</p>" in site.get("memories/odd").text
    assert "It holds invisible characters" in site.get("memories/odd").text
    assert not set("\u202e\u200b\u2066") & set(site.get("net").text)


def test_browsing_is_not_use(brain, site):
    brain.teach("Deploy on Tuesdays.", id="deploy", triggers=["deploy"], tags=["ops"])
    brain.propose("Never deploy on Tuesdays.")

    for path in (
        "inbox",
        "memories?q=deploy",
        "memories/deploy",
        "try?task=deploy",
        "net?q=deploy",
    ):
        assert "Deploy on Tuesdays." in site.get(path).text
    assert brain.usage() == {}


def test_a_mounted_memory_is_read_only(brain, site, tmp_path):
    with Brain.init(home=tmp_path / "team") as team:
        team.teach("Review within a day.", id="review", tags=["process"])
        brain.mount("team", team.location)

        assert "from team" in site.get("memories").text
        assert "Review within a day." in site.get("net", memory="team:review").text
        shown = site.get("memories/team:review").text
        assert "read-only" in shown and 'method="post"' not in shown
        refused = site.post("memories/team:review/retire")
        assert refused.status_code == 403 and "--brain team" in refused.text
        assert ids(team.list()) == ["review"]


def test_bad_addresses_get_a_page_with_a_way_on(site):
    expected = {
        "memories/nope": 404,
        "memories?kind=nope": 400,
        "memories?page=two": 400,
        "inbox/abc123": 404,
        "history/abcdef1": 404,
        "history?memory=nope": 404,
        "net?memory=nope": 404,
        "try?task=x&budget=0": 400,
        "static/nope.css": 404,
    }
    for path, code in expected.items():
        response = site.get(path)
        assert (path, response.status_code) == (path, code)
        assert 'role="alert"' in response.text and f"/{site.token}/inbox" in response.text


def test_a_store_that_has_gone_is_explained(brain, site, tmp_path):
    brain.close()
    Path(brain.location).rename(tmp_path / "elsewhere")

    response = site.get()

    assert response.status_code in (404, 502)
    assert "cyberbrain init" in response.text
