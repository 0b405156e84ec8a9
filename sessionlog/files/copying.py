"""Making, comparing and removing copies of files, without ever losing the longer one."""

from __future__ import annotations

import os
import time

from sessionlog.files import atomic, folders, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator


def continues(path: str, earlier: str) -> bool:
    """A quick `starts_with`, for an earlier file that is not compressed."""
    size = os.path.getsize(earlier)
    return os.path.getsize(path) >= size and lines.ends(path, size) == lines.ends(earlier, size)


def pack(path: str, target: str) -> None:
    """Compress a file. Of two versions, neither holding the other, the longer keeps the name."""
    if os.path.exists(target) and not starts_with(path, target):
        other = f"{lines.plain_name(target)}.{time.time_ns()}{lines.ZST}"
        if os.path.getsize(path) < sum(map(len, lines.chunks(target))):
            target = other
        else:
            os.rename(target, other)
    atomic.write(target, _compressed(path))
    os.utime(target, (os.path.getmtime(path),) * 2)


def remove(paths: Iterable[str], top: str) -> None:
    """Remove files, and the folders below `top` that this empties."""
    for path in paths:
        atomic.remove(path)
        while (
            (path := os.path.dirname(path)) != top and os.path.isdir(path) and not os.listdir(path)
        ):
            os.rmdir(path)


def versions(packed: str) -> list[str]:
    """What `pack` set aside of the same file."""
    folder, name = os.path.split(lines.plain_name(packed))
    fits = (
        n for n in folders.names(folder) if lines.plain_name(n).removeprefix(f"{name}.").isdecimal()
    )
    return [os.path.join(folder, other) for other in fits]


def starts_with(path: str, start: str) -> bool:
    with open(path, "rb") as file:
        return all(file.read(len(chunk)) == chunk for chunk in lines.chunks(start))


def _compressed(path: str) -> Iterator[bytes]:
    compressor = lines.zstd().ZstdCompressor()
    yield from map(compressor.compress, lines.chunks(path))
    yield compressor.flush()


def update_copy(original: str, copy: str) -> None:
    """Add only what is new, so that a turn costs the same however long the transcript."""
    stat = os.stat(original)
    held = os.path.getsize(copy) if os.path.exists(copy) else 0
    if held == stat.st_size and held and os.stat(copy).st_mtime_ns == stat.st_mtime_ns:
        return
    if 0 < held < stat.st_size and continues(original, copy):
        with open(copy, "ab") as file:
            file.writelines(lines.chunks(original, held))
    else:
        atomic.write(copy, lines.chunks(original))
    os.utime(copy, ns=(stat.st_atime_ns, stat.st_mtime_ns))
