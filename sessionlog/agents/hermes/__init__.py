"""Hermes Agent: the tables of `state.db`."""

import os

from sessionlog.agents import hook_files, hook_texts
from sessionlog.agents.abilities import CLOSED, TURN, Hooks
from sessionlog.agents.base import Agent
from sessionlog.agents.database import DatabaseLayout, columns, rows, table, with_data
from sessionlog.agents.home import Home
from sessionlog.agents.layout import is_litter
from sessionlog.agents.parser import number, text_of
from sessionlog.system import folders, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterator, Sequence

    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json

SUMMARIES = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY")
_AT_ONCE = 0.5  # Seconds.


class HermesHome(Home):
    def roots(self) -> list[str]:
        profiles = os.path.join(self.default_root(), "profiles")
        names = [name for name in folders.names(profiles) if not is_litter(name)]
        return [*super().roots(), *(os.path.join(profiles, name) for name in names)]


class HermesLayout(DatabaseLayout):
    """A parent is also what a fork or a compressed session goes on from. Those have no folder."""

    file = "state.db"
    sessions = """
        SELECT id, iif(source = 'subagent', parent_session_id, NULL) AS parent,
            (WITH RECURSIVE line(cwd, above) AS (
                SELECT s.cwd, s.parent_session_id UNION
                SELECT p.cwd, p.parent_session_id FROM sessions p JOIN line ON p.id = above)
             SELECT cwd FROM line WHERE cwd IS NOT NULL) AS folder,
            (SELECT max(timestamp) FROM messages WHERE session_id = s.id) AS updated,
            (SELECT count(*) FROM messages WHERE session_id = s.id) AS messages,
            (SELECT sum(api_call_count) FROM session_model_usage WHERE session_id = s.id) AS calls,
            (SELECT sum(active) FROM messages WHERE session_id = s.id) AS active,
            (SELECT git_branch FROM branches WHERE id = s.id) AS git_branch,
            parent_session_id, source, title
        FROM sessions s"""

    def adapt(self, db: sqlite3.Connection) -> None:
        branch = "git_branch" if "git_branch" in columns(db, "sessions") else "NULL"
        db.execute(f"CREATE TEMP VIEW branches AS SELECT id, {branch} AS git_branch FROM sessions")
        if not columns(db, "session_model_usage"):
            db.execute("""CREATE TEMP VIEW session_model_usage AS
                          SELECT *, id AS session_id, NULL AS last_seen FROM sessions""")

    def messages(self, db: sqlite3.Connection, id: str) -> Iterator[bytes]:
        messages = """SELECT role, content, reasoning, tool_call_id, timestamp, active, compacted,
                          tool_calls AS data
                      FROM messages WHERE session_id = ? ORDER BY id"""
        totals = """SELECT last_seen AS timestamp, model, input_tokens, output_tokens,
                        cache_read_tokens, cache_write_tokens, actual_cost_usd
                    FROM session_model_usage WHERE session_id = ?"""
        for row in _without_copies(list(rows(db, messages, id))):
            yield with_data("message", row)
        yield from table(db, "usage", totals, id)


def _without_copies(messages: list[Json]) -> Iterator[Json]:
    """A compaction writes what it keeps once more, with its old time or that of the summary."""
    summarised = [
        number(row["timestamp"])
        for row in messages
        if text_of(row["content"]).startswith(SUMMARIES)
    ]
    compacted: dict[object, set[float]] = {}
    for row in messages:
        said = row["role"], row["tool_call_id"] or row["data"] or row["content"]
        moment = number(row["timestamp"])
        is_then = any(abs(moment - each) < _AT_ONCE for each in summarised)
        if said not in compacted or not (is_then or moment in compacted[said]):
            yield row
        if row["compacted"]:
            compacted.setdefault(said, set()).add(moment)


class HermesHooks(Hooks):
    def event(self, payload: Json) -> int:
        """`on_session_end` comes after each turn."""
        return CLOSED if payload.get("hook_event_name") == "on_session_finalize" else TURN

    def approval(self, path: str, places: Sequence[tuple[str, int]]) -> str:
        if self.shared and self.shared.settings(path).get("hooks_auto_accept"):
            return "accepts all"
        allowed = records.read(os.path.join(os.path.dirname(path), "shell-hooks-allowlist.json"))
        if not isinstance(approvals := allowed.get("approvals"), list):
            return ""
        ours = [str(each) for each in approvals if hook_files.holds_ours(each)]
        return "".join(ours) if len(ours) >= len(places) else ""


def _parser() -> type[Parser]:
    from sessionlog.agents.hermes.parser import HermesParser

    return HermesParser


HERMES = Agent(
    name="hermes",
    program="hermes",
    layout=HermesLayout("hermes"),
    parser=_parser,
    resume_option="--resume ",
    home=HermesHome("HERMES_HOME", ".hermes", ""),
    hooks=HermesHooks(
        "config.yaml",
        hook_texts.YamlEvents(),
        advice="start hermes, and allow each sessionlog hook when it asks",
    ),
    move=lambda session, _, fork: (
        None if fork else ["hermes", "--resume", session.id, "--no-restore-cwd"]
    ),
)
