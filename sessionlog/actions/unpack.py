"""Putting the sessions of a pack into this machine's stores."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from sessionlog.actions import exchanging, marking, restore, scratch, transplanting, upkeep
from sessionlog.actions.transplanting import Standing
from sessionlog.agents import AGENTS, progress
from sessionlog.archive import pack_file
from sessionlog.archive.pack_file import Entry
from sessionlog.folderlog import writer
from sessionlog.model import Failure, Session
from sessionlog.sessions import accounts, belongings, lookup, running
from sessionlog.sessions.library import Library
from sessionlog.sessions.stores import Store
from sessionlog.system import identity


@dataclass
class Unpacked:
    session: Session
    standing: Standing


def unpack(
    library: Library, source: IO[bytes], here: str, into: str
) -> Iterator[Unpacked | Failure]:
    """A session resumes in `into`, else in its own folder if this machine has that, else `here`."""
    with scratch.folder() as folder:
        entries = pack_file.extract(source, folder)
        staged = [os.path.join(folder, str(nth + 1)) for nth in range(len(entries))]
        try:
            arriving = [_checked(library, *each) for each in zip(entries, staged, strict=True)]
        except Failure as failure:
            raise pack_file.damaged(str(failure)) from None
        upkeep.briefly(library)
        known = lookup.by_prefix(library, [entry.id for entry in entries], forgotten=True)
        present = {session.key: session for session in known}
        for entry, session in zip(entries, arriving, strict=True):
            try:
                yield _take_in(library, entry, session, present.get(session.key), here, into)
            except Failure as failure:
                yield failure


def _checked(library: Library, entry: Entry, root: str) -> Session:
    """Its folder is read as a store, and may hold only what we would pack from there."""
    agent = AGENTS[entry.agent]
    if agent.exchange:
        exchanging.check(entry, root)
        return Session(entry.agent, entry.id, root=root)
    own = os.path.join(root, next(iter(entry.files)))
    sources = [s for s in Store(agent, root).readable(library.problems) if s.path == own]
    session = progress.glance(sources[0], None)[0] if sources else Session()
    if not (session.id == entry.id and session.listable and session.resumable):
        raise Failure(f"it holds no session {entry.id} of {entry.agent}")
    if strays := entry.files.keys() - belongings.files_of(library, session).keys():
        raise Failure(f"{min(strays)!r} is no part of {entry.id}")
    return session


def _take_in(
    library: Library, entry: Entry, arriving: Session, present: Session | None, here: str, into: str
) -> Unpacked:
    agent = AGENTS[entry.agent]
    store = library.stores.at(agent, agent.home.current_root())
    if present:
        store = Store(agent, accounts.root_of(present))
        running.add_pids(library, [present])
        if present.pid:
            raise Failure(f"{entry.id} is open in process {present.pid}. Close it first.")
    own = [path for path in (present and present.cwd, entry.cwd) if path and os.path.isabs(path)]
    folder = os.path.realpath(into or next(filter(os.path.isdir, own), here))
    if agent.exchange:
        standing = exchanging.take_in(library, entry, arriving.root, store, present, folder)
    else:
        standing = transplanting.transplant(library, arriving, store, present, folder)
    restore.unforget(library, arriving.key)
    if present and standing is Standing.BEHIND:
        return Unpacked(present, standing)
    if not (session := transplanting.copy_in(library, store, entry.id)):
        raise Failure(f"{entry.agent} did not take {entry.id}. Is it as new as on the other side?")
    library.stores.remember(agent, store.root)
    session = _settle_in(library, session, folder)
    _add_marks(library, entry, session, present)
    upkeep.keep(library, [session.source()], neighbours=False)
    writer.log(library, library.marks.apply(session))
    return Unpacked(session, standing)


def _settle_in(library: Library, session: Session, folder: str) -> Session:
    if session.cwd and not identity.same(session.cwd, folder):
        library.moves.record_own(session.key, session.moved_from or session.cwd, folder)
    return library.sessions([session.source()], nearby=[folder])[0]


def _add_marks(library: Library, entry: Entry, session: Session, before: Session | None) -> None:
    """Those of this machine stay. Some agents keep a name apart from the session's files."""
    name = (before and (before.given_name or before.name)) or entry.name
    if name and name != (session.given_name or session.name):
        marking.name(library, session, name)
    if entry.pinned:
        marking.pin(library, [session], pinned=True)
    if entry.hidden and not before:
        marking.hide(library, [session])
    if entry.forked_from and not session.forked_from:
        with library.ledger:
            start = library.runs.start_of(session.key)
            start.origin = entry.forked_from
            library.runs.put_start(session.key, start)
