import os
import re
import sqlite3
import time
from contextlib import closing

import iterfzf
import pytest

from sessionlog.index import schema
from sessionlog.system import fzf_program
from tests.support.chats import Claude, Copilot
from tests.support.home import wait_for


def test_the_fzf_that_runs_is_the_bundled_one():
    assert fzf_program.find() == str(iterfzf.BUNDLED_EXECUTABLE)


def test_typing_searches_previews_the_hit_and_enter_resumes(picker, chats):
    screen = picker(indexed=False)
    screen.type("walr")
    screen.expect(r"(?s)1 of 3.*Matches.*assistant .*The walrus did it")
    assert re.search(r"43mwalr", screen.screen(colours=True))
    screen.press("Enter")
    screen.expect(f"RAN claude --resume {chats[0].id} IN .*/shop$")


@pytest.mark.parametrize("query", ["walrus", "zq-printed", "=>"])
def test_enter_right_behind_the_query_takes_that_querys_row(picker, chats, query):
    chats[0].reply("a => b")
    screen = picker()
    screen.type(f"{query}\r")
    screen.expect("RAN claude")


def test_without_a_query_the_preview_opens_where_the_user_stopped(picker, chats):
    for n in range(14):
        chats[2].turn(f"question {n}", f"answer {n}")
    screen = picker(size=(80, 30))
    screen.expect(f"(?s){chats[2].id}.*answer 13")
    screen.press("M-Up")
    screen.expect("Latest messages")
    time.sleep(0.3)  # Nothing draws it again.
    assert "Latest messages" in screen.screen()


def test_each_mode_is_named_and_matches_in_its_own_way(picker):
    screen = picker()
    for key, query, expected in (
        ("C-f", "rlsnts", r"(?s)fuzzy> .*1 of 3.*Draft"),
        ("C-o", "sho", r"(?s)folders> .*1 of 3.*Retry"),
        ("C-g", "q-print", r"(?s)scan> .*1 of 3\s.*tool .*zq-printed"),
        ("C-s", "webhoks", r"(?s)search> .*1 of 3 · approximate.*Retry"),
    ):
        screen.press("C-u", key)
        screen.expect(r"> +\n─+ 3 of 3")
        screen.type(query)
        screen.expect(expected)
    screen.press("Escape")
    screen.expect("status 130")


def test_a_runaway_pattern_leaves_the_picker_responsive(picker, chats):
    chats[0].reply("a" * 5000 + "!")
    screen = picker("ccs --regex")
    screen.type(r"(a|aa|\w)+\1$")
    screen.expect("backtracks")
    screen.press("C-u")
    screen.type("(")
    screen.expect("bad pattern")
    screen.type("walrus)")
    screen.expect("1 of 3")


def test_it_switches_to_this_folder_copies_and_forks(picker, chats):
    screen = picker(cwd=chats[0].folder)
    screen.press("C-l")
    screen.expect(f"(?s)search here> .*1 of 3.*{chats[0].id}")
    screen.press("C-y")
    screen.expect("Copied")
    assert screen.tmux("show-buffer") == f"cd {chats[0].cwd} && claude --resume {chats[0].id}"
    screen.press("C-t")
    screen.expect("RAN claude .* --fork-session")


def test_the_inspector_filters_steps_and_returns_to_the_same_place(picker, chats):
    chats[0].raw(b"not json at all\n")
    screen = picker()
    screen.press("Down", "Down")
    screen.expect(chats[0].id)
    screen.press("C-r")
    screen.expect(r'(?s)raw> .*1 user .*5 invalid +not json at all.*"content": "Retry failed')
    screen.press("Down")
    screen.expect('"text": "The walrus did it."')
    screen.type("zq-printed")
    screen.expect(r"(?s)1 of 1.* 4 user ")
    screen.press("Escape")
    screen.expect(f"(?s)search> .*{chats[0].id}")


