"""Every command, picker key, page and MCP tool in one home, with the longest wait first."""

import json
import shutil
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from functools import partial
from http.cookiejar import CookieJar

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.benchmarks.timing import Screen, heading, medians, row, timed
from tests.support.chats import Claude

_MARK = "KQJXKQJX"  # Screens redraw only the cells that change, so it has no ordinary letter.
_CODE = "def wait_before(attempt):\n    return min(2**attempt, LONGEST_PAUSE_IN_SECONDS)\n"
_QUERIES = (
    "",
    "error",
    "fix test error",
    "eror mesage",
    "where we fixed the flaky test of the cache",
    '"the test"',
    "a.py",
    "qqnowhere",
    "QQ_NOWHERE",
    "is:running",
    "is:interrupted",
    "is:archived",
    "agent:codex test",
    "in:code test",
    "branch:main",
    "file:README.md",
    "since:2w test",
)
_OPTIONS = (
    "--json",
    "--json -n 0",
    "-n 0",
    "-v",
    "--all",
    "--here",
    "--repo",
    "--json error",
    "--exact fix error",
    "--user error",
    "--assistant error",
    "--grep qqnowhere",
    "--grep error",
    "--regex qq[a-z]+where",
    "--commit HEAD",
    "--blame retry.py",
    "--blame retry.py:2",
    "--help",
)
_KEYS = {
    "a letter": "e",
    "Down": "\x1b[B",
    "PgDn": "\x1b[6~",
    "End": "\x1b[F",
    "Home": "\x1b[H",
    "Ctrl-/": "\x1f",
    "Ctrl-/ again": "\x1f",
    "Shift-Tab": "\x1b[Z",
    "Ctrl-X on all": "\x18",
    "Esc from the menu": "\x1b",
    "Shift-Tab again": "\x1b[Z",
    "Ctrl-F": "\x06",
    "a letter, fuzzy": "r",
    "Ctrl-O": "\x0f",
    "Ctrl-G": "\x07",
    "Ctrl-S": "\x13",
    "Ctrl-U": "\x15",
    "F1": "\x1bOP",
    "Esc from the help": "\x1b",
    "Ctrl-R": "\x12",
    "Esc from the inspector": "\x1b",
    "Ctrl-L": "\x0c",
}


@contextmanager
def mcp_client(home):
    """Gives a function that calls a tool and returns how long that took."""
    command = shutil.which("sessionlog", path=home.env["PATH"])
    server = StdioServerParameters(command=command, args=["mcp"], env=home.env)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):

        def call(tool, **arguments):
            start = time.perf_counter()
            answer = portal.call(client.call_tool, tool, arguments)
            assert not answer.is_error, answer
            return time.perf_counter() - start

        yield call


