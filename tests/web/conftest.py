import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=15_000)


@pytest.fixture
def serve(home):
    """Starts the server, and gives its address and token."""

    def start(*words, **options):
        process = home.start(
            "sessionlog", *(words or ["serve"]), stdout=subprocess.PIPE, text=True, **options
        )
        address, _, token = process.stdout.readline().strip().partition("?token=")
        start.process = process
        return address.rstrip("/"), token

    return start


@pytest.fixture(scope="module")
def browser(tool, tmp_path_factory):
    scratch = {"HOME": str(tmp_path_factory.mktemp("browser"))}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=tool("chromium"), env=scratch)


@pytest.fixture
def page(browser):
    """Fails the test on any script error, content-policy report or request to another host."""
    faults = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        made = context.new_page()
        made.set_default_timeout(15_000)
        made.on("pageerror", faults.append)
        made.on("dialog", faults.append)
        made.on(
            "console", lambda message: "Content Security" in message.text and faults.append(message)
        )
        local = ("http://localhost:", "data:", "file:")
        made.on("request", lambda request: request.url.startswith(local) or faults.append(request))
        yield made
    assert faults == []


@pytest.fixture
def visit(serve, page):
    def go(path="", **options):
        address, token = serve(**options)
        page.goto(f"{address}/{path}?token={token}")
        return page

    return go
