"""Locks that die with their process, and writes that happen whole or not at all."""

import os

from sessionlog.system import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import IO, Any


class Lock:
    """An exclusive lock on a file of ours, held for a `with` block."""

    def __init__(self, path: str) -> None:
        folders.make_private(os.path.dirname(path))
        self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)

    def take(self, wait: bool) -> bool:
        try:
            import fcntl  # Windows has none, and must get as far as being refused.

            fcntl.flock(self._descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def release(self) -> None:
        os.close(self._descriptor)

    def __enter__(self) -> None:
        self.take(wait=True)

    def __exit__(self, *_: object) -> None:
        self.release()


def open_private(path: str, mode: str) -> IO[bytes]:
    """Open a binary file that, if this creates it, is the owner's alone."""
    return open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600))


def write(
    path: str,
    chunks: Iterable[bytes],
    *,
    mode: int | None = None,
    staging: str | None = None,
    overwrite: bool = True,
) -> None:
    """Put `chunks` at `path`, keeping the mode of a file that is there. A new one is owner-only.

    The content is first written to a file in `staging`, where that is on the same file system, so
    that a kill leaves nothing beside `path`. Callers hold a lock: the draft's name is fixed, so
    the next write clears away one that was left behind.
    """
    folder, name = os.path.split(path)
    beside = os.path.join(folder, f".{name}.draft")
    apart = staging is not None and os.stat(staging).st_dev == os.stat(folder).st_dev
    draft = os.path.join(staging, "draft") if staging and apart else beside
    if mode is None:
        mode = os.stat(path).st_mode & 0o7777 if os.path.exists(path) else 0o600
    try:
        remove(draft)
        with open_private(draft, "xb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        os.chmod(draft, mode)
        if not overwrite and os.path.lexists(path):
            raise FileExistsError(f"{path} is already there")
        try:
            os.replace(draft, path)
        except OSError:
            if not apart:
                raise
            # Two mounts of one file system report the same device, yet refuse a rename.
            with open(draft, "rb") as file:
                write(path, file, mode=mode, overwrite=overwrite)
    finally:
        remove(draft)


def write_with_folders(path: str, chunks: Iterable[bytes], **how: Any) -> None:
    """The same, making any folder that is missing, for the owner alone."""
    folders.make_private(os.path.dirname(path))
    write(path, chunks, **how)


def remove(path: str) -> None:
    if os.path.lexists(path):
        os.unlink(path)
