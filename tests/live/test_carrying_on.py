"""Flags, runs, hand-offs and packs, with the real agents."""

import json
import time
from pathlib import Path

import psutil
import pytest

from tests.live.agents import (
    CLAUDE,
    CLINE,
    CODEX,
    EVERY_AGENT,
    FOLLOW_A_MOVE,
    GEMINI,
    GOOSE,
    GROK,
    HERMES,
    KILO,
    OMP,
    PI,
    QWEN,
    VIBE,
)
from tests.live.driving import PATIENCE, kill_everything, open_agent, run_headless, say
from tests.support.chats import Claude
from tests.support.home import Home, logged, wait_for
from tests.support.running import to_reopen

_TRAVEL = [agent for agent in FOLLOW_A_MOVE if agent is not HERMES]


def only(home, word):
    (session,) = home.ccs("--all", "--user", "--exact", word)
    return session


def leave(screen, agent):
    screen.type("/quit" if agent in (PI, GEMINI, QWEN) else "/exit")
    time.sleep(1)

    def has_left():
        screen.press("Enter")
        time.sleep(1)
        return screen.tmux("display", "-p", "#{pane_current_command}").strip() == "bash"

    wait_for(has_left, screen.screen, PATIENCE)


def test_claudes_restrictions_and_folders_survive_a_resume(home, install, terminal, model):
    folder, _ = install(CLAUDE), home.folder("library")
    command = "claude 'say zzfirst' --disallowedTools Bash --add-dir ../library"
    screen = open_agent(terminal, CLAUDE, command, folder)
    screen.expect("heard-zzfirst", PATIENCE)
    leave(screen, CLAUDE)

    def offered(command, word):
        screen = open_agent(terminal, CLAUDE, command, folder)
        say(screen, word)
        leave(screen, CLAUDE)
        tools = [json.loads(body).get("tools", ()) for body in model.requests if word in body]
        return {tool["name"] for each in tools for tool in each} & {"Bash", "Edit"}

    flags = ["--disallowedTools", "Bash", "--add-dir", str(home.path / "library")]
    assert only(home, "zzfirst")["command"][3:] == flags and to_reopen(home) == []
    assert offered("resume", "zzsecond") == {"Edit"}
    assert offered("resume --plain", "zzthird") == {"Bash", "Edit"}
    assert b"zzfirst" not in (home.data / "ledger.db").read_bytes()


def test_codexs_sandbox_survives_a_resume(home, install, terminal):
    folder = install(CODEX)
    say(screen := open_agent(terminal, CODEX, "codex -s workspace-write", folder), "zzfirst")
    leave(screen, CODEX)
    kill_everything(home)  # Its daemon would remember.
    say(open_agent(terminal, CODEX, "resume", folder), "zzsecond")
    records = map(json.loads, Path(only(home, "zzsecond")["path"]).read_text().splitlines())
    turns = [record["payload"] for record in records if record["type"] == "turn_context"]
    assert [turn["sandbox_policy"]["type"] for turn in turns] == ["workspace-write"] * 2


@pytest.mark.parametrize("agent", EVERY_AGENT, ids=str)
def test_an_open_session_is_known_and_a_lost_one_told_from_a_quit(home, install, terminal, agent):
    folder = install(agent)
    say(screen := open_agent(terminal, agent, agent.program, folder), "zzopen")
    session = only(home, "zzopen")
    assert "wrap" not in " ".join(psutil.Process(session["pid"]).cmdline()[:2])
    assert f"open in process {session['pid']}" in home.run("resume", cwd=folder).stderr
    screen.close()
    wait_for(lambda: to_reopen(home) == [session["id"]], home.errors)
    screen = open_agent(terminal, agent, "resume", folder)
    screen.expect("heard-zzopen", PATIENCE)
    assert only(home, "zzopen")["pid"] and to_reopen(home) == []
    leave(screen, agent)
    wait_for(lambda: not only(home, "zzopen")["pid"])
    assert to_reopen(home) == [] and home.errors() == ""


