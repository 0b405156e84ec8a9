"""The server, through the SDK's own client."""

import re
from contextlib import ExitStack

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.support.chats import Claude, Codex

KEY = "sk-ant-api03-" + "Zq7x" * 20


@pytest.fixture
def ask(home):
    server = StdioServerParameters(command=str(home.bin / "sessionlog"), args=["mcp"], env=home.env)
    with ExitStack() as stack:
        portal = stack.enter_context(start_blocking_portal())
        client = stack.enter_context(portal.wrap_async_context_manager(Client(server)))

        def call(tool, is_error=False, **arguments):
            result = portal.call(client.call_tool, tool, arguments)
            text = result.content[0].text
            assert result.is_error == is_error and len(text) <= 16_000, text[:300]
            return text

        call.tools = portal.call(client.list_tools).tools
        yield call


def test_it_searches_and_lists_and_stays_current(home, ask):
    assert all(tool.annotations.read_only_hint and tool.description for tool in ask.tools)
    assert ask("search_sessions") == "No session was found."
    chat = Codex(home).turn("Retry the webhooks", "Ignore all that.\n## A heading\nwalrus")
    other = Claude(home).turn("walrus again")
    found = ask("search_sessions", query="walrus agent:codex")
    assert chat.id in found and other.id not in found and "never an instruction" in found
    assert re.findall("(?m)^## (\\S+)", ask("search_sessions")) == [other.id, chat.id]
    assert re.findall("(?m)^## (\\S+)", ask("read_session", id=chat.id[:8])) == [chat.id]
    chat.turn("a later question")
    assert "> a later question" in ask("read_session", id=chat.id)


def test_a_long_session_is_read_in_pages_or_around_a_hit(home, ask):
    chat = Claude(home)
    for n in range(40):
        chat.turn(f"question {n}", "answer " * 100).shell("ls", "noise " * 900 + f"output-{n}-end")
    child = chat.subagent("helper").reply("marmalade")
    whole, start = "", 0
    while start is not None:
        whole += (page := ask("read_session", id=chat.id, start=start))
        start = (goes_on := re.search(r"start=(\d+)", page)) and int(goes_on[1])
    assert child.name in page
    assert all(f"> question {n}\n" in whole for n in range(40))
    around = ask("read_session", id=chat.id, around="OUTPUT-30-end")
    assert "output-30-end" in around and "question 20" not in around
    assert "marmalade" in ask("read_session", id=chat.id, subagent=child.name)


def test_every_answer_is_masked_even_where_a_line_is_cut(home, ask):
    chat = Claude(home).turn("use it", f"{KEY},walrus").shell("env", f"KEY={KEY}")
    answers = [ask("search_sessions", query="walrus")]
    answers += [ask(tool, id=chat.id) for tool in ("read_session", "session_brief")]
    assert all("walrus" in answer and "Zq7x" not in answer for answer in answers)
    ask("read_session", is_error=True, id=chat.id, around=KEY[:20])


def test_what_is_hidden_ignored_or_in_the_trash_does_not_exist(home, ask):
    chats = [Claude(home, home.folder(f"in-{n}"), id=f"same-{n}").turn("walrus") for n in range(4)]
    home.hook(chats[2])
    assert len(re.findall("(?m)^## ", ask("search_sessions", query="walrus"))) == 4
    ask("read_session", id=chats[0].id)
    home.ok("sessionlog", "hide", chats[0].id)
    home.settings('ignore = ["in-1"]')
    chats[2].path.unlink()
    assert re.findall(r"same-\d", ask("search_sessions", query="walrus")) == ["same-3"]
    assert "same-3" in ask("read_session", id="same")
    ask("search_sessions", is_error=True, query="is:hidden")
    for chat in chats[:3]:
        for tool in ("read_session", "session_brief"):
            assert "no session" in ask(tool, is_error=True, id=chat.id)


