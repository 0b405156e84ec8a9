import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.chats import Claude, Codex, expired
from tests.support.home import Home, logged


@pytest.mark.parametrize("damage", ["noise", "pages", "cut", "emptied", "removed"])
@pytest.mark.parametrize("met_by_hook", [False, True])
def test_a_damaged_ledger_falls_back_to_its_last_good_copy_and_says_so(home, damage, met_by_hook):
    kept, forgotten = Claude(home).turn("kept"), Codex(home).turn("forgotten")
    home.hook(kept)
    home.ok("sessionlog", "forget", forgotten.id)
    data = (ledger := home.data / "ledger.db").read_bytes()
    noise = random.Random(1).randbytes(len(data))
    ledger.unlink()
    if damage != "removed":
        broken = {"noise": noise, "pages": data[:4096] + noise, "cut": data[:6000], "emptied": b""}
        ledger.write_bytes(broken[damage])
    if met_by_hook:
        home.hook(kept.turn("more"))
    done = home.run("resume", "-l", cwd=kept.folder)
    assert "the ledger was damaged; its last good copy" in done.stderr
    assert home.found() == logged(kept.folder) == [kept.id]
    assert home.run("ccs").stderr == "" and "damaged" in home.run("sessionlog", "doctor").stdout


def test_with_no_good_copy_logging_goes_on_and_says_what_was_lost(home):
    home.write(home.data / "ledger.db", "not a database" * 100)
    home.hook(chat := Claude(home).turn("hello"))
    assert logged(chat.folder) == [chat.id] and "no good copy" in home.run("ccs").stderr
    assert [p.read_text()[:5] for p in home.data.glob("ledger.db.damaged-*")] == ["not a"]


def test_a_newer_releases_ledger_is_refused_untouched(home):
    home.hook(Claude(home).turn("hello"))
    with closing(sqlite3.connect(ledger := home.data / "ledger.db")) as db:
        db.execute("PRAGMA user_version = 999")
    before = ledger.read_bytes()
    assert "newer sessionlog" in home.run("ccs").stderr and ledger.read_bytes() == before


@pytest.mark.parametrize("original_stays", [False, True])
def test_stores_and_folders_follow_a_home_that_was_copied(home, original_stays):
    alice = Home(home.path / "alice")
    alice.ok("sessionlog", "install")
    old = expired(alice)
    work = Claude(alice, root=alice.path / ".claude-work").turn("second account")
    gone = Claude(alice).turn("deleted")
    for chat in (work, gone):
        alice.hook(chat)
    gone.path.unlink()
    alice.ccs()
    home.ok("cp", "-a", alice.path, home.path / "bob")
    if not original_stays:
        shutil.rmtree(alice.path)
    before = sorted(alice.path.rglob("*"))
    bob = Home(home.path / "bob")
    bob.fake_agent("claude", "CLAUDE_CONFIG_DIR")
    shop = bob.path / "shop"
    assert {session["cwd"] for session in bob.ccs()} == {str(shop)}
    assert bob.listed(shop) == logged(shop) == [old.id, work.id]
    assert f"IN {shop} CLAUDE_CONFIG_DIR=unset" in bob.ok("sessionlog", "resume", old.id)
    assert f"={bob.path}/.claude-work" in bob.ok("sessionlog", "resume", work.id)
    bob.ok("sessionlog", "restore", "--all")
    assert len(list(bob.path.glob(".claude/projects/*/*.jsonl"))) == 2
    bob.ok("sessionlog", "uninstall")
    assert not (bob.path / ".claude/settings.json").exists()
    assert sorted(alice.path.rglob("*")) == before
