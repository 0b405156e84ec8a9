"""Codex CLI: rollouts in `sessions/YYYY/MM/DD/` and `archived_sessions/`, titles beside them."""

import os
import sqlite3
from contextlib import suppress
from functools import lru_cache

from sessionlog import __version__
from sessionlog.agents.abilities import Briefing, Hooks, Servers
from sessionlog.agents.base import Agent
from sessionlog.agents.flags import FOLDER, WORD, Flag
from sessionlog.agents.home import Home
from sessionlog.agents.hook_files import JsonEvents
from sessionlog.agents.ids import is_id
from sessionlog.agents.layout import Layout
from sessionlog.model import Failure, Source
from sessionlog.system import folders, identity, lines, records, sqlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.agents.abilities import Talk
    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json, Session

_ID = slice(28, 64)  # Within `rollout-<19 characters of time>-<id>[_<segment>].jsonl`.
_EVENTS = {"SessionStart": "session_start", "Stop": "stop", "SessionEnd": "session_end"}
_SHELF_TOPS = ("sessions", "archived_sessions")
_NO_SANDBOX = ["danger-full-access"]
_FLAGS = (
    Flag("-p", "--profile", takes=WORD),
    Flag("--add-dir", takes=FOLDER),
    Flag("-s", "--sandbox", takes=WORD, setting="sandbox", bypass=_NO_SANDBOX),
    Flag("-c", "--config", takes=WORD, key="sandbox_mode", setting="sandbox", bypass=_NO_SANDBOX),
    Flag("--approve-for-me", setting="sandbox"),
    Flag("--dangerously-bypass-approvals-and-sandbox", "--yolo", setting="sandbox", bypass=True),
)


def _names(root: str) -> dict[bytes, bytes]:
    """The last line of `session_index.jsonl` for each id, left undecoded."""
    path = f"{root}{os.sep}session_index.jsonl"
    if not os.access(path, os.F_OK):
        return {}
    stat = os.stat(path)
    return _read_names(path, stat.st_size, stat.st_mtime_ns)


@lru_cache(maxsize=4)
def _read_names(path: str, *_changes_with: int) -> dict[bytes, bytes]:
    import re

    named = re.findall(rb'(?m)^(.*?"id": ?"([^"]*)".*\})', lines.read_bytes(path))
    return {id: line for line, id in named}


def _header(path: str) -> Json:
    payload = records.parse(next(lines.read_lines(path), (0, 0, b""))[2]).get("payload")
    return payload if isinstance(payload, dict) else {}


class CodexLayout(Layout):
    def shelves(self, root: str) -> list[str]:
        archived = os.path.join(root, "archived_sessions")
        level = [os.path.join(root, "sessions")]
        if not os.path.isdir(archived):
            os.stat(level[0])
        for _ in ("year", "month", "day"):
            level = [f"{top}{os.sep}{name}" for top in level for name in folders.names(top)]
        return [*level, archived]

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        if name.startswith("rollout-") and name.endswith((".jsonl", ".jsonl.zst")):
            return Source(self.agent, root, f"{shelf}{os.sep}{name}", name[_ID], None)
        return None

    def in_folder(self, root: str, folder: str) -> list[Source]:
        """Codex's own catalogue knows the sessions that were resumed here from elsewhere."""
        home = os.environ.get("CODEX_SQLITE_HOME") or root
        states = [n for n in folders.names(home) if n[:6] == "state_" and n.endswith(".sqlite")]
        if not states:
            return []
        newest = max(states, key=lambda name: (len(name), name))
        try:
            with sqlite.Foreign(os.path.join(home, newest)) as db:
                query = "SELECT rollout_path FROM threads WHERE archived = 0 AND cwd = ?"
                paths = [lines.stored(path) for (path,) in db.execute(query, (folder,))]
        except sqlite3.Error:  # The rollouts are the truth, and are searched too.
            return []
        found = (self.source(root, *os.path.split(p)) for p in paths if folders.within(p, root))
        return list(filter(None, found))

    def outdated(self, root: str) -> list[str]:
        top = os.path.join(root, "sessions")
        return [os.path.join(top, name) for name in folders.names(top) if name.endswith(".json")]

    def root_of(self, transcript: str) -> str:
        folder = os.path.dirname(transcript)
        while (name := os.path.basename(folder)) and name not in _SHELF_TOPS:
            folder = os.path.dirname(folder)
        return os.path.dirname(folder)

    def watched(self, root: str, shelf: str, sources: Sequence[Source]) -> list[str]:
        return [*super().watched(root, shelf, sources), os.path.join(root, "session_index.jsonl")]

    def stamp(self, source: Source) -> None:
        super().stamp(source)
        if naming := _names(source.root).get(source.id.encode()):
            source.stamp = hash((source.stamp, int.from_bytes(naming)))

    def annotate(self, source: Source, session: Session, state: Json) -> None:
        if naming := _names(source.root).get(source.id.encode()):
            session.name = records.parse(naming).get("thread_name", "")

    def origin(self, source: Source) -> tuple[str, str]:
        header = _header(source.path)
        return str(header.get("agent_nickname") or header.get("agent_path") or ""), ""


