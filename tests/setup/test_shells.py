"""The shell blocks, in the real shells."""

import os
import shutil

import pytest

from tests.support.chats import Claude, Codex, Cursor
from tests.support.home import logged, wait_for

SHELLS = ("bash", "zsh", "fish")
STARTUP = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}


def agent_that_touches(home, program, chat, then=""):
    """Its session is out of the store until it runs."""
    shutil.move(chat.path, waiting := home.path / chat.id)
    home.program(program, f'cp {waiting} {chat.path}; printf "<%s>" "$@"; echo; {then}')


def open_shell(home, terminal, shell, before="", **options):
    home.write(STARTUP[shell], before + "\n")
    home.folder(".local/share/fish/generated_completions")
    home.ok("sessionlog", "install")
    screen = terminal(shell, cwd=home.folder(), **options)
    screen.enter("echo is''-ready")
    screen.expect("^is-ready")
    return screen


@pytest.mark.parametrize("shell", SHELLS)
def test_a_wrapper_keeps_arguments_pipes_status_and_aliases(home, terminal, shell):
    untouched, elsewhere = Codex(home).turn("old"), Codex(home, home.folder("other")).turn("busy")
    os.utime(untouched.path, (1e9, 1e9))
    agent_that_touches(home, "codex", chat := Codex(home).turn("hello"), "cat; exit 7")
    screen = open_shell(home, terminal, shell, "alias codex='codex --yolo'")
    screen.enter(
        f"echo piped | codex 'a b' ''; echo status {'$status' if shell == 'fish' else '$?'}"
    )
    screen.expect("<--yolo><a b><>\npiped\nstatus 7")
    assert (logged(chat.folder), logged(elsewhere.folder)) == ([chat.id], [])


@pytest.mark.parametrize("shell", SHELLS)
def test_a_wrapped_agent_can_be_suspended_and_is_logged_on_ctrl_c(home, terminal, shell):
    agent_that_touches(home, "codex", chat := Codex(home).turn("hello"), "exec sleep 60")
    screen = open_shell(home, terminal, shell, "" if shell == "fish" else "trap 'echo mine' USR1")
    screen.enter("codex go")
    (agent,) = wait_for(lambda: list(home.processes("sleep")))
    screen.press("C-z")
    wait_for(lambda: agent.status() == "stopped")
    screen.enter("jobs")
    screen.expect("(?i)stopped|suspended")
    screen.enter("fg")
    wait_for(lambda: agent.status() != "stopped")
    assert logged(chat.folder) == []
    screen.press("C-c")
    wait_for(lambda: logged(chat.folder) == [chat.id])
    screen.enter("echo status $status" if shell == "fish" else "echo status $?; trap")
    screen.expect(r"status \d" if shell == "fish" else "(?s)status 130.*echo mine")


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("is_cursors", [True, False])
def test_agent_is_wrapped_only_when_it_is_cursors(home, terminal, shell, is_cursors):
    agent_that_touches(home, "cursor-agent", chat := Cursor(home).turn("hello"))
    (os.symlink if is_cursors else shutil.copy)(home.bin / "cursor-agent", home.bin / "agent")
    screen = open_shell(home, terminal, shell)
    screen.enter("agent go; echo is''-done")
    screen.expect("<go>\nis-done")
    assert logged(chat.folder) == [chat.id] * is_cursors


@pytest.mark.parametrize("shell", SHELLS)
def test_a_wrapper_falls_through_once_we_are_gone(home, terminal, shell):
    home.fake_agent("pi")
    screen = open_shell(home, terminal, shell)
    shutil.rmtree(home.data)
    screen.enter("pi hello")
    screen.expect("RAN pi hello")


@pytest.mark.parametrize("shell", SHELLS)
def test_the_shell_stays_in_the_picked_folder_and_completes_options(home, terminal, shell):
    home.fake_agent("claude", "SESSIONLOG_CD_FILE")
    chat = Claude(home, home.folder("a b")).turn("hello")
    screen = open_shell(
        home, terminal, shell, "autoload compinit; compinit -u" * (shell == "zsh"), size=(200, 40)
    )
    screen.enter("ccs")
    screen.expect("1 of 1")
    screen.press("Enter")
    screen.expect("RAN claude .* SESSIONLOG_CD_FILE=unset")
    screen.enter("pwd")
    screen.expect("^/.*/a b$")
    for typed, completed in (
        ("ccs --rein", "ccs --reindex"),
        ("sessionlog unin", "sessionlog uninstall"),
        (f"sessionlog pin other {chat.id[:3]}", f"sessionlog pin other {chat.id}"),
        (f"sessionlog view {chat.id[:3]}", f"sessionlog view {chat.id}"),
        (f"resume {chat.id[:3]}", f"(?<!-)resume {chat.id}"),
    ):
        screen.type(typed)
        screen.press("Tab")
        screen.expect(completed)
        screen.press("C-u")


def test_zsh_takes_a_pasted_title_as_a_comment(home, terminal):
    home.fake_agent("claude")
    screen = open_shell(home, terminal, "zsh")
    screen.enter("claude --resume abc  # a title")
    screen.expect("RAN claude --resume abc IN")


@pytest.mark.parametrize("shell", SHELLS)
def test_the_block_starts_no_process(home, shell):
    home.fake_agent("cursor-agent")
    (home.bin / "agent").symlink_to(home.bin / "cursor-agent")
    block = home.write("block", home.ok("sessionlog", "init", shell))
    counts = []
    for script in ("true", "true", f"source {block}; true"):
        trace = home.run("strace", "-f", "-e", "trace=clone,clone3,fork,vfork", shell, "-c", script)
        counts.append(
            sum("CLONE_THREAD" not in line and "(" in line for line in trace.stderr.splitlines())
        )
    assert counts[2] == counts[1] and "+++ exited with 0" in trace.stderr


def test_the_powershell_block_wraps_and_keeps_the_status(home, terminal, tool):
    agent_that_touches(home, "codex", chat := Codex(home).turn("hello"), "cat; exit 7")
    home.write("block.ps1", home.ok("sessionlog", "init", "powershell"))
    env = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "POWERSHELL_TELEMETRY_OPTOUT": "1"}
    script = '. ~/block.ps1; "piped" | codex "a b" --flag; "status $LASTEXITCODE"'
    said = home.ok(
        tool("pwsh"), "-NoProfile", "-Command", f"{script}; exit 0", cwd=chat.folder, env=env
    )
    assert said == "<a b><--flag>\npiped\nstatus 7\n" and logged(chat.folder) == [chat.id]
    home.fake_agent("codex")
    screen = terminal(
        f"{tool('pwsh')} -NoProfile -Command '. ~/block.ps1; ccs; \"now $PWD\"; sleep 30'", env=env
    )
    screen.expect("1 of 1")
    screen.press("Enter")
    screen.expect(f"now {chat.cwd}")
