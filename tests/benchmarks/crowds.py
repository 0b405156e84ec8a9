"""The waits after a crowd of sessions or files comes or goes. Each is timed once, as it happens."""

import json
import os
import shutil
import time
from functools import partial

from tests.benchmarks.timing import heading, medians, row, timed
from tests.support.chats import Claude
from tests.support.home import Home


def hook(home, chat):
    payload = json.dumps(chat.turn("One more turn").payload()).encode()
    return timed(home, "sessionlog", "hook", "claude", input=payload)


def another_home(installed, path):
    """It runs the installed code, with folders of its own."""
    home = Home(path)
    home.env["PATH"] = installed.env["PATH"]
    return home


def in_one_folder(home, count=5000):
    folder = home.folder("crowded")
    chats = [Claude(home, folder).turn(f"Session {nth}") for nth in range(count)]
    listing = partial(timed, home, "resume", "-l", cwd=folder)
    row(f"First `resume -l` in a folder of {count:,} sessions", listing())
    timed(home, "sessionlog", "trash", may_fail=True)  # It makes all the copies.
    hook(home, chats[0])
    time.sleep(1.1)
    row("`resume -l` there", *medians(7, listing))
    row("`resume show` there", *medians(7, partial(timed, home, "resume", "show", cwd=folder)))
    row("The hook there", *medians(7, partial(hook, home, chats[0])))


def with_subagents(home, sessions, each):
    folder = home.folder(f"delegating-{sessions}")
    for nth in range(sessions):
        chat = Claude(home, folder).turn(f"Session {nth}")
        first = chat.subagent("Survey").path
        content = first.read_bytes()
        for number in range(each - 1):
            first.with_name(f"agent-{number}.jsonl").write_bytes(content)
    name = f"{sessions * each:,} sub-agent files in {sessions:,} session(s)"
    row(f"First hook beside {name}", hook(home, other := Claude(home, folder).turn("Another")))
    row("The next", hook(home, other))
    row("The hook of such a session", hook(home, chat))
    row("`resume -l` there", timed(home, "resume", "-l", cwd=folder))


def vanishing(home, name, days):
    """Each of Claude Code's sessions goes, as old as that. The corpus is spent afterwards."""
    folder = home.folder("benchmark/vanishing")
    transcripts = list(home.path.glob(".claude/projects/*/*.jsonl"))
    timed(home, "sessionlog", "trash", may_fail=True)
    timed(home, "ccs")
    then = time.time() - days * 86_400
    for path in transcripts:
        os.utime(path, (then, then))
        path.unlink()
        shutil.rmtree(path.with_suffix(""), ignore_errors=True)
    after = f"after {len(transcripts):,} sessions {name}"
    row(f"The hook {after}", hook(home, Claude(home, folder).turn("Back again")))
    row("Then `resume -l`", timed(home, "resume", "-l", cwd=folder))
    row("Then `ccs`", timed(home, "ccs"))
    row("And `ccs` again", timed(home, "ccs"))


def measure(installed, scratch):
    heading("Crowds", "Wait")
    in_one_folder(another_home(installed, scratch / "crowded"))
    for sessions, each in ((1000, 100), (1, 100_000)):
        with_subagents(another_home(installed, scratch / f"delegating-{sessions}"), sessions, each)
    vanishing(installed, "expire", days=40)
