"""What the tests of the pages share."""

from tests.support.chats import Claude

EDIT = {"file_path": "a.py", "old_string": "a\nb", "new_string": "a\nc\nd"}


def long_chat(home, turns=150):
    chat = Claude(home)
    for n in range(turns):
        chat.prompt(f"question {n}").shell(f"step {n}", f"output-{n}-end").reply(f"answer {n}")
    return chat


def settle(page):
    """Until nothing has scrolled or grown for a while."""
    before = None
    while before != (now := page.evaluate("[scrollY, document.documentElement.scrollHeight]")):
        before = now
        page.wait_for_timeout(400)


def top_of(locator):
    return locator.bounding_box()["y"]
