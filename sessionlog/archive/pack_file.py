"""The file of a pack: a tar archive under zstd, with `manifest.json` first.

The files of the Nth session lie under `N/`. A pack is outside input, so nothing is extracted but
the plain files that its manifest lists, at the sizes that it lists.
"""

import io
import os
import shutil
import tarfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import IO, Any

from sessionlog.agents import AGENTS
from sessionlog.agents.ids import is_id
from sessionlog.model import Failure
from sessionlog.system import atomic, folders, lines, records

VERSION = 1
_MOST_BYTES = 20 * 10**9
_MOST_FILES = 200_000
_FORMAT = "sessionlog pack"
_MANIFEST = "manifest.json"
_LARGEST_MANIFEST = 50 * 10**6
_HEADROOM = 1 << 20  # What may be read for a member besides its content.


@dataclass
class Entry:
    """One session. `files` has the size of each, by its path within the store, its own first."""

    agent: str
    id: str
    title: str = ""
    cwd: str = ""
    generation: int = 0
    forked_from: str = ""
    name: str = ""
    pinned: bool = False
    hidden: bool = False
    files: dict[str, int] = field(default_factory=dict)


def packed(entries: Sequence[Entry], paths: Sequence[Sequence[str]]) -> Iterator[bytes]:
    """`paths` has the plain files that stand for each entry's. They may have grown since."""
    _check_size(entries)
    zstd = lines.zstd()
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.checksum_flag: 1})
    yield from map(compressor.compress, _archived(entries, paths))
    yield compressor.flush()


def _archived(entries: Sequence[Entry], paths: Sequence[Sequence[str]]) -> Iterator[bytes]:
    manifest = {"format": _FORMAT, "version": VERSION, "sessions": list(map(asdict, entries))}
    content = records.encode(manifest)
    yield from _member(_MANIFEST, len(content), io.BytesIO(content))
    for nth, (entry, own) in enumerate(zip(entries, paths, strict=True), 1):
        for (name, size), path in zip(entry.files.items(), own, strict=True):
            with open(path, "rb") as file:
                yield from _member(f"{nth}/{name}", size, file)
    yield bytes(2 * tarfile.BLOCKSIZE)


def _member(name: str, size: int, file: IO[bytes]) -> Iterator[bytes]:
    header = tarfile.TarInfo(name)
    header.size, header.mode, header.mtime = size, 0o600, int(time.time())
    yield header.tobuf(errors="replace")
    for start in range(0, size, lines.CHUNK):
        wanted = min(lines.CHUNK, size - start)
        if len(chunk := file.read(wanted)) < wanted:
            raise Failure(f"{name} was cut while it was being packed. Try again.")
        yield chunk
    yield bytes(-size % tarfile.BLOCKSIZE)


def _check_size(entries: Sequence[Entry]) -> int:
    total = sum(size for entry in entries for size in entry.files.values())
    if total > _MOST_BYTES or sum(len(entry.files) for entry in entries) > _MOST_FILES:
        raise Failure(f"a pack holds at most {_MOST_BYTES // 10**9} GB in {_MOST_FILES:,} files.")
    return total


class _Rationed(io.RawIOBase):
    """`tarfile` would read a header of any size into memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.allowed = _HEADROOM

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(size)
        self.allowed -= len(data)
        if self.allowed < 0:
            raise ValueError("it holds more than its manifest lists")
        return data


def extract(source: IO[bytes], folder: str) -> list[Entry]:
    """Returns only once the whole pack has proved sound."""
    zstd = lines.zstd()
    try:
        with zstd.open(source) as unpacked:
            stream: Any = _Rationed(unpacked)
            with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16) as archive:
                entries = _extract_members(archive, stream, folder)
            while stream.read(lines.CHUNK):  # The checksum is at the very end.
                pass
    except (zstd.ZstdError, tarfile.TarError, EOFError, ValueError, RecursionError) as error:
        raise damaged(str(error)) from None
    return entries


def damaged(reason: str) -> Failure:
    return Failure(f"this is no pack, or a damaged one ({reason}). Nothing was changed.")


def _extract_members(archive: tarfile.TarFile, stream: _Rationed, folder: str) -> list[Entry]:
    def content(member: tarfile.TarInfo) -> IO[bytes]:
        stream.allowed = member.size + _HEADROOM
        if not (member.isreg() and (file := archive.extractfile(member))):
            raise ValueError(f"{member.name!r} is no plain file")
        return file

    first = archive.next()
    if not first or first.name != _MANIFEST or first.size > _LARGEST_MANIFEST:
        raise ValueError("it starts with no manifest")
    entries = _entries_in(content(first).read())
    if (total := _check_size(entries)) * 2 > shutil.disk_usage(folder).free:
        raise Failure(f"the disk has no room to unpack {total // 10**6:,} MB.")
    awaited = {
        f"{nth}/{name}": size
        for nth, entry in enumerate(entries, 1)
        for name, size in entry.files.items()
    }
    while member := archive.next():
        if awaited.pop(member.name, None) != member.size:
            raise ValueError(f"its manifest does not list {member.name[:200]!r} as it is")
        file, path = content(member), os.path.join(folder, member.name)
        folders.make_private(os.path.dirname(path))
        with atomic.open_private(path, "xb") as copy:
            shutil.copyfileobj(file, copy)
    if awaited:
        raise ValueError(f"it lacks {next(iter(awaited))!r}")
    return entries


def _entries_in(raw: bytes) -> list[Entry]:
    manifest = records.parse(raw)
    version, sessions = manifest.get("version"), manifest.get("sessions")
    if manifest.get("format") != _FORMAT or not isinstance(version, int):
        raise ValueError("its manifest is another program's")
    if version > VERSION:
        raise Failure("this pack is from a newer sessionlog. Update this one.")
    if not (sessions and isinstance(sessions, list) and all(isinstance(s, dict) for s in sessions)):
        raise ValueError("its manifest lists no sessions")
    entries = list(map(_entry, sessions))
    if len({(entry.agent, entry.id) for entry in entries}) < len(entries):
        raise ValueError("it holds a session twice")
    return entries


def _entry(facts: dict[str, Any]) -> Entry:
    defaults = asdict(Entry("", ""))
    known = {key: facts.get(key, default) for key, default in defaults.items()}
    for key, value in known.items():
        if type(value) is not type(defaults[key]):
            raise ValueError(f"its manifest has a wrong {key}")
    entry = Entry(**known)
    if not (is_id(entry.id) and is_id(entry.forked_from or entry.id) and entry.files):
        raise ValueError("its manifest has a session with a wrong id, or no files")
    if entry.agent not in AGENTS:
        raise Failure(f"this sessionlog knows no agent {entry.agent[:40]!r}. Update it.")
    for name, size in entry.files.items():
        if {"", ".", ".."}.intersection(name.split("/")) or "\0" in name:
            raise ValueError(f"the path {name[:200]!r} leaves the store")
        if type(size) is not int or size < 0:
            raise ValueError(f"{name[:200]!r} has no size")
    return entry
