"""What differs between Linux and macOS."""

import os
import sys

IS_MAC = sys.platform == "darwin"
IS_WINDOWS = sys.platform in ("win32", "cygwin")

HAS_PROC = sys.platform == "linux"
# On a Mac, the system's libraries, SQLite among them, need not work in a forked child.
FORKS_SAFELY = sys.platform == "linux"
# With SO_REUSEADDR, its kernel lets us bind loopback under another program's wildcard listener.
BINDS_UNDER_WILDCARD = IS_MAC
# Its terminals start login shells, and bash then reads no `.bashrc`.
STARTS_LOGIN_SHELLS = IS_MAC
# It opens programs from bundles, and not from desktop entries.
HAS_APP_BUNDLES = IS_MAC

_APP_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "brave-browser", "microsoft-edge")
_MAC_APP_BROWSERS = ("Google Chrome", "Chromium", "Brave Browser", "Microsoft Edge")
_MAC_TERMINAL = (
    "on run argv",
    'tell application "Terminal" to do script (item 1 of argv)',
    'tell application "Terminal" to activate',
    "end run",
)


def our_folders() -> tuple[str, str, str]:
    """For data, the cache and settings, as platformdirs has them, before that is installed."""
    support = "Library/Application Support"
    usual = (
        (support, "Library/Caches", support) if IS_MAC else (".local/share", ".cache", ".config")
    )
    variables = "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"
    data, cache, config = (
        os.path.join(os.environ.get(variable) or os.path.expanduser(f"~/{top}"), "sessionlog")
        for variable, top in zip(variables, usual, strict=True)
    )
    return data, cache, config


def has_screen() -> bool:
    if IS_MAC:
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def has_app_windows(browser: str) -> bool:
    return os.path.basename(browser).startswith(_APP_BROWSERS + _MAC_APP_BROWSERS)


def app_browsers() -> list[str]:
    """Those that can show a page in a window of its own."""
    if IS_MAC:
        return [f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _MAC_APP_BROWSERS]
    return list(_APP_BROWSERS)


def opener() -> str:
    """What shows an address in the user's browser."""
    if not has_screen():
        return "wslview"
    return "open" if IS_MAC else "xdg-open"


def scripted_terminal(line: str) -> list[str] | None:
    """A command that has the system's terminal run a line, and fails if the user refuses that."""
    if not IS_MAC:
        return None
    return ["osascript", *(word for each in _MAC_TERMINAL for word in ("-e", each)), line]