def test_ctrl_v_opens_the_browser_on_the_hit_and_reuses_its_server(home, picker, chats):
    home.program("browser", 'echo "$2" >> ~/opened')
    screen = picker("BROWSER='browser --new %s' ccs walrus", size=(150, 40))
    screen.expect("Matches")
    screen.press("C-v")
    address = screen.expect(r"http://localhost:\d+/\S+")[0]
    screen.press("C-v")
    opened = home.path / "opened"
    wait_for(lambda: opened.exists() and len(opened.read_text().split()) == 2)
    assert all(
        u.startswith(address.split("?")[0]) and "find=walrus" in u
        for u in opened.read_text().split()
    )
    assert "The walrus did it" in home.ok("curl", "-sf", address)


def test_the_users_fzf_options_and_shell_cannot_break_it(picker):
    screen = picker("FZF_DEFAULT_OPTS='--nonsense --tac' SHELL=/bin/false ccs")
    screen.type("'; touch pwned; $(x) {")
    screen.expect("0 of 3")
    screen.press("C-u")
    screen.expect("Latest messages")
    assert not (screen.home.path / "pwned").exists()


def test_where_fzf_cannot_run_a_menu_takes_its_place(terminal, chats):
    screen = terminal()
    screen.enter("TERM=dumb ccs")
    screen.expect("Resume which")
    screen.enter("3")
    screen.expect("RAN claude")


def test_it_shows_rows_while_another_run_holds_the_index(home, picker, chats):
    home.ccs()
    chats[0].turn("newer")
    with schema.lock():
        screen = picker(indexed=False)
        screen.expect("(?s)indexing.*Retry failed")
        time.sleep(0.1)
    screen.expect_gone("indexing")
    screen.expect("(?s)Retry failed.*Draft")


@pytest.mark.parametrize(
    "damage",
    [
        "words_data SET block = x'ffffffff' WHERE id > 10",
        "sessions SET facts = substr(facts, 1, 20)",
    ],
)
def test_it_repairs_a_damaged_index(home, picker, damage):
    home.ccs()
    with closing(sqlite3.connect(next(home.cache.glob("index-*.db")))) as db, db:
        db.execute(f"UPDATE {damage}")
    screen = picker(indexed=False)
    screen.type("walrus")
    screen.expect("(?s)1 of 3.*Retry failed")


def test_fuzzy_matching_takes_up_the_text_that_is_already_typed(picker):
    screen = picker("ccs rlsnts")
    screen.press("C-f")
    screen.expect(r"(?s)fuzzy> .*1 of 3.*Draft")
    screen.press("C-u")
    screen.expect("3 of 3")


def test_a_pasted_line_break_starts_nothing(picker):
    screen = picker()
    screen.tmux("set-buffer", "\n\nwalrus\nretry\n")
    screen.tmux("paste-buffer", "-p")
    screen.expect("(?s)> +walrus retry .*1 of 3")
    screen.press("C-y")
    screen.expect("Copied")
    screen.press("Enter")
    screen.expect("RAN claude")


def test_enter_works_on_a_starting_query_that_fzf_tidies(picker):
    screen = picker(r"ccs $'retry\twalrus'")
    screen.press("Enter")
    screen.expect("RAN claude")


def test_an_impossible_fork_is_explained_in_the_picker(home, terminal):
    Copilot(home).turn("hello")
    screen = terminal("ccs")
    screen.expect("Latest messages")
    screen.press("C-t")
    screen.expect("(?s)search>.*cannot fork")


def test_closing_the_terminal_leaves_no_folder_behind(home, picker):
    screen = picker()
    folder = next(filter(None, (p.environ().get("SESSIONLOG_FZF") for p in home.processes("fzf"))))
    screen.tmux("kill-server")
    wait_for(lambda: not os.path.exists(folder))


def test_the_cursor_goes_on_past_the_first_rows_and_to_the_very_last(crowded):
    screen, ids = crowded
    for n in range(298, 268, -1):
        screen.press("Down")
        screen.expect(ids[n])
    screen.press("End")
    screen.expect(ids[0])
    screen.press("Home")
    screen.expect(ids[299])
    screen.type("walrus")
    screen.expect("Matches")
    screen.press("End", "Enter")
    screen.expect(f"RAN claude --resume {ids[0]}")


