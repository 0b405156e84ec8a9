"""Finding which shelves differ from the index. Every run of `ccs` starts with this."""

import os
import time

from sessionlog.agents import AGENTS
from sessionlog.archive.vault import vaults
from sessionlog.index import early_check
from sessionlog.system import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from sessionlog.agents.base import Agent
    from sessionlog.model import Source
    from sessionlog.sessions.library import Library
    from sessionlog.sessions.stores import Store

DIGEST_MASK = (1 << 40) - 1  # A shelf's digest is the sum of this much of each source's stamp.


class Shelf:
    """A shelf as it was just listed.

    While the files and folders in `watched` keep the times that `stamp` sums up, nothing on the
    shelf has changed, and it need not be listed again.
    """

    def __init__(self, store: Store, path: str) -> None:
        agent, began = store.agent, time.time_ns()
        self.store = store
        self.path = path
        self.stamp = agent.layout.shelf_stamp(path) or 0
        self.watched = b""
        self.sources = [
            source for source in store.on(path, nested=True) if _is_there(agent, source)
        ]
        self.digest = sum(source.stamp & DIGEST_MASK for source in self.sources)
        if not self.stamp:
            paths = agent.layout.watched(store.root, path, self.sources)
            paths += [source.path for source in self.sources]
            top = path + os.sep
            watched = b"\0".join(os.fsencode(p.removeprefix(top)) for p in dict.fromkeys(paths))
            times = early_check.change_times(path, watched)
            if max(times) < began - folders.COARSEST_TICK:
                self.watched, self.stamp = watched, hash(tuple(times))


def _is_there(agent: Agent, source: Source) -> bool:
    try:
        if not source.stamp:
            agent.layout.stamp(source)
    except FileNotFoundError:
        return False
    return True


class Changes:
    def __init__(self, db: sqlite3.Connection, library: Library) -> None:
        self._library = library
        # Shelves leave this as they are accounted for, and those that remain have vanished.
        self._unseen = {shelf: rest for shelf, *rest in db.execute("SELECT * FROM shelves")}
        self._confirmed = early_check.take_confirmed()
        self.changed: list[Shelf] = []
        for store in library.stores.all():
            self._visit(store)
        if self._unseen:  # They may be those of an agent whose whole folder is away.
            for store in library.stores.live(set(AGENTS.values()) - set(library.stores.agents())):
                self._spare(store)
        self.vanished: list[bytes] = list(self._unseen)

    def _visit(self, store: Store) -> None:
        library, agent = self._library, store.agent
        shelves = library.problems.attempt(agent.name, store.root, agent.layout.shelves, store.root)
        if shelves is None:
            self._spare(store)
            return
        for path in shelves:
            known = self._unseen.pop(os.fsencode(path), (b"", 0, 0, b""))
            library.problems.attempt(agent.name, path, self._look, store, path, *known[1:])

    def _spare(self, store: Store) -> None:
        """A store that is out of reach is not empty. Our copies stand in for one that is gone."""
        root = os.fsencode(store.root)
        held = [
            shelf
            for shelf, (its_root, digest, *_) in self._unseen.items()
            if its_root == root and digest
        ]
        missing = not os.path.exists(store.root)
        has_copies = bool(held) and any(vault.root == store.root for vault in vaults())
        if held and missing and not has_copies:
            name = f"{store.agent.name}'s store {folders.tilde(store.root)}"
            advice = "`ccs --reindex` stops listing its sessions"
            self._library.problems.add(f"{name} is missing; {advice}")
        if not (missing and has_copies):
            for shelf in held:
                del self._unseen[shelf]

    def _look(self, store: Store, path: str, digest: int, stamp: int, watched: bytes) -> None:
        if watched:
            unchanged = self._confirmed.get(path) == stamp or early_check.holds(
                path, watched, stamp
            )
        else:
            unchanged = stamp != 0 and stamp == store.agent.layout.shelf_stamp(path)
        if unchanged:
            return
        shelf = Shelf(store, path)
        if shelf.digest != digest or shelf.stamp not in (0, stamp):
            self.changed.append(shelf)
