"""Naming, pinning and hiding sessions, and keeping their lines in step."""

import os
import sqlite3
from collections.abc import Callable, Sequence

from sessionlog.actions import reused_ids
from sessionlog.agents import titles
from sessionlog.folderlog import writer
from sessionlog.model import Session
from sessionlog.sessions.library import Library
from sessionlog.state.ledger import Mark


def name(library: Library, session: Session, text: str) -> Session:
    """An empty one takes ours away. Gives the session with its new title."""

    def edit(mark: Mark, session: Session) -> None:
        mark.name, mark.agents_name = titles.shown(text), session.name

    (current,) = _as_they_are_now(library, [session])
    _change(library, [current], edit)
    _log(library, library.marks.apply(current))
    return current


def pin(library: Library, sessions: Sequence[Session], pinned: bool) -> None:
    def edit(mark: Mark, _: Session) -> None:
        mark.pinned = pinned

    _change(library, sessions, edit)


def hide(library: Library, sessions: Sequence[Session]) -> None:
    def edit(mark: Mark, session: Session) -> None:
        mark.hidden_at = session.updated  # By the agent's clock, as its next prompt will be.

    sessions = _as_they_are_now(library, sessions)
    _change(library, sessions, edit)
    folders = {os.path.realpath(session.cwd) for session in sessions if session.cwd}
    writer.unlog(library, {session.key for session in sessions}, folders)


def unhide(library: Library, sessions: Sequence[Session]) -> None:
    def edit(mark: Mark, _: Session) -> None:
        mark.hidden_at = 0.0

    _change(library, sessions, edit)
    for session in _as_they_are_now(library, sessions):
        if entry := library.ledger.entry(session.key):  # Or a line that was deleted stays away.
            with library.ledger:
                library.ledger.remove([session.key], entry.folder)
        _log(library, library.marks.apply(session))


def _change(
    library: Library, sessions: Sequence[Session], edit: Callable[[Mark, Session], None]
) -> None:
    reused_ids.note(library, sessions)
    library.marks.change(sessions, edit)


def _as_they_are_now(library: Library, sessions: Sequence[Session]) -> list[Session]:
    """A picker can stay open while they get further prompts and names."""
    current = {each.key: each for each in library.sessions(s.source() for s in sessions)}
    return [current.get(session.key, session) for session in sessions]


def _log(library: Library, session: Session) -> None:
    try:
        writer.log(library, session, create=False)
    except (OSError, sqlite3.Error) as error:  # The next `resume` there catches up.
        library.problems.add("cannot update session.txt", error)
