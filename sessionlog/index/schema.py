"""The index's database: its tables, and getting a usable one whatever state the disk is in.

Text is kept in *passages*: a few thousand characters of messages of one field of one session.
A passage's number packs all three, so a list of FTS5 hits says by itself which sessions matched,
how often and in which field, and ranking reads nothing else.
"""

import marshal
import sqlite3
from functools import cache

from sessionlog.model import Session
from sessionlog.sessions import caches
from sessionlog.system import atomic, folders, lines, sqlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TITLE_FIELD, PLACE_FIELD, PROMPT_FIELD, PASTED_FIELD = range(4)  # A long prompt counts as pasted.
REPLY_FIELD, TOOL_FIELD, SUBAGENT_FIELD, ERROR_FIELD = range(4, 8)
ROLES = {
    PROMPT_FIELD: "user",
    PASTED_FIELD: "user",
    REPLY_FIELD: "assistant",
    TOOL_FIELD: "tool",
    SUBAGENT_FIELD: "subagent",
    ERROR_FIELD: "error",
}
FIELD_BITS = 3
FIELDS = 1 << FIELD_BITS
FIELD_SHIFT = 21
SESSION_SHIFT = FIELD_SHIFT + FIELD_BITS
PASSAGE_LENGTH = 8000  # Characters, after which the next message starts another.
SEPARATOR = "\x1e"  # Between a passage's messages.

_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS shelves (
    shelf BLOB PRIMARY KEY, root BLOB, digest INTEGER, stamp INTEGER, watched BLOB);
CREATE TABLE IF NOT EXISTS sources (
    source INTEGER PRIMARY KEY, key BLOB UNIQUE, shelf BLOB, session INTEGER, stamp INTEGER,
    length INTEGER, facts BLOB, unknown BLOB, saved BLOB);
CREATE INDEX IF NOT EXISTS sources_by_shelf ON sources (shelf, stamp);
CREATE INDEX IF NOT EXISTS sources_by_session ON sources (session, key);
-- `updated` is null until the session has a source that makes it listable.
CREATE TABLE IF NOT EXISTS sessions (
    session INTEGER PRIMARY KEY, agent TEXT, id TEXT, updated REAL, headless INTEGER,
    archived INTEGER, length INTEGER, cwd TEXT, branches TEXT, title TEXT, source INTEGER,
    facts BLOB, UNIQUE (id, agent));
CREATE INDEX IF NOT EXISTS sessions_by_time ON sessions (updated, headless, length);
CREATE INDEX IF NOT EXISTS sessions_by_cwd ON sessions (cwd, updated);
CREATE TABLE IF NOT EXISTS passages (passage INTEGER PRIMARY KEY, source INTEGER, packed BLOB);
CREATE TABLE IF NOT EXISTS touched (source INTEGER, session INTEGER, paths TEXT, changed TEXT);
CREATE INDEX IF NOT EXISTS touched_by_source ON touched (source);
CREATE TABLE IF NOT EXISTS calls (source INTEGER, packed BLOB);
CREATE INDEX IF NOT EXISTS calls_by_source ON calls (source);
-- What each reading of a source spent, and what each session did in all.
CREATE TABLE IF NOT EXISTS spending (source INTEGER, packed BLOB);
CREATE INDEX IF NOT EXISTS spending_by_source ON spending (source);
CREATE TABLE IF NOT EXISTS spent (session INTEGER PRIMARY KEY, packed BLOB);
CREATE TABLE IF NOT EXISTS anchors (anchor TEXT, source INTEGER);
CREATE INDEX IF NOT EXISTS anchors_by_source ON anchors (source);
CREATE INDEX IF NOT EXISTS anchors_by_anchor ON anchors (anchor, source);
-- It has a row while `words` still holds any that were deleted.
CREATE TABLE IF NOT EXISTS unmerged (yes INTEGER PRIMARY KEY);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
    text, content = '', detail = none, columnsize = 0, tokenize = ascii);
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (words, row);
INSERT INTO words (words, rank) VALUES ('hashsize', 32000000);
INSERT INTO words (words, rank) VALUES ('automerge', 16);
INSERT INTO words (words, rank) VALUES ('crisismerge', 32);
PRAGMA user_version = 1;
COMMIT;
"""


def passage_number(session: int, field: int) -> int:
    """The first of a field's passages."""
    return (session << SESSION_SHIFT) + (field << FIELD_SHIFT)


def passage_span(session: int, field: int) -> tuple[int, int]:
    """A field's first passage, and the first beyond it."""
    return passage_number(session, field), passage_number(session, field + 1)


def field_of(passage: int) -> int:
    return (passage >> FIELD_SHIFT) % FIELDS


def pack(text: str, times: list[float], numbers: list[int]) -> bytes:
    """A passage as stored: its text, and each message's time and number within its source."""
    return compressed((text, times, numbers))


def compressed(value: Any) -> bytes:
    compressor = _compressor()
    return bytes(compressor.compress(marshal.dumps(value), compressor.FLUSH_FRAME))


def decompressed(packed: bytes) -> Any:
    try:
        return marshal.loads(lines.zstd().ZstdDecompressor().decompress(packed))
    except (lines.zstd().ZstdError, EOFError, ValueError, TypeError) as error:
        raise sqlite3.DatabaseError("a stored value is damaged") from error


@cache
def _compressor() -> Any:
    # In so short a text, looking harder for repeats takes half as long again and saves a seventh.
    option = lines.zstd().CompressionParameter
    options = {option.compression_level: 1, option.hash_log: 8, option.min_match: 7}
    return lines.zstd().ZstdCompressor(options=options)


def unpack(packed: bytes) -> tuple[str, list[float], list[int]]:
    text, times, numbers = decompressed(packed)
    return text, times, numbers


def session_from(facts: bytes) -> Session:
    try:
        return Session(*marshal.loads(facts))
    except (EOFError, ValueError, TypeError) as error:
        raise sqlite3.DatabaseError("a session's row is damaged") from error


def is_damage(error: Exception) -> bool:
    """Whether building the index anew would help."""
    return isinstance(error, sqlite3.Error) and not sqlite.stuck(error)


def path() -> str:
    return caches.path("index")


def lock() -> atomic.Lock:
    """Held by the one writer. Readers never wait."""
    return atomic.Lock(folders.cache("writer.lock"))


def connect() -> sqlite3.Connection:
    db = sqlite.open_own(path())
    if not sqlite.version(db):
        with atomic.Lock(folders.cache("schema.lock")):
            if not sqlite.version(db):
                caches.remove_outdated()
                db.executescript(_SCHEMA)
    # A search reads most pages once, and filling fresh memory with them is what takes the time.
    db.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -1000")
    db.execute("PRAGMA secure_delete = ON")
    return db


def in_memory() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    db.executescript(_SCHEMA)
    return db


def delete() -> None:
    with lock():
        sqlite.delete(path())
