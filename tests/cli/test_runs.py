"""Which sessions are open, which were lost, and bringing those back."""

import os
import re
import sqlite3
import time
from contextlib import closing
from subprocess import DEVNULL

import psutil
import pytest

from tests.support.chats import Claude, Codex, Gemini, Opencode, Pi
from tests.support.home import wait_for
from tests.support.running import all_gone, fire, opened, payload_file, stand_in, to_reopen


@pytest.fixture(autouse=True)
def installed(home):
    home.write(".bashrc", "")
    home.ok("sessionlog", "install")


def facts(home, chat):
    (session,) = (each for each in home.ccs("--all") if each["id"] == chat.id)
    return session["pid"], session["interrupted"]


def change_runs(home, assignment):
    with closing(sqlite3.connect(home.data / "ledger.db")) as db, db:
        db.execute(f"UPDATE runs SET {assignment}")


def leave(screen):
    screen.press("Enter")
    screen.enter("echo is''-done")
    screen.expect("^is-done")


def prompted_now(home):
    chat = Opencode(home)
    chat.tick = time.time
    return chat.turn("new")


def lost(home, terminal, chat, *arguments):
    fire(screen := opened(terminal, chat, *arguments), chat)
    screen.close()
    all_gone(home)
    return chat


@pytest.mark.parametrize("builder", [Claude, Codex, Pi])
def test_a_run_is_open_and_then_interrupted_until_it_is_resumed(home, terminal, builder):
    chat = builder(home).turn("hello")
    fire(screen := opened(terminal, chat), chat)
    pid, _ = facts(home, chat)
    assert psutil.Process(pid).name() == chat.agent
    assert f"open in process {pid}" in home.run("resume", cwd=chat.folder).stderr
    screen.close()
    all_gone(home)
    assert facts(home, chat) == (None, True) and home.found("is:interrupted") == [chat.id]
    screen = terminal("bash", cwd=chat.folder)
    screen.enter("resume")
    screen.expect("^RAN")
    assert facts(home, chat)[0] and to_reopen(home) == []
    fire(screen, chat, "SessionStart")
    fire(screen, chat, "SessionEnd", reason="prompt_input_exit")
    leave(screen)
    assert facts(home, chat) == (None, False) and home.errors() == ""


@pytest.mark.parametrize(("reason", "is_lost"), [("prompt_input_exit", False), ("other", True)])
def test_claudes_reason_tells_a_quit_from_a_loss(home, terminal, reason, is_lost):
    chat = Claude(home).turn("hello")
    fire(screen := opened(terminal, chat), chat, "SessionStart")
    fire(screen, chat, "SessionEnd", reason=reason)
    leave(screen)
    assert facts(home, chat) == (None, is_lost)


def test_an_end_that_a_wrapped_agent_reports_is_no_quit(home, terminal):
    chat = Gemini(home).turn("hello")
    fire(screen := opened(terminal, chat), chat)
    fire(screen, chat, "SessionEnd", reason="exit")
    screen.close()
    wait_for(lambda: to_reopen(home) == [chat.id])


def test_only_the_session_that_a_run_has_last_is_open(home, terminal):
    first, second = Pi(home).turn("first"), Pi(home).turn("second")
    fire(screen := opened(terminal, first, "--session", first.id), first)
    fire(screen, second, "SessionStart")
    assert home.found("is:running") == [second.id]
    screen.close()
    wait_for(lambda: to_reopen(home) == [second.id])


def test_without_any_hook_a_run_has_the_session_that_was_prompted_in_it(home, terminal):
    old = Opencode(home).turn("old")
    screen = opened(terminal, old, "--auto")
    assert home.found("is:running") == []
    chat = prompted_now(home)
    assert home.found("is:running") == [chat.id]
    for process in list(home.processes()):  # As a power cut does.
        if process.name() in ("wrap", "opencode"):
            process.kill()
    wait_for(lambda: to_reopen(home) == [chat.id], screen.screen)
    assert "--auto" in home.run("resume", "show", cwd=chat.folder).stderr


