"""Hermes Agent: the tables of `state.db`."""

import os

from sessionlog.agents import hook_files, hook_texts
from sessionlog.agents.abilities import CLOSED, OPENED, TURN, Hooks
from sessionlog.agents.base import Agent
from sessionlog.agents.database import DatabaseLayout, table
from sessionlog.agents.home import Home
from sessionlog.agents.layout import is_litter
from sessionlog.agents.parser import text_of
from sessionlog.system import folders, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterator, Sequence

    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json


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
            parent_session_id, source, title, git_branch, rewind_count
        FROM sessions s"""

    def messages(self, db: sqlite3.Connection, id: str) -> Iterator[bytes]:
        messages = """SELECT role, content, reasoning, tool_call_id, timestamp, active, compacted,
                          tool_calls AS data
                      FROM messages WHERE session_id = ? ORDER BY id"""
        totals = """SELECT last_seen AS timestamp, model, input_tokens, output_tokens,
                        cache_read_tokens, cache_write_tokens, actual_cost_usd
                    FROM session_model_usage WHERE session_id = ?"""
        yield from table(db, "message", messages, id)
        yield from table(db, "usage", totals, id)


class HermesHooks(Hooks):
    def event(self, payload: Json) -> int:
        """`on_session_end` comes after each turn."""
        events = {"on_session_start": OPENED, "on_session_finalize": CLOSED}
        return events.get(text_of(payload.get("hook_event_name")), TURN)

    def approval(self, path: str, places: Sequence[tuple[str, int]]) -> str:
        if self.shared and self.shared.settings(path).get("hooks_auto_accept"):
            return "accepts all"
        allowed = records.read(os.path.join(os.path.dirname(path), "shell-hooks-allowlist.json"))
        ours = [str(each) for each in allowed.get("approvals", ()) if hook_files.holds_ours(each)]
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
