"""Crush: a `.crush/crush.db` in each project, which `projects.json` lists."""

import os
from functools import lru_cache

from sessionlog.agents.base import Agent
from sessionlog.agents.database import DatabaseLayout, table
from sessionlog.agents.home import Home
from sessionlog.agents.parser import text_of
from sessionlog.model import Source
from sessionlog.system import lines, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterator

    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json, Session


class CrushHome(Home):
    has_siblings = False

    def current_root(self) -> str:
        if shared := os.environ.get("XDG_DATA_HOME"):
            return self.root_in(os.environ.get(self.variable) or os.path.join(shared, "crush"))
        return super().current_root()

    def environment(self, session: Session) -> dict[str, str | None]:
        return {}  # It finds the database from the folder.


def _projects(root: str) -> dict[str, str]:
    """Each database's folder. Subfolders can share one, and then it is the topmost."""
    return _projects_in(lines.read_bytes(os.path.join(root, "projects.json")))


@lru_cache(maxsize=4)  # Each session asks for its folder.
def _projects_in(listing: bytes) -> dict[str, str]:
    listed = records.parse(listing).get("projects")
    entries = [entry for entry in listed or () if isinstance(entry, dict)]
    pairs = [(text_of(entry.get("path")), text_of(entry.get("data_dir"))) for entry in entries]
    return {
        os.path.join(folder, data, CrushLayout.file): folder
        for folder, data in sorted(pairs, reverse=True)
        if folder and data
    }


class CrushLayout(DatabaseLayout):
    """A sub-agent's id has `$$` in it, which is no part of an id to us."""

    file = "crush.db"
    sessions = """
        SELECT replace(id, '$$', '--') AS id, replace(parent_session_id, '$$', '--') AS parent,
            NULL AS folder, updated_at AS updated,
            (SELECT count(*) FROM messages WHERE session_id = s.id) AS messages,
            (SELECT length(parts) FROM messages WHERE session_id = s.id
             ORDER BY rowid DESC LIMIT 1) AS latest,
            title, cost
        FROM sessions s"""

    def shelves(self, root: str) -> list[str]:
        os.stat(root)
        return [path for path in _projects(root) if os.path.exists(path)]

    def in_folder(self, root: str, folder: str) -> list[Source]:
        """A project that has moved has its database with it, and is not listed there yet."""
        listed = [path for path, its in _projects(root).items() if its == folder]
        paths = dict.fromkeys([*listed, os.path.join(folder, ".crush", self.file)])
        return [s for path in filter(os.path.exists, paths) for s in self.sources(root, path)]

    def companion(self, source: Source) -> Json:
        usual = os.path.dirname(os.path.dirname(source.path))
        return {"folder": _projects(source.root).get(source.path, usual)}

    def messages(self, db: sqlite3.Connection, id: str) -> Iterator[bytes]:
        query = """SELECT id, role, model, created_at, is_summary_message, parts AS data
                   FROM messages WHERE session_id = replace(?, '--', '$$') ORDER BY rowid"""
        return table(db, "message", query, id)


def _parser() -> type[Parser]:
    from sessionlog.agents.crush.parser import CrushParser

    return CrushParser


CRUSH = Agent(
    name="crush",
    program="crush",
    layout=CrushLayout("crush"),
    parser=_parser,
    resume_option="--session ",
    home=CrushHome("CRUSH_GLOBAL_DATA", ".local/share/crush", ""),
)
