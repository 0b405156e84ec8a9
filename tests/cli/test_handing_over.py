"""Carrying a session on in another agent or account."""

import stat

import pytest

from tests.support.chats import Claude, Codex, Pi, expired
from tests.support.home import files_holding, lines
from tests.support.running import payload_file, stand_in

KEY = "sk-ant-api03-" + "Zq7x" * 12


def brief_of(home):
    (path,) = home.cache.glob("briefs/*/brief.md")
    return path


@pytest.mark.parametrize(
    "agent", ["codex", "opencode", "pi", "cursor", "gemini", "qwen", "copilot"]
)
def test_every_agent_is_started_in_the_folder_with_a_private_brief(home, agent):
    chat = Claude(home).turn(f"Retry the zzwebhooks with {KEY}").prompt("And zzsign them")
    home.fake_agent("cursor-agent" if agent == "cursor" else agent)
    said = home.ok("sessionlog", "resume", chat.id, "--in", agent.upper(), "--", "--mine")
    path = brief_of(home)
    assert str(path) in said and f"--mine IN {chat.cwd}" in said and "zz" not in said
    assert path.read_text() == home.ok("sessionlog", "export", chat.id, "--format", "brief")
    assert "zzsign" in path.read_text() and KEY not in path.read_text()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    home.ok("sessionlog", "forget", chat.id)
    assert files_holding("zzsign", home.cache) == []


def test_the_new_session_names_the_old_and_its_brief_reaches_back(home):
    old = Codex(home).turn("Retry the failed webhooks").turn("Never use sleep for it")
    stand_in(home, "pi")
    new, later = Pi(home), Pi(home).turn("something else")
    script = f"{payload_file(home, new, 'SessionStart')}\n{payload_file(home, later, 'Stop')}\n\n"
    said = home.ok("sessionlog", "resume", old.id, "--in", "pi", input=script)
    new.turn(said.splitlines()[0].split(" ", 3)[3]).prompt("Now sign them")
    found = {s["id"]: (s["forked_from"], s["title"]) for s in home.ccs()}
    assert found[new.id] == (old.id, "Retry the failed webhooks") and not found[later.id][0]
    brief = home.ok("sessionlog", "export", new.id, "--format", "brief")
    assert "began\n\n> Retry the failed" in brief and "Never use sleep" in brief
    assert "Not yet answered. User: Now sign" in brief and "Read the brief" not in brief


def test_another_account_gets_every_file_and_becomes_the_sessions_own(home):
    home.fake_agent("claude", "CLAUDE_CONFIG_DIR")
    Claude(home, home.folder("other"), root=(work := home.path / ".claude-work")).turn("at work")
    home.settings('[roots]\nclaude = ["~/.claude-work"]')
    chat = Claude(home).turn("hello")
    child = chat.subagent("helper").turn("look")
    said = home.ok("resume", "--in", "claude-work", cwd=chat.folder)
    assert said == f"RAN claude --resume {chat.id} IN {chat.cwd} CLAUDE_CONFIG_DIR={work}\n"
    assert (work / child.path.relative_to(chat.root)).read_bytes() == child.path.read_bytes()
    original, chat.path = chat.path, work / chat.path.relative_to(chat.root)
    home.hook(chat.turn("at work now"))
    assert lines(chat.folder) == [f"sessionlog resume {chat.id}  # at work now"]
    assert "CONFIG_DIR=unset" in home.ok("resume", "--in", "claude", cwd=chat.folder)
    assert original.read_bytes() == chat.path.read_bytes()


def test_an_account_that_has_gone_another_way_keeps_its_version(home):
    home.fake_agent("claude")
    theirs = Claude(home, root=home.path / ".claude-work", id="same-id").turn("one way")
    before = theirs.path.read_bytes()
    Claude(home, id="same-id").turn("another way")
    done = home.run("sessionlog", "resume", "same-id", "--in", "~/.claude-work")
    assert (done.returncode, done.stdout) == (1, "") and "gone on differently" in done.stderr
    assert theirs.path.read_bytes() == before


def test_an_archived_session_goes_to_an_account_uncompressed(home):
    home.fake_agent("claude")
    chat, work = expired(home), home.folder(".claude-work")
    home.ok("sessionlog", "resume", chat.id, "--in", "claude-work")
    assert b"an old question" in (work / chat.path.relative_to(chat.root)).read_bytes()


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("~/shop", "no agent or account"),
        ("clod", "Choose from claude, codex"),
        ("claude", "already"),
        ("pi", "PATH"),
    ],
)
def test_what_cannot_take_it_is_refused(home, name, said):
    done = home.run("resume", "--in", name, cwd=Claude(home).turn("hello").folder)
    assert (done.returncode, done.stdout) == (1, "") and said in done.stderr


def test_the_pickers_menu_offers_the_agents_that_are_installed(home, terminal):
    chat = Claude(home).turn("hello")
    for program in ("claude", "gemini"):
        home.fake_agent(program)
    screen = terminal(size=(300, 30))
    screen.enter("ccs")
    screen.expect("1 of 1")
    screen.press("C-x")
    screen.expect("another agent")
    screen.press("a")
    screen.expect("1  gemini")
    screen.press("1")
    screen.expect(f"RAN gemini .* IN {chat.cwd}")
