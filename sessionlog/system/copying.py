"""Comparing, moving and removing files, whether or not they are compressed."""

import os

from sessionlog.system import atomic, folders, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def starts_with(path: str, start: str) -> bool:
    """False too where one of them is damaged."""
    with lines.open_bytes(path) as file, lines.open_bytes(start) as beginning:
        try:
            while chunk := beginning.read(lines.CHUNK):
                if file.read(len(chunk)) != chunk:
                    return False
        except (*lines.damage(path), *lines.damage(start)):
            return False
    return True


def length(path: str) -> int:
    return sum(map(len, lines.chunks(path)))


def move(path: str, target: str) -> None:
    folders.make_private(os.path.dirname(target))
    os.replace(path, target)


def remove(paths: Iterable[str], top: str) -> None:
    """Remove files, and the folders below `top` that this empties."""
    for path in paths:
        atomic.remove(path)
        folder = os.path.dirname(path)
        try:
            while folder != top:
                os.rmdir(folder)
                folder = os.path.dirname(folder)
        except OSError:  # It still holds something, or has gone already.
            continue


def remove_tree(folder: str) -> None:
    from shutil import rmtree

    if os.path.isdir(folder):
        rmtree(folder)
