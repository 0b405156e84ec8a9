"""Remembering the rows that `resume -l` showed, so that `resume N` means the row that was seen."""

import contextlib
import os
import time
from zlib import crc32

from sessionlog.system import atomic, folders, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.model import Key

_FRESH_SECONDS = 3600


def _prefix(folder: str) -> str:
    return f"{crc32(os.fsencode(folder)):08x}-"


def _own_name(folder: str) -> str:
    return f"{_prefix(folder)}{os.getsid(0)}"


def _fresh() -> dict[str, float]:
    """When each listing was shown. Older ones are removed."""
    shown = {}
    for name in folders.names(folders.cache("listings")):
        path = folders.cache("listings", name)
        with contextlib.suppress(OSError):
            if time.time() - (moment := os.path.getmtime(path)) < _FRESH_SECONDS:
                shown[name] = moment
            else:
                atomic.remove(path)
    return shown


def remember(folder: str, keys: list[Key]) -> None:
    with contextlib.suppress(OSError):
        _fresh()
        folders.make_private(folders.cache("listings"))
        path = folders.cache("listings", _own_name(folder))
        with atomic.open_private(path, "wb") as file:
            file.writelines(f"{agent} {id}\n".encode() for agent, id in keys)


def recall(folder: str) -> list[Key] | None:
    """This terminal's last listing of the folder, or else the latest from any."""
    shown = {name: at for name, at in _fresh().items() if name.startswith(_prefix(folder))}
    if not shown:
        return None
    name = max(shown, key=lambda name: (name == _own_name(folder), shown[name]))
    words = lines.read_bytes(folders.cache("listings", name)).decode(errors="replace").split()
    return list(zip(words[::2], words[1::2], strict=False))