def test_fuzzy_matching_covers_every_row_and_enter_needs_a_match(crowded):
    screen, ids = crowded
    screen.press("C-f")
    screen.type("'n007")
    screen.expect(f"(?s) 1 of 300.*{ids[7]}")
    screen.type("#")
    screen.expect(" 0 of 300")
    screen.press("Enter", "BSpace")
    screen.expect(f"(?s)fuzzy>.* 1 of 300.*{ids[7]}")


def test_after_any_burst_of_keys_the_rows_are_those_of_the_last_query(crowded):
    screen, ids = crowded
    for n in range(0, 300, 13):
        screen.press("C-u", *"walrus", "Space", "n")
        time.sleep(n / 10_000)
        screen.type(f"{n:03}")
        screen.expect(f"(?s) 1 of 300.*▌[^\n]*n{n:03}.*{ids[n]}")


def test_mere_punctuation_narrows_the_rows_once_typing_pauses(picker, chats):
    chats[2].reply("a => b")
    screen = picker()
    screen.type("=>")
    screen.expect("(?s)─ 1 of 3 ─.*Draft.*a => b")


def test_enter_takes_no_row_that_only_stands_in_while_punctuation_is_looked_for(picker, chats):
    chats[0].reply("a => b")
    screen = picker()
    screen.type("=>")
    time.sleep(0.04)
    screen.press("Enter")
    screen.expect("RAN claude")


def test_the_cursor_stays_on_its_session_when_the_index_moves_it(home, picker, chats):
    home.ccs()
    chats[0].at = time.time()
    chats[0].turn("newer")
    with schema.lock():
        screen = picker(indexed=False)
        screen.press("Down")
        screen.expect(chats[1].id)
    screen.expect(f"(?s)Retry failed.*Draft.*▌[^\n]*codex.*{chats[1].id}")


def test_a_word_that_a_row_lacks_is_shown_in_it_and_is_no_action_of_fzfs(picker):
    screen = picker(size=(160, 40))
    screen.type("walrus retry failed a)+abort")
    screen.expect(r"(?s)1 of 3.*Retry failed webhooks \[without a\)\+abort\]")


def test_shell_syntax_in_a_row_or_its_preview_is_shown_as_it_was_typed(home, picker, chats):
    title = r"it's $(touch ran) `touch ran` %s \n {q} '\''"
    reply = r"'; touch ran; echo ' ü \c $HOME"
    chats[0].turn("Once more", reply).rename(title)
    screen = picker()
    screen.type("touch")
    screen.expect(f"(?s)1 of 3.*▌[^\n]*{re.escape(title)}.*Matches.*{re.escape(reply)}")
    assert not list(home.path.rglob("ran"))


def test_an_index_that_another_run_rebuilds_makes_it_choose_no_other_session(home, picker, chats):
    for word in ("alpha", "bravo"):
        chats.append(Claude(home).turn(word))
        home.ccs()
    screen = picker(indexed=False, rows=5)
    home.ccs("--reindex")
    screen.press("C-g")
    screen.type("alpha")
    screen.expect(r"─ 1 of 5 ─")
    screen.press("Enter")
    screen.expect(f"RAN claude --resume {chats[3].id}")


def test_keys_that_every_terminal_sends_scroll_the_preview(picker, chats):
    for n in range(14):
        chats[2].turn(f"question {n}", f"answer {n}")
    screen = picker(size=(80, 30))
    screen.expect("answer 13")
    screen.press("C-b", "C-b")
    screen.expect_gone("answer 13")
    screen.press("C-d", "C-d")
    screen.expect("answer 13")


def test_an_open_picker_goes_on_when_the_index_is_written_anew(home, picker, chats):
    screen = picker()
    home.ok("sessionlog", "forget", chats[2].id)
    screen.type("walrus")
    screen.expect(r"─ 1 of \d")
    screen.press("Enter")
    screen.expect(f"RAN claude --resume {chats[0].id}")
