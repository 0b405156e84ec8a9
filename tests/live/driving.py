"""Using a real agent as a person does."""

import contextlib
import re
import shlex
import time

import psutil

from tests.live.agents import CODEX
from tests.support.home import wait_for

PATIENCE = 90


def open_agent(terminal, agent, command, folder):
    screen = terminal("bash", cwd=folder, size=(140, 45))
    screen.enter(command)
    if agent is CODEX and not re.search(
        "trusted_hash", (screen.home.path / ".codex/config.toml").read_text()
    ):
        screen.expect("Hooks need review", PATIENCE)
        time.sleep(1)
        screen.press("Down", "Enter")
        screen.expect_gone("Hooks need review")
    question, key = agent.dialog
    if question:
        screen.expect(f"{question}|{agent.ready}", PATIENCE)
        time.sleep(2)
        if question in screen.screen():
            screen.press(key)
    screen.expect(agent.ready, PATIENCE)
    return screen


def say(screen, word, command=""):
    """Agents drop keys while they start, and take a quick Enter as part of a paste."""

    def typed():
        screen.press("C-u")
        screen.type(f"{command}say {word}")
        time.sleep(1)
        return f"say {word}" in screen.screen()

    def answered():
        screen.press("Enter")
        time.sleep(2)
        return re.search(rf"heard\S*-{word}", screen.screen())

    wait_for(typed, screen.screen, PATIENCE)
    return wait_for(answered, screen.screen, PATIENCE)[0]


def run_headless(home, agent, folder, word):
    """In an interactive shell, which has the wrappers."""
    command = shlex.join([agent.program, *agent.headless, f"say {word}"])
    output = home.ok("bash", "-ic", f"{command} </dev/null", cwd=folder, start_new_session=True)
    assert f"heard-{word}" in output


def kill_everything(home):
    for process in list(home.processes()):
        with contextlib.suppress(psutil.Error):
            process.kill()
