"""Takes the pictures in docs/images, of an invented brain. It needs Chromium and Chinese fonts."""

import json
import os
import shutil
import tempfile
import threading
from contextlib import chdir, contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from cyberbrain import Brain, Reporter
from cyberbrain.web.server import WebServer

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
SAMPLE = json.loads(Path(__file__).with_suffix(".json").read_text("utf-8"))
# By language: the file of each picture, and the page that it shows.
PICTURES = {
    "en": {"inbox.png": "inbox?at={candidate}", "net.png": "net"},
    "zh": {"inbox.zh-CN.png": "inbox?at={candidate}"},
}
VIEWPORT = {"width": 1280, "height": 760}


def in_language(entry, language):
    shared = {key: value for key, value in entry.items() if key not in PICTURES}
    return shared | entry[language]


@contextmanager
def sample_page(home, language):
    """Serve a new brain that holds the sample, and yield its address and its first candidate."""
    reporter = Reporter()
    reporter.entrance = "web"
    with Brain.init(home=home, reporter=reporter) as brain, WebServer(brain, "terminal") as server:
        for memory in SAMPLE["memories"]:
            brain.teach(**in_language(memory, language))
        proposals = [
            brain.propose(from_project="acme/shop", **in_language(candidate, language))
            for candidate in SAMPLE["candidates"]
        ]
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield server.url, proposals[0].candidate
        finally:
            server.stop()
            thread.join()


def take_pictures(folder):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        for language, pictures in PICTURES.items():
            with sample_page(folder / language, language) as (url, candidate):
                page = browser.new_page(base_url=url, locale=language, viewport=VIEWPORT)
                for name, path in pictures.items():
                    page.goto(path.format(candidate=candidate))
                    page.screenshot(path=IMAGES / name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name in [name for name in os.environ if name.startswith("CYBERBRAIN_")]:
            del os.environ[name]
        os.environ.update(HOME=folder, CYBERBRAIN_AUTO_DREAM="0")
        take_pictures(Path(folder))
