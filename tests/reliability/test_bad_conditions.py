"""Full and read-only disks, locked and vanishing stores, damage, and huge files."""

import json
import random
import sqlite3
import subprocess
import threading
import urllib.request

import psutil
import pytest

from sessionlog.agents import AGENTS, progress
from sessionlog.index.extract import extract
from sessionlog.sessions.stores import Store
from sessionlog.system.lines import chunks
from tests.support.chats import Claude, Codex, Opencode, Pi, expired
from tests.support.home import UNPRIVILEGED, logged

ONE_GB = ("prlimit", "--as=1000000000")


def on_full_disk(home, folder, script):
    """Runs the script with `folder` on a file system with no room left, and copies it back."""
    wrapped = f"""
        mkdir -p {folder}; cp -a {folder} ~/held; mount -t tmpfs -o size=1m none {folder}
        cp -a ~/held/. {folder}; cat /dev/zero > {folder}/filler 2>/dev/null
        {script}; status=$?; rm {folder}/filler; cp -a {folder} ~/after; exit $status"""
    return home.run("unshare", "-rm", "sh", "-c", wrapped)


def test_a_full_disk_loses_no_line(home):
    home.hook(old := Claude(home).turn("old"))
    payload = json.dumps(Claude(home).turn("new").payload())
    done = on_full_disk(
        home, old.folder, f"echo '{payload}' | sessionlog hook claude; cd shop; resume -l"
    )
    assert "old" in done.stdout and "new" in done.stdout and "No space left" in done.stderr
    assert [path.name for path in (home.path / "after").iterdir()] == ["session.txt"]
    assert logged(home.path / "after") == [old.id]


def test_a_full_disk_loses_no_archived_copy(home):
    chat = expired(home)
    done = on_full_disk(home, home.data, "cd shop; resume -l")
    assert chat.id[:8] in done.stdout
    held = (home.path / "after").rglob("*.jsonl*")
    assert {b"".join(chunks(str(path))) for path in held} == {chat.content}


@pytest.mark.parametrize("indexed", [False, True])
def test_on_a_full_or_read_only_disk_the_answer_is_still_right(home, indexed):
    Pi(home).turn("old walrus")
    if indexed:
        home.ccs()
    Pi(home).turn("new walrus")
    done = on_full_disk(home, home.cache, "ccs walrus")
    assert "in 2 sessions" in done.stdout and "cannot write the index" in done.stderr
    home.ok("chmod", "-R", "a-w", home.cache)
    assert "in 2 sessions" in home.ok(*UNPRIVILEGED, "ccs", "walrus")


@pytest.mark.slow
def test_a_locked_database_is_reported_and_hides_nothing(home):
    home.hook(locked := Opencode(home).turn("locked"))
    other = Pi(home).turn("other")
    home.ccs()
    with sqlite3.connect(locked.path, isolation_level=None) as db:
        db.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
        done = home.run("ccs", "--json")
        assert "database is locked" in done.stderr and len(json.loads(done.stdout)) == 2
        assert home.listed(other.folder) == [other.id] and locked.id in logged(other.folder)
    db.close()
    assert home.listed(other.folder) == [locked.id, other.id]


def test_a_store_that_disappears_and_returns_loses_nothing(home):
    home.hook(chat := Codex(home).turn("walrus"))
    home.ccs()
    chat.root.rename(away := home.path / "away")
    assert "is missing" in home.run("ccs").stderr
    assert home.listed(chat.folder) == []
    away.rename(chat.root)
    assert home.found("walrus") == home.listed(chat.folder) == logged(chat.folder) == [chat.id]


