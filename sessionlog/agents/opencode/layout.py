"""opencode's store: 2.x and 1.x tables in `opencode*.db`, and older JSON files in `storage/`.

Each generation is presented as records `{"table": ..., "row": ..., "data": ...}`: the session
first, then each message followed by its parts.
"""

import os
import sqlite3

from sessionlog.agents.database import record, stamp_from_row, take_stamp
from sessionlog.agents.layout import Layout, numbered
from sessionlog.model import Source
from sessionlog.system import folders, lines, records, sqlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sessionlog.model import Json, Session

_MESSAGES = {"session_v2": "session_message", "session": "message"}
_COLUMNS = (
    "id",
    "parent_id",
    "directory",
    "title",
    "time_created",
    "revert",
    "permission",
    "fork_session_id",
)
# A session's own `time_updated` can trail its messages, and a message's its parts.
_CHANGES = """
    SELECT id, parent_id, time_updated, title, directory, revert,
        (SELECT count(*) FROM {messages} WHERE session_id = s.id),
        (SELECT {latest} FROM {messages} m WHERE session_id = s.id
         ORDER BY time_created DESC, id DESC LIMIT 1)
    FROM {table} s WHERE {where}
"""
_LATEST = {
    "session_v2": "time_updated",
    "session": "max(time_updated, ifnull((SELECT max(time_updated) FROM part"
    " WHERE message_id = m.id), 0))",
}
# The upgrade to 2.x copies every 1.x row once. One that is older than a copied row, and has no
# copy itself, was deleted in 2.x.
_NOT_UPGRADED = """id NOT IN (SELECT id FROM session_v2) AND time_created >
    (SELECT ifnull(max(time_created), 0) FROM session WHERE id IN (SELECT id FROM session_v2))"""


def _tables(db: sqlite3.Connection) -> list[str]:
    """The session tables, the current one first."""
    present = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    if present and not present.intersection(_MESSAGES):
        raise sqlite3.OperationalError("its layout is not one that this version knows")
    return [table for table in _MESSAGES if table in present]


def _query(agent: str, root: str, path: str, where: str = "1", *values: str) -> list[Source]:
    found = []
    with sqlite.Foreign(path) as db:
        for nth, table in enumerate(_tables(db)):
            query = _CHANGES.format(
                table=table,
                messages=_MESSAGES[table],
                latest=_LATEST[table],
                where=f"{where} AND {_NOT_UPGRADED}" if nth else where,
            )
            for row in db.execute(query, values):
                source = Source(agent, root, path, row[0], row[1] or "")
                stamp_from_row(source, row, max(row[2], row[-1] or 0) / 1000, row[-2])
                found.append(source)
    return found


def _databases(agent: str, root: str) -> list[str]:
    if os.path.isfile(root):
        return [root]
    names = [n for n in os.listdir(root) if n.startswith(agent) and n.endswith(".db")]
    return [os.path.join(root, name) for name in sorted(names)]


def _database_records(source: Source) -> Iterator[bytes]:
    with sqlite.Foreign(source.path) as db:
        for nth, table in enumerate(_tables(db)):
            found = db.execute(f"SELECT * FROM {table} WHERE id = ?", (source.id,))
            if values := found.fetchone():
                whole = zip((column[0] for column in found.description), values, strict=True)
                row = {name: value for name, value in whole if name in _COLUMNS}
                row["parent_id"] = _top_parent(db, table, row["parent_id"])
                yield record("session", {**row, "table": table, "superseded": nth > 0})
                messages = _messages_v2 if table == "session_v2" else _messages
                yield from messages(db, source.id)
                return


def _top_parent(db: sqlite3.Connection, table: str, parent: str | None) -> str | None:
    for _ in range(20):
        above = db.execute(f"SELECT parent_id FROM {table} WHERE id = ?", (parent,)).fetchone()
        if not above or not above[0]:
            break
        parent = above[0]
    return parent


