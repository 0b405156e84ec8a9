"""Cursor's `store.db`: JSON messages in a table of blobs, put in order by a protobuf root."""

import sqlite3

from sessionlog.system import records, sqlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.model import Json

_MESSAGES, _WORKSPACES, _SUMMARY_ARCHIVES = 1, 9, 13
_FIXED_WIDTHS = {1: 8, 5: 4}
# The row also holds an encryption key, which must never be shown.
_SHOWN = ("agentId", "name", "createdAt", "mode", "lastUsedModel", "subagentInfo", "currentPlanUri")


def chat_records(path: str) -> Iterator[bytes]:
    """A header, then the messages, starting with those that a compaction removed."""
    with sqlite.Foreign(path) as db:
        meta = _meta(db)
        root = _blob(db, str(meta.get("latestRootBlobId")))
        workspaces = [uri.decode(errors="replace") for uri in _field(root, _WORKSPACES)]
        shown = {key: meta[key] for key in _SHOWN if key in meta}
        yield records.encode({"role": "meta", **shown, "workspaces": workspaces})
        lists = [*(_blob(db, id.hex()) for id in _field(root, _SUMMARY_ARCHIVES)), root]
        for message_list in lists:
            for id in _field(message_list, _MESSAGES):
                yield _blob(db, id.hex())


def subagent_info(path: str) -> Json:
    with sqlite.Foreign(path) as db:
        info = _meta(db).get("subagentInfo")
    return info if isinstance(info, dict) else {}


def _meta(db: sqlite3.Connection) -> Json:
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'meta'").fetchone():
        return {}
    row = db.execute("SELECT CAST(value AS TEXT) FROM meta WHERE key = '0'").fetchone()
    value = (row and row[0]) or ""
    try:
        return records.parse(bytes.fromhex(value))
    except ValueError:
        return records.parse(value.encode())


def _blob(db: sqlite3.Connection, id: str) -> bytes:
    if len(id) != 64:
        return b""
    row = db.execute("SELECT CAST(data AS BLOB) FROM blobs WHERE id = ?", (id,)).fetchone()
    return (row and row[0]) or b""


def _field(message: bytes, wanted: int) -> Iterator[bytes]:
    """The values of one length-delimited field, up to the first byte that makes no sense."""
    at = 0
    while at < len(message):
        tag, at = _varint(message, at)
        field, wire_type = divmod(tag, 8)
        if wire_type == 0:
            at = _varint(message, at)[1]
        elif wire_type == 2:
            length, at = _varint(message, at)
            if field == wanted:
                yield message[at : at + length]
            at += length
        else:
            at += _FIXED_WIDTHS.get(wire_type, len(message))


def _varint(message: bytes, at: int) -> tuple[int, int]:
    value = 0
    for nth, byte in enumerate(message[at : at + 10]):
        value |= (byte & 0x7F) << 7 * nth
        if byte < 0x80:
            return value, at + nth + 1
    return 0, len(message)
