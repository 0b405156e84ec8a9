"""Narrowing the picker's rows, marking them, and its menu."""

import socket
import time
from functools import partial

import pytest

from tests.support.chats import Claude
from tests.support.home import lines


def socket_of_fzf(home):
    folder = next(home.processes("fzf")).environ()["SESSIONLOG_FZF"]
    return f"{folder}/fzf.sock"


def tell_fzf(path, actions):
    request = f"POST / HTTP/1.1\r\nContent-Length: {len(actions)}\r\n\r\n{actions}"
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        connection.sendall(request.encode())
        connection.recv(1000)


def test_a_shells_keys_edit_the_query(picker):
    screen = picker()
    screen.type("two three")
    screen.press("C-a", *"one", "Space", "C-e", "C-w", *"four")
    screen.expect("search> one two four")
    screen.press("C-u")
    screen.expect("search> +\n")


def test_one_key_steps_through_this_folder_this_repository_and_all(home, picker, chats):
    home.repository()
    Claude(home, home.folder("shop/api")).turn("below")
    screen = picker(rows=4, cwd=chats[0].folder)
    for expected in ("search here> .*─ 1 of 4", "search repo> .*─ 2 of 4", "search> .*─ 4 of 4"):
        screen.press("C-l")
        screen.expect(f"(?s){expected}")


def test_filters_narrow_as_they_are_typed_and_a_wrong_one_says_so(picker):
    screen = picker("ccs agent:pi")
    screen.expect("(?s)search> agent:pi.*─ 1 of 3.*Draft")
    screen.press("C-u")
    screen.type("agent:cursive")
    screen.expect("─ 3 of 3 · agent: 'cursive' is none of claude")
    screen.press("C-u", "C-f")
    screen.type("in:shop e")
    screen.expect("(?s)fuzzy>.*─ 1 of 3.*Retry")


def test_enter_right_behind_a_fuzzy_query_takes_its_match(crowded):
    screen, ids = crowded
    screen.press("C-f")
    screen.expect("fuzzy>")
    screen.type("'n007\r")
    screen.expect(f"RAN claude --resume {ids[7]}")


def test_a_query_select_all_and_one_action_hide_rows_that_were_never_on_the_screen(home, crowded):
    screen, ids = crowded
    screen.type("n1")
    screen.expect("─ 100 of 300")
    screen.press("BTab", "C-x")
    screen.expect("100 sessions")
    screen.press("h")
    screen.expect(r"(?s)─ 0 of 200 · \+100 with is:hidden.*Hid 100 sessions")
    assert set(home.found("is:hidden", "-n", "0")) == set(ids[100:200])


def test_marks_outlast_a_query_and_the_menu_acts_on_them_alone(home, picker, chats):
    screen = picker()
    screen.press("Down", "Tab")
    screen.expect("(?s)1 marked.*✓[^\n]*codex")
    screen.type("walrus")
    screen.expect("1 of 3")
    screen.press("Tab", "C-x")
    screen.expect("(?s)2 sessions.*Pin")
    screen.press("p")
    screen.expect("(?s)★ Retry.*Pinned 2 sessions")
    assert set(home.found("is:pinned")) == {chats[0].id, chats[1].id}


def test_the_menu_names_exports_copies_and_forks_the_row_under_the_cursor(home, picker, chats):
    home.hook(chats[0])
    screen = picker("ccs walrus")

    def choose(key):
        screen.press("C-x")
        screen.expect("Export as Markdown")
        screen.press(key)

    choose("n")
    screen.expect("Its name")
    screen.enter("Hooks {again}")
    screen.expect("▌[^\n]*Hooks {again}")
    assert "Hooks" in lines(chats[0].folder)[0]
    choose("m")
    name = screen.expect(r"Wrote (\S+\.md) ")[1]
    assert "The walrus did it." in (home.path / name).read_text()
    choose("c")
    screen.expect("Copied")
    assert screen.tmux("show-buffer").endswith(chats[0].id)
    choose("Escape")
    screen.expect("search> walrus")
    choose("f")
    screen.expect(f"RAN claude --resume {chats[0].id} --fork-session")