class Waits:
    """What concerns one session is timed on one of 500 KB, in a repository of its own."""

    def __init__(self, home, author):
        self.home, self.times = home, {}
        self.folder = home.repository(f"benchmark/waits-{time.time_ns()}")
        self.chat = author.write(Claude(home, self.folder, at=time.time() - 600), _MARK, 500_000)
        file = home.write(self.folder / "retry.py", _CODE)
        self.chat.call("Write", {"file_path": str(file), "content": _CODE})
        home.git(self.folder, "add", ".")
        home.git(self.folder, "commit", "-qm", "Wait before a retry")
        self.chat.at = time.time() - 2
        home.hook(self.chat.turn("One more turn"))
        for program in ("claude", "codex"):
            home.program(program, "true")

    def measure(self, name):
        for part in (self.searches, self.commands, self.changes, self.picker, self.pages, self.mcp):
            part()
        heading(name, "Wait")
        for work in sorted(self.times, key=self.times.get, reverse=True):
            row(work, self.times[work])

    def once(self, *words, **options):
        name = " ".join(words).replace(self.chat.id, "ID")
        self.times[f"`{name}`"] = timed(self.home, *words, cwd=self.folder, **options)

    def often(self, *words, **options):
        name = " ".join(words).replace(self.chat.id, "ID")
        run = partial(timed, self.home, *words, cwd=self.folder, **options)
        (self.times[f"`{name}`"],) = medians(3, run)

    def searches(self):
        time.sleep(1.1)  # Until then, a file's times do not prove that it is unchanged.
        timed(self.home, "ccs")
        for query in _QUERIES:
            self.often("ccs", query, may_fail=True)
        for options in _OPTIONS:
            self.often("ccs", *options.split(), may_fail=True)

    def commands(self):
        id = self.chat.id
        for line in ("", "-l", "-l --json", "1 show", _MARK, "--fork", "-t claude", "--prune"):
            self.often("resume", *line.split())
        self.often("resume", "--in", "codex")
        self.often("resume", "--reopen", "-l", may_fail=True)
        for command in ("resume", "preview", "pin", "unpin", "hide", "unhide"):
            self.often("sessionlog", command, id)
        self.often("sessionlog", "name", id, _MARK)
        self.often("sessionlog", "preview", id, "--query", "test")
        for form in ("md", "json", "html", "brief"):
            self.often("sessionlog", "export", id, "--format", form)
        for kind in ("day", "project", "model"):
            self.often("sessionlog", "usage", "--by", kind)
        for line in ("ids", "ids --here", "init bash", "--help", "trash", "doctor", "install"):
            self.often("sessionlog", *line.split(), may_fail=True)
        self.often("sessionlog", "uninstall", "--dry-run", may_fail=True)
        self.often("sessionlog", "hook", "claude", input=json.dumps(self.chat.payload()).encode())
        wrapper = partial(timed, self.home, self.home.data / "bin/wrap", "codex", "codex")
        (self.times["Wrapper's start and exit"],) = medians(3, wrapper)

    def changes(self):
        id = self.chat.id
        self.once("sessionlog", "pack", id, "-o", "one.pack")
        self.once("sessionlog", "forget", id)
        self.once("sessionlog", "restore", id)
        self.times["`ccs` after a restore"] = timed(self.home, "ccs")
        self.times["`resume -l` after a restore"] = timed(
            self.home, "resume", "-l", cwd=self.folder
        )
        self.chat.path.unlink()
        self.times["`ccs` after a session vanishes"] = timed(self.home, "ccs")
        self.once("sessionlog", "trash", "--empty")
        self.once("sessionlog", "unpack", "one.pack")
        timed(self.home, "ccs")

    def picker(self):
        with Screen(self.home, "ccs") as screen:
            self.times["Picker: first rows"] = screen.until(_MARK)
            screen.type("", watch=2)
            for name, key in _KEYS.items():
                try:
                    self.times[f"Picker: {name}"] = screen.type(key, watch=2) or 0
                except OSError as error:
                    shown = "\n".join(screen.cells.display)
                    raise AssertionError(f"the picker ended at {name}:\n{shown}") from error
        with Screen(self.home, "sessionlog", "inspect", self.chat.id) as screen:
            self.times["`sessionlog inspect ID`"] = screen.until(_MARK)

    def pages(self):
        start = time.perf_counter()
        server = self.home.start(
            "sessionlog", "serve", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        address = server.stdout.readline().strip()
        self.times["`sessionlog serve`"] = time.perf_counter() - start
        browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor(CookieJar()))
        browser.open(address).read()
        origin = address.partition("/?")[0]

        def fetch(path, form=None):
            request = urllib.request.Request(origin + path.replace("ID", self.chat.id), form)
            request.add_header("Origin", origin)
            start = time.perf_counter()
            browser.open(request).read()
            return time.perf_counter() - start

        lists = ("/sessions", "/sessions?q=fix+test+error", "/sessions?q=qqnowhere&mode=grep")
        own = ("", "/state", "/page/1", "/changes", "/find?q=test", "/others", "/export")
        for path in (*lists, "/usage", *(f"/ID{part}" for part in own)):
            (self.times[f"Page: {path}"],) = medians(3, partial(fetch, path))
        self.times["Page: pinning"] = fetch("/ID/pin", b"")
        fetch("/ID/unpin", b"")
        server.kill()
        server.wait()

    def mcp(self):
        start = time.perf_counter()
        with mcp_client(self.home) as call:
            self.times["MCP: start"] = time.perf_counter() - start
            for tool, arguments in (
                ("search_sessions", {"query": "fix test error"}),
                ("read_session", {"id": self.chat.id}),
                ("session_brief", {"id": self.chat.id}),
                ("blame", {"folder": str(self.folder), "file": "retry.py:2"}),
            ):
                (self.times[f"MCP: {tool}"],) = medians(3, partial(call, tool, **arguments))
