"""Where the installer keeps what a file held before it was changed or replaced."""

import contextlib
import os
import time

from sessionlog.system import atomic, folders

_DISPLACED = "displaced"


def _path(group: str, original: str) -> str:
    name = folders.tilde(original).removeprefix("~").strip(os.sep).replace(os.sep, "%")
    return folders.data("backups", group, name[-200:])


def displaced(path: str) -> str:
    """Where another program's file waits until we are uninstalled."""
    return _path(_DISPLACED, path)


def keep(path: str, content: bytes) -> None:
    backup = _path(time.strftime("%Y%m%d-%H%M%S"), path)
    folders.make_private(os.path.dirname(backup))
    with contextlib.suppress(FileExistsError):
        atomic.write(backup, [content], overwrite=False)


def of(path: str) -> list[str]:
    """Those that `keep` has made of a file, the latest first."""
    times = sorted(set(folders.names(folders.data("backups"))) - {_DISPLACED}, reverse=True)
    return list(filter(os.path.exists, (_path(each, path) for each in times)))
