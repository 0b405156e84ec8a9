"""`CCS_IGNORE`, and remembering it for the MCP server, to which an agent need not pass it on."""

import os

from sessionlog.system import atomic, folders

_NAME = "CCS_IGNORE"


def given() -> list[str]:
    return _parts(os.environ.get(_NAME, ""))


def remembered() -> list[str]:
    try:
        with open(folders.data("ignored"), "rb") as file:
            return _parts(os.fsdecode(file.read()))
    except FileNotFoundError:
        return []


def remember() -> None:
    """It only adds, since one command can be run with another value or none."""
    if (parts := given()) and not set(parts).issubset(remembered()):
        with _lock():
            _save([*remembered(), *parts])


def remember_alone() -> None:
    """Where the variable is set, though to nothing, forget what it held before."""
    if _NAME in os.environ:
        with _lock():
            _save(given())


def _parts(value: str) -> list[str]:
    return [part.strip() for part in value.split(",") if part.strip()]


def _lock() -> atomic.Lock:
    return atomic.Lock(folders.data("ignored.lock"))


def _save(parts: list[str]) -> None:
    atomic.write(folders.data("ignored"), [os.fsencode(",".join(dict.fromkeys(parts)))])
