"""Each row of the speed table, beside its yardstick."""

import json
import os
import shutil
import subprocess
import time
import urllib.request
from functools import partial
from statistics import median, quantiles

from playwright.sync_api import sync_playwright

from tests.benchmarks import corpus
from tests.benchmarks.timing import Screen, heading, medians, peak_memory, row, size_of, timed
from tests.benchmarks.waits import mcp_client
from tests.support.chats import Claude, age
from tests.support.home import Home, wait_for

# Screens redraw only the cells that change, so each mark shares no letter with ordinary text.
NEWEST, TITLE, RARE = "QXZJQXZJ", "WVYKWVYK", "zzneedle"
TYPED = ("fix auth cache", "postgres deadlock", "the test error", "websocket", "docker proxy")


class Speed:
    def __init__(self, home, scratch, author):
        self.home, self.scratch, self.author = home, scratch, author
        self.is_large = size_of(home.path / ".claude") > 2e9
        self.builds = 1 if self.is_large else 7
        self.fr = scratch / "peers/bin/fr"
        self.python = next(home.data.glob("env-*")) / "bin/python"
        self.peer_cache = home.path / ".cache/fast-resume"
        folder = home.folder("benchmark/large")
        self.small = author.write(Claude(home, folder, at=time.time() - 9e4), "Small", 150_000)
        self.large = author.write(
            Claude(home, folder, at=time.time() - 9e4), f"Large {TITLE}", 30e6
        )
        Claude(home, folder, at=time.time() - 9e5).turn("A rare word", RARE)
        self.newest = Claude(home, folder, at=time.time()).turn(NEWEST)

    def beside_peers(self):
        heading("Work", "sessionlog", "Yardstick", "Ratio", "Must reach")
        for part in (self.logging, self.first_index, self.searches, self.history, self.picker):
            part()

    def hook(self, chat):
        command = json.loads((self.home.path / ".claude/settings.json").read_text())
        command = command["hooks"]["Stop"][0]["hooks"][0]["command"]
        payload = json.dumps(chat.turn("One more turn").payload()).encode()
        return timed(self.home, "sh", "-c", command, input=payload)

    def logging(self):
        home = self.home
        python = partial(timed, home, self.python, "-c", "pass")
        for name, chat in (("150 KB", self.small), ("30 MB", self.large)):
            row(f"Stop hook, {name}", *medians(31, partial(self.hook, chat), python), "Python", 3.5)
        for count in (5, 50):
            folder = home.folder(f"benchmark/{count}")
            for nth in range(count):
                home.hook(
                    self.author.write(
                        Claude(home, folder, at=time.time() - 8e5), f"Line {nth}", 1e5
                    )
                )
            listing = partial(timed, home, "resume", "-l", cwd=folder)
            row(f"`resume -l`, {count} lines", *medians(31, listing, python), "Python", 3.5)

    def unindexed(self, measure):
        for cache in (self.home.cache, self.peer_cache):
            shutil.rmtree(cache, ignore_errors=True)
        return measure()

    def first_rows(self, *words):
        with Screen(self.home, *words) as screen:
            return screen.until(NEWEST)

    def first_index(self):
        home, ours, theirs = self.home, ("ccs", "--print"), (self.fr, "--list")
        self.newest.turn("Newest again")
        pickers = partial(self.first_rows, "ccs"), partial(self.first_rows, self.fr, "--no-images")
        cold = [partial(self.unindexed, picker) for picker in pickers]
        # On 10 GB, the peer's first build never draws the mark.
        timed_cold = medians(self.builds, *(cold if self.builds > 1 else cold[:1]))
        row("Picker's first rows, no index yet", *timed_cold, peer="`fr`", must=0.2)
        builds = [partial(self.unindexed, partial(timed, home, *words)) for words in (ours, theirs)]
        row("Whole index from nothing", *medians(self.builds, *builds), "`fr --list`", 1.3)
        memory = self.unindexed(lambda: [peak_memory(home, *words) for words in (ours, theirs)])
        row("Its memory", *memory, "`fr --list`", 1, "MB")
        row(
            "Its size on disk",
            size_of(home.cache),
            size_of(self.peer_cache),
            "`fr --list`",
            1.5,
            "MB",
        )

    def searches(self):
        home = self.home
        queries = {
            "list": (),
            "rare word": (RARE,),
            "common word": ("the",),
            "three words": ("fix auth cache",),
            "a typo": ("postgers deadlock",),
            "a sentence": ("where we fixed the flaky websocket retry in the cache",),
        }
        for name, query in queries.items():
            ours = partial(timed, home, "ccs", "--print", *query)
            theirs = partial(timed, home, self.fr, "--list", *query)
            times = medians(21 if self.is_large else 61, ours, theirs)
            row(f"`ccs --print`, {name}", *times, "`fr --list`", 0.6 if self.is_large else 1.1)

        def after_a_turn(*words):
            self.large.turn("One more turn")
            return timed(home, *words)

        grown = (
            partial(after_a_turn, "ccs", "--print", RARE),
            partial(after_a_turn, self.fr, "--list", RARE),
        )
        row("The same after a turn is added to 30 MB", *medians(11, *grown), "`fr --list`", 0.35)
        stores = [s for s in (".claude/projects", ".codex", ".pi") if (home.path / s).exists()]
        scans = (
            partial(timed, home, "ccs", "--grep", RARE),
            partial(timed, home, "rg", "-liF", RARE, *stores),
        )
        row("Scan of everything", *medians(11, *scans), "`rg -l -i -F`", 2)

    def history(self):
        home = self.home
        ccusage = next(self.scratch.glob("peers/node_modules/@ccusage/*/bin/ccusage"))
        ccusage.chmod(0o755)  # Its launcher in Node would do this, and take longer to start.
        reports = (
            partial(timed, home, "sessionlog", "usage"),
            partial(timed, home, ccusage, "daily", "--offline"),
        )
        row("`sessionlog usage`", *medians(7, *reports), "ccusage", 0.2)
        with mcp_client(home) as call:
            times = [
                medians(
                    1,
                    partial(call, "search_sessions", query=query),
                    partial(timed, home, self.fr, "--list", query),
                )
                for query in TYPED * 5
            ]
        row("A search through MCP", *map(median, zip(*times, strict=True)), "`fr --list`", 0.5)

    def picker(self):
        self.large.rename("Large")
        self.newest.turn("Newest again")
        time.sleep(1.1)
        timed(self.home, "ccs", "--print")
        timed(self.home, self.fr, "--list")
        pickers = ("ccs",), (self.fr, "--no-images")
        firsts = medians(9, *(partial(self.first_rows, *picker) for picker in pickers))
        row("Picker's first rows, indexed", *firsts, "`fr`", 0.7)
        keys, pastes = ([], []), ([], [])
        for query in TYPED:
            for picker, by_key, by_paste in zip(pickers, keys, pastes, strict=True):
                with Screen(self.home, *picker) as screen:
                    screen.until(NEWEST)
                    screen.type("", watch=2)
                    by_paste.append(screen.paste(query))
                with Screen(self.home, *picker) as screen:
                    screen.until(NEWEST)
                    screen.type("", watch=2)
                    by_key += filter(None, map(screen.type, query))
        row(
            "A typed key to rows and preview",
            *map(median, keys),
            "`fr`",
            1 if self.is_large else 0.7,
        )
        row("The same, slowest tenth", *(quantiles(times, n=10)[-1] for times in keys), "`fr`")
        row("A pasted query to rows and preview", *map(median, pastes), "`fr`", 0.7)

    def browser(self):
        """Ours starts its server within the time. The peer's is running, and has indexed."""
        home = Home(self.scratch / "viewer")
        home.env["PATH"] = self.home.env["PATH"]
        chat = self.author.write(Claude(home), "Large", 30e6)
        peer = self.scratch / "peers/bin/agentsview"
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), env=home.env
            )

            def first_messages(address):
                with browser.new_page() as page:
                    start = time.perf_counter()
                    page.goto(address(), wait_until="commit")
                    page.get_by_text("Assistant", exact=True).first.wait_for()
                    return time.perf_counter() - start

            def ours():
                server = home.start(
                    "sessionlog",
                    "view",
                    chat.id,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    text=True,
                )
                return server.stdout.readline().strip()

            def has_indexed():
                try:
                    with urllib.request.urlopen(f"http://127.0.0.1:8765/api/v1/sessions/{chat.id}"):
                        return True
                except OSError:
                    return False

            home.start(peer, "serve", "--port", "8765", "--no-browser", stdout=subprocess.DEVNULL)
            wait_for(has_indexed, "agentsview's index", 300)
            time.sleep(10)
            theirs = f"http://127.0.0.1:8765/sessions/{chat.id}"
            times = medians(
                5, partial(first_messages, ours), partial(first_messages, lambda: theirs)
            )
        row("First messages of 30 MB in the browser", *times, "agentsview", 0.5)
        export = partial(timed, home, "sessionlog", "export", chat.id, "--format")
        times = medians(3, partial(export, "html"), partial(export, "md"))
        row("HTML export of 30 MB", *times, "our Markdown export", 2.5)
        for process in home.processes():
            process.kill()

    def alone(self):
        heading("Shells and large sessions", "sessionlog")
        home, id = self.home, self.large.id
        block = home.write("block.sh", home.ok("sessionlog", "init", "bash"))
        shells = medians(21, *(partial(timed, home, "bash", "-c", c) for c in (f". {block}", ":")))
        print(
            f"| Shell start-up added (bash; no process) | {(shells[0] - shells[1]) * 1000:.1f} ms |"
        )
        export = "sessionlog", "export", id, "--format"
        for name, words in (
            ("Preview of 30 MB", ("sessionlog", "preview", id)),
            *((f"Export of 30 MB as {f}", (*export, f)) for f in ("md", "json")),
        ):
            row(name, *medians(3, partial(timed, home, *words)))
        with Screen(home, "sessionlog", "inspect", id) as screen:
            row("Inspector's first rows of 30 MB", screen.until(TITLE))
        age(self.large, 40)
        os.unlink(self.large.path)
        row(
            "Archiving 30 MB, within `resume -l`",
            timed(home, "resume", "-l", cwd=self.large.folder),
        )
        row("Restoring 30 MB", timed(home, "sessionlog", "restore", id))
        self.opencode()

    def opencode(self):
        home = Home(self.scratch / "opencode")
        home.env["PATH"] = self.home.env["PATH"]
        chat = corpus.write_opencode_database(home, self.author)
        row("opencode, 1 GB: first index", timed(home, "ccs"))
        row("opencode, 1 GB: `ccs`", *medians(5, partial(timed, home, "ccs")))
        row(
            "opencode, 1 GB: `ccs` after a turn",
            *medians(5, lambda: chat.turn("More") and timed(home, "ccs")),
        )
        row(
            "opencode, 1 GB: `resume -l`",
            *medians(5, partial(timed, home, "resume", "-l", cwd=chat.folder)),
        )
        hook = partial(
            timed, home, "sessionlog", "hook", "opencode", input=json.dumps(chat.payload()).encode()
        )
        row("opencode, 1 GB: hook", *medians(5, lambda: chat.turn("More") and hook()))
