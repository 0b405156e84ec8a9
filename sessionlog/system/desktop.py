"""Opening the user's browser and terminal."""

import os
import shlex
import subprocess
from collections.abc import Iterable, Iterator
from shutil import which

from sessionlog.system import folders, platforms

# What stands between each terminal and the command that it is to run.
_TERMINALS = {
    "xdg-terminal-exec": (),
    "x-terminal-emulator": ("-e",),
    "gnome-terminal": ("--",),
    "ptyxis": ("--",),
    "konsole": ("-e",),
    "xfce4-terminal": ("-x",),
    "kitty": (),
    "alacritty": ("-e",),
    "wezterm": ("start", "--"),
    "ghostty": ("-e",),
    "foot": (),
    "xterm": ("-e",),
}
_SECONDS_TO_FAIL = 1.5
_PATIENCE_SECONDS = 120  # The system can ask the user for permission first.


def _start_first(
    commands: Iterable[list[str]], folder: str | None = None
) -> subprocess.Popen[bytes] | None:
    quiet = subprocess.DEVNULL
    for command in commands:
        if command and which(command[0]):
            return subprocess.Popen(
                command, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
            )
    return None


def _has_opened(terminal: subprocess.Popen[bytes] | None) -> bool:
    """Some stay for as long as their window does, and some leave it to a server of theirs."""
    try:
        return terminal is not None and terminal.wait(_SECONDS_TO_FAIL) == 0
    except subprocess.TimeoutExpired:
        return True


def _words(setting: str) -> list[str]:
    try:
        return [setting] if which(setting) else shlex.split(setting)
    except ValueError:
        return []


def browse(address: str, as_app: bool = False) -> bool:
    if os.environ.get("SESSIONLOG_NO_BROWSER", "0") not in ("", "0"):
        return False
    return _start_first(_browsers(address, as_app)) is not None


def _browsers(address: str, as_app: bool) -> Iterator[list[str]]:
    window = f"--app={address}"
    for words in filter(None, map(_words, os.environ.get("BROWSER", "").split(os.pathsep))):
        target = window if as_app and platforms.has_app_windows(words[0]) else address
        filled = [target if word == "%s" else word.replace("%s", address) for word in words]
        yield filled if filled != words else [*words, target]
    if as_app and platforms.has_screen():
        yield from ([browser, window] for browser in platforms.app_browsers())
    yield [platforms.opener(), address]


def _in_a_shell(command: list[str]) -> list[str]:
    """An interactive shell has the PATH that holds the agent, and stays to show any error."""
    shell = os.environ.get("SHELL") or "/bin/sh"
    return [shell, "-i", "-c", f"{shlex.join(command)}; exec {shlex.quote(shell)}"]


def _existing(folder: str | None) -> str:
    return folder if folder and os.path.isdir(folder) else folders.home()


def run_in_tmux(command: list[str], folder: str | None, name: str) -> bool:
    """In a new window, where we are in tmux. It gets our folder: tmux would expand one in `-c`."""
    name = "".join([char for char in name if char.isalnum() or char in "._- "])
    window = ["tmux", "new-window", "-d", "-n", name, "--", *_in_a_shell(command)]
    return bool(os.environ.get("TMUX")) and _succeeds(window, _existing(folder))


def run_in_terminal(command: list[str], folder: str | None) -> bool:
    folder, line, run = _existing(folder), shlex.join(command), _in_a_shell(command)
    if chosen := _words(os.environ.get("TERMINAL", "")):
        before = _TERMINALS.get(os.path.basename(chosen[0]), ("-e",))
        if terminal := _start_first([[*chosen, *before, *run]], folder):
            return _has_opened(terminal)
    if not platforms.has_screen():
        return False
    if script := platforms.scripted_terminal(f"cd {shlex.quote(folder)}; {line}"):
        return _succeeds(script)
    known = ([name, *before, *run] for name, before in _TERMINALS.items())
    return _has_opened(_start_first(known, folder))


def _succeeds(command: list[str], folder: str | None = None) -> bool:
    try:
        subprocess.run(
            command, cwd=folder, capture_output=True, check=True, timeout=_PATIENCE_SECONDS
        )
    except OSError, subprocess.SubprocessError:
        return False
    return True
