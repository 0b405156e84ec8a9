import re
import time

import pytest
from playwright.sync_api import expect

from tests.support.chats import Claude, Pi
from tests.support.home import wait_for
from tests.web.browsing import settle, top_of


@pytest.fixture
def with_terminal(home, visit):
    """The page, and what gives the agents that its terminal has run."""
    for program in ("claude", "pi"):
        home.fake_agent(program)
    home.program("xterm", 'shift; "$@" >> ~/ran 2>/dev/null')
    ran = home.write("ran", "")
    return lambda: (visit(env={"TERMINAL": "xterm"}), lambda: re.findall("RAN .*", ran.read_text()))


def many(home, count=160):
    return [Claude(home).turn(f"walrus number {n}") for n in range(count)][::-1]


def focused(page):
    return page.evaluate("document.activeElement.dataset.session")


def test_no_key_acts_on_the_rows_of_an_earlier_query(home, with_terminal):
    wanted, _ = Claude(home).prompt("first").shell("git", "index.lock"), Pi(home).turn("newest")
    page, ran = with_terminal()
    page.select_option("[name=mode]", "grep")
    expect(page.locator("#summary")).to_contain_text("2 sessions")
    held = []
    page.route("**/sessions?q=index*", lambda route: held.append(route))
    page.fill("[name=q]", "index.lock")
    for key in ("Enter", "Enter", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#summary")).to_have_text("Searching…")
    page.wait_for_timeout(1000)
    page.unroute_all()
    page.fill("[name=q]", "index.loc")
    page.keyboard.press("Enter")
    expect(page.locator(".row")).to_have_count(1)
    assert held and ran() == [] and focused(page) == wanted.id


def test_enter_twice_or_held_starts_one_agent(home, with_terminal):
    chat = Claude(home).turn("hello")
    page, ran = with_terminal()
    page.focus(".row")
    for _ in range(6):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    expect(page.locator("#notice")).to_have_text("Opened in a terminal.")
    page.keyboard.press("Enter")
    page.wait_for_timeout(2000)
    assert ran() == [f"RAN claude --resume {chat.id} IN {chat.cwd}"]


def test_a_terminal_that_fails_gives_a_command_that_works(home, visit, terminal):
    home.fake_agent("claude")
    home.program("broken", "exit 1")
    chat = Claude(home, home.path / "gone").turn("hello")
    page = visit(env={"TERMINAL": "broken"})
    page.click(".resume")
    expect(command := page.locator("#by-hand .command code")).to_be_visible()
    screen = terminal(size=(200, 30))
    screen.enter(command.inner_text())
    screen.expect("continue here")
    screen.enter("h")
    screen.expect(f"RAN claude --resume {chat.id}")


def test_it_stays_true_without_moving_and_more_repeats_no_row(home, visit):
    chats = many(home)
    page = visit()
    (row := page.locator(f"[data-session='{chats[50].id}']")).focus()
    settle(page)
    top = top_of(row)
    new = [Pi(home).turn(f"new {n}") for n in range(3)]
    chats[10].path.unlink()
    expect(page.locator("#summary")).to_contain_text("162 sessions")
    assert abs(top_of(row) - top) < 2 and focused(page) == chats[50].id
    page.click("#more")
    expect(page.locator(".row")).to_have_count(162)
    listed = page.eval_on_selector_all(".row", "rows => rows.map((row) => row.dataset.session)")
    assert listed == [chat.id for chat in (*new[::-1], *chats) if chat is not chats[10]]


def test_the_arrows_go_on_and_keep_the_row_below_the_header(home, visit):
    chats = many(home, 105)
    page = visit()
    page.focus(f"[data-session='{chats[99].id}']")
    page.keyboard.press("ArrowDown")
    wait_for(lambda: focused(page) == chats[100].id)
    for _ in range(20):
        page.keyboard.press("ArrowUp")
    header = page.locator("#search").bounding_box()
    assert top_of(page.locator(".row:focus")) >= header["y"] + header["height"]


def test_back_reload_and_all_sessions_return_to_the_place_and_a_new_query_to_the_top(home, visit):
    many(home)
    page = visit()
    page.fill("[name=q]", "walrus")
    expect(page.locator(".match").first).to_be_visible()
    page.click("#more")
    (row := page.locator(".row").nth(130)).scroll_into_view_if_needed()
    settle(page)
    top, title = top_of(row), row.locator(".title").inner_text()
    for way_back in (page.go_back, lambda: page.click("#all-sessions"), page.reload):
        if way_back != page.reload:
            row.locator(".title").click()
            expect(page.locator("h1")).to_have_text(title)
        way_back()
        expect(row.locator(".title")).to_have_text(title)
        settle(page)
        assert abs(top_of(row) - top) < 2 and page.input_value("[name=q]") == "walrus"
    page.fill("[name=q]", "number")
    expect(page.locator(".row")).to_have_count(100)
    assert page.evaluate("scrollY") == 0


def test_each_trouble_says_what_happened_and_what_to_do(home, visit, serve):
    page = visit()
    expect(page.locator(".explanation")).to_contain_text("No sessions yet")
    Claude(home).turn("hello")
    page.fill("[name=q]", "zzznothing")
    expect(page.locator(".explanation")).to_contain_text("No session matches")
    page.click("text=Clear the search")
    expect(page.locator(".row")).to_have_count(1)
    for field, text, said in (("until", "whenever", "is not a date"), ("q", "is:late", "none of")):
        page.fill(f"[name={field}]", text)
        expect(page.locator("#trouble")).to_contain_text(said)
        expect(page.locator("[aria-invalid]")).to_have_attribute("name", field)
        page.fill(f"[name={field}]", "")
        expect(page.locator("[aria-invalid], #trouble:visible")).to_have_count(0)
    serve.process.kill()
    page.route("**/sessions?*", lambda route: route.abort())  # Another test can take its port.
    expect(page.locator("#trouble")).to_contain_text("The server has stopped. Start it again")


def test_selecting_a_word_starts_nothing(home, with_terminal):
    Claude(home).turn("hello there")
    page, ran = with_terminal()
    page.dblclick(".row .agent")
    box = page.locator(".title").bounding_box()
    page.mouse.move(box["x"] + 1, box["y"] + 8)
    page.mouse.down()
    page.mouse.move(box["x"] + 35, box["y"] + 8, steps=3)
    page.mouse.up()
    page.wait_for_timeout(1000)
    assert page.evaluate("getSelection().toString()") and ran() == []
    expect(page.locator(".row")).to_be_visible()


def test_rows_are_grouped_by_day_and_have_the_pickers_marks_and_actions(home, with_terminal):
    Pi(home, at=1_700_000_000).turn("long ago")
    chat = Claude(home, at=time.time() - 5).turn("just now")
    page, ran = with_terminal()
    expect(page.locator(".day")).to_have_text(["Today", "Tuesday, 14 November 2023"])
    page.locator(".actions-menu").last.click()
    page.click("#menu >> text=Pin")
    expect(page.locator(".day")).to_have_text(["Pinned", "Today"])
    expect(page.locator(".state")).to_have_text("★ pinned")
    row = page.locator(f"[data-session='{chat.id}']")
    row.press("n")
    page.keyboard.type("A happy name")
    page.keyboard.press("Enter")
    expect(row.locator(".title")).to_have_text("A happy name")
    row.press("e")
    with page.expect_download() as download:
        page.click("#menu >> text=Markdown")
    assert download.value.path().read_text().startswith("# A happy name")
    row.press("a")
    page.click("#menu >> text=pi")
    expect(page.locator("#notice")).to_have_text("Opened in a terminal.")
    assert "RAN pi @" in wait_for(ran)[0]
    row.press("h")
    expect(page.locator(".row")).to_have_count(1)
    assert home.found("is:hidden") == [chat.id]


def test_a_row_that_goes_to_the_top_does_not_take_the_view_along(home, visit):
    chats = many(home, 90)
    page = visit()
    row, neighbour = (page.locator(f".row[data-session='{chats[n].id}']") for n in (60, 61))
    row.hover()
    row.focus()
    settle(page)
    top = top_of(neighbour)
    chats[60].turn("once more")
    expect(page.locator(".row").first).to_have_attribute("data-session", chats[60].id)
    assert abs(top_of(neighbour) - top) <= neighbour.bounding_box()["height"] + 2


def test_two_rows_can_be_resumed_one_right_after_the_other(home, with_terminal):
    many(home, 2)
    page, ran = with_terminal()
    page.locator(".row").first.focus()
    for key in ("Enter", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    wait_for(lambda: len(set(ran())) == 2)
