"""No everyday run does all the upkeep that a crowd of sessions or files calls for."""

import os
import shutil

import pytest

from sessionlog.actions import upkeep
from sessionlog.agents import AGENTS
from sessionlog.agents.reading import Reading
from sessionlog.archive import budget, keeper, settling
from sessionlog.archive import upkeep as tending
from sessionlog.index import refresher
from sessionlog.index.index import Index
from sessionlog.sessions import lookup
from sessionlog.sessions.library import Library
from tests.support.chats import Claude, Gemini, age
from tests.support.home import held_in, lines


def count(home, tree):
    return len([path for path in home.data.glob(f"archive/v1/*/{tree}/**/*") if path.is_file()])


def vanish(chats, days):
    for chat in chats:
        chat.content = chat.path.read_bytes()
        age(chat, days)
        chat.path.unlink()
        shutil.rmtree(chat.path.with_suffix(""), ignore_errors=True)


def hurriedly(home, urgency):
    """A run whose budget is spent by the first session."""
    library = Library()
    roots = [(AGENTS["claude"], str(home.path / ".claude/projects"))]
    run = tending.Upkeep(library.settings, (), library.problems, budget=1)
    run.tend(roots, lambda _: False, lambda _: urgency)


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


def test_forgetting_one_session_leaves_the_rest_of_the_index_as_it_lies(home):
    words = " ".join(f"word{nth}" for nth in range(20_000))
    chat, _ = Claude(home).turn("zanzibar"), Claude(home).turn("stays", words)
    home.ccs()
    (index,) = home.cache.glob("index-*.db")
    before, inode = index.read_bytes(), os.stat(index).st_ino
    home.ok("sessionlog", "forget", chat.id)
    after = index.read_bytes()
    assert (len(after), os.stat(index).st_ino) == (len(before), inode)
    assert b"nzibar" in before and b"nzibar" not in after
