from playwright.sync_api import expect

from tests.support.chats import Claude, Opencode
from tests.web.browsing import long_chat, settle, top_of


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


def test_an_update_keeps_the_output_the_selection_and_the_place(home, visit):
    chat = long_chat(home, 12).shell("make", "a long output\n" * 8 + "the selected line")
    page = visit(chat.id)
    page.keyboard.press("End")
    page.locator(".run > summary").last.click()
    page.locator(".call > summary").last.click()
    (output := page.get_by_text("the selected line")).select_text()
    settle(page)
    top = top_of(output)
    chat.shell("pwd").reply("more\n\n" * 50 + "Finished.")
    expect(page.get_by_text("Finished.")).to_be_attached()
    settle(page)
    assert page.evaluate("getSelection().toString()").endswith("the selected line")
    assert abs(top_of(output) - top) < 2


def test_the_end_is_followed_only_by_a_reader_who_went_there(home, visit):
    page = visit((chat := long_chat(home, 30)).id)
    page.keyboard.press("End")
    chat.reply("more\n\n" * 50 + "First.")
    expect(page.get_by_text("First.")).to_be_in_viewport()
    page.mouse.wheel(0, -200)
    settle(page)
    chat.reply("more\n\n" * 50 + "Second.")
    expect(page.get_by_text("Second.")).to_be_attached()
    expect(page.get_by_text("Second.")).not_to_be_in_viewport()


def test_an_open_call_gets_its_result(home, visit):
    chat = Claude(home).prompt("go").shell("sleep 9", "it woke up")
    *earlier, result = chat.path.read_bytes().splitlines(keepends=True)
    chat.path.write_bytes(b"".join(earlier))
    page = visit(chat.id)
    page.click(".run > summary")
    page.click(".call > summary")
    expect(page.get_by_text("No result was recorded.")).to_be_visible()
    chat.raw(result)
    expect(page.get_by_text("it woke up")).to_be_visible()


def test_a_sub_agent_shows_while_its_parent_is_silent(home, visit):
    chat = Claude(home).prompt("go")
    child = chat.subagent("Survey")
    content = child.path.read_bytes()
    child.path.unlink()
    page = visit(chat.id)
    expect(page.locator(".totals")).to_contain_text("input")
    child.raw(content)
    page.click(".children a")
    child.reply("marmalade")
    expect(page.get_by_text("marmalade")).to_be_visible()


def test_idle_pages_are_not_filled_again(home, visit):
    first, *others = [Claude(home).turn(f"session {n}").id for n in range(6)]
    page = visit(first)
    for id in others:
        page.context.new_page().goto(page.url.replace(first, id))
    page.wait_for_timeout(2500)
    answers = []
    page.context.on("response", lambda response: answers.append(response.status))
    page.wait_for_timeout(3000)
    assert set(answers) == {204}


def test_the_end_is_still_followed_after_a_reload(home, visit):
    page = visit((chat := long_chat(home, 30)).id)
    page.keyboard.press("End")
    settle(page)
    page.reload()
    settle(page)
    chat.reply("more\n\n" * 50 + "Finished.")
    expect(page.get_by_text("Finished.")).to_be_in_viewport()


def test_a_link_to_a_prompt_works_twice_and_a_filter_keeps_the_place(home, visit):
    page = visit(long_chat(home).id)
    for _ in range(2):
        page.mouse.wheel(0, 2000)
        settle(page)
        page.locator("#outline a").nth(90).click()
        expect(page.locator("main").get_by_text("question 90")).to_be_in_viewport()
    for _ in range(2):
        page.get_by_label("Prompts").first.click()
        settle(page)
        expect(page.get_by_text("answer 90")).to_be_in_viewport()
