import os
import shutil
import subprocess
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sessionlog.index import early_check, erasing, extract, passages, refresher, schema
from sessionlog.index.index import Index
from sessionlog.sessions.library import Library
from sessionlog.system import folders
from tests.support.builders import EVERY_AGENT
from tests.support.chats import Claude, Codex, Pi
from tests.support.home import files_holding


def contents(index):
    """All that the index holds, free of the order in which it arrived."""
    list(refresher.steps(index))
    db, held = index.db, {}
    db.execute(
        "CREATE VIRTUAL TABLE IF NOT EXISTS temp.each USING fts5vocab (main, words, instance)"
    )
    words = {}
    for word, passage in db.execute("SELECT term, doc FROM each"):
        words.setdefault(passage, []).append(word)
    for number, length in db.execute(
        "SELECT session, length FROM sessions WHERE updated"
    ).fetchall():
        own = db.execute("SELECT passage FROM passages WHERE passage >> 24 = ?", (number,))
        own = [(schema.field_of(p), index.passage(p), words.pop(p, [])) for (p,) in own]
        session = index.session(number)
        held[session.id] = session.facts(), length, sorted(own)
    return held


def test_any_sequence_of_appends_and_rewrites_equals_a_build_from_nothing(home, monkeypatch):
    monkeypatch.setattr(schema, "PASSAGE_LENGTH", 40)
    monkeypatch.setattr(extract, "_READ_AT_ONCE", 700)
    actions = st.sampled_from(
        ["turn", "turn", "fail", "rename", "cut", "edit", "overwrite", "delete", "subagent"]
    )
    words = st.lists(
        st.sampled_from(["alpha", "betaGamma", "检索", "délta"]), min_size=1, max_size=6
    )

    @settings(max_examples=40)
    @given(st.lists(st.tuples(st.integers(0, 2), actions, words, st.booleans()), max_size=14))
    def check(steps):
        for name in (".claude", ".codex", ".pi", ".cache"):
            shutil.rmtree(home.path / name, ignore_errors=True)
        chats = [builder(home).turn("start") for builder in (Claude, Codex, Pi)]
        growing, anew = Index(Library()), Index(Library())
        for nth, action, said, refreshes in steps:
            chat, text = chats[nth], " ".join(said)
            data = chat.path.read_bytes() if chat.path.exists() else b""
            {
                "turn": lambda c=chat, t=text: c.turn(t, t),
                "fail": lambda c=chat, t=text: c.shell(t, t, True),
                "rename": lambda c=chat, t=text: c.rename(t),
                "cut": lambda c=chat, d=data: c.path.write_bytes(d[: len(d) * 3 // 4]),
                "edit": lambda c=chat, d=data: c.path.write_bytes(d.replace(b"alpha", b"omega!")),
                "overwrite": lambda c=chat, d=data: c.path.write_bytes(
                    d.replace(b"alpha", b"omega")
                ),
                "delete": lambda c=chat: c.path.unlink(missing_ok=True),
                "subagent": lambda t=text: chats[0].subagent(t).reply(t),
            }[action]()
            if refreshes:
                list(refresher.steps(growing))
        anew.in_memory = True
        assert contents(growing) == contents(anew)
        growing.close()

    home.settings("archive = false")
    check()


@pytest.mark.parametrize("builder", EVERY_AGENT)
def test_a_shelf_that_is_not_listed_again_still_shows_every_change(home, monkeypatch, builder):
    monkeypatch.setattr(folders, "COARSEST_TICK", 10_000_000)
    chat, index = builder(home).turn("first"), Index(Library())
    edits = [
        lambda: chat.turn("walrus"),
        lambda: chat.rename("walrus"),
        lambda: builder(home).turn("x"),
    ]
    if builder is Claude:
        child = chat.subagent("survey")
        edits += [
            lambda: child.reply("more"),
            lambda: shutil.copy(child.path, child.path.with_name("agent-b.jsonl")),
        ]
    for change in edits:
        for _ in range(3):
            time.sleep(0.02)
            before = contents(index)
        assert index.db.execute("SELECT min(stamp != 0) FROM shelves WHERE digest").fetchone() == (
            1,
        )
        change()
        assert contents(index) != before


def test_what_another_process_found_unchanged_hides_no_change(home):
    chats = [Claude(home, home.folder(name)).turn("first") for name in ("one", "two")]
    for _ in range(2):  # The first run links the files, and times that are too fresh go unused.
        home.ccs()
        time.sleep(1.1)
    home.ccs()
    early_check.start()
    assert set(early_check.take_confirmed()) == {str(c.path.parent) for c in chats}
    chats[0].turn("walrus")
    assert home.found("walrus") == [chats[0].id]


def test_a_rewrite_of_the_same_size_and_time_is_noticed(home):
    chat = Pi(home).turn("x" * 9000).turn("walrus").turn("x" * 9000)
    assert home.found("walrus") == [chat.id]
    before = chat.path.stat()
    chat.path.write_bytes(chat.path.read_bytes().replace(b"walrus", b"parrot"))
    os.utime(chat.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (home.found("parrot"), home.found("walrus")) == ([chat.id], [])


@pytest.mark.slow
def test_parallel_first_runs_on_all_cores_agree(home):
    chats = [Pi(home).turn(f"walrus {n}").shell("cat", "x" * 6_000_000) for n in range(20)]
    runs = [
        home.start("ccs", "walrus", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        for _ in range(4)
    ]
    outputs = {run.communicate()[0] for run in runs}
    assert len(outputs) == 1 and f"in {len(chats)} sessions".encode() in outputs.pop()


@pytest.mark.parametrize("in_place", [True, False])
def test_a_word_that_is_edited_out_leaves_no_trace_once_it_can_be_erased(
    home, monkeypatch, in_place
):
    """An SQLite before 3.42 cannot erase in place, and does it with the next `forget`."""
    monkeypatch.setattr(
        passages, "_ERASES_IN_PLACE", in_place := in_place and passages._ERASES_IN_PLACE
    )
    chat, other, index = Codex(home).turn("first", "zanzibar"), Pi(home).turn("x"), Index(Library())
    for nth in range(3):
        list(refresher.steps(index))
        chat.turn("more", f"turn{nth}")
    chat.path.write_bytes(chat.path.read_bytes().replace(b"zanzibar", b"removed"))
    list(refresher.steps(index))
    if not in_place:
        assert files_holding("nzibar", home.cache)
        erasing.erase([("pi", other.id)])
    assert not files_holding("nzibar", home.cache)


def test_many_sessions_that_go_together_leave_no_trace_either(home):
    chats = [Pi(home).turn(f"zanzibar {nth}") for nth in range(40)]
    assert len(home.found("zanzibar")) == 40
    for chat in chats:
        chat.path.unlink()
    assert home.found("zanzibar") == files_holding("nzibar", home.cache) == []
