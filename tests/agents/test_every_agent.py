import json
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sessionlog.agents import AGENTS
from sessionlog.agents.reading import Reading
from sessionlog.sessions.stores import Store
from tests.support.builders import EVERY_AGENT, IN_FILES
from tests.support.chats import Claude, Codex, Cursor, Gemini, Pi, Qwen
from tests.support.home import logged
from tests.support.more_chats import Crush


@pytest.mark.parametrize("builder", EVERY_AGENT)
def test_a_session_is_described_searched_and_logged(home, builder):
    chat = builder(home).prompt("Fix the\nflaky login").shell("make walrus", "no such target", True)
    chat.reply("It is a pelican problem.").turn("Thanks")
    home.hook(chat)
    (session,) = home.ccs()
    tokens = session.pop("tokens")
    assert session.pop("started") < session.pop("updated") or builder is Cursor
    assert chat.id in " ".join(session.pop("command"))
    assert {key: session[key] for key in ("agent", "id", "title", "cwd", "prompts", "state")} == {
        "agent": chat.agent,
        "id": chat.id,
        "title": "Fix the flaky login",
        "cwd": chat.cwd,
        "prompts": 2,
        "state": "ready",
    }
    calls = 3 if builder is Claude else 2
    spent = {"input": 10 * calls, "output": 20 * calls, "cache_read": 30 * calls, "cache_write": 0}
    assert tokens == (None if builder in (Cursor, Crush) else spent)
    for word in ("walrus", "pelican", "target"):
        assert home.found(word) == home.found("--grep", word) == [chat.id]
    assert logged(chat.folder) == home.listed(chat.folder) == [chat.id]


@pytest.mark.parametrize("builder", EVERY_AGENT)
def test_a_rename_and_a_new_turn_are_noticed(home, builder):
    chat = builder(home).turn("first")
    home.ccs()
    chat.rename("A better name")
    assert home.ccs()[0]["title"] == "A better name"
    chat.turn("second aardvark")
    assert [session["prompts"] for session in home.ccs("aardvark")] == [2]


@pytest.mark.parametrize("builder", EVERY_AGENT)
def test_a_session_without_a_prompt_is_no_row_and_no_line(home, builder):
    chat = builder(home)
    home.hook(chat)
    assert home.ccs("--all") == logged(chat.folder) == []


@pytest.mark.parametrize("builder", IN_FILES)
def test_broken_records_cost_only_themselves(home, builder):
    chat = builder(home).prompt("one")
    whole = chat.path.read_bytes()
    chat.raw(b"\0" * 50).prompt("two \ud83d lone").raw(b'{"torn": {"a": {}, "b": "x').prompt(
        "three"
    )
    chat.raw(b"\xff\xfe\n[1]\n" + b"[" * 100_000 + b'\n{"type": "from the future"}\n')
    chat.prompt("four\u2028more").path.write_bytes(chat.path.read_bytes()[:-1])
    chat.prompt("five").raw(whole[:30])
    (session,) = home.ccs("lone")
    assert (session["prompts"], session["matches"][0]["text"]) == (5, "two \ufffd lone")


@pytest.mark.parametrize("builder", IN_FILES)
def test_a_half_written_line_is_read_once_it_is_whole(home, builder):
    chat = builder(home).turn("one").prompt("giraffe")
    whole = chat.path.read_bytes()
    cut = whole.index(b"}", whole.rindex(b"giraffe")) + 1  # Just after an object that is whole.
    chat.path.write_bytes(whole[:cut])
    assert home.ccs()[0]["prompts"] == 1
    chat.raw(whole[cut:])
    assert home.ccs("giraffe")[0]["prompts"] == 2


@pytest.mark.parametrize(
    ("builder", "variable"),
    [
        (Claude, "CLAUDE_CONFIG_DIR"),
        (Codex, "CODEX_HOME"),
        (Pi, "PI_CODING_AGENT_DIR"),
        (Cursor, "CURSOR_CONFIG_DIR"),
        (Qwen, "QWEN_HOME"),
    ],
)
def test_a_session_resumes_under_the_root_that_owns_it(home, builder, variable):
    other = home.write("other/settings.json", "{}").parent
    usual, moved = builder(home).turn("usual"), builder(home, root=other).turn("moved")
    home.fake_agent(AGENTS[usual.agent].program, variable)
    env = {variable: str(other)}
    assert f"{variable}=unset" in home.ok("sessionlog", "resume", usual.id, env=env)
    home.hook(moved, env=env)
    assert f"{variable}={other}" in home.ok("sessionlog", "resume", moved.id)


def test_geminis_variable_stands_for_the_home_folder(home):
    chat = Gemini(home, root=home.path / "other/.gemini").turn("moved")
    home.fake_agent("gemini", "GEMINI_CLI_HOME")
    home.hook(chat)
    assert f"GEMINI_CLI_HOME={home.path}/other\n" in home.ok("sessionlog", "resume", chat.id)


def test_extra_roots_come_from_the_settings_and_the_projects_variable(home):
    usual, work = Claude(home).turn("usual"), Claude(home, root=home.path / "work").turn("work")
    assert home.found(env={"CCS_SESSIONS_DIR": str(work.root / "projects")}) == [work.id]
    assert home.found() == [usual.id]
    home.settings('[roots]\nclaude = ["~/work"]')
    assert home.found() == [work.id, usual.id]


JUNK = st.sampled_from([None, True, -1, 1e300, 2**70, "", "text", [], [None], [{}], {}, {"a": []}])


def retyped(value, draw):
    if isinstance(value, dict | list) and value and draw(st.integers(0, 5)):
        key = draw(st.sampled_from(list(value if isinstance(value, dict) else range(len(value)))))
        value[key] = retyped(value[key], draw)
        return value
    return draw(JUNK)


@pytest.mark.parametrize("builder", EVERY_AGENT)
def test_records_that_are_cut_reordered_or_retyped_break_nothing(home, monkeypatch, builder):
    from sessionlog.index.extract import extract
    from sessionlog.transcript.thread import Thread

    chat = builder(home).turn("hello").shell("ls", "a file", True).rename("Named").turn("more")
    agent = AGENTS[chat.agent]
    (source,) = Store(agent, agent.home.default_root()).sources()
    originals = [raw.strip() for _, _, raw in agent.layout.records(source, 0)]

    @settings(max_examples=150)
    @given(st.data())
    def check(data):
        records = data.draw(st.permutations(originals) | st.just(list(originals)))
        for nth in data.draw(st.sets(st.integers(0, len(records) - 1), min_size=1, max_size=4)):
            cut = records[nth][: data.draw(st.integers(0, len(records[nth])))]
            changed = json.dumps(retyped(json.loads(records[nth]), data.draw)).encode()
            records[nth] = data.draw(st.sampled_from([changed, changed, cut]))
        numbered = [(n, n + 1, raw + b"\n") for n, raw in enumerate(records)]
        monkeypatch.setattr(agent.layout, "records", lambda *_: iter(numbered))
        assert extract(source, None).problem == ""
        reading = Reading(source, full=True)
        with tempfile.TemporaryFile() as spool:
            thread = Thread("", source, spool)
            for event in reading.events():
                if event.kind != "spawn":
                    thread.add(event)
        session = reading.session()
        assert isinstance(session.title, str) and session.prompts >= 0
        assert all(type(count) is int and count >= 0 for count in session.tokens or ())

    check()
