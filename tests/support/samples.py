"""The sample sessions of the demo, with the ids and the files that the guide names."""

import os
import time
from unittest import mock

from sessionlog.agents import AGENTS
from sessionlog.sessions.library import Library
from sessionlog.state.runs import HOOKS, Run
from tests.support.chats import (
    Chat,
    Claude,
    Codex,
    Copilot,
    Cursor,
    Gemini,
    Opencode,
    Pi,
    Qwen,
    expired,
)

WEBHOOKS = "5b1f0c9e-7a41-4d0e-9c55-0e6a3f2b8d17"
BILLING = "01a2d679-d261-7800-8edc-9a2b797df151"
EXPIRED = "c0a94e12-3b7d-4f08-a6c1-52e9d8b07f34"
TRASHED = "7d3e81b5-90c2-4a6f-b3d8-1f47c6e2a059"
PRIVATE = "9e41d7a0-5c38-42b9-8f16-e0b3a7c49d62"
BEFORE = "def deliver(event):\n    response = post(event.url, event.body)\n    response.check()"
AFTER = """def deliver(event, attempts=5):
    for attempt in range(attempts):
        if post(event.url, event.body).ok:
            return
        sleep(min(2**attempt, 30))
    dead_letters.put(event)"""
SHORT = (
    (Opencode, "shop", 26, "Upgrade the router to v7", "Done; two loaders had to become async."),
    (Pi, "blog", 3, "Draft the release notes", "I led with the webhook retries and backoff."),
    (Cursor, "infra", 50, "Plan the Postgres migration", "Add the column, backfill, then switch."),
    (Gemini, "blog", 75, "Fix the dates in the RSS feed", "They need RFC 822, not ISO 8601."),
    (Qwen, "笔记", 120, "全文検索の設計メモ", "二文字ずつ索引にします。"),
    (Copilot, "infra", 200, "Rotate the staging certificates", "Done, after one retry."),
    (Claude, "shop", 30, "Why is checkout slow on large carts?", "One query an item: an N+1."),
    (Codex, "infra", 300, "Alert on a growing dead-letter queue", "It fires when retries give up."),
)
_MODELS = {"opus": "claude-opus-4-5", "gpt": "gpt-5"}
_TIMES_THE_TOKENS = {"input": 400, "output": 90, "cache": 2500}


def _to_life(value, name=""):
    """A record with a real model, and token counts of a usual size."""
    if isinstance(value, dict):
        return {key: _to_life(each, key) for key, each in value.items()}
    if name == "model":
        return _MODELS.get(value, value)
    if name.endswith("_tokens"):
        return value * _TIMES_THE_TOKENS.get(name.partition("_")[0], _TIMES_THE_TOKENS["input"])
    return value


def _add_to_life(chat, record):
    return Chat.add(chat, _to_life(record))


def begin(home, builder, folder, hours, **options):
    return builder(home, home.folder(folder), at=time.time() - hours * 3600, **options)


def webhooks(home):
    chat = begin(home, Claude, "shop", 0.4, id=WEBHOOKS, branch="fix/webhooks")
    chat.title("Retry failed webhooks")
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
    return chat.turn("Add jitter too.", "Each retry now waits up to 20% longer.")


def interrupt(home, *chats):
    """As if the machine had gone a few minutes ago, while these were open."""
    with mock.patch.dict(os.environ, home.env, clear=True):
        library = Library()
        for pid, chat in enumerate(chats, 2):
            run = Run(chat.agent, pid, "an earlier boot", chat.at)
            run.id, run.witness, run.terminal = chat.id, HOOKS, f"/dev/pts/{pid}"
            run.seen, run.gone = time.time() - 300, time.time() - 60
            with library.ledger:
                library.runs.put(run)


@mock.patch.object(Claude, "add", _add_to_life)
@mock.patch.object(Codex, "add", _add_to_life)
def fill(home):
    """Returns the newest session, whose folder is a repository with its commit."""
    for agent in AGENTS.values():
        home.program(agent.program, f'echo "(demo) {agent.program} $* in $PWD"')
    home.ok("sessionlog", "install")
    shop = home.repository()
    expired(home, prompt="Sketch the coupon rules", id=EXPIRED)
    for builder, folder, hours, prompt, reply in SHORT:
        home.hook(begin(home, builder, folder, hours).turn(prompt, reply))
    billing = begin(home, Codex, "shop", 5, id=BILLING)
    billing.turn("Split the billing exporter", "Invoices and refunds now export apart.")
    deleted = begin(home, Claude, "blog", 96, id=TRASHED).turn("Redirect the old post addresses")
    private = begin(home, Claude, "infra", 150, id=PRIVATE).turn("Debug a customer's data dump")
    newest = webhooks(home)
    for chat in (billing, deleted, private, newest):
        home.hook(chat)
    deleted.path.unlink()
    home.write(shop / "src/webhooks/deliver.py", f"{AFTER}\n")
    home.git(shop, "add", ".")
    home.git(shop, "commit", "-qm", "Retry failed webhooks")
    home.ok("sessionlog", "pin", newest.id)
    interrupt(home, billing, newest)
    return newest
