"""No everyday run does all the upkeep that a crowd of sessions or files calls for."""

import os
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from sessionlog.actions import forget, upkeep
from sessionlog.agents import AGENTS
from sessionlog.agents.reading import Reading
from sessionlog.archive import budget, keeper, restoring, settling
from sessionlog.archive import upkeep as tending
from sessionlog.index import compacting, refresher
from sessionlog.index.index import Index
from sessionlog.sessions import lookup
from sessionlog.sessions.library import Library
from tests.support.chats import Claude, Gemini, age
from tests.support.home import files_holding, held_in, lines, wait_for


def count(home, tree):
    return len([path for path in home.data.glob(f"archive/v1/*/{tree}/**/*") if path.is_file()])


def vanish(chats, days):
    for chat in chats:
        chat.content = chat.path.read_bytes()
        age(chat, days)
        chat.path.unlink()
        shutil.rmtree(chat.path.with_suffix(""), ignore_errors=True)


def hurriedly(home, urgency, closely=False):
    """A run whose budget is spent by the first session."""
    library = Library()
    roots = [(AGENTS["claude"], str(home.path / ".claude/projects"))]
    run = tending.Upkeep(library.settings, (), library.problems, budget=1)
    run.tend(roots, lambda _: closely, lambda _: urgency)


def hook_work(chat):
    library = Library()
    upkeep.keep(
        library, [AGENTS["claude"].layout.source_at(f"{chat.root}/projects", str(chat.path))]
    )


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(budget, "_EVERYDAY_LINKS", 5)
    monkeypatch.setattr(keeper, "CROWD", 8)
    monkeypatch.setattr(tending, "CROWD", 8)


@pytest.mark.parametrize("builder", [Claude, Gemini])
def test_what_has_expired_is_listed_and_found_without_being_read_again(home, monkeypatch, builder):
    chats = [builder(home).turn(f"walrus {nth}") for nth in range(3)]
    if builder is Claude:
        chats[0].subagent("survey").reply("marmalade")
    for chat in chats:
        home.hook(chat)
    before = home.ccs("walrus")
    vanish(chats, 40)
    monkeypatch.setattr(Reading, "_parse", lambda *_: pytest.fail("a copy was read"))
    library = Library()
    upkeep.briefly(library)
    list(refresher.steps(Index(library)))
    assert [s.archived for s in lookup.in_folder(library, str(chats[0].folder))] == [True] * 3
    assert all(line.startswith("sessionlog resume") for line in lines(chats[0].folder))
    after = home.ccs("walrus")
    assert after == home.ccs("walrus", "--reindex")
    assert [(s["title"], s["tokens"]) for s in after] == [(s["title"], s["tokens"]) for s in before]


def test_a_search_lists_all_that_expired_at_once_and_later_runs_drop_the_links(home):
    chats = [Claude(home).turn(f"session {nth}") for nth in range(4)]
    home.ccs()
    vanish(chats, 40)
    hurriedly(home, settling.EXPIRED)
    assert (count(home, "expired"), count(home, "linked")) == (4, 4)
    hurriedly(home, settling.EXPIRED)
    assert count(home, "linked") == 3
    assert len(home.ccs()) == 4 and count(home, "linked") == 0
    assert held_in(home, "*") == sorted(chat.content for chat in chats)


def test_a_snapshot_that_was_moved_unread_and_proves_damaged_is_made_again_from_its_link(home):
    home.hook(chat := Claude(home).turn("walrus"))
    vanish([chat], 40)
    hurriedly(home, settling.EXPIRED)
    with next(home.data.glob("archive/v1/*/expired/*/*.zst")).open("r+b") as file:
        file.seek(20)
        file.write(b"damage")
    assert home.found("walrus") == [chat.id] and held_in(home, "expired") == [chat.content]


def test_what_was_deleted_early_can_wait_for_the_trash_but_is_in_no_list_meanwhile(home):
    chats = [Claude(home).turn(f"session {nth}") for nth in range(4)]
    home.ccs()
    vanish(chats, 1)
    hurriedly(home, settling.EXPIRED)
    assert (count(home, "trash"), lookup.everything(Library())) == (1, [])
    assert len(home.trashed()) == 4


def test_another_folders_sessions_wait_their_turn(home):
    chats = [Claude(home).turn(f"session {nth}") for nth in range(4)]
    home.ccs()
    vanish(chats, 40)
    hurriedly(home, settling.NONE)
    assert (count(home, "expired"), len(home.listed(chats[0].folder))) == (1, 4)


