"""The real agents, installed from npm, against a stand-in model. Run them with `tests/run live`."""

import json
import os
import re
import time
from pathlib import Path

import psutil
import pytest

from tests.live.agents import (
    CLAUDE,
    CODEX,
    DROID,
    EVERY_AGENT,
    FOLLOW_A_MOVE,
    GEMINI,
    GOOSE,
    GROK,
    HERMES,
    KILO,
    KIMI,
    OMP,
    OPENCODE1,
    OPENCODE2,
    QWEN,
    VIBE,
)
from tests.live.driving import PATIENCE, kill_everything, open_agent, run_headless, say
from tests.support.home import lines, logged, wait_for


@pytest.mark.parametrize("agent", EVERY_AGENT, ids=str)
def test_a_killed_session_is_logged_and_resumes_with_its_history(home, install, terminal, agent):
    folder = install(agent)
    say(open_agent(terminal, agent, f"command {agent.program}", folder), "zzfirst")
    wait_for(lambda: lines(folder), lambda: f"a line from the hook {home.errors()}")
    kill_everything(home)
    (session,) = home.ccs()
    assert lines(folder)[0].startswith(" ".join(session["command"]) + "  # ")
    assert (session["cwd"], session["prompts"]) == (str(folder), 1)

    screen = open_agent(terminal, agent, "resume", folder)
    screen.expect("heard-zzfirst", PATIENCE)
    assert say(screen, "zzsecond") == "heard-zzfirst-zzsecond"
    assert logged(folder) == home.found("zzsecond") == [session["id"]]
    assert not re.search("Hooks need review|passed over", home.run("sessionlog", "doctor").stdout)
    assert home.errors() == ""


@pytest.mark.parametrize("agent", [a for a in EVERY_AGENT if a is not CLAUDE], ids=str)
def test_the_wrapper_logs_a_session_when_no_hook_does(home, install, agent):
    folder = install(agent)
    for path, entry in json.loads((home.data / "installed.json").read_text()).items():
        if entry["what"].endswith("hook"):
            if path.endswith((".toml", ".yaml")):
                home.write(path, Path(path).read_text().replace(" hook ", " --version "))
                continue
            kept = json.loads(Path(path).read_text()) if path.endswith("settings.json") else None
            os.unlink(path)
            if kept:
                home.write(path, json.dumps(kept | {"hooks": {}}))
    run_headless(home, agent, folder, "zzwrapped")
    assert logged(folder) == home.found("--all", "zzwrapped") != []


@pytest.mark.parametrize("agent", [CLAUDE, GEMINI], ids=str)
def test_an_expired_session_comes_back_with_its_history(home, install, terminal, agent):
    folder = install(agent)
    run_headless(home, agent, folder, "zzold")
    (transcript,) = (
        p for p in home.path.glob(f".{agent.name}/**/*.jsonl") if b"zzold" in p.read_bytes()
    )
    long_ago = time.time() - 40 * 86_400
    day = time.strftime("%Y-%m-%d", time.gmtime(long_ago))
    transcript.write_text(re.sub(r'"\d{4}-\d\d-\d\dT', f'"{day}T', transcript.read_text()))
    os.utime(transcript, (long_ago, long_ago))
    if agent is GEMINI:  # Claude Code waits ten minutes before its own clean-up.
        run_headless(home, agent, folder, "zzother")
        assert not transcript.exists()
    transcript.unlink(missing_ok=True)
    (session,) = home.ccs("--all", "zzold")
    assert session["state"] == "archived"

    if agent is GEMINI:
        home.ok("sessionlog", "restore", session["id"])
        run_headless(home, agent, folder, "zzanother")
        assert transcript.exists()
    screen = open_agent(terminal, agent, f"sessionlog resume {session['id']}", home.path)
    assert say(screen, "zznew") == "heard-zzold-zznew"
    assert home.ccs("--all", "zzold")[0]["state"] == "ready"


@pytest.mark.parametrize("agent", FOLLOW_A_MOVE, ids=str)
def test_a_session_continues_in_its_renamed_folder(home, install, terminal, model, agent):
    folder = install(agent)
    run_headless(home, agent, folder, "zzbefore")
    renamed = folder.rename(home.path / "renamed")
    screen = open_agent(terminal, agent, "resume", renamed)
    assert say(screen, "zzafter") == "heard-zzbefore-zzafter"
    (session,) = home.ccs("--all", "zzafter")
    assert (session["cwd"], session["state"]) == (str(renamed), "ready")
    wait_for(lambda: logged(renamed)[-1] == session["id"])
    assert not folder.exists()
    if agent not in (VIBE, HERMES):  # They keep the system prompt with which they began.
        assert any(str(renamed) in request for request in model.requests)


@pytest.mark.parametrize(
    "agent", [GEMINI, OPENCODE1, OPENCODE2, QWEN, KILO, GROK, KIMI, GOOSE, OMP], ids=str
)
def test_a_fork_has_the_history_and_leaves_the_original(home, install, terminal, agent):
    folder = install(agent)
    run_headless(home, agent, folder, "zzbefore")
    (original,) = home.ccs("--all")
    screen = open_agent(terminal, agent, "resume --fork", folder)
    if agent in (OPENCODE1, KILO):  # It takes input before it has opened the fork.
        screen.expect("heard-zzbefore", PATIENCE)
    assert say(screen, "zzafter") == "heard-zzbefore-zzafter"
    (fork,) = home.ccs("--all", "zzafter")
    assert home.found("--all", "zzbefore") in (
        [fork["id"], original["id"]],
        [original["id"], fork["id"]],
    )
    assert fork["forked_from"] == (None if agent in (OPENCODE1, KILO, GOOSE) else original["id"])


