import json
import os
import signal
import socket
import subprocess
import threading
import webbrowser
from queue import Queue

import pytest
import requests

from cyberbrain.web.server import WebServer
from tests.support.cli import COMMAND


def test_it_needs_a_person_or_a_yes_that_the_policy_accepts(brain, cli):
    assert "--yes" in cli("ui", "--no-browser", code=6).stderr

    brain.set_policy(approval="terminal", via="terminal")

    refused = cli("ui", "--no-browser", "--yes", code=6)
    assert "approval: terminal" in refused.stderr and not refused.stdout


def test_a_person_at_a_terminal_can_decide_under_the_strict_policy(brain, cli):
    form = {"candidate": brain.propose("Deploy on Tuesdays.").candidate}
    brain.set_policy(approval="terminal", via="terminal")

    with cli.terminal("ui", "--no-browser") as child:
        child.expect("Open a page")
        child.sendline("y")
        child.expect(r"(http://127\.0\.0\.1:\d+)/\S+/(?=\s)")
        url, origin = child.match[0], child.match[1]
        assert requests.post(url + "inbox/approve", form, headers={"Origin": origin}).ok
        child.sendintr()

    assert brain.waiting() == 0


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_json_gives_the_address_and_ctrl_c_ends_it_quietly(brain, cli):
    command = [*COMMAND, "ui", "--no-browser", "--yes", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=cli.env, text=True, **pipes) as process:
        try:
            shown = requests.get(json.loads(process.stdout.readline())["url"])
        finally:
            process.send_signal(signal.SIGINT)

        assert "Nothing awaits review" in shown.text
        assert process.communicate(timeout=30) == ("", "")
    assert process.returncode == 0


def test_a_busy_port_is_explained(brain, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]

        assert "in use" in cli("ui", "--no-browser", "--yes", "--port", port, code=2).stderr


def test_the_browser_gets_an_address_that_works_once(brain, monkeypatch):
    opened = Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    with WebServer(brain, "flag") as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            server.open_browser()
            address = opened.get(timeout=30)

            assert server.url.split("/")[3] not in address
            assert requests.get(address).url == server.url
            assert requests.get(address).status_code == 403
        finally:
            server.stop()
            thread.join()


def test_an_empty_answer_names_the_scope_and_no_flag(brain, cli):
    brain.teach("Zebras cross here.", projects=["acme/zoo"])

    with cli.terminal("ui", "--no-browser", "--yes") as child:
        child.expect(r"http://127\.0\.0\.1:\d+/\S+/(?=\s)")
        shown = requests.get(child.match[0] + "try", {"task": "zebras cross", "verb": "recall"})
        child.sendintr()

    assert "out of scope" in shown.text and "acme/zoo" in shown.text
    assert "Serve it everywhere" in shown.text
    assert "--any-scope" not in shown.text
