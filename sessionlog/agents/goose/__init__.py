"""Goose: the tables of `sessions/sessions.db`."""

import os

from sessionlog.agents.abilities import Hooks, Turn, by_path
from sessionlog.agents.base import Agent
from sessionlog.agents.database import DatabaseLayout, table
from sessionlog.agents.home import Home
from sessionlog.system import folders, sqlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterator

    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json, Session


class GooseHome(Home):
    has_siblings = False  # Its variable is every program's.

    def current_root(self) -> str:
        top = os.environ.get("GOOSE_PATH_ROOT")
        return os.path.abspath(f"{top}/data/sessions") if top else super().current_root()

    def of(self, root: str) -> str | None:
        return os.path.dirname(root)

    def environment(self, session: Session) -> dict[str, str | None]:
        top, name = os.path.split(os.path.dirname(session.root))
        if name == "data":
            return {"GOOSE_PATH_ROOT": top}
        is_default = session.root == self.default_root()
        return {"GOOSE_PATH_ROOT": None, self.variable: None if is_default else top}


class GooseLayout(DatabaseLayout):
    file = "sessions.db"
    sessions = """
        SELECT id, parent_session_id AS parent, working_dir AS folder,
            CAST(strftime('%s', updated_at) AS REAL) AS updated,
            (SELECT count(*) FROM messages WHERE session_id = s.id) AS messages,
            name, user_set_name, session_type, created_at, accumulated_total_tokens
        FROM sessions s"""

    def messages(self, db: sqlite3.Connection, id: str) -> Iterator[bytes]:
        messages = """SELECT role, created_timestamp, metadata_json, content_json AS data
                      FROM messages WHERE session_id = ? ORDER BY id"""
        calls = """SELECT created_timestamp, model, input_tokens, output_tokens, cache_read_tokens,
                       cache_write_tokens, cost, cost_source
                   FROM usage_ledger WHERE session_id = ? ORDER BY id"""
        yield from table(db, "message", messages, id)
        yield from table(db, "usage", calls, id)


class GooseHooks(Hooks):
    def path(self, home: str | None) -> str | None:
        top = os.environ.get("GOOSE_PATH_ROOT")
        return os.path.join(top, self.file) if top else folders.home(self.file)

    def subject(self, payload: Json) -> Turn:
        return Turn(payload.get("session_id"), "", payload.get("working_dir"))

    def event(self, payload: Json) -> int:
        return super().event({"hook_event_name": payload.get("event")})


def _birth(root: str, id: str) -> str:
    with sqlite.Foreign(os.path.join(root, GooseLayout.file)) as db:
        found = db.execute("SELECT created_at FROM sessions WHERE id = ?", (id,)).fetchone()
    return str(found[0]) if found else ""


def _fork(session: Session) -> list[str]:
    return ["goose", "session", "--resume", "--history", "--session-id", session.id, "--fork"]


def _parser() -> type[Parser]:
    from sessionlog.agents.goose.parser import GooseParser

    return GooseParser


GOOSE = Agent(
    name="goose",
    program="goose",
    layout=GooseLayout("goose"),
    parser=_parser,
    resume_option="session --resume --history --session-id ",
    signature="An AI agent",
    birth=_birth,
    home=GooseHome("XDG_DATA_HOME", ".local/share", "goose/sessions"),
    hooks=GooseHooks(".agents/plugins/sessionlog/hooks/hooks.json", like="claude"),
    fork=_fork,
    briefing=by_path("run", "--interactive", "--text"),
)
