import os
import shutil
import threading
from contextlib import ExitStack

import pytest
import requests
from playwright.sync_api import sync_playwright

from cyberbrain.web.server import WebServer
from tests.support.tools import require

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


class Site:
    """A running page, asked over real HTTP as its own forms would ask."""

    def __init__(self, url):
        self.url = url
        self.origin, self.token, _ = url.rsplit("/", 2)

    def get(self, path="", **query):
        return requests.get(self.url + path, query, timeout=60)

    def post(self, path, form=None):
        return requests.post(self.url + path, form, headers={"Origin": self.origin}, timeout=60)


@pytest.fixture
def serve(brain, warned):
    """Starts a page on `brain`, as agreed to by `via`."""
    warned.entrance = "web"
    with ExitStack() as stack:

        def start(via="terminal", brain=brain):
            server = stack.enter_context(WebServer(brain, via))
            thread = threading.Thread(target=server.run)
            thread.start()
            stack.callback(thread.join)
            stack.callback(server.stop)
            return Site(server.url)

        yield start


@pytest.fixture
def site(serve):
    return serve()


# No wider than a module: while Playwright is up, its event loop keeps other tests from their own.
@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = require(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("browser"))}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET, env=env)


@pytest.fixture
def page(browser, site):
    """A tab that must end with no script error, and nothing blocked by the security policy."""
    faults = []
    with browser.new_context(base_url=site.url) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        yield page
    assert not faults
