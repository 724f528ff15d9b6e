import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.conftest import need

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture
def browse():
    """Opens a page, and fails the test on any console message, script error or request for something else."""
    need(shutil.which("chromium"), "chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page, trouble = browser.new_page(viewport={"width": 1280, "height": 720}), []

        def visit(path):
            page.on("console", lambda message: trouble.append(message.text))
            page.on("pageerror", trouble.append)
            page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
            page.goto(path.as_uri())
            return page

        yield visit
        browser.close()
    assert trouble == []