def test_a_running_claude_is_shown_with_its_pid_and_can_be_forked(home, install, terminal):
    folder = install(CLAUDE)
    say(open_agent(terminal, CLAUDE, "claude", folder), "zzopen")
    (session,) = home.ccs()
    assert "claude" in psutil.Process(session["pid"]).exe()
    screen = terminal("bash", cwd=folder)
    screen.enter("resume")
    screen.expect(f"open in process {session['pid']}")
    screen.enter("f")
    screen.expect(CLAUDE.ready, PATIENCE)
    assert say(screen, "zzfork") == "heard-zzopen-zzfork"
    wait_for(lambda: len(logged(folder)) == 2)


@pytest.mark.parametrize("agent", [GEMINI, QWEN], ids=str)
def test_our_hook_runs_from_settings_that_have_comments(home, model, agent):
    agent.set_up(home, model.url, [folder := home.folder("shop")])
    settings = home.path / f".{agent.name}/settings.json"
    settings.write_text("// mine\n" + settings.read_text().replace("{", "{ /* kept */", 1))
    home.ok("sessionlog", "install")
    assert "heard-zzhi" in home.ok(agent.program, *agent.headless, "say zzhi", cwd=folder)
    assert logged(folder) == home.found("zzhi") != [] and "/* kept */" in settings.read_text()


def test_a_second_accounts_line_resumes_when_it_is_pasted(home, model):
    CLAUDE.set_up(home, model.url, [folder := home.folder("shop")])
    work = {"CLAUDE_CONFIG_DIR": str(home.path / ".claude-work")}
    home.ok("claude", "-p", "say zzbefore", cwd=folder, env=work)
    assert "~/.claude-work" in home.ok("sessionlog", "install")
    home.ok("claude", "-p", "say zzwork", cwd=folder, env=work)
    pasted = lines(folder)[-1].replace("  #", " -- -p 'say zzagain' #")
    assert "heard-zzwork-zzagain" in home.ok("bash", "-c", pasted, cwd=folder)


def test_widening_a_query_sends_only_the_query_and_leaves_no_session(home, install, model):
    folder = install(CLAUDE)
    home.write(".claude/CLAUDE.md", "private-user-note")
    home.write("shop/CLAUDE.md", "private-project-note")
    done = home.run("ccs", "-e", "say zzwide", cwd=folder)
    assert "Also looking for: heard-zzwide" in done.stderr
    assert all("haiku" in json.loads(request)["model"] for request in model.requests)
    assert not re.search("private-|/shop", "".join(model.requests))
    assert not list(home.path.glob(".claude/projects/*/*.jsonl")) + lines(folder)


@pytest.mark.parametrize("agent", [CLAUDE, CODEX, QWEN], ids=str)
def test_a_session_that_a_goal_started_is_a_row_and_a_line(home, install, terminal, agent):
    folder = install(agent)
    screen = open_agent(terminal, agent, f"command {agent.program}", folder)
    say(screen, "zzgoal", command="/goal ")
    wait_for(lambda: lines(folder), lambda: f"a line from the hook {home.errors()}")
    kill_everything(home)
    (session,) = home.ccs("--user", "zzgoal")
    assert (logged(folder), session["prompts"]) == ([session["id"]], 1)
    assert "passed over" not in home.run("sessionlog", "doctor").stdout
    open_agent(terminal, agent, "resume", folder).expect("heard-zzgoal", PATIENCE)


def test_an_archived_qwen_chat_resumes(home, install, terminal):
    folder = install(QWEN)
    run_headless(home, QWEN, folder, "zzshelved")
    path = Path(home.ccs()[0]["path"])
    path.rename(home.folder(path.parent / "archive") / path.name)
    screen = terminal("bash", cwd=folder, size=(140, 45))
    screen.enter("resume")
    screen.expect("heard-zzshelved", 20)


def test_a_running_qwen_is_known_and_its_chat_is_not_moved_from_under_it(home, install, terminal):
    folder = install(QWEN)
    say(open_agent(terminal, QWEN, "qwen", folder), "zzopen")
    wait_for(lambda: lines(folder))
    (session,) = home.ccs()
    done = home.run("resume", "--fork", cwd=folder.rename(home.path / "renamed"))
    assert f"process {session['pid']} is still writing" in done.stderr
    assert os.path.exists(session["path"])


def test_droid_logs_a_scripted_turn_and_its_fork(home, install):
    """Its terminal program needs an account."""
    folder = install(DROID)
    home.ok("droid", *DROID.headless, "say zzfirst", cwd=folder)
    (first,) = logged(folder)
    said = home.ok("droid", *DROID.headless, "--fork", first, "say zzsecond", cwd=folder)
    assert "heard-zzfirst-zzsecond" in said
    assert [session["forked_from"] for session in home.ccs("--all", "zzsecond")] == [first]


def test_grok_runs_claudes_hook_too_and_that_takes_nothing(home, install):
    folder = install(GROK)
    run_headless(home, GROK, folder, "zzfirst")
    assert [session["agent"] for session in home.ccs("--all")] == ["grok"]
    assert home.errors() == "" and not list(home.data.glob("archive/*/claude-*/*/*"))
