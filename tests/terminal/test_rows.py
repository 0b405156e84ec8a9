"""How the picker's rows and preview read."""

import re

import pytest

from sessionlog.text.columns import width
from tests.support.chats import Claude


def rows_of(screen):
    return [row for row in screen.screen().splitlines() if re.match(r". +(✓ +)?\d+h ", row)]


@pytest.mark.parametrize(("columns", "start"), [(80, 33), (120, 37), (200, 37)])
def test_titles_start_early_and_line_up_whatever_their_marks(home, picker, chats, columns, start):
    chats[2].folder.rmdir()
    home.ok("sessionlog", "pin", chats[2].id)
    screen = picker(size=(columns, 30))
    screen.expect("(?s)pi +blog +★∅ Draft.*codex.*claude +shop +Retry failed")
    titles = zip(rows_of(screen), ("Draft", "全文", "Retry"), strict=True)
    assert {width(row[: row.index(title)]) for row, title in titles} == {start}


def test_facts_come_only_after_a_whole_title(home, picker, chats):
    title = "Make the exporter stream its rows " * 2
    chats.append(Claude(home).turn(title.strip()))
    screen = picker(rows=4, size=(150, 30))
    screen.expect(rf"Retry failed webhooks +{chats[0].id[:8]} +\d+ tokens +1 prompt +main")
    screen.expect(rf"{title} +1 prompt +main")
    screen.tmux("resize-window", "-x", "80")
    screen.expect("Make the exporter[^\n]*…")
    assert not any("prompt" in row for row in rows_of(screen))


def test_rows_with_the_same_title_show_their_last_prompt(home, picker):
    for last in ("now the tests", "now the docs"):
        Claude(home).turn("Port the parser").turn(last)
    screen = picker(rows=5)
    screen.expect("(?s)Port the parser › now the docs.*Port the parser › now the tests")


def test_the_preview_stands_at_the_side_where_there_is_room_and_can_be_hidden(picker, chats):
    screen = picker(size=(200, 30))
    screen.expect(f"of 3[^\n]*│ pi · {chats[2].id}")
    screen.press("F2")
    screen.expect_gone("Latest messages")
    screen.press("C-_")
    screen.expect("│ ── Latest messages")
    screen.tmux("resize-window", "-x", "120")
    screen.expect(f"^pi · {chats[2].id}")


def test_the_cursor_goes_past_the_first_rows_without_a_preview(crowded):
    screen, _ = crowded
    screen.press("F2")
    screen.expect_gone("Latest messages")
    for n in range(298, 268, -1):
        screen.press("Down")
        screen.expect(f"▌[^\n]*n{n}")


def test_the_preview_renders_markdown_and_lists_the_files_changed(home):
    chat = Claude(home).turn("Go", "## Plan\n- call `retry()` **twice**\n```py\nx = a**b**c\n```")
    chat.call("Write", {"file_path": f"{chat.cwd}/src/a.py", "content": "x"})
    chat.call("Read", {"file_path": f"{chat.cwd}/src/b.py"})
    shown = home.ok("sessionlog", "preview", chat.id)
    assert "  Plan\n  • call retry() twice\n  │ x = a**b**c\n" in shown
    assert shown.endswith("── 1 file changed ──\n  src/a.py\n")


def test_the_help_explains_keys_and_marks_and_a_question_mark_can_still_be_typed(picker):
    screen = picker(size=(80, 50))
    screen.type("?")
    screen.expect("(?s)Ctrl-X +pin, name.*★ +pinned.*∅ +its folder is missing.*agent:codex")
    screen.press("Escape")
    screen.expect("search> +\n")
    screen.type("why?")
    screen.expect(r"search> why\?")


def test_with_no_browser_the_address_gets_a_whole_line(home, picker):
    screen = picker("SESSIONLOG_NO_BROWSER=1 ccs walrus", size=(160, 40))
    screen.expect("Matches")
    screen.press("C-v")
    address = screen.expect(r"^http://localhost:\d+/\S+")[0]
    assert "The walrus did it" in home.ok("curl", "-sf", address)


def test_a_narrow_row_shows_the_part_of_the_last_prompt_that_differs(home, picker):
    for word in ("again", "still"):
        Claude(home).turn("Reply with exactly the word: ok").turn(
            f"Reply with exactly the word: {word}"
        )
    picker(rows=5, size=(80, 30)).expect("(?s)› …still.*› …again")
