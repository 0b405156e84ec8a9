import re

import pytest
from playwright.sync_api import expect

from tests.support.chats import Claude, Pi
from tests.web.browsing import EDIT, long_chat, settle, top_of

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
PIXEL += "+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def test_calls_fold_into_runs_that_a_reply_ends(home, visit):
    chat = Claude(home).prompt("Fix **it**").think("pondering").shell("make test", "boom", True)
    chat.call("Edit", EDIT, "Edited.").reply("Halfway.").spill("the whole output").reply(
        "```python\ndef f(): 1\n```"
    )
    page = visit(chat.id)
    expect(page.locator(".run > summary b")).to_have_text(["2 tool calls", "1 tool call"])
    expect(page.locator(".prompt .typed")).to_have_text("Fix **it**")
    expect(page.locator(".assistant pre .k")).to_have_text("def")
    expect(page.get_by_text("make test")).to_be_hidden()
    page.click(".run.failed > summary")
    expect(page.locator(".call.failed .subject")).to_have_text("make test")
    expect(page.locator(".changes")).to_have_text("+2 -1")
    expect(page.locator(".aside .prose")).to_be_hidden()
    page.click(".changes")
    expect(page.locator(".gi")).to_have_text("+c\n+d")
    expect(page.get_by_text("boom")).to_have_count(0)
    page.get_by_text("1 tool call").click()
    page.get_by_text("make everything").click()
    expect(page.get_by_text("the whole output")).to_be_visible()
    expect(page.locator(".usage")).to_contain_text("output 120")


def test_the_header_has_the_cost_and_the_command_to_copy(home, visit):
    chat = Pi(home).turn("hello")
    page = visit(chat.id)
    page.get_by_text("$0.25", exact=True).click()
    expect(page.locator(".cost table")).to_contain_text("sonnet")
    page.click(".copy")
    expect(page.locator("#header .copy")).to_have_text("Copied")
    assert (
        page.evaluate("navigator.clipboard.readText()")
        == f"cd {chat.cwd} && pi --session {chat.id}"
    )
    assert "token" not in page.url


def test_filters_hide_events_and_the_messages_that_they_empty(home, visit):
    page = visit(Claude(home).prompt("go").shell("ls").call("Edit", EDIT).reply("Done.").id)
    expect(page.locator("#tools li")).to_have_text(["Bash1", "Edit1"])
    page.uncheck("#tools [value=Bash]")
    expect(page.locator(".block.tools")).to_be_visible()
    page.click("#tools [value=none]")
    page.uncheck("#kinds [value=reply]")
    expect(page.locator(".block:visible")).to_have_count(1)
    page.click("#kinds [value=all]")
    expect(page.get_by_text("Done.")).to_be_visible()


def test_an_event_has_its_raw_record_and_a_link_that_loads_its_page(home, visit):
    page = visit(long_chat(home).id)
    page.locator(".raw").first.click()
    expect(page.locator(".record")).to_contain_text('"content": "question 0"')
    page.click("#outline >> text=question 120")
    target = page.locator(".event", has_text="question 120")
    expect(target).to_be_in_viewport()
    page.reload()
    expect(target).to_be_in_viewport()
    page.keyboard.press("j")
    expect(page.locator("[aria-current]")).to_contain_text("question 121")
    page.keyboard.press("End")
    expect(page.get_by_text("answer 149")).to_be_in_viewport()


def test_a_subagent_is_one_click_from_its_call_its_report_and_the_pane(home, visit):
    chat = Claude(home).prompt("delegate")
    chat.report(chat.subagent("Changes").reply("marmalade"), "All surveyed")
    page = visit(chat.id)
    expect(page.locator(".notification")).to_contain_text("All surveyed")
    expect(page.locator(".block.prompt")).to_have_count(1)
    for link in (".children a", ".notification .child", "#agents a"):
        page.click(link)
        expect(page.get_by_text("marmalade")).to_be_visible()
        expect(page.locator(".block.prompt")).to_have_count(0)
        page.click(".back")
        expect(page.locator("[aria-current]")).to_contain_text("Changes")
        page.click(".run > summary")