def test_without_hooks_the_terminal_that_was_typed_in_has_the_sessions(home, terminal):
    old = Opencode(home).turn("old")
    typed_in, idle = opened(terminal, old, "--auto"), opened(terminal, old)
    os.utime(idle.tmux("display", "-p", "#{pane_tty}").strip(), (1, 1))
    chats = [prompted_now(home), prompted_now(home)]
    assert "--auto" in home.run("resume", "show", cwd=old.folder).stderr
    typed_in.close()
    wait_for(lambda: to_reopen(home) == [chats[1].id])
    assert "--auto" in home.run("resume", chats[0].id, "show", cwd=old.folder).stderr


def flags_of(home, chat):
    shown = home.run("resume", chat.id, "show", cwd=chat.folder)
    return set(
        re.findall(r"read-only|workspace-write|--profile|--auto", shown.stdout + shown.stderr)
    )


def opened_by_the_service(home, chat):
    """A shell stands in for it, whose command line reads `codex app-server`."""
    payload = payload_file(home, chat, "SessionStart")
    script = home.write("service/app-server", f"sessionlog hook codex <{payload}; true")
    (program := script.with_name("codex")).symlink_to("/bin/sh")
    home.ok(program, script.name, cwd=script.parent)


@pytest.mark.parametrize("is_clear", [True, False])
def test_a_services_session_gets_only_the_flags_of_all_that_were_typed_in(home, terminal, is_clear):
    old = Codex(home).turn("old")
    other = opened(terminal, old, "-s", "read-only", "--profile", "work")
    opened(terminal, old, "-s", "workspace-write", "--profile", "work")
    if is_clear:
        os.utime(other.tmux("display", "-p", "#{pane_tty}").strip(), (1, 1))
    opened_by_the_service(home, chat := Codex(home).turn("new"))
    assert home.found("is:running") == [chat.id]
    assert flags_of(home, chat) == ({"--profile", "workspace-write"} if is_clear else {"--profile"})


@pytest.mark.parametrize("first_to_go", [0, 1])
def test_without_hooks_runs_that_were_typed_in_together_pass_on_no_flag(
    home, terminal, first_to_go
):
    old = Opencode(home).turn("old")
    screens = [opened(terminal, old, "--auto"), opened(terminal, old)]
    chats = [prompted_now(home), prompted_now(home)]
    assert [flags_of(home, chat) for chat in chats] == [set(), set()]
    for screen in (screens[first_to_go], screens[1 - first_to_go]):
        leave(screen)
        assert [flags_of(home, chat) for chat in chats] == [set(), set()]


def test_a_run_that_is_left_alone_passes_its_flags_on_again(home, terminal):
    old = Opencode(home).turn("old")
    stays, goes = opened(terminal, old, "--auto"), opened(terminal, old)
    unclear = prompted_now(home)
    leave(goes)
    clear = prompted_now(home)
    leave(stays)
    assert (flags_of(home, unclear), flags_of(home, clear)) == (set(), {"--auto"})


def test_an_agent_that_fails_to_start_leaves_the_session_interrupted(home, terminal):
    chat = lost(home, terminal, Pi(home).turn("hello"))
    home.program("pi", "exit 1")
    assert home.run("resume", cwd=chat.folder).returncode == 1 and to_reopen(home) == [chat.id]


def test_an_idle_run_does_not_get_a_session_that_another_has_quit(home, terminal):
    idle = opened(terminal, old := Opencode(home).turn("old"))
    os.utime(idle.tmux("display", "-p", "#{pane_tty}").strip(), (1, 1))
    screen = opened(terminal, old)
    chat = prompted_now(home)
    leave(screen)
    assert facts(home, chat) == (None, False)


