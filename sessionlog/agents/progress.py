"""Going on from where an earlier reading stopped, provided that the file has only grown since."""

import os
from zlib import crc32

from sessionlog.agents import AGENTS
from sessionlog.agents.reading import Reading, is_seekable
from sessionlog.system import lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.model import Json, Session, Source

_RECENT_RECORDS = 64  # Whose ids a glance keeps.


def check(source: Source, seal: Json | None) -> tuple[bool, Json]:
    """Whether each byte that `seal` covers is as it was, and the seal of the file as it is now.

    Call it before reading: a change that comes in between then shows the next time.
    """
    AGENTS[source.agent].layout.stamp(source)
    if seal and seal["stamp"] == source.stamp:
        return is_seekable(source), seal
    held, checksum = False, 0
    if is_seekable(source):
        from isal.isal_zlib import crc32 as quick_crc32  # The same sum, several times as fast.

        sealed = min(seal["size"], source.size) if seal else 0
        checksum = lines.checksum(source.path, 0, sealed, 0, quick_crc32)
        held = seal is not None and (sealed, checksum) == (seal["size"], seal["checksum"])
        checksum = lines.checksum(source.path, sealed, source.size, checksum, quick_crc32)
    return held, {"stamp": source.stamp, "size": source.size, "checksum": checksum}


def glance(source: Source, saved: Json | None) -> tuple[Session, Json | None]:
    """A glance, and what lets the next one go on from it.

    To keep its cost flat, it verifies only the file's ends and the records that gave the titles.
    """
    AGENTS[source.agent].layout.stamp(source)
    grew = saved and source.size > saved["size"] and _glanced(source, saved) == saved["glanced"]
    reading = Reading(source, saved if grew else None)
    session = reading.glance()
    if not reading.seekable or reading.is_provisional:
        return session, None
    saved = reading.save()
    del saved["seen"][:-_RECENT_RECORDS]
    return session, saved | {"size": source.size, "glanced": _glanced(source, saved)}


def was_of(saved: Json, size: int, inode: int) -> bool:
    """Whether a glance was at such a file."""
    _, its_inode = saved["glanced"]
    return (saved["size"], its_inode) == (size, inode)


def _glanced(source: Source, saved: Json) -> tuple[int, int]:
    checksum = crc32(lines.ends(source.path, saved["offset"]))
    for position in saved["title_records"].values():
        for _, _, raw in lines.read_lines(source.path, position):
            checksum = crc32(raw, checksum)
            break
    return checksum, os.stat(source.path).st_ino