def test_images_show_and_interruptions_compactions_and_branches_are_marked(home, visit):
    chat = Claude(home).prompt(
        [{"type": "image", "source": {"media_type": "image/png", "data": PIXEL}}]
    )
    fork_point = chat.reply("Seen.").leaf
    chat.prompt("withdrawn").prompt("[Request interrupted by user]").leaf = fork_point
    chat.turn("instead").entry("system", subtype="compact_boundary")
    page = visit(chat.id)
    expect(page.locator(".prompt img")).to_have_js_property("naturalWidth", 1)
    expect(page.locator(".prompt.abandoned")).to_contain_text("withdrawn")
    expect(page.locator(".note b")).to_have_text(["Interrupted", "Conversation compacted"])


def test_hostile_text_stays_text_in_every_field_of_the_pages_and_the_export(home, visit):
    evil = (
        '"></script></title><img class=evil src=x onerror=alert(1)>{{7*7}} '
        "[a](javascript:alert(1)) ![b](http://example.invalid/c.png) <javascript:alert(1)>\n"
        '```"><b class=evil>\n<i class=evil>\n```'
    )
    chat = (
        Claude(home, home.folder("<b class=evil>"), branch=evil)
        .turn(evil, evil)
        .think(evil)
        .rename(evil)
    )
    chat.call(evil, {"file_path": evil, evil: evil}, evil, True).shell(evil, evil).prompt(
        evil, isMeta=True
    )
    chat.call("Write", {"file_path": evil, "content": evil})
    chat.shell("git commit -m x", f"[main 1234567] {evil}")
    chat.report(chat.subagent(evil).reply(evil), evil)
    chat.prompt(
        [{"text": "x"}, {"source": {"media_type": 'image/png;base64,"><b class=evil>', "data": ""}}]
    )
    chat.add({"type": "cost-state", "totalCostUSD": 1, "modelUsage": {evil: {}}})
    home.ok("sessionlog", "export", chat.id, "-o", "out.html")

    def check(page):
        settle(page)
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        page.evaluate("document.querySelectorAll('.raw').forEach(button => button.click())")
        page.wait_for_timeout(500)
        expect(page.locator("body")).to_contain_text("onerror=alert(1)>{{7*7}}")
        expect(page.locator(".evil, [href^=javascript], img:not([src^=data])")).to_have_count(0)

    check(page := visit())
    page.fill("[name=q]", "onerror")
    expect(page.locator(".match").first).to_be_visible()
    check(page)
    page.goto(re.sub(r"/\?.*", f"/{chat.id}", page.url))
    check(page)
    page.click(".to-changes")
    check(page)
    page.go_back()
    page.click("#agents a")
    check(page)
    page.goto((home.path / "out.html").as_uri())
    check(page)
    page.click("#kinds [value=none]")
    expect(page.locator(".block.prompt:visible")).to_have_count(0)


def test_a_narrow_dark_window_fits(home, visit):
    page = visit(Claude(home).turn("x" * 500, "```\n" + "y" * 500 + "\n```").id)
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.click("#show-pane")
    expect(page.locator("#kinds")).to_be_visible()


@pytest.mark.parametrize(
    "typed", ["rm *.pyc *.log", "# not a heading\n    __init__.py \\d `x` <b>"]
)
def test_what_a_person_typed_is_shown_as_typed(home, visit, typed):
    chat = Claude(home).turn(typed, "**bold**")
    page = visit(chat.id)
    assert page.inner_text(".prompt .typed") == typed
    expect(page.locator(".assistant strong")).to_have_text("bold")
    assert f"```text\n{typed}\n```" in home.ok("sessionlog", "export", chat.id, "--format", "md")


def test_filtering_to_a_tool_shows_its_calls_and_one_that_comes_later_stays_off(home, visit):
    chat = Claude(home).prompt("go").shell("ls").call("Edit", EDIT).shell("pwd").reply("Done.")
    page = visit(chat.id)
    page.click("#tools [value=none]")
    page.check("#tools [value=Edit]")
    expect(page.locator(".tools summary:visible")).to_have_text([re.compile(r"Edit\s+a.py")])
    chat.call("Grep", {"pattern": "later"}).reply("Finished.")
    expect(page.get_by_text("Finished.")).to_be_visible()
    expect(page.locator("#tools [value=Grep]")).not_to_be_checked()
    expect(page.locator(".tools:visible")).to_have_count(1)
    page.click("#tools [value=all]")
    expect(page.locator(".tools summary:visible b")).to_have_text(["3 tool calls", "1 tool call"])


