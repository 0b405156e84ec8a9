import re

import pytest
from playwright.sync_api import expect

from tests.support.chats import Claude
from tests.support.home import wait_for
from tests.web.browsing import long_chat, settle

# The current hit's text, if that is what lies on top at its place in the window.
SEEN = """() => {
  const [range] = CSS.highlights.get("current");
  const [box] = range?.getClientRects() ?? [];
  const top = box && document.elementFromPoint(box.left + 1, box.top + box.height / 2);
  return top?.contains(range.startContainer) ? range.toString() : "";
}"""


def find(page, text):
    page.keyboard.press("/")
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def step_through(page, count):
    seen = []
    for nth in range(1, count + 1):
        expect(page.locator("#find output")).to_have_text(f"{nth} of {count}")
        seen.append(page.wait_for_function(SEEN).json_value())
        page.keyboard.press("Enter")
    expect(page.locator("#find output")).to_have_text(f"1 of {count}")
    return seen


def test_find_reaches_what_is_folded_and_not_loaded(home, visit):
    page = visit(long_chat(home).id)
    page.keyboard.press("/")
    page.keyboard.type("OUTPUT-140-")
    page.keyboard.press("Enter")
    expect(page.locator("#find output")).to_have_text("1 of 1")
    expect(page.get_by_text("output-140-end")).to_be_in_viewport()


def test_a_search_hit_opens_on_its_message_even_in_a_subagent(home, visit):
    chat = long_chat(home).reply("the walrus")
    chat.subagent("Changes").reply("some marmalade")
    page = visit()
    for word in ("walrus", "marmalade"):
        page.fill("[name=q]", word)
        expect(page.locator(".match mark")).to_have_text(word)
        page.click(".title")
        expect(page.locator("[aria-current]", has_text=word)).to_be_in_viewport()
        page.click("text=All sessions")


def test_every_hit_is_counted_and_can_be_seen_in_sub_agents_too(home, visit):
    chat = Claude(home).prompt("😀 Walrus, walrus").think("a WALRUS")
    chat.call("Bash", {"command": "echo walrus", "description": "an unshown walrus"}, "\nwalrus")
    chat.call("Read", {"file_path": "/walrus.txt"}, "filler\n" * 300 + "wálrus")
    chat.reply("**wal**rus [x](http://walrus.example)\n\n|a|\n|-|\n|" + "w" * 400 + " walrus|")
    chat.subagent("helper").reply("the last walrus")
    page = visit(chat.id)
    page.click("#kinds [value=none]")
    find(page, "walrus")
    assert step_through(page, 10) == [
        *("Walrus", "walrus", "WALRUS", "walrus", "walrus", "walrus", "wálrus"),
        *("walrus", "walrus", "walrus"),
    ]


def test_a_hit_can_cross_colours_and_lines(home, visit):
    chat = Claude(home).prompt("go").call("Read", {"file_path": "a.go"}, "func Init() {}")
    page = visit(chat.reply("```go\nfunc Init() {}\n```\nfunc\nInit").id)
    find(page, "func Init")
    assert step_through(page, 3) == ["func Init", "func Init", "func\nInit"]


def test_what_arrives_later_is_counted(home, visit):
    page = visit((chat := Claude(home).turn("one walrus")).id)
    find(page, "walrus")
    expect(page.locator("#find output")).to_have_text("1 of 1")
    chat.reply("another walrus")
    assert step_through(page, 2) == ["walrus"] * 2


@pytest.mark.parametrize("pattern", [r"FAIL\s+github", r"^FAIL\tgit\w+"])
def test_a_patterns_hit_opens_on_it(home, visit, pattern):
    long_chat(home).shell("go test", "ok\nFAIL\tgithub.com/x")
    page = visit()
    page.select_option("[name=mode]", "regex")
    page.fill("[name=q]", pattern)
    expect(page.locator(".match")).to_be_visible()
    page.click(".title")
    assert page.wait_for_function(SEEN).json_value() == "FAIL\tgithub"


def test_a_hit_that_no_page_shows_opens_on_its_event(home, visit):
    long_chat(home).call("Bash", {"command": "make it", "description": "the walrus"})
    page = visit()
    page.fill("[name=q]", "walrus")
    expect(page.locator(".match")).to_be_visible()
    page.click(".title")
    expect(page.locator("[aria-current]", has_text="make it")).to_be_in_viewport()


def test_a_later_link_outlasts_the_search_that_led_here(home, visit):
    page = visit(long_chat(home).id)
    page.goto(f"{page.url}?find=answer+140")
    wait_for(lambda: page.evaluate(SEEN) == "answer 140")
    page.click("#outline >> text=question 20")
    settle(page)
    for address in (page.url, re.sub("#", "?find=answer+140#", page.url)):
        page.goto("about:blank")
        page.goto(address)
        settle(page)
        expect(page.locator("#pages").get_by_text("question 20")).to_be_in_viewport()


def test_the_current_hit_outlasts_escape_a_reload_and_a_visit_to_a_subagent(home, visit):
    chat = Claude(home).prompt("cafe\u0301 noir").call("Grep", {"pattern": "café noir"}, "none")
    chat.subagent("Helper").reply("more cafe noir")
    page = visit(chat.id)
    output = page.locator("#find output")
    find(page, "cafe noir")
    expect(output).to_have_text("1 of 3")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    expect(page.locator("#find input")).to_have_value("cafe noir")
    page.reload()
    expect(output).to_have_text("2 of 3")
    page.click("#find [name=next]")
    expect(output).to_have_text("3 of 3")
    page.go_back()
    expect(output).to_have_text("2 of 3")
