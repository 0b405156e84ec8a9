"""What an agent's hook and a shell wrapper do."""

from __future__ import annotations

import os
import time

from sessionlog.actions import upkeep
from sessionlog.agents import AGENTS
from sessionlog.agents.parser import text_of
from sessionlog.agents.reading import is_id
from sessionlog.folderlog import writer
from sessionlog.folderlog.logfile import LogFile
from sessionlog.model import Failure
from sessionlog.sessions.library import Library, Store
from sessionlog.system import errors, records, settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.agents.base import Agent
    from sessionlog.model import Session, Source

_CLOCK_SLACK = 1.0
_HEADER_SIZE = 4096  # More than an agent writes ahead of the first prompt.


class _Run:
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
        self.library.remember(self.agent, session.root)
        writer.log(self.library, session, self.may_create)

    def report(self) -> None:
        for problem in self.library.problems:
            errors.record(problem)


def after_turn(name: str, raw_payload: bytes) -> None:
    run = _Run(name)
    library, agent = run.library, run.agent
    if not (payload := records.parse(raw_payload)):
        raise Failure("its input is not a JSON object")
    id, transcript, folder = map(text_of, agent.hook_subject(payload))
    if is_id(id):
        deadline = time.monotonic() + agent.write_delay(payload)
        folder = os.path.realpath(folder) if os.path.isdir(folder) else os.sep
        sources, sessions = _once_written(run, id, transcript, folder, deadline)
        try:
            for session in sessions:
                _follow_move(library, session, folder)
                run.log(session)
        finally:
            upkeep.keep(library, sources)
    run.report()


def _once_written(
    run: _Run, id: str, transcript: str, folder: str, deadline: float
) -> tuple[list[Source], list[Session]]:
    """The hook's session, waited for while its transcript may still lack the first prompt."""
    while True:
        awaited = time.monotonic() < deadline and _is_barely_begun(transcript)
        sources = _locate(run.library, run.agent, id, transcript)
        found = [s for s in run.library.sessions(sources, nearby=[folder]) if s.id == id]
        if found or not awaited:
            return sources, found
        time.sleep(0.05)


def _is_barely_begun(transcript: str) -> bool:
    if not os.path.exists(transcript):
        return bool(transcript)
    return os.path.getsize(transcript) < _HEADER_SIZE


def _locate(library: Library, agent: Agent, id: str, transcript: str) -> list[Source]:
    """The path in the payload gives the root, though the file may have moved within it."""
    stores = library.live_stores([agent])
    if os.path.isabs(transcript) and os.path.isdir(root := agent.root_of(transcript)):
        known = (s for s in stores if os.path.exists(s.root) and os.path.samefile(s.root, root))
        stores = [store := next(known, Store(agent, root))]
        path = store.root + transcript[len(root) :]
        if os.path.exists(path) and (named := agent.source(store.root, *os.path.split(path))):
            return [named]
    found = (library.find(store, [id]) for store in stores if os.path.exists(store.root))
    return next(filter(None, found), [])


def _follow_move(library: Library, session: Session, folder: str) -> None:
    """Notice that the session's line was pasted in a renamed folder."""
    if session.cwd and not os.path.isdir(session.cwd) and session.key in LogFile(folder).logged():
        library.record_move(session.cwd, folder)
        library.place(session)


def after_exit(name: str, since: float, arguments: list[str]) -> None:
    """Log what a wrapped run touched: here, in a folder it was pointed at, or by its id."""
    run = _Run(name)
    library, agent = run.library, run.agent
    words = {word.rpartition("=")[2] for word in arguments}
    places = {
        os.path.realpath(word) for word in (os.curdir, *words) if word and os.path.isdir(word)
    }
    touched = []
    for store in library.live_stores([agent]):
        for source in library.readable(store):
            if not source.stamp:
                library.attempt(agent, source.path, agent.stamp, source)
            if source.mtime >= since - _CLOCK_SLACK:
                touched.append(source)
    upkeep.keep(library, touched)
    for session in library.sessions(touched, nearby=places):
        if session.id in words or (session.cwd and os.path.realpath(session.cwd) in places):
            run.log(session)
    run.report()
