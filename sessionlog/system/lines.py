"""Reading files of lines in bounded memory, compressed or not, from any offset."""

import os
import zlib
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, BinaryIO

    Crc = Callable[[bytes, int], int]

MAX_LINE = 100_000_000
CHUNK = 1 << 18
ZST = ".zst"
OVERSIZED = b"(a record of more than 100 MB was passed over)\n"


@cache
def zstd() -> Any:
    """Loaded late, since most runs meet no compressed file."""
    from compression import zstd

    return zstd


def plain_name(path: str) -> str:
    return path.removesuffix(ZST)


def stored(path: str) -> str:
    """The file itself, or its compressed form where only that exists."""
    return path + ZST if not os.path.exists(path) and os.path.exists(path + ZST) else path


def open_bytes(path: str) -> BinaryIO:
    file: BinaryIO = zstd().open(path) if path.endswith(ZST) else open(path, "rb", CHUNK)  # noqa: SIM115
    return file


def chunks(path: str, start: int = 0) -> Iterator[bytes]:
    with open_bytes(path) as file:
        try:
            file.seek(start)
            yield from iter(lambda: file.read(CHUNK), b"")
        except damage(path) as error:
            raise OSError(f"{path} is damaged: {error}") from error


def read_bytes(path: str) -> bytes:
    """The whole of a small side file; nothing when it is absent or damaged."""
    path = stored(path)
    try:
        with open_bytes(path) as file:
            return file.read(MAX_LINE)
    except FileNotFoundError, NotADirectoryError:
        return b""
    except damage(path):
        return b""


def read_lines(path: str, start: int = 0) -> Iterator[tuple[int, int, bytes]]:
    """Each line with the offsets of its start and end. An oversized one comes as `OVERSIZED`."""
    with open_bytes(path) as file:
        try:
            file.seek(start)
            while line := file.readline(MAX_LINE):
                end = start + len(line)
                if end - start == MAX_LINE and not line.endswith(b"\n"):
                    line = OVERSIZED
                    while (rest := file.readline(CHUNK)) and not rest.endswith(b"\n"):
                        pass
                    end = file.tell()
                yield start, end, line
                start = end
        except damage(path) as error:
            raise OSError(f"{path} is damaged: {error}") from error


def damage(path: str) -> tuple[type[Exception], ...]:
    return (EOFError, zstd().ZstdError) if path.endswith(ZST) else ()


def last_line_with(path: str, marker: bytes, start: int, end: int) -> int | None:
    """The offset of the last line between two line starts that holds `marker`."""
    with open(path, "rb", 0) as file:
        found = find_backwards(file, marker, start, end)
        if found is None:
            return None
        newline = find_backwards(file, b"\n", start, found)
    return start if newline is None else newline + 1


def find_backwards(file: BinaryIO, marker: bytes, start: int, end: int) -> int | None:
    while end - start >= len(marker):
        low = max(start, end - CHUNK)
        file.seek(low)
        block = file.read(end - low)
        if marker in block:  # Searching forwards is several times quicker.
            return low + block.rfind(marker)
        end = low + len(marker) - 1
    return None


def next_line_start(path: str, offset: int) -> int:
    return next(read_lines(path, offset - 1), (0, offset, b""))[1]


def ends(path: str, length: int) -> bytes:
    """Both ends of a file's first `length` bytes."""
    with open(path, "rb", 0) as file:
        head = file.read(min(length, 4096))
        file.seek(max(0, length - 4096))
        return head + file.read(min(length, 4096))


def checksum(path: str, start: int, end: int, so_far: int = 0, crc32: Crc = zlib.crc32) -> int:
    with open(path, "rb", 0) as file:
        file.seek(start)
        for at in range(start, end, CHUNK):
            so_far = crc32(file.read(min(CHUNK, end - at)), so_far)
    return so_far
