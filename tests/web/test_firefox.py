"""The main paths, in a second browser."""

import time

from tests.support.chats import Claude
from tests.support.firefox import ENTER, Firefox
from tests.web.browsing import EDIT, long_chat

HIT = "[...CSS.highlights.get('current')][0]"


def test_searching_reading_finding_following_and_changes(home, serve, tool):
    chat = long_chat(home).call("Edit", EDIT).reply("the walrus and another walrus")
    Claude(home).turn("unrelated")
    address, token = serve()
    browser = Firefox(home, tool("firefox-esr"))

    def sees(text):
        browser.expect(f"{HIT}?.toString() == '{text}'")
        browser.expect(f"Math.abs({HIT}.getBoundingClientRect().top - innerHeight / 2) < 400")

    browser.ask("Navigate", url=f"{address}/?token={token}")
    browser.type("[name=q]", "walrus")
    browser.click("#rows:not([inert]) .row:has(.match) .title")
    browser.expect("document.querySelector('#find output')?.value == '1 of 2'")
    sees("walrus")
    browser.value("document.querySelector('#find input').value = ''")
    browser.type("#find input", f"output-70-end{ENTER}")
    sees("output-70-end")
    time.sleep(0.5)
    top = browser.value(f"{HIT}.getBoundingClientRect().top")
    browser.ask("Refresh")
    output = "[...document.querySelectorAll('code')].find(e => e.textContent == 'output-70-end')"
    browser.expect(f"Math.abs({output}?.getBoundingClientRect().top - {top}) < 3")
    chat.turn("a later question")
    browser.expect("document.querySelector('#outline').textContent.includes('a later question')")
    browser.ask("Navigate", url=f"{address}/{chat.id}/changes")
    browser.expect("document.querySelector('.file .gi').textContent == '+c\\n+d'")
    browser.click("#all-sessions")
    browser.expect("document.querySelector('[name=q]')?.value == 'walrus'")
