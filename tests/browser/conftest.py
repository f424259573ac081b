"""A real Chromium for the tests. A page that logs an error or reaches beyond loopback fails its test."""

import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest

# Read now: each test runs with the COURSE_* variables cleared.
CHOSEN = os.environ.get("COURSE_CHROMIUM")
ON_PATH = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")


@pytest.fixture(scope="module")
def browser():
    """One for each module: while Playwright is open, no other test could start an event loop."""
    api = pytest.importorskip("playwright.sync_api", reason="Playwright comes with the test extra")
    with api.sync_playwright() as playwright:
        found = CHOSEN or next(filter(None, map(shutil.which, ON_PATH)), playwright.chromium.executable_path)
        if not Path(found).is_file():
            pytest.skip("No Chromium: put it on PATH, or set COURSE_CHROMIUM to its executable")
        browser = playwright.chromium.launch(executable_path=found)
        yield browser
        browser.close()


def is_local(url):
    parts = urlsplit(url)
    return parts.scheme in ("file", "data", "blob", "about") or parts.hostname in ("127.0.0.1", "localhost")


@pytest.fixture
def page(browser):
    """A 1280x720 page. `page.requested` lists every URL that it asked for."""
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    context.route(lambda url: not is_local(url), lambda route: route.abort())
    page = context.new_page()
    page.requested, errors = [], []
    page.on("request", lambda request: page.requested.append(request.url))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield page
    context.close()
    assert not errors, "the page logged errors"
    assert not [url for url in page.requested if not is_local(url)], "the page reached beyond loopback"
