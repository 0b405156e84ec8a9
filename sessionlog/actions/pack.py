"""Packing sessions, with their marks, for another machine."""

import os
from collections.abc import Iterator, Sequence

from sessionlog.actions import exchanging, scratch
from sessionlog.agents import AGENTS
from sessionlog.archive import pack_file
from sessionlog.model import Failure, Session
from sessionlog.sessions import belongings
from sessionlog.sessions.library import Library


def packed(library: Library, sessions: Sequence[Session]) -> Iterator[bytes]:
    with scratch.folder() as folder:
        files = [
            _files(library, session, os.path.join(folder, str(nth)))
            for nth, session in enumerate(sessions)
        ]
        entries = list(map(_entry, sessions, files, strict=True))
        yield from pack_file.packed(entries, [list(own.values()) for own in files])


def _files(library: Library, session: Session, folder: str) -> dict[str, str]:
    if not session.resumable:
        raise Failure(
            f"{session.agent} cannot resume {session.id}, so a pack would be of no use."
            f" `sessionlog export {session.id}` writes it out."
        )
    if AGENTS[session.agent].exchange:
        return exchanging.exports(library, session, folder)
    held = belongings.files_of(library, session)
    return {name: belongings.plain_copy(name, path, folder) for name, path in held.items()}


def _entry(session: Session, files: dict[str, str]) -> pack_file.Entry:
    return pack_file.Entry(
        agent=session.agent,
        id=session.id,
        title=session.title,
        cwd=session.cwd or "",
        generation=session.generation,
        forked_from=session.forked_from or "",
        name=session.given_name or session.name,
        pinned=session.pinned,
        hidden=session.hidden,
        files={name: os.path.getsize(path) for name, path in files.items()},
    )