def test_each_hook_keeps_a_share_of_its_sessions_crowd_until_it_has_all(home, small_limits):
    chat = Claude(home).turn("hello")
    for nth in range(10):
        chat.subagent(f"survey {nth}")
    hook_work(chat)
    assert count(home, "linked") == 5 and chat.path.read_bytes() in held_in(home, "saved")
    for _ in range(6):
        hook_work(chat)
    assert count(home, "saved") == 21


def test_a_hook_leaves_a_neighbours_crowd_and_a_crowd_of_neighbours_alone(home, small_limits):
    busy = Claude(home).turn("delegates")
    for nth in range(10):
        busy.subagent(f"survey {nth}")
    hook_work(Claude(home).turn("beside it"))
    crowd = [Claude(home, home.folder("other")).turn("hello") for _ in range(9)]
    hook_work(crowd[0])
    assert count(home, "linked") == 2
    for _ in range(8):
        upkeep.before_search(Library())
    assert count(home, "saved") == 2 + 21 + 8


def test_what_a_search_had_no_time_to_copy_is_copied_by_the_next(home):
    chats = [Claude(home, home.folder(f"p{nth % 4}")).turn("hello") for nth in range(1600)]
    time.sleep(1.1)  # The index then takes their shelves for unchanged.
    for _ in range(3):
        home.ccs()
    assert count(home, "saved") == len(chats) and not list(home.data.glob("archive/v1/*/backlog"))


def test_a_crowded_sessions_files_are_all_kept_as_they_grow(home, small_limits):
    chat = Claude(home).turn("hello")
    children = [chat.subagent(f"survey {nth}") for nth in range(10)]
    for turn in ("first", "second"):
        for child in children:
            child.reply(turn)
        for _ in range(6):
            hook_work(chat)
        assert {child.path.read_bytes() for child in children} < set(held_in(home, "saved"))
    assert count(home, "linked") == 21


def test_comparing_a_transcript_never_uses_up_the_time_to_mark_it_current(home):
    home.hook(chat := Claude(home).turn("hello"))
    chat.path.chmod(0o600)
    for _ in range(2):
        hurriedly(home, settling.ALL, closely=True)
    assert not list(home.data.glob("archive/v1/*/backlog"))


@pytest.mark.parametrize("then", ["a search", "a restore", "a turn"])
def test_a_link_that_waits_to_be_compared_is_not_left_behind(home, then):
    chat, _ = Claude(home).turn("walrus"), Claude(home).turn("stays on the shelf")
    home.ccs()
    vanish([chat], 40)
    time.sleep(1.1)
    hurriedly(home, settling.EXPIRED)
    if then == "a search":
        assert len(home.ccs()) == 2 and count(home, "linked") == 1
    elif then == "a restore":
        home.settings("archive = false")
        restoring.put_back(lookup.by_prefix(Library(), [chat.id])[0].source())
        assert count(home, "linked") == 1
    else:
        home.hook(chat.turn("the agent was still open"))
        assert home.trashed() == []


@pytest.mark.parametrize("is_large", [False, True])
def test_forgetting_leaves_no_scrap_and_needs_no_new_reading(home, monkeypatch, is_large):
    numbers = [f"acct{nth}" for nth in range(4_471_000_000, 4_471_008_000)]
    chat = Claude(home).turn("zanzibar", " ".join(numbers[::2]))
    other = Claude(home).turn("stays", " ".join(numbers[1::2]))
    home.ccs()
    monkeypatch.setattr(compacting, "_DONE_IN_A_MOMENT", 0 if is_large else 10**9)
    (index,) = home.cache.glob("index-*.db")
    library, inode = Library(), os.stat(index).st_ino
    forget.forget(library, lookup.by_prefix(library, [chat.id]))
    wait_for(lambda: index.exists() and os.stat(index).st_ino != inode)
    with closing(sqlite3.connect(index)) as db:
        keys = {key[1:].decode() for (key,) in db.execute("SELECT term FROM words_idx")}
        assert db.execute("SELECT id FROM sessions WHERE updated").fetchall() == [(other.id,)]
    assert keys.isdisjoint(numbers[::2]) and not files_holding("nzibar", home.cache)
    assert home.found(numbers[1], "--exact") == [other.id]


def test_a_folder_that_only_the_index_has_seen_is_still_copied(home):
    Claude(home).turn("no hook ran")
    time.sleep(1.1)  # The index then takes its shelf for unchanged.
    home.ok("sessionlog", "ids")
    home.ccs()
    assert count(home, "saved") == 1