def test_select_all_leaves_out_the_rows_that_lack_a_word(home, picker):
    junk = [Claude(home).turn("reply exactly okay").id for _ in range(2)]
    Claude(home).turn("reply exactly as the spec says")
    screen = picker("ccs reply exactly okay", rows=6)
    screen.press("BTab")
    screen.expect("(?s)3 of 6 · 2 marked.*Left out 1 that lack a word")
    screen.type(" agent:gemini")
    screen.expect("─ 0 of 6")
    screen.press("C-x")
    screen.expect("2 sessions")
    screen.press("h")
    screen.expect("Hid 2")
    assert set(home.found("is:hidden")) == set(junk)


def test_the_menu_marks_a_session_as_it_is_now(home, picker, chats):
    screen = picker("ccs walrus")
    screen.expect_gone("indexing")
    chats[0].turn("since the picker opened").rename("Theirs")
    screen.press("C-x")
    screen.expect("Hide")
    screen.press("n")
    screen.expect("Its name")
    screen.enter("Ours")
    screen.expect("Its title is now Ours")
    screen.press("C-x")
    screen.expect("Hide")
    screen.press("h")
    screen.expect("Hid 1")
    assert [session["title"] for session in home.ccs("is:hidden")] == ["Ours"]


@pytest.mark.parametrize("mode", ["C-s", "C-f"])
def test_the_cursor_follows_a_session_that_is_pinned(crowded, mode):
    screen, ids = crowded
    screen.press(mode)
    time.sleep(0.3)
    screen.press("Down", "Down", "Down", "C-x")
    screen.expect("(?s)n296.*Pin")
    screen.press("p")
    screen.expect("▌[^\n]*★ walrus n296")
    screen.press("Enter")
    screen.expect(f"RAN claude --resume {ids[296]}")


def test_after_any_burst_of_fuzzy_keys_the_rows_are_those_of_the_last_filter(picker):
    screen = picker()
    screen.press("C-f")
    for n in range(12):
        agent = ("codex", "claude")[n % 2]
        screen.type("agent:pi rls")
        time.sleep(n / 300)
        screen.press("C-u")
        screen.type(f"agent:{agent}")
        screen.expect(f"─ 1 of 3 ─[^\n]*\n▌ +\\d+h {agent}[^\n]*\n *\n")
        screen.press("C-u")


def test_keys_are_still_taken_after_fzf_has_fallen_behind_with_its_searches(home, picker):
    screen = picker()
    screen.press("C-f")
    screen.expect("fuzzy>")
    tell = partial(tell_fzf, socket_of_fzf(home))
    for round in range(8):
        for n in range(90):  # As a busy machine has it: each search ends while fzf runs a command.
            tell(f"search({n})+execute-silent(true)")
        screen.type(str(round))
        screen.expect(f"fuzzy> \\d*{round} ")
    screen.press("C-u", *"rlsnts")
    screen.expect("(?s)fuzzy> rlsnts.*─ 1 of 3.*Draft")


def test_a_fuzzy_query_is_matched_though_fzf_does_not_tell_that_its_rows_have_loaded(home, picker):
    screen = picker()
    screen.press("C-f")
    screen.expect("fuzzy>")
    tell_fzf(socket_of_fzf(home), "unbind(load)+change-query(agent:pi,claude rlsnts)")
    screen.expect("─ 1 of 3 ─[^\n]*\n▌[^\n]*Draft[^\n]*\n *\n")


def test_text_that_the_shell_quoted_for_a_scan_is_no_filter(picker, chats):
    chats[0].reply("agent:pi walrus")
    picker("ccs --grep 'agent:pi walrus'").expect("(?s)─ 1 of 3.*Retry")