_LAYOUT = CodexLayout("codex")


class CodexHooks(Hooks):
    def approval(self, path: str, places: Sequence[tuple[str, int]]) -> str:
        """A hash for each entry, under `[hooks.state."<file>:<event>:<entry>:<hook>"]`."""
        import tomllib

        config = lines.read_bytes(os.path.join(os.path.dirname(path), "config.toml"))
        try:
            states = tomllib.loads(config.decode("utf-8-sig"))["hooks"]["state"]
            by_place = {tuple(key.rsplit(":", 3)): states[key] for key in states}
            hashes = [
                state["trusted_hash"]
                for event, nth in places
                for (file, *place), state in by_place.items()
                if place == [_EVENTS.get(event), str(nth), "0"] and identity.same(file, path)
            ]
        except ValueError, LookupError, TypeError:
            return ""
        return " ".join(map(str, hashes)) if len(hashes) >= len(places) else ""


class CodexBriefing(Briefing):
    def start(
        self, prompt: str, brief: str, title: str, folder: str, talk: Talk
    ) -> tuple[list[str], str]:
        """It attaches no text file, but its server can begin a thread with a message in it."""
        text = {"type": "input_text", "text": lines.read_bytes(brief).decode()}
        message = {"type": "message", "role": "user", "content": [text]}
        try:
            with talk(["codex", "app-server"]) as ask:
                ask("initialize", {"clientInfo": {"name": "sessionlog", "version": __version__}})
                id = str(ask("thread/start", {"cwd": folder})["thread"]["id"])
                ask("thread/inject_items", {"threadId": id, "items": [message]})
                with suppress(Failure):  # Without a name, it makes one up after the first turn.
                    ask("thread/name/set", {"threadId": id, "name": title})
        except Failure, LookupError, TypeError:  # An older one has to read the file.
            id = ""
        if not is_id(id):
            return super().start(prompt, brief, title, folder, talk)
        return ["resume", id, f"{prompt} above."], id


def _history(source: Source) -> list[tuple[str, int, bool]]:
    """A fork or a rewind holds no copy of what went before, only a pointer to it."""
    earlier: list[tuple[str, int, bool]] = []
    header, rollouts = _header(source.path), None
    while isinstance(base := header.get("history_base"), dict):
        rollouts = rollouts or {
            lines.plain_name(other.path)[-42:-6]: other
            for shelf in _LAYOUT.shelves(source.root)
            for other in _LAYOUT.sources(source.root, shelf)
        }
        before = rollouts.pop(str(base.get("thread_id")), None)
        if before is None or not isinstance(end := base.get("end_byte_offset"), int):
            break
        earlier.insert(0, (before.path, end, before.id == source.id))
        header = _header(before.path) if rollouts else {}
    return earlier


def _move(session: Session, folder: str, fork: bool) -> list[str]:
    return ["codex", "fork" if fork else "resume", session.id, "-C", folder]


def _parser() -> type[Parser]:
    from sessionlog.agents.codex.parser import CodexParser

    return CodexParser


CODEX = Agent(
    name="codex",
    program="codex",
    resume_option="resume ",
    home=Home("CODEX_HOME", ".codex", sessions=""),
    layout=_LAYOUT,
    parser=_parser,
    hooks=CodexHooks(
        "hooks.json",
        JsonEvents(),
        advice='Codex will show "Hooks need review" once: trust them, or it skips them silently.',
        service="app-server",
    ),
    fork=lambda session: ["codex", "fork", session.id],
    move=_move,
    flags=_FLAGS,
    briefing=CodexBriefing(lambda prompt, brief: [f"{prompt} {brief}"]),
    history=_history,
    servers=Servers("config.toml", key="mcp_servers"),
)
