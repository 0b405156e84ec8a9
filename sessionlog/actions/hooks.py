"""What an agent's hook and a shell wrapper do."""

import os
import sqlite3
import time
from functools import partial

from sessionlog.actions import hooked_runs, runs, upkeep
from sessionlog.agents import AGENTS
from sessionlog.agents.abilities import OPENED, TURN
from sessionlog.agents.ids import is_id
from sessionlog.agents.reading import Reading
from sessionlog.folderlog import titles, writer
from sessionlog.folderlog.logfile import LogFile
from sessionlog.model import Failure
from sessionlog.sessions import lookup
from sessionlog.sessions.library import Library
from sessionlog.system import errors, identity, records, settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sessionlog.agents.abilities import Turn
    from sessionlog.agents.base import Agent
    from sessionlog.model import Key, Session, Source

# The options with which a wrapper gives the time of its start, and so says how the run ended.
ENDINGS = {"--since": runs.QUIT, "--failed": runs.FAILED, "--lost": runs.LOST}
_CLOCK_SLACK = 1.0
_HEADER_SIZE = 4096  # More than an agent writes ahead of the first prompt.


class _Call:
    def __init__(self, name: str) -> None:
        if name not in AGENTS:
            raise Failure(f"there is no agent called {name!r}")
        self.agent = AGENTS[name]
        try:
            self.library, self.may_create = upkeep.open_library(), True
        except Failure as error:
            # Copies are still kept. But any folder may be one that the settings leave alone.
            errors.record(str(error))
            self.library, self.may_create = upkeep.open_library(settings.cautious()), False

    def log(self, session: Session) -> None:
        self.library.stores.remember(self.agent, session.root)
        upkeep.note_renames(self.library, [session])
        writer.log(self.library, session, self.may_create)
        if session.cwd:
            titles.mind_project(self.library, os.path.realpath(session.cwd))

    def note(self, change: Callable[[], None]) -> None:
        """A change to the record of runs, whose failure must cost no line and no copy."""
        try:
            change()
        except (OSError, sqlite3.Error) as error:
            self.library.problems.add("cannot record a run", error)

    def report(self) -> None:
        for problem in self.library.problems:
            errors.record(problem)


def on_event(name: str, raw_payload: bytes) -> None:
    call = _Call(name)
    library, agent, hooks = call.library, call.agent, call.agent.hooks
    if not hooks:
        raise Failure(f"{name} has no hooks")
    if not (payload := records.parse(raw_payload)):
        raise Failure("its input is not a JSON object")
    turn = hooks.turn(payload)
    if not is_id(turn.id):
        return
    note_open = partial(
        hooked_runs.session_is_open, library, agent, hooks, turn, partial(_folder_of, call, turn)
    )
    if turn.event == OPENED:
        call.note(note_open)
    elif turn.event == TURN:
        _after_turn(call, turn, note_open)
    else:
        call.note(partial(hooked_runs.session_has_closed, library, agent, turn))
        _after_turn(call, turn, None)
    call.report()


def _after_turn(call: _Call, turn: Turn, note_open: Callable[[], None] | None) -> None:
    library = call.library
    folder = os.path.realpath(turn.folder) if os.path.isdir(turn.folder) else os.sep
    sources, sessions = _once_written(call, turn, folder)
    try:
        for session in sessions:
            _follow_move(library, session, folder)
            if note_open and not hooked_runs.is_known(library, call.agent, turn.id):
                call.note(note_open)
                library.add_start(session)
            call.log(session)
    finally:
        # Other programs run an agent's hooks too. What we cannot read, in a folder that we do
        # not know as a store, is theirs.
        known = library.stores.roots(call.agent)
        upkeep.keep(library, [s for s in sources if sessions or s.root in known])


def _folder_of(call: _Call, turn: Turn) -> str:
    """Of a session that may have no prompt yet. Empty for a sub-agent, or where none is stored."""
    for source in _locate(call.library, call.agent, turn.id, turn.transcript):
        session = Reading(source).identify()
        if not session.parent and (folder := turn.folder or session.cwd):
            return os.path.realpath(folder)
    return ""


def _once_written(call: _Call, turn: Turn, folder: str) -> tuple[list[Source], list[Session]]:
    """The hook's session, waited for while its transcript may still lack the first prompt."""
    deadline = time.monotonic() + turn.write_delay
    while True:
        awaited = time.monotonic() < deadline and _is_barely_begun(turn.transcript)
        sources = _locate(call.library, call.agent, turn.id, turn.transcript)
        found = [s for s in call.library.sessions(sources, nearby=[folder]) if s.id == turn.id]
        if found or not awaited:
            return sources, found
        time.sleep(0.05)


def _is_barely_begun(transcript: str) -> bool:
    if not os.path.exists(transcript):
        return bool(transcript)
    return os.path.getsize(transcript) < _HEADER_SIZE


def _locate(library: Library, agent: Agent, id: str, transcript: str) -> list[Source]:
    """The path in the payload gives the root, though the file may have moved within it."""
    stores = library.stores.live([agent])
    if os.path.isabs(transcript) and os.path.isdir(root := agent.layout.root_of(transcript)):
        store = library.stores.at(agent, root)
        stores = [store]
        path = store.root + transcript[len(root) :]
        named = agent.layout.source_at(store.root, path)
        if named and named.id in ("", id) and os.path.exists(path):
            return [named]
    found = (
        lookup.sources_with(library, store, [id]) for store in stores if os.path.exists(store.root)
    )
    return next(filter(None, found), [])


def _logged_in(library: Library, folder: str) -> list[Key]:
    return LogFile(folder, library.agent_of).logged()


def _follow_move(library: Library, session: Session, folder: str) -> None:
    """Notice that the session's line was pasted in a renamed folder."""
    if (
        session.cwd
        and not os.path.isdir(session.cwd)
        and session.key in _logged_in(library, folder)
    ):
        library.moves.record(session.cwd, folder, lookup.in_or_below(library, session.cwd))
        library.place(session)


def before_start(name: str, pid: int, arguments: list[str]) -> None:
    call = _Call(name)
    runs.wrapper_begins(call.library, name, pid, arguments)
    call.report()


def after_exit(name: str, since: float, arguments: list[str], ending: str) -> None:
    """Log what a wrapped run touched: here, in a folder it was pointed at, or by its id."""
    call = _Call(name)
    library, agent = call.library, call.agent
    words = {word.rpartition("=")[2] for word in arguments}
    places = runs.places_among(arguments, os.curdir)
    call.note(partial(runs.wrapper_ends, library, name, ending))
    touched = []
    for store in library.stores.live([agent]):
        for source in store.readable(library.problems):
            if not source.stamp:
                library.problems.attempt(agent.name, source.path, agent.layout.stamp, source)
            if source.mtime >= since - _CLOCK_SLACK:
                touched.append(source)
    upkeep.keep(library, touched)
    for session in library.sessions(touched, nearby=places):
        if session.id in words or any(identity.same(session.cwd or "", place) for place in places):
            call.log(session)
    call.report()
