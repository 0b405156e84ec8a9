"""The files through which briefs reach the agents, each in a folder that holds nothing else."""

import os
import time

from sessionlog.system import atomic, copying, folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_KEPT_SECONDS = 7 * 86_400


def save(id: str, content: Iterable[bytes]) -> str:
    top = folders.cache("briefs")
    for old in (os.path.join(top, name) for name in folders.names(top)):
        if os.path.getmtime(old) < time.time() - _KEPT_SECONDS:
            copying.remove_tree(old)
    atomic.write_with_folders(path := os.path.join(top, id, "brief.md"), content)
    return path


def erase_all() -> None:
    """Any can quote a session that came before its own."""
    copying.remove_tree(folders.cache("briefs"))
