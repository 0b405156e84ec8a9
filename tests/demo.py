"""A throwaway shell with sample sessions, for trying everything without an agent."""

import os
import subprocess
import sys
import tempfile
import time

from sessionlog.agents import AGENTS
from tests.support.chats import Claude, Codex, Copilot, Cursor, Gemini, Opencode, Pi, Qwen, expired
from tests.support.home import Home

WELCOME = """
This shell has a home folder of its own, which goes when you leave. Try:
  resume -l        this folder's sessions, which are also in session.txt
  resume 2         go back to one (the agents here are stand-ins)
  ccs              the picker; type a word such as backoff
  sessionlog app   every session, in the browser
"""
SCREEN = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "BROWSER", "TERM")
BEFORE = "def deliver(event):\n    response = post(event.url, event.body)\n    response.check()"
AFTER = """def deliver(event, attempts=5):
    for attempt in range(attempts):
        if post(event.url, event.body).ok:
            return
        sleep(min(2**attempt, 30))
    dead_letters.put(event)"""
SHORT = (
    (Codex, "shop", 5, "Split the billing exporter", "Invoices and refunds now export apart."),
    (Opencode, "shop", 26, "Upgrade the router to v7", "Done; two loaders had to become async."),
    (Pi, "blog", 3, "Draft the release notes", "I led with the webhook retries and backoff."),
    (Cursor, "infra", 50, "Plan the Postgres migration", "Add the column, backfill, then switch."),
    (Gemini, "blog", 75, "Fix the dates in the RSS feed", "They need RFC 822, not ISO 8601."),
    (Qwen, "笔记", 120, "全文検索の設計メモ", "二文字ずつ索引にします。"),
    (Copilot, "infra", 200, "Rotate the staging certificates", "The ingress has the new ones."),
    (Claude, "shop", 30, "Why is checkout slow on large carts?", "One query an item: an N+1."),
    (Codex, "infra", 300, "Alert on a growing dead-letter queue", "It fires when retries give up."),
)


def webhooks(home):
    chat = Claude(home, at=time.time() - 1500, branch="fix/webhooks").title("Retry failed webhooks")
    file = f"{chat.cwd}/src/webhooks/deliver.py"
    chat.prompt("Webhooks are lost when a customer's server is down. Retry them, with backoff.")
    chat.think("The delivery code probably raises on the first failure.")
    chat.reply("I'll see how they are delivered now.").call("Read", {"file_path": file}, BEFORE)
    chat.call("Edit", {"file_path": file, "old_string": BEFORE, "new_string": AFTER}, "Edited.")
    chat.shell("pytest tests/webhooks -q", "FAILED test_gives_up - TimeoutError", failed=True)
    chat.reply("The test really sleeps. I'll fake the clock, and have the other callers checked.")
    child = chat.subagent("Find other callers of deliver()").shell(
        "rg 'deliver\\('", "replay.py:12"
    )
    chat.report(child.reply("Only `replay.py`."), "The only other caller is `replay.py`.")
    chat.shell("pytest tests/webhooks -q", "14 passed in 0.31s")
    chat.reply(
        "Failed deliveries are now **retried five times** with exponential backoff:\n\n"
        "| Attempt | 2 | 3 | 4 | 5 |\n|---|---|---|---|---|\n| Wait | 1 s | 2 s | 4 s | 8 s |\n\n"
        "After that the event goes to the dead-letter queue."
    )
    return chat.turn("Add jitter too.", "Each wait now varies by up to 20%.")


def fill(home):
    for agent in AGENTS.values():
        home.program(agent.program, f'echo "(demo) {agent.program} $* in $PWD"')
    home.ok("sessionlog", "install")
    expired(home, prompt="Sketch the coupon rules")
    for builder, folder, hours, prompt, reply in SHORT:
        home.hook(
            builder(home, home.folder(folder), at=time.time() - hours * 3600).turn(prompt, reply)
        )
    home.hook(chat := webhooks(home))
    return chat


def main():
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(scratch)
        folder = fill(home).folder
        with (home.path / ".bashrc").open("a") as startup:
            print(r"PS1='demo \w \$ '", file=startup)
        del home.env["TZ"]
        screen = {name: os.environ[name] for name in SCREEN if name in os.environ}
        print(WELCOME, flush=True)
        return subprocess.call(["bash", "-i"], cwd=folder, env=home.env | screen)


if __name__ == "__main__":
    sys.exit(main())
