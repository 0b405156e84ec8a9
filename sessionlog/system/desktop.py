"""Opening the user's browser and terminal."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from shutil import which

from sessionlog.system import folders

_APP_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "brave-browser", "microsoft-edge")
_MAC_APP_BROWSERS = ("Google Chrome", "Chromium", "Brave Browser", "Microsoft Edge")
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
_MAC_TERMINAL = (
    "on run argv",
    'tell application "Terminal" to do script (item 1 of argv)',
    'tell application "Terminal" to activate',
    "end run",
)


def _has_screen() -> bool:
    if sys.platform == "darwin":
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _start_first(commands: Iterator[list[str]], folder: str | None = None) -> bool:
    quiet = subprocess.DEVNULL
    for command in commands:
        if command and which(command[0]):
            subprocess.Popen(
                command, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
            )
            return True
    return False


def _words(setting: str) -> list[str]:
    try:
        return [setting] if which(setting) else shlex.split(setting)
    except ValueError:
        return []


def browse(address: str, as_app: bool = False) -> bool:
    if os.environ.get("SESSIONLOG_NO_BROWSER", "0") not in ("", "0"):
        return False
    return _start_first(_browsers(address, as_app))


def _browsers(address: str, as_app: bool) -> Iterator[list[str]]:
    window = f"--app={address}"
    for words in filter(None, map(_words, os.environ.get("BROWSER", "").split(os.pathsep))):
        target = (
            window if as_app and os.path.basename(words[0]).startswith(_APP_BROWSERS) else address
        )
        filled = [target if word == "%s" else word.replace("%s", address) for word in words]
        yield filled if filled != words else [*words, target]
    if sys.platform == "win32":
        yield ["rundll32", "url.dll,FileProtocolHandler", address]
    if not _has_screen():
        yield ["wslview", address]
    elif sys.platform == "darwin":
        if as_app:
            for name in _MAC_APP_BROWSERS:
                yield [f"/Applications/{name}.app/Contents/MacOS/{name}", window]
        yield ["open", address]
    else:
        if as_app:
            yield from ([name, window] for name in _APP_BROWSERS)
        yield ["xdg-open", address]


def run_in_terminal(command: list[str], folder: str | None) -> bool:
    if not (folder and os.path.isdir(folder)):
        folder = folders.home()
    return _start_first(_terminals(shlex.join(command), folder), folder)


def _terminals(line: str, folder: str) -> Iterator[list[str]]:
    # The user's interactive shell has the PATH that holds the agent, and stays to show any error.
    shell = os.environ.get("SHELL") or "/bin/sh"
    run = [shell, "-i", "-c", f"{line}; exec {shlex.quote(shell)}"]
    if chosen := _words(os.environ.get("TERMINAL", "")):
        yield [*chosen, *_TERMINALS.get(os.path.basename(chosen[0]), ("-e",)), *run]
    if _has_screen() and sys.platform == "darwin":
        script = (word for line in _MAC_TERMINAL for word in ("-e", line))
        yield ["osascript", *script, f"cd {shlex.quote(folder)}; {line}"]
    elif _has_screen():
        yield from ([name, *before, *run] for name, before in _TERMINALS.items())