@pytest.mark.parametrize("damage", ["header", "cut", "pages", "tables"])
def test_a_damaged_cache_rebuilds_itself(home, damage):
    chats = [Pi(home).turn(f"walrus {n}") for n in range(20)]
    home.ccs()
    home.listed(chats[0].folder)
    for path in home.cache.glob("*.db"):
        data = path.read_bytes()
        noise = random.Random(1).randbytes(len(data))
        if damage == "tables":
            sqlite3.connect(path).executescript("DROP TABLE shelves").connection.close()
        else:
            path.write_bytes(
                {"header": noise, "cut": data[:20_000], "pages": data[:16_384] + noise}[damage]
            )
    assert len(home.found("walrus")) == len(home.listed(chats[0].folder)) == 20


def test_a_turn_that_comes_during_a_reading_and_is_taken_back_is_not_kept(home, monkeypatch):
    chat = Pi(home).turn("first")
    start, check = chat.path.read_bytes(), progress.check

    def check_then_grow(*arguments):
        checked = check(*arguments)
        chat.turn("passing")
        return checked

    root = str(chat.path.parents[1])
    (source,) = Store(AGENTS["pi"], root).sources()
    with monkeypatch.context() as patch:
        patch.setattr(progress, "check", check_then_grow)
        first = extract(source, None)
    chat.path.write_bytes(start)
    assert (first.session.prompts, extract(source, first.saved).session.prompts) == (2, 1)


def test_a_transcript_that_changes_while_it_is_read_ends_up_right(home):
    chat, stop = Pi(home).turn("first"), threading.Event()
    start = chat.path.read_bytes()

    def churn():
        while not stop.is_set():
            for _ in range(300):
                chat.turn("passing")
            chat.path.write_bytes(start)

    (writer := threading.Thread(target=churn)).start()
    try:
        for _ in range(10):
            assert "warning" not in home.run("ccs", "passing").stderr
    finally:
        stop.set()
        writer.join()
    assert home.found("passing") == [] and home.ccs()[0]["prompts"] == 1


@pytest.mark.slow
def test_a_60_mb_line_is_read_and_a_larger_one_reported_within_1_gb(home):
    chat = Claude(home).turn("first").prompt("walrus " + "é" * 30_000_000)
    chat.prompt("x" * 101_000_000).turn("last pelican")
    done = home.run(*ONE_GB, "ccs", "--json", "walrus", "pelican")
    assert json.loads(done.stdout)[0]["prompts"] == 3 and "more than 100 MB" in done.stderr
    assert "last pelican" in home.ok(*ONE_GB, "sessionlog", "export", chat.id, "--format", "md")


def grown(chat, size):
    """Repeats one turn, mostly tool output as in real transcripts, up to `size` bytes."""
    start = chat.path.stat().st_size
    chat.turn("a question " * 20, "an answer " * 100)
    for _ in range(5):
        chat.shell("cat big", "some output\n" * 800)
    turns = chat.path.read_bytes()[start:] * 100
    with chat.path.open("ab") as file:
        file.writelines([turns] * (size // len(turns)))
    return chat


@pytest.mark.slow
def test_a_5_gb_transcript_is_logged_and_searched_within_1_gb(home):
    chat = grown(Claude(home).turn("first"), 5_000_000_000).turn("last pelican")
    home.ok(*ONE_GB, "sessionlog", "hook", "claude", input=json.dumps(chat.payload()))
    assert logged(chat.folder) == [chat.id]
    for mode in ([], ["--grep"]):
        assert "last pelican" in home.ok(*ONE_GB, "ccs", *mode, "pelican", timeout=600)


@pytest.mark.slow
def test_a_500_mb_transcript_is_served_in_under_300_mb(home):
    chat = grown(Claude(home).turn("first"), 500_000_000).turn("last pelican")
    server = home.start("sessionlog", "view", chat.id, stdout=subprocess.PIPE, text=True)
    address = server.stdout.readline().strip()
    with urllib.request.urlopen(address.replace("?", "/find?q=pelican&")) as response:
        assert len(json.load(response)["hits"]) == 1
    with open(f"/proc/{server.pid}/status") as status:
        peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    assert psutil.Process(server.pid).name().startswith("python") and peak < 300_000
