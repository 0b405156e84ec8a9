import re

from playwright.sync_api import expect

from tests.support.chats import Claude, Opencode, Pi
from tests.support.home import wait_for

expect.set_options(timeout=15_000)

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
PIXEL += "+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
EDIT = {"file_path": "a.py", "old_string": "a\nb", "new_string": "a\nc\nd"}


def long_chat(home, turns=150):
    chat = Claude(home)
    for n in range(turns):
        chat.prompt(f"question {n}").shell(f"step {n}", f"output-{n}-end").reply(f"answer {n}")
    return chat


def test_calls_fold_into_runs_that_a_reply_ends(home, visit):
    chat = Claude(home).prompt("Fix **it**").think("pondering").shell("make test", "boom", True)
    chat.call("Edit", EDIT, "Edited.").reply("Halfway.").spill("the whole output").reply(
        "```python\ndef f(): 1\n```"
    )
    page = visit(chat.id)
    expect(page.locator(".run > summary b")).to_have_text(["2 tool calls", "1 tool call"])
    expect(page.locator(".prompt strong")).to_have_text("it")
    expect(page.locator(".assistant pre .k")).to_have_text("def")
    expect(page.get_by_text("make test")).to_be_hidden()
    page.click(".run.failed > summary")
    expect(page.locator(".call.failed .subject")).to_have_text("make test")
    expect(page.locator(".changes")).to_have_text("+2 -1")
    expect(page.locator(".aside .prose")).to_be_hidden()
    page.click(".changes")
    expect(page.locator(".gi")).to_have_text(["+c", "+d"])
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
    expect(page.locator(".copy")).to_have_text("Copied")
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
    expect(page.locator(".current")).to_contain_text("question 121")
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
        expect(page.locator(".current")).to_contain_text("Changes")
        page.click(".run > summary")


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
        page.click(".read")
        expect(page.locator(".current", has_text=word)).to_be_in_viewport()
        page.click("text=All sessions")


def test_a_running_session_is_followed_and_what_was_open_stays_open(home, visit):
    for chat in (Claude(home), Opencode(home)):
        page = visit(chat.prompt("go").shell("ls", "a-file").id)
        page.click(".run > summary")
        page.click(".call > summary")
        expect(page.get_by_text("a-file")).to_be_visible()
        chat.shell("pwd").reply("Finished.")
        expect(page.get_by_text("Finished.")).to_be_visible()
        expect(page.get_by_text("a-file")).to_be_visible()
        expect(page.locator(".run > summary b")).to_have_text("2 tool calls")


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


def test_enter_or_a_double_click_opens_a_terminal_that_resumes(home, visit):
    chat = Claude(home).turn("hello")
    home.fake_agent("claude")
    home.program("xterm", 'shift; "$@" >> ~/ran 2>/dev/null')
    page, ran = visit(env={"TERMINAL": "xterm"}), home.write("ran", "")
    page.dblclick(".row .title")
    wait_for(lambda: ran.read_text().count(f"RAN claude --resume {chat.id} IN {chat.cwd}") == 1)
    page.keyboard.press("Enter")
    wait_for(lambda: ran.read_text().count("RAN") == 2)


def test_the_list_filters_and_without_a_terminal_offers_the_command(home, visit):
    Claude(home).turn("one")
    chat = Pi(home).turn("two")
    page = visit()
    expect(page.locator(".row")).to_have_count(2)
    page.fill("[name=since]", "whenever")
    expect(page.locator("#summary")).to_contain_text("'whenever' is not a date")
    page.fill("[name=since]", "")
    page.select_option("[name=agent]", "pi")
    expect(page.locator(".row")).to_have_count(1)
    page.click(".resume")
    expect(page.locator("dialog code")).to_contain_text(f"pi --session {chat.id}")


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
    chat.report(chat.subagent(evil).reply(evil), evil)
    chat.prompt(
        [{"text": "x"}, {"source": {"media_type": 'image/png;base64,"><b class=evil>', "data": ""}}]
    )
    chat.add({"type": "cost-state", "totalCostUSD": 1, "modelUsage": {evil: {}}})
    home.ok("sessionlog", "export", chat.id, "-o", "out.html")

    def check(page):
        page.wait_for_load_state("networkidle")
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


def test_the_app_opens_a_window_and_ends_when_it_closes(home, serve, page):
    home.program("chromium", 'echo "$1" > ~/opened')
    serve("app", env={"DISPLAY": ":9"})
    opened = home.path / "opened"
    option, _, address = (
        wait_for(lambda: opened.exists() and opened.read_text()).strip().partition("=")
    )
    assert option == "--app"
    page.goto(address)
    page.reload()
    page.wait_for_timeout(4000)
    assert serve.process.poll() is None
    page.close(run_before_unload=True)
    assert serve.process.wait(15) == 0
