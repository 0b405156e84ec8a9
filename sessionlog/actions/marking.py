"""Naming, pinning and hiding sessions, and keeping their lines in step."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Sequence

from sessionlog.agents import titles
from sessionlog.folderlog import writer
from sessionlog.model import Session
from sessionlog.sessions.library import Library
from sessionlog.state.ledger import Mark


def name(library: Library, session: Session, text: str) -> None:
    """An empty one takes ours away."""

    def edit(mark: Mark, session: Session) -> None:
        mark.name, mark.agents_name = titles.shown(text), session.name

    library.marks.change([session], edit)
    _log(library, library.marks.apply(session), create=False)


def pin(library: Library, sessions: Sequence[Session], pinned: bool) -> None:
    def edit(mark: Mark, _: Session) -> None:
        mark.pinned = pinned

    library.marks.change(sessions, edit)


def hide(library: Library, sessions: Sequence[Session]) -> None:
    def edit(mark: Mark, session: Session) -> None:
        mark.hidden_at = session.updated  # By the agent's clock, as its next prompt will be.

    library.marks.change(sessions, edit)
    folders = {os.path.realpath(session.cwd) for session in sessions if session.cwd}
    writer.unlog(library, {session.key for session in sessions}, folders)


def unhide(library: Library, sessions: Sequence[Session]) -> None:
    def edit(mark: Mark, _: Session) -> None:
        mark.hidden_at = 0.0

    library.marks.change(sessions, edit)
    logged_in = set(library.ledger.folders())
    for session in sessions:
        # Hiding its only session took the file away.
        _log(
            library, library.marks.apply(session), os.path.realpath(session.cwd or "") in logged_in
        )


def _log(library: Library, session: Session, create: bool) -> None:
    try:
        writer.log(library, session, create)
    except (OSError, sqlite3.Error) as error:  # The next `resume` there catches up.
        library.problems.add("cannot update session.txt", error)
