"""Putting a session's files into another store, never over anything that they lack."""

import os
from collections.abc import Iterator
from enum import Enum
from itertools import zip_longest

from sessionlog import model
from sessionlog.actions import scratch
from sessionlog.agents import AGENTS
from sessionlog.agents.reading import Reading
from sessionlog.model import Failure, Session, Source
from sessionlog.sessions import belongings, lookup
from sessionlog.sessions.library import Library
from sessionlog.sessions.stores import Store
from sessionlog.system import atomic, copying, folders, lines

_SAID = (model.PROMPT, model.REPLY, model.THINKING, model.CALL, model.RESULT)
_DONE = ("compaction", "rewind")  # These too change what the model is given.


class Standing(Enum):
    """Of a session that arrives, beside the version that is there."""

    NEW = "new"
    FURTHER = "further"
    SAME = "same"
    BEHIND = "behind"


def diverged(session: Session) -> Failure:
    return Failure(
        f'{session.id} ("{session.title[:60]}") has gone on differently in each place, so the one'
        f" in {folders.tilde(session.root)} was left as it is."
        " To bring the other over too, fork it where it is, and take the fork."
    )


def copy_in(library: Library, store: Store, id: str) -> Session | None:
    sources = lookup.sources_with(library, store, [id]) if os.path.exists(store.root) else []
    if sources is None:
        raise Failure(f"{folders.tilde(store.root)} cannot be read.")
    return next(iter(library.sessions(sources, forgotten=True)), None)


def standing_of(arriving: Session, present: Session | None) -> Standing:
    """By what was said: merely opening a session, or moving it, changes other records."""
    if present is None:
        return Standing.NEW
    for theirs, ours in zip_longest(_said(arriving.source()), _said(present.source())):
        if theirs is None or ours is None:
            return Standing.FURTHER if theirs else Standing.BEHIND
        if theirs != ours:
            if AGENTS[present.agent].layout.supersedes(arriving.path, present.path):
                return Standing.FURTHER  # The last records meant something else until more came.
            raise diverged(present)
    return Standing.SAME


def _said(source: Source) -> Iterator[tuple[str, str]]:
    events = Reading(source, full=True).events()
    return (
        (event.kind, event.text) for event in events if event.kind in _SAID or event.label in _DONE
    )


def transplant(
    library: Library, arriving: Session, store: Store, present: Session | None, folder: str
) -> Standing:
    """`present` is the version that we have, in that store or in the archive."""
    standing = standing_of(arriving, present)
    if standing is Standing.BEHIND:
        return standing
    if present and present.archived:
        present = None
    with scratch.folder() as spare:
        files = belongings.files_of(library, arriving)
        own, *others = (belongings.plain_copy(name, path, spare) for name, path in files.items())
        project, (place, *places) = _targets(list(files), store, present, folder)
        pairs = list(zip(others, places, strict=True))
        due = [pair for pair in pairs if _is_due(*pair, store, arriving)]
        if standing is Standing.FURTHER:
            due += [pair for pair in pairs if store.agent.layout.is_pointer(pair[1])]
        if present and place == lines.plain_name(present.path):
            is_own_due = standing is Standing.FURTHER
        else:
            is_own_due = _is_due(own, place, store, arriving)
        if project:
            store.agent.layout.claim(os.path.join(store.root, project), folder)
        for path, target in due:
            _write(target, _content(path))
        if is_own_due:  # Last, so that it is never listed without the rest.
            expiry = store.agent.expiry
            _write(place, expiry.renewed(own) if expiry else _content(own))
    return standing


def _targets(
    names: list[str], store: Store, present: Session | None, folder: str
) -> tuple[str, list[str]]:
    """Any entry of the root that is made for the folder, and where each file goes."""
    layout, made = store.agent.layout, ""
    if not present:
        project = made = layout.project_for(store.root, folder)
    elif layout.shelves_of(store.root, folder) is None:
        project = ""
    else:
        project = os.path.dirname(os.path.relpath(present.path, store.root)).partition(os.sep)[0]
    if project:
        names = [os.path.join(project, name.partition(os.sep)[2] or name) for name in names]
    targets = [os.path.join(store.root, name) for name in names]
    if present and os.path.basename(names[0]) == os.path.basename(lines.plain_name(present.path)):
        targets[0] = lines.plain_name(present.path)
    return made, targets


def _is_due(path: str, target: str, store: Store, session: Session) -> bool:
    """Of two versions of a file that is no log, and so holds no conversation, ours stays."""
    there = lines.stored(target)
    if not os.path.lexists(there):
        return True
    if copying.starts_with(there, path):
        return False
    if copying.starts_with(path, there):
        return True
    if store.agent.layout.is_log(target):
        raise Failure(f"{folders.tilde(there)} holds something that {session.id} would overwrite.")
    return False


def _content(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        yield from iter(lambda: file.read(lines.CHUNK), b"")


def _write(target: str, content: Iterator[bytes]) -> None:
    atomic.write_with_folders(target, content)
    for suffix in (lines.ZST, "-wal", "-shm"):  # Each belongs to the version that was replaced.
        atomic.remove(target + suffix)