def test_a_double_click_opens_a_raw_record_once(home, visit):
    page = visit(Claude(home).turn("hello").id)
    page.locator(".raw").first.dblclick()
    expect(page.locator(".record")).to_contain_text(["hello"])
    expect(page.locator(".record")).to_have_count(1)


def test_back_and_reload_return_to_the_place_with_what_was_open(home, visit):
    page = visit(long_chat(home).id)
    page.click("#outline >> text=question 100")
    page.locator(".prompt:has-text('question 101') + .tools .run > summary").click()
    page.get_by_text("step 101").first.click()
    page.mouse.wheel(0, 130)
    output = page.get_by_text("output-101-end")
    expect(output).to_be_in_viewport()
    settle(page)
    top = top_of(output)
    for leave in (
        page.reload,
        lambda: page.click("#all-sessions"),
        lambda: page.click("#outline >> text=question 99"),
    ):
        leave()
        if leave != page.reload:
            settle(page)
            page.go_back()
        expect(output).to_be_in_viewport()
        settle(page)
        assert abs(top_of(output) - top) < 2, leave


def test_at_420_px_find_paths_and_titles_stay_usable(home, visit):
    title = "Rewrite the billing exporter so that it streams its rows instead of buffering them"
    child = Claude(home).turn(title).subagent("helper")
    child.call("Edit", EDIT | {"file_path": "/deep" * 20 + "/the_name.py"})
    page = visit()
    page.set_viewport_size({"width": 420, "height": 700})
    assert page.locator(".title").bounding_box()["height"] > 30
    page.click(".title")
    page.click("#show-pane")
    page.click("#agents a")
    assert page.locator("#find input").bounding_box()["width"] > 200
    page.click(".run > summary")
    assert page.locator(".call .subject").evaluate("path => path.scrollWidth <= path.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") <= 420


def test_the_transcript_is_a_few_tabs_away_and_so_is_the_pane(home, visit):
    page = visit(long_chat(home, 60).id)
    stops = []
    while not page.evaluate("!!document.activeElement.closest('#pages')"):
        page.keyboard.press("Tab")
        stops.append(page.evaluate("document.activeElement.id"))
    assert len(stops) < 15 and "show-pane" in stops
    page.press("#show-pane", "Enter")
    expect(page.locator("#pane")).to_be_focused()


CONTRAST = """element => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
    .map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, c, nth) => sum + c * [0.2126, 0.7152, 0.0722][nth], 0.05);
  let opacity = 1;
  for (let at = element; at; at = at.parentElement) opacity *= getComputedStyle(at).opacity;
  const a = light(getComputedStyle(element).color);
  const b = light(getComputedStyle(element.closest(".block")).backgroundColor);
  return opacity * Math.max(a / b, b / a);
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_an_events_buttons_have_contrast(home, visit, scheme):
    page = visit(Claude(home).turn("hello").id)
    page.emulate_media(color_scheme=scheme)
    for button in page.locator(".prompt .actions *").all():
        assert button.evaluate(CONTRAST) >= 4.5


def test_the_header_resumes_and_exports(home, visit):
    key = "sk-ant-api03-" + "Ab1" * 10
    home.settings('[launch]\nclaude = "KEY=zzsecret claude"')
    page = visit((chat := Claude(home).turn(f"use {key}")).id)
    page.click("#header .resume")
    expect(page.locator("#by-hand .command")).to_contain_text(f"claude --resume {chat.id}")
    page.keyboard.press("Escape")
    page.click("#header .export")
    with page.expect_download() as download:
        page.click("#menu >> text=HTML")
    exported = download.value.path().read_text()
    assert "use REDACTED" in exported and "zzsecret" not in exported
    assert download.value.suggested_filename == f"claude-{chat.id}.html"