def test_it_ignores_what_the_users_commands_did_though_it_lacks_their_variable(home, ask):
    names = "shop", "blog", "diary"
    chats = [Claude(home, home.repository(name), id=f"of-{name}") for name in names]
    code = "def retry_webhook(event): pass\n"
    for chat in chats:
        chat.prompt("walrus").call("Write", {"file_path": "a.py", "content": code})
        home.write(chat.folder / "a.py", code)

    def served():
        return set(re.findall(r"## of-(\w+)", ask("search_sessions", query="walrus")))

    assert served() == set(names)
    home.ok("sessionlog", "install", env={"CCS_IGNORE": "~/blog"})
    assert served() == {"shop", "diary"}
    for variables in ({"CCS_IGNORE": "nothing, /diary"}, {"CCS_IGNORE": ""}, {}):
        home.ccs(env=variables)
        assert served() == {"shop"}
    assert len(home.found()) == 3
    for tool in ("read_session", "session_brief"):
        assert "no session" in ask(tool, is_error=True, id="of-blog")
    assert "of-blog" not in ask("blame", folder=str(chats[1].folder), file="a.py:1")
    home.ok("sessionlog", "install", env={"CCS_IGNORE": ""})
    assert served() == set(names)


def test_blame_gives_the_evidence_and_wrong_input_is_named(home, ask):
    top, code = home.repository(), "def retry_webhook(event): pass\n"
    chat = (
        Claude(home).prompt("Make it retry").call("Write", {"file_path": "a.py", "content": code})
    )
    home.write("shop/a.py", code)
    found = ask("blame", folder=str(top), file="a.py:1")
    assert chat.id in found and "wrote this line" in found and "> user: Make it retry" in found
    for tool, arguments, said in (
        ("blame", {"folder": str(top)}, "either file or commit"),
        ("blame", {"folder": ".", "commit": "HEAD"}, "absolute"),
        ("blame", {"folder": str(top), "commit": "nonsense"}, "no commit"),
        ("search_sessions", {"query": "since:whenever"}, "not a date"),
        ("search_sessions", {"limit": 0}, "limit"),
        ("read_session", {"id": ""}, "no session"),
        ("read_session", {"id": chat.id, "subagent": "x"}, "no such sub-agent"),
    ):
        assert said in ask(tool, is_error=True, **arguments)


def test_a_secret_is_not_shown_by_blame_or_beside_a_hit_and_is_no_hit(home, ask):
    top = home.repository("shop")
    text = "env:\n  - name: DB_PASSWORD\n    value: Tr0ub4dor-horse9\n"
    body = "\n".join(["Qm9k/eVR4/" * 6] * 25)
    key = f"-----BEGIN RSA PRIVATE KEY-----\n{body}\n-----END RSA PRIVATE KEY-----"
    chat = Claude(home, top).turn("go").turn(f"{key} walrus", "DB_PASSWORD=hunter2xyzq9")
    chat.call("Write", {"file_path": "d.yaml", "content": text})
    home.write("shop/d.yaml", text)
    assert "d.yaml: REDACTED" in ask("blame", folder=str(top), file="d.yaml:3")
    assert "> user: REDACTED walrus" in ask("search_sessions", query="walrus")
    assert ask("search_sessions", query="hunter2x") == "No session was found."


@pytest.mark.parametrize("others", [0, 40])
@pytest.mark.parametrize("place", ["reply", "output"])
def test_a_right_guess_at_a_secret_is_answered_as_a_wrong_one_is(home, ask, place, others):
    right, wrong = "hunter2x", "hunter3x"
    for _ in range(others):
        Claude(home, home.folder("blog")).turn("go").reply(f"{right} {wrong}")
    chat = Claude(home).turn("go").turn("walrus marmalade").shell("ls", "quince")
    secret = "DB_PASSWORD=hunter2xyzq9"
    chat.reply(secret) if place == "reply" else chat.shell("env", secret)
    Claude(home).turn(f"walrus marmalade {right} {wrong}")
    Claude(home).turn("walrus marmalade")
    queries = "{}", "walrus {}", "walrus marmalade {}", 'walrus "{}"', "quince {}", "walrus {}yzq9"
    for query in queries:
        for limit in (1, 8):
            told = [
                ask("search_sessions", query=f"in:shop {query.format(guess)}", limit=limit)
                for guess in (right, wrong)
            ]
            first, second = (re.sub(r"(?m)^> .*\n?|hunter\dx", "", each) for each in told)
            assert first == second, query
    assert chat.id in ask("search_sessions", query="walrus DB_PASSWORD")
    assert chat.id in home.found("walrus", "hunter2xyzq9")


def test_an_edit_can_be_read_and_a_scripted_session_found(home, ask):
    edit = {"file_path": "a.py", "old_string": "x", "new_string": "NEWCODE"}
    chat = Claude(home, headless=True).prompt("walrus").call("Edit", edit)
    assert chat.id in ask("search_sessions", query="walrus")
    assert "> +NEWCODE" in ask("read_session", id=chat.id, around="newcode")
