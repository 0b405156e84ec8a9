"""The log of what went wrong where nobody was watching, for `sessionlog doctor`."""

import os
import time

from sessionlog.system import atomic, folders, lines
from sessionlog.text.cleaning import one_line

_MAX_BYTES = 100_000


def path() -> str:
    return folders.data("errors.log")


def record(message: str) -> None:
    folders.make_private(folders.data())
    if os.path.exists(path()) and os.path.getsize(path()) > _MAX_BYTES:
        os.replace(path(), path() + ".old")
    with atomic.open_private(path(), "ab") as file:
        file.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {one_line(message, 500)}\n".encode())


def announce(message: str) -> None:
    """Record something that the user's next command is to tell them, too."""
    record(message)
    with atomic.open_private(folders.data("untold"), "ab") as file:
        file.write(f"{one_line(message)}\n".encode())


def take_announcements() -> list[str]:
    untold = lines.read_bytes(folders.data("untold"))
    if untold and os.access(folders.data(), os.W_OK):
        atomic.remove(folders.data("untold"))
    return untold.decode(errors="replace").splitlines()


def recent(days: int) -> list[str]:
    since = time.strftime("%Y-%m-%d", time.localtime(time.time() - days * 86_400))
    logged = lines.read_bytes(path()).decode(errors="replace").split("\n")
    return [line for line in logged if line >= since]


def describe(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or type(error).__name__
