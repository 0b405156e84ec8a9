"""The app in a real window, and a real terminal emulator, on a virtual screen."""

import os
import subprocess
import time

import pytest

from tests.support.chats import Claude
from tests.support.home import wait_for

PATIENCE = 60


class Screen:
    def __init__(self, home, tool):
        self._home, self._xdotool = home, tool("xdotool")
        server = home.start(tool("Xvfb"), "-displayfd", "1", stdout=subprocess.PIPE, text=True)
        home.env["DISPLAY"] = f":{server.stdout.readline().strip()}"
        home.start(tool("openbox"))
        sandbox = "--no-sandbox" if os.getuid() == 0 else ""
        quiet = "--no-first-run --disable-background-networking --disable-component-update"
        home.program("chromium", f'exec {tool("chromium")} {sandbox} {quiet} --disable-gpu "$@"')

    def window(self, title):
        def found():
            return self._home.run(self._xdotool, "search", "--onlyvisible", "--name", title).stdout

        return wait_for(found, f"a window called {title}", PATIENCE).split()[0]

    def press(self, title, *keys):
        self._home.ok(self._xdotool, "windowactivate", "--sync", self.window(title))
        time.sleep(2)  # Its title comes before its rows do.
        self._home.ok(self._xdotool, "key", "--delay", "300", *keys)


@pytest.fixture
def screen(home, tool):
    return Screen(home, tool)


def test_a_row_resumes_in_xterm_and_closing_the_window_ends_the_server(home, serve, screen, tool):
    chat = Claude(home).turn("hello")
    home.program("claude", 'printf "\\033]0;agent %s in %s\\007" "$2" "${PWD##*/}"; sleep 60')
    serve("app", env={"TERMINAL": tool("xterm")})
    screen.press("^Sessions$", "Down", "Return")
    screen.window(f"agent {chat.id} in shop")
    assert serve.process.poll() is None
    screen.press("^Sessions$", "alt+F4")
    assert serve.process.wait(PATIENCE) == 0


def test_an_error_page_keeps_the_app_alive_and_has_a_way_back(home, serve, page):
    chat = Claude(home).turn("hello")
    home.program("chromium", 'echo "${1#--app=}" > ~/opened')
    serve("app", env={"DISPLAY": ":9"})
    opened = home.path / "opened"
    page.goto(wait_for(lambda: opened.exists() and opened.read_text()))
    address = page.evaluate("document.location.origin") + page.get_attribute(".title", "href")
    chat.path.unlink()
    page.goto(address)
    assert page.inner_text("h1") == "Not found"
    page.wait_for_timeout(5000)
    page.click("text=Go to the list")
    page.get_by_text("No sessions yet").wait_for()
    page.close(run_before_unload=True)
    assert serve.process.wait(15) == 0
