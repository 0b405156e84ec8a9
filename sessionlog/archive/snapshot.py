"""A compressed copy of a file, which grows by what the file gains and shares nothing with it.

It is a series of zstd frames. After each comes a trailer, in a frame that `zstd -d` skips, so a
turn costs the same however long the transcript is.
"""

import os
from struct import Struct
from zlib import crc32

from sessionlog.system import atomic, folders, lines

_MARK = b"\x5e\x2a\x4d\x18\x20\0\0\0"  # A skippable frame of 32 bytes, which hold:
# the trailer's own offset; the original's length so far and its inode; the checksums of its ends
# and of all of it.
_TRAILER = Struct("<8sQQQII")
_FRAME_BYTES = 8_000_000


def is_current(path: str, original: os.stat_result) -> bool:
    """A finished snapshot has its original's mtime, and is younger than any change to it."""
    try:
        own = os.stat(path)
    except FileNotFoundError:
        return False
    return own.st_mtime_ns == original.st_mtime_ns and own.st_ctime_ns > original.st_ctime_ns


def mark_unfinished(path: str) -> None:
    """So that it is not current. Its time, by which expiry goes, hardly changes."""
    if os.path.exists(path):
        own = os.stat(path)
        os.utime(path, ns=(own.st_atime_ns, own.st_mtime_ns - 2 * folders.COARSEST_TICK))


def seems_whole_in(path: str, original: str) -> bool:
    """Whether a file has the ends of all that a snapshot holds. It needs no lock, and no zstd."""
    snapshot = Snapshot(path, mend=False)
    return snapshot.length > 0 and snapshot.is_start_of(original, thorough=False)


class Snapshot:
    """Unless it is not to `mend` anything, the caller holds the archive's lock."""

    def __init__(self, path: str, mend: bool = True) -> None:
        self.path = path
        self.length = 0  # Of what it holds, uncompressed.
        self.inode = 0  # Of the file that it was last taken from.
        self.checksum = 0  # Of all that it holds.
        self._ends = 0
        self._end = 0  # Where its last trailer ends.
        if os.path.exists(path):
            self._read_trailer()
            # A kill or a full disk can leave half a frame after the last trailer.
            if mend and 0 < self._end < os.path.getsize(path):
                os.truncate(path, self._end)

    def _read_trailer(self) -> None:
        with open(self.path, "rb", 0) as file:
            size = os.fstat(file.fileno()).st_size
            at: int | None = size - _TRAILER.size
            while at is not None and at >= 0:
                file.seek(at)
                mark, offset, *facts = _TRAILER.unpack(file.read(_TRAILER.size))
                if (mark, offset) == (_MARK, at):
                    self.length, self.inode, self._ends, self.checksum = facts
                    self._end = at + _TRAILER.size
                    break
                at = lines.find_backwards(file, _MARK, 0, at + len(_MARK) - 1)

    def is_start_of(self, original: str, thorough: bool) -> bool:
        """Unless `thorough`, only the ends are compared."""
        if not self.length:
            return True
        if os.path.getsize(original) < self.length or self._ends_of(original) != self._ends:
            return False
        return not thorough or lines.checksum(original, 0, self.length) == self.checksum

    def _ends_of(self, original: str) -> int:
        return crc32(lines.ends(original, self.length))

    def extend(self, original: str, most: float) -> int:
        """Add what follows in `original`, up to about `most` bytes. Returns how many."""
        folders.make_private(os.path.dirname(self.path))
        before = self.length
        mode = "ab" if self._end else "wb"
        with open(original, "rb") as source, atomic.open_private(self.path, mode) as file:
            stat = os.fstat(source.fileno())
            source.seek(self.length)
            while self.length < stat.st_size or self.inode != stat.st_ino:
                if self.length - before >= most:
                    return self.length - before
                piece = source.read(min(_FRAME_BYTES, stat.st_size - self.length))
                frame = lines.zstd().compress(piece)
                self.length += len(piece)
                self.inode, self._ends = stat.st_ino, self._ends_of(original)
                self.checksum = crc32(piece, self.checksum)
                at = self._end + len(frame)
                facts = self.length, self.inode, self._ends, self.checksum
                file.write(frame + _TRAILER.pack(_MARK, at, *facts))
                self._end = at + _TRAILER.size
                if not piece:  # It is empty, has only a new inode, or was cut meanwhile.
                    break
        os.utime(self.path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
        return self.length - before

    def flush_to_disk(self) -> None:
        with open(self.path, "rb", 0) as file:
            os.fsync(file.fileno())