@pytest.mark.parametrize("birth", ["'another-boot ' || substr(birth, 38)", "birth || '0'"])
def test_an_earlier_boot_or_a_reused_pid_is_not_running(home, terminal, birth):
    chat = Codex(home).turn("hello")
    fire(opened(terminal, chat), chat)
    change_runs(home, f"birth = {birth}")
    assert facts(home, chat) == (None, True)


def test_on_a_mac_a_run_is_followed_too(home, terminal):
    home.on_a_mac()
    chat = Claude(home).turn("hello")
    stand_in(home, "claude")
    screen = terminal(cwd=chat.folder, env={"PATH": f"{home.bin}:/usr/bin:/bin"})
    screen.enter("claude --effort high")
    fire(screen, chat)
    mac = {"PATH": f"{home.bin}:/usr/bin:/bin"}
    (session,) = home.ccs(env=mac)
    assert session["pid"] and session["command"][3:] == ["--effort", "high"]
    screen.close()
    all_gone(home)
    assert home.ccs(env=mac)[0]["interrupted"]


def test_a_run_with_no_terminal_is_never_interrupted(home):
    chat = Claude(home).turn("hello")
    with home.start("sleep", "60", stdin=DEVNULL, stdout=DEVNULL) as process:
        home.hook(chat, env={"CLAUDE_PID": str(process.pid)})
        assert facts(home, chat) == (process.pid, False)
        process.kill()
    assert facts(home, chat) == (None, False)


def test_only_the_latest_loss_is_offered(home, terminal):
    lost(home, terminal, Codex(home, at=time.time() - 1e6).turn("a tab closed last week"))
    change_runs(home, "seen = seen - 6e5, gone = gone - 6e5, started = started - 6e5")
    chats = [lost(home, terminal, builder(home).turn("today")) for builder in (Pi, Codex)]
    done = home.run("resume", "--reopen")
    assert done.stdout.splitlines() == [f"sessionlog resume {c.id}  # today" for c in chats]
    assert "1 more session went earlier" in done.stderr
    assert home.ok("resume", "--reopen", "-l", "-t", "pi").count("[interrupted] today") == 1


def test_with_nothing_lost_it_says_so(home):
    done = home.run("resume", "--reopen", "--json")
    assert (done.returncode, done.stdout) == (1, "[]\n") and "no session was open" in done.stderr
    assert home.run("resume", "--reopen", "2").returncode == 2


def test_the_ticked_ones_reopen_as_tmux_windows_in_their_folder_and_flags(home, terminal):
    folder = home.folder("a #(touch run) b;")
    skipped = lost(home, terminal, Pi(home).turn("not this"))
    chat = lost(home, terminal, Codex(home, folder).turn("but this"), "-s", "read-only")
    screen = terminal("bash", size=(200, 40))
    screen.enter("resume --reopen")
    screen.expect("(?s)✓.*not this.*✓.*but this")
    screen.press("Space", "Enter")
    screen.expect("Reopened 1 session")
    screen.tmux("select-window", "-t", "1")
    screen.expect(f"RAN codex resume {chat.id} -s read-only")
    assert psutil.Process(facts(home, chat)[0]).cwd() == str(folder)
    assert to_reopen(home) == [skipped.id] and not list(home.path.rglob("run"))


def test_outside_tmux_it_opens_the_users_terminal_or_prints_commands(home, terminal):
    chat = lost(home, terminal, Pi(home).turn("hello"))
    home.program("mine", 'echo "$@" > ~/window')
    screen = terminal("bash", size=(200, 40))
    for variables, keys, expected in (
        ("", ("a", "Enter"), "status 130"),
        ("", ("Enter",), f"^sessionlog resume {chat.id}  # hello"),
        ("TERMINAL=mine", ("Enter",), "Reopened 1"),
    ):
        screen.enter(f"clear; TMUX= {variables} resume --reopen; echo status $?")
        screen.expect("✓.*hello")
        screen.press(*keys)
        screen.expect(expected)
    wait_for(lambda: (home.path / "window").exists())
    wait_for(lambda: f"resume {chat.id}" in (home.path / "window").read_text())
