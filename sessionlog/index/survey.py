"""Finding which shelves differ from the index. Every run of `ccs` starts with this."""

from __future__ import annotations

import os

from sessionlog import archive
from sessionlog.files import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from sessionlog.model import Source
    from sessionlog.scanner import Scanner, Store

DIGEST_MASK = (1 << 40) - 1  # A shelf's digest is the sum of this much of each source's stamp.


class Shelf:
    def __init__(self, store: Store, path: str, stamp: int, sources: list[Source]) -> None:
        self.store = store
        self.path = path
        self.stamp = stamp
        self.sources = sources


class Survey:
    def __init__(self, db: sqlite3.Connection, scanner: Scanner) -> None:
        self._scanner = scanner
        # Shelves leave this as they are accounted for, and those that remain have vanished.
        self._unseen = {shelf: rest for shelf, *rest in db.execute("SELECT * FROM shelves")}
        self._vaults = {(vault.agent, vault.root): vault for vault in archive.vaults()}
        self.changed: list[Shelf] = []
        for store in scanner.live_stores():
            self._visit(store)
        for store in scanner.archive_stores():  # Visiting the live stores may have added to these.
            self._visit(store)
        self.vanished: list[bytes] = list(self._unseen)

    def _visit(self, store: Store) -> None:
        scanner, agent = self._scanner, store.agent
        vault = self._vaults.get((agent, store.root))
        shelves = scanner.attempt(agent, store.root, agent.shelves, store.root)
        if shelves is None:
            self._spare(store, bool(vault))
            return
        if vault:
            for path in vault.shelves().difference(shelves):
                scanner.settle(vault, path)
        for path in shelves:
            known = self._unseen.pop(os.fsencode(path), (b"", 0, 0))
            shelf = scanner.attempt(agent, path, self._look, store, path, *known[1:])
            if shelf:
                self.changed.append(shelf)
                if vault:
                    scanner.settle(vault, path)

    def _spare(self, store: Store, has_copies: bool) -> None:
        """A store that is out of reach is not empty. Our copies stand in for one that is gone."""
        root = os.fsencode(store.root)
        held = [
            shelf
            for shelf, (its_root, digest, _) in self._unseen.items()
            if its_root == root and digest
        ]
        missing = not os.path.exists(store.root)
        if held and missing and not has_copies:
            name = f"{store.agent.name}'s store {folders.tilde(store.root)}"
            advice = "`ccs --reindex` stops listing its sessions"
            self._scanner.problems[f"{name} is missing; {advice}"] = None
        for shelf in () if missing and has_copies else held:
            del self._unseen[shelf]

    def _look(self, store: Store, path: str, digest: int, stamp: int) -> Shelf | None:
        """The shelf, unless it is as the index has it."""
        agent = store.agent
        now = agent.shelf_stamp(path)
        if now is not None and now == stamp:
            return None
        if now is None:
            # A session may have come and gone since the last run, leaving a copy in the archive.
            expires = agent.default_retention_days and os.path.exists(path)
            now = os.stat(path).st_mtime_ns if expires else 0
        sources, total = [], 0
        for source in store.on(path, nested=True):
            try:
                if not source.stamp:
                    agent.stamp(source)
            except FileNotFoundError:
                continue
            sources.append(source)
            total += source.stamp & DIGEST_MASK
        return None if (total, now) == (digest, stamp) else Shelf(store, path, now, sources)