def _messages_v2(db: sqlite3.Connection, session: str) -> Iterator[bytes]:
    query = """SELECT id, type, time_created, CAST(data AS BLOB) FROM session_message
               WHERE session_id = ? ORDER BY seq"""
    for id, kind, created, data in db.execute(query, (session,)):
        yield record("session_message", {"id": id, "type": kind, "time_created": created}, data)


def _messages(db: sqlite3.Connection, session: str) -> Iterator[bytes]:
    messages = """SELECT id, time_created, CAST(data AS BLOB) FROM message
                  WHERE session_id = ? ORDER BY time_created, id"""
    parts = "SELECT id, CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"
    for id, created, data in db.execute(messages, (session,)):
        yield record("message", {"id": id, "time_created": created}, data)
        for part, part_data in db.execute(parts, (id,)):
            yield record("part", {"id": part, "time_created": created}, part_data)


def _storage(source: Source, *names: str) -> str:
    """From `storage/session/<project>/<id>.json`."""
    return os.path.normpath(os.path.join(source.path, "..", "..", "..", *names))


def _file_records(source: Source) -> Iterator[bytes]:
    info = records.read(source.path)
    row = {**info, "parent_id": info.get("parentID"), "in_files": True}
    yield record("session", row)
    folder = _storage(source, "message", source.id)
    for name in sorted(folders.names(folder)):
        id = name.removesuffix(".json")
        yield record("message", {"id": id}, lines.read_bytes(os.path.join(folder, name)))
        parts = _storage(source, "part", id)
        for part in sorted(folders.names(parts)):
            yield record("part", {}, lines.read_bytes(os.path.join(parts, part)))


class OpencodeLayout(Layout):
    shares_files = True

    def shelves(self, root: str) -> list[str]:
        return _databases(self.agent, root) + self._project_folders(root)

    def _project_folders(self, root: str) -> list[str]:
        projects = os.path.join(root, "project")  # 0.x had one storage a project.
        tops = [root, *(os.path.join(projects, name) for name in folders.names(projects))]
        lists = [os.path.join(top, "storage", "session") for top in tops]
        return [os.path.join(folder, name) for folder in lists for name in folders.names(folder)]

    def shelves_of(self, root: str, folder: str) -> list[str]:
        return []  # `in_folder` asks the database.

    def sources(self, root: str, shelf: str) -> list[Source]:
        if os.path.isfile(shelf):
            return _query(self.agent, root, shelf)
        return super().sources(root, shelf)

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        path = os.path.join(shelf, name)
        return Source(self.agent, root, path, name[:-5], None) if name.endswith(".json") else None

    def in_folder(self, root: str, folder: str) -> list[Source]:
        if databases := _databases(self.agent, root):
            where = "directory = ? AND parent_id IS NULL"
            return [
                source
                for path in databases
                for source in _query(self.agent, root, path, where, folder)
            ]
        sources = [s for shelf in self.shelves(root) for s in self.sources(root, shelf)]
        return [s for s in sources if records.read(s.path).get("directory") == folder]

    def watched(self, root: str, shelf: str, sources: Sequence[Source]) -> list[str]:
        messages = [_storage(source, "message", source.id) for source in sources]
        return [*super().watched(root, shelf, sources), root, *messages]

    def shelf_stamp(self, shelf: str) -> int | None:
        return sqlite.stamp(shelf) if os.path.isfile(shelf) else None

    def stamp(self, source: Source) -> None:
        if source.path.endswith(".json"):
            super().stamp(source)
            messages = len(folders.names(_storage(source, "message", source.id)))
            source.stamp = hash((source.stamp, messages, len(_databases(self.agent, source.root))))
            return
        take_stamp(source, _query(self.agent, source.root, source.path, "id = ?", source.id))

    def records(self, source: Source, start: int) -> Iterator[tuple[int, int, bytes]]:
        read = _file_records if source.path.endswith(".json") else _database_records
        return numbered(read(source), start)

    def annotate(self, source: Source, session: Session, state: Json) -> None:
        session.size = 0
        if source.path.endswith(".json") and _databases(self.agent, source.root):
            session.resumable = False  # Once there is a database, opencode ignores the files.
