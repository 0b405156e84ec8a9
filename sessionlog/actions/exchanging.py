"""Packing and unpacking for an agent that exports and imports its own sessions."""

import os
from collections.abc import Sequence
from functools import partial

from sessionlog.actions.transplanting import Standing, diverged
from sessionlog.agents import AGENTS
from sessionlog.agents.abilities import Exchange
from sessionlog.agents.ids import is_id
from sessionlog.archive.pack_file import Entry
from sessionlog.model import Failure, Session
from sessionlog.sessions import commands, lookup
from sessionlog.sessions.library import Library
from sessionlog.sessions.stores import Store
from sessionlog.system import atomic, folders, programs

_SUFFIX = ".json"


def _exchange(agent: str) -> Exchange:
    exchange = AGENTS[agent].exchange
    assert exchange
    return exchange


def _run(library: Library, session: Session, folder: str, command: list[str]) -> bytes:
    """A session that has no file yet goes where the agent would put a new one."""
    changes = AGENTS[session.agent].home.environment(session) if session.path else {}
    launched = commands.launched(library.settings.launch.get(session.agent, ()), command)
    return programs.output_of(launched, folder, {**changes, "PWD": folder})


def exports(library: Library, session: Session, folder: str) -> dict[str, str]:
    """The path of each, by its name in a pack. A parent comes before its sub-agents."""
    exchange, run = _exchange(session.agent), partial(_run, library, session, folders.home())
    found = {}
    folders.make_private(folder)
    for id in _with_descendants(session):
        found[id + _SUFFIX] = path = os.path.join(folder, id + _SUFFIX)
        exported = exchange.export(session.generation, id, run)
        if id == session.id and not exchange.messages(exported):
            raise Failure(f"{session.agent} exported nothing of {id}.")
        atomic.write(path, [exported])
    return found


def _with_descendants(session: Session) -> list[str]:
    sources = Store(AGENTS[session.agent], session.root).sources()
    ids = [session.id]
    for id in ids:
        ids += sorted({source.id for source in sources if source.parent == id}.difference(ids))
    return ids


def check(entry: Entry, folder: str) -> None:
    """Leave in `folder` only what is fit to import."""
    ids = [name.removesuffix(_SUFFIX) for name in entry.files]
    if ids[0] != entry.id or not all(map(is_id, ids)):
        raise Failure(f"its files are not those of {entry.id}")
    for nth, name in enumerate(entry.files):
        path = os.path.join(folder, name)
        checked = _exchange(entry.agent).checked(_read(path), ids[nth], ids[:nth] or [""])
        atomic.write(path, [checked])


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def take_in(
    library: Library, entry: Entry, staged: str, store: Store, present: Session | None, folder: str
) -> Standing:
    arriving = {name: os.path.join(staged, name) for name in entry.files}
    earlier = exports(library, present, os.path.join(staged, ".earlier")) if present else {}
    unknown = {name.removesuffix(_SUFFIX) for name in arriving.keys() - earlier.keys()}
    if os.path.exists(store.root) and lookup.sources_with(library, store, unknown) != []:
        raise Failure(f"{entry.id} would take over another of {entry.agent}'s sessions.")
    standing = _standing(present, arriving, earlier) if present else Standing.NEW
    if standing in (Standing.NEW, Standing.FURTHER):
        run = partial(_run, library, present or Session(entry.agent), folder)
        files = list(arriving.values()), list(earlier.values())
        try:
            _exchange(entry.agent).take_in(entry.generation, entry.id, *files, run)
        except Failure as failure:
            needed = f"{entry.agent} {max(1, entry.generation)}.x"
            raise Failure(f"{entry.id} needs {needed} on this machine too: {failure}") from None
    return standing


def _standing(present: Session, arriving: dict[str, str], earlier: dict[str, str]) -> Standing:
    def messages(files: dict[str, str]) -> dict[str, list[str]]:
        return {name: _exchange(present.agent).messages(_read(files[name])) for name in files}

    theirs, ours = messages(arriving), messages(earlier)
    holds_ours = all(_starts_with(theirs.get(name, ()), ours[name]) for name in ours)
    if all(_starts_with(ours.get(name, ()), theirs[name]) for name in theirs):
        return Standing.SAME if holds_ours else Standing.BEHIND
    if holds_ours:
        return Standing.FURTHER
    raise diverged(present)


def _starts_with(whole: Sequence[str], start: Sequence[str]) -> bool:
    return list(whole[: len(start)]) == list(start)