def test_five_of_six_sessions_come_back_after_tmux_is_killed(home, install, terminal):
    agents = [CODEX, CLAUDE, CODEX, PI, QWEN, CLAUDE]
    folder = install(CLAUDE, CODEX, PI, QWEN)
    screen = open_agent(terminal, CODEX, "codex", folder)
    for nth, agent in enumerate(agents):
        if nth:
            screen.tmux("new-window", "bash", cwd=folder)
            screen.enter(agent.program)
            screen.expect(agent.ready, PATIENCE)
        say(screen, f"zzn{nth}")
    leave(screen, CLAUDE)
    screen.close()
    lost = [only(home, f"zzn{nth}")["id"] for nth in range(5)]
    wait_for(lambda: to_reopen(home) == lost, lambda: f"{to_reopen(home)} and not {lost}")

    screen = terminal("bash", size=(140, 45))
    screen.enter("resume --reopen")
    screen.expect("(?s)(✓.*){5}")
    screen.press("Enter")
    screen.expect("Reopened 5 sessions")
    for nth in range(5):
        screen.tmux("select-window", "-t", str(nth + 1))
        screen.expect(f"heard-zzn{nth}", PATIENCE)
    assert set(home.found("is:running")) == set(lost) and to_reopen(home) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [(CLAUDE, CODEX), (CODEX, CLAUDE), (CLAUDE, PI), (CLAUDE, GEMINI), (CLAUDE, QWEN)],
    ids=str,
)
def test_a_hand_off_gives_the_model_the_goal_and_the_unanswered_prompt(
    home, install, terminal, model, first, second
):
    folder = install(first, second)
    say(screen := open_agent(terminal, first, first.program, folder), "zzgoal")
    model.is_rate_limited = True
    screen.type("now say zzwaiting")
    time.sleep(1)
    screen.press("Enter")
    wait_for(lambda: home.found("--user", "--exact", "zzwaiting"), screen.screen, PATIENCE)
    old = only(home, "zzgoal")
    kill_everything(home)
    model.is_rate_limited = False

    screen = open_agent(terminal, second, f"resume --in {second.name}", folder)
    screen.expect("heard-zzgoal-zzwaiting", PATIENCE)
    assert "zzwaiting" not in home.ok("ps", "-eww", "-o", "args")
    wait_for(lambda: len(logged(folder)) == 2, home.errors)
    (new,) = home.ccs("-t", second.name)
    assert (new["forked_from"], new["cwd"]) == (old["id"], str(folder))
    assert "say zzgoal" in home.ok("sessionlog", "export", new["id"], "--format", "brief")
    assert home.ccs("-t", second.name)[0]["title"] == old["title"]


@pytest.mark.parametrize("agent", [KILO, GROK, CLINE, GOOSE, VIBE, OMP], ids=str)
def test_an_agent_opens_on_the_brief_of_another(home, install, terminal, model, agent):
    folder, old = install(agent), Claude(home, home.folder("shop")).turn("Mend the kiln")
    screen = terminal("bash", cwd=folder, size=(140, 45))
    screen.enter(f"resume --in {agent.name}")
    wait_for(lambda: home.ccs("-t", agent.name), screen.screen, PATIENCE)
    (brief,) = home.cache.glob("briefs/**/*.md")
    wait_for(lambda: any(str(brief) in request for request in model.requests), screen.screen)
    wait_for(lambda: [s["forked_from"] for s in home.ccs("-t", agent.name)] == [old.id])


def test_another_account_gets_the_whole_session(home, install, terminal):
    folder = install(CLAUDE)
    run_headless(home, CLAUDE, folder, "zzbefore")
    work = home.folder(".claude-work")
    said = home.ok("resume", "--in", "~/.claude-work", "--", "-p", "say zzafter", cwd=folder)
    assert "heard-zzbefore-zzafter" in said
    assert Path(only(home, "zzafter")["path"]).is_relative_to(work)
    said = home.ok("resume", "--in", "claude", "--", "-p", "say zzback", cwd=folder)
    assert "heard-zzbefore-zzafter-zzback" in said and len(home.ccs("--all")) == 1


@pytest.mark.parametrize("agent", _TRAVEL, ids=str)
def test_a_pack_resumes_under_another_home_and_comes_back(home, install, terminal, agent):
    server = Home(home.path / "far/away")
    try:
        run_headless(server, agent, install(agent, home=server), "zzthere")
        id, pack = only(server, "zzthere")["id"], home.path / "work.pack"
        server.ok("sessionlog", "pack", id, "-o", pack)
        kill_everything(server)
        (server.path / "shop").rename(server.path / "out of sight")

        home.ok("sessionlog", "unpack", pack, cwd=(folder := install(agent)))
        screen = open_agent(terminal, agent, "resume", folder)
        assert say(screen, "zzhere") == "heard-zzthere-zzhere"
        leave(screen, agent)
        continued = only(home, "zzhere")
        assert continued["cwd"] == str(folder)
        home.ok("sessionlog", "pack", continued["id"], "-o", pack)
        kill_everything(home)

        (server.path / "out of sight").rename(server.path / "shop")
        said = server.ok("sessionlog", "unpack", pack)
        assert said.startswith("Unpacked" if agent in (PI, OMP) else "Brought up to date")
        assert only(server, "zzhere")["prompts"] == 2
    finally:
        kill_everything(server)
