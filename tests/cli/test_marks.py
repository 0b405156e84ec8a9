import time

import pytest

from tests.support.chats import Claude, Codex, Copilot, Cursor, Gemini, Opencode, Pi, Qwen, age
from tests.support.home import lines, logged
from tests.support.running import payload_file, stand_in

EVERY = [Claude, Codex, Copilot, Cursor, Gemini, Opencode, Pi, Qwen]


def marks(home):
    return [(each["title"], each["pinned"]) for each in home.ccs()]


@pytest.mark.parametrize("builder", EVERY)
def test_a_name_is_the_title_until_it_is_removed_or_the_agent_gives_another(home, builder):
    chat = builder(home).turn("Port the parser")
    home.fake_agent("cursor-agent")
    home.write(chat.folder / "session.txt", "")
    home.listed(chat.folder)
    stored = chat.path.read_bytes()
    home.ok("sessionlog", "name", chat.id, "Walrus", "work")
    assert lines(chat.folder)[0].endswith("# Walrus work") and home.found("walrus") == [chat.id]
    assert "Walrus work" in home.ok("sessionlog", "export", chat.id, "--format", "md", "-o", "-")
    assert chat.path.read_bytes() == stored
    home.ok("sessionlog", "name", chat.id, "")
    assert lines(chat.folder)[0].endswith("# Port the parser") and home.found("walrus") == []
    home.ok("sessionlog", "name", chat.id, "Ours")
    chat.turn("More")
    assert marks(home) == [("Ours", False)]
    if builder is Opencode:
        chat.rename("The model's")
        assert marks(home) == [("Ours", False)]
    chat.rename("Theirs")
    assert marks(home) == [("Ours" if builder is Gemini else "Theirs", False)]  # It has no names.


def test_the_hook_keeps_a_name_and_a_title_that_the_agent_makes_up_does_not_replace_it(home):
    home.hook(chat := Claude(home).turn("first"))
    home.ok("sessionlog", "name", chat.id, "Ours")
    chat.title("Made up")
    home.hook(chat.turn("second"))
    assert lines(chat.folder) == [f"claude --resume {chat.id}  # Ours"]


SEEING = {
    "hook": lambda home, chat: home.hook(chat),
    "resume": lambda home, chat: home.listed(chat.folder),
    "ccs": lambda home, _: home.ccs(),
}


@pytest.mark.parametrize("see", SEEING.values(), ids=SEEING)
def test_opencodes_first_title_leaves_our_name_and_the_next_ends_it(home, see):
    chat = Opencode(home).turn("first")
    home.ok("sessionlog", "name", chat.id, "Ours")
    see(home, chat.rename("The model's"))
    assert "# Ours" in home.ok("sessionlog", "export", chat.id, "--format", "md", "-o", "-")
    chat.rename("Theirs")
    assert marks(home) == [("Theirs", False)]


@pytest.mark.parametrize("see", SEEING.values(), ids=SEEING)
def test_a_name_stays_ended_when_the_agents_is_changed_back(home, see):
    chat = Claude(home).turn("first").rename("Before")
    home.ok("sessionlog", "name", chat.id, "Ours")
    home.ok("sessionlog", "pin", chat.id)
    see(home, chat.rename("Between"))
    chat.rename("Before")
    assert marks(home) == [("Before", True)]


def test_an_outdated_index_ends_no_name(home):
    chat = Claude(home).turn("walrus").rename("Old")
    home.ccs()
    home.ok("sessionlog", "name", chat.rename("New").id, "Ours")
    assert [session["title"] for session in home.ccs("walrus")] == ["Ours"]
    assert marks(home) == [("Ours", False)]


def test_pinned_sessions_come_first_only_without_a_query(home):
    old, new = Claude(home).turn("one walrus among many other words"), Claude(home).turn("walrus")
    home.ok("sessionlog", "pin", old.id)
    assert (home.found(), home.found("walrus")) == ([old.id, new.id], [new.id, old.id])
    assert home.found("is:pinned") == [old.id]
    home.ok("sessionlog", "unpin", old.id, new.id)
    assert home.found() == [new.id, old.id]


@pytest.mark.parametrize("builder", [each for each in EVERY if each is not Cursor])
def test_a_hidden_session_is_back_after_a_prompt_but_not_after_a_reply(home, builder):
    home.hook(other := Claude(home).turn("other"))
    chat = builder(home).turn("walrus")
    assert home.listed(chat.folder) == [other.id, chat.id]
    home.ok("sessionlog", "hide", chat.id)
    assert logged(chat.folder) == [other.id]
    chat.reply("Still at it.")
    assert home.found() == home.listed(chat.folder) == logged(chat.folder) == [other.id]
    assert "1 hidden session would match" in home.run("ccs", "walrus").stderr
    assert [each["hidden"] for each in home.ccs("walrus is:hidden")] == [True]
    chat.turn("again")
    assert home.listed(chat.folder) == logged(chat.folder) == [other.id, chat.id]
    assert home.found("is:hidden") == []


def test_unhiding_brings_the_lines_back_in_their_order(home):
    chats = [Claude(home).turn(word) for word in ("one", "two")]
    ids = [chat.id for chat in chats]
    for chat in chats:
        home.hook(chat)
    home.ok("sessionlog", "hide", *ids)
    home.hook(chats[0])
    assert logged(chats[0].folder) == []
    assert "is:hidden" in home.run("resume", cwd=chats[0].folder).stderr
    home.ok("sessionlog", "unhide", *reversed(ids))
    assert logged(chats[0].folder) == ids


def test_one_wrong_id_marks_nothing(home):
    chat = Claude(home).turn("one")
    assert home.run("sessionlog", "pin", chat.id, "nonsense").returncode == 1
    assert home.found("is:pinned") == []


def test_marks_survive_reindexing_a_moved_folder_and_expiry(home):
    chat, junk = (Claude(home, at=time.time() - 40 * 86_400).turn(word) for word in ("a", "b"))
    for each in (chat, junk):
        home.hook(each)
    for words in (("name", chat.id, "Ours"), ("pin", chat.id), ("hide", junk.id)):
        home.ok("sessionlog", *words)
    home.ccs("--reindex")
    assert marks(home) == [("Ours", True)]
    moved = chat.folder.rename(home.path / "moved")
    assert home.listed(moved) == [chat.id] and marks(home) == [("Ours", True)]
    for each in (chat, junk):
        age(each, 40)
        each.path.unlink()
    assert marks(home) == [("Ours", True)] and home.found("is:archived") == [chat.id]
    assert home.found("is:hidden") == [junk.id]


def test_a_name_that_copilot_makes_up_does_not_replace_ours(home):
    chat = Copilot(home).turn("first")
    home.ok("sessionlog", "name", chat.id, "Ours")
    home.write(chat.path.with_name("workspace.yaml"), "name: Made up\nuser_named: false\n")
    assert marks(home) == [("Ours", False)]


def test_a_fork_that_only_follows_a_moved_folder_takes_the_name_and_the_pin(home):
    home.hook(chat := Pi(home).turn("hello"))
    home.ok("sessionlog", "name", chat.id, "Sourdough")
    home.ok("sessionlog", "pin", chat.id)
    moved = chat.folder.rename(home.path / "moved")
    home.listed(moved)
    fork = Pi(home, moved).turn("hello").turn("more")
    stand_in(home, "pi")
    home.ok("resume", chat.id, cwd=moved, input=f"{payload_file(home, fork, 'Stop')}\n\n")
    assert [(s["id"], s["title"], s["pinned"]) for s in home.ccs()] == [
        (fork.id, "Sourdough", True),
        (chat.id, "Sourdough", False),
    ]
