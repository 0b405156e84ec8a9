"""The sessions that `resume` offers in a folder, with its `session.txt` brought up to date."""

import os
import sqlite3

from sessionlog.agents import AGENTS
from sessionlog.archive.vault import vaults
from sessionlog.folderlog import writer
from sessionlog.model import best_copies
from sessionlog.sessions import lookup
from sessionlog.sessions.stores import Store
from sessionlog.system import folders, identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.model import Key, Session
    from sessionlog.sessions.library import Library


class FolderSessions:
    def __init__(self, library: Library, folder: str, create: bool, prune: bool) -> None:
        self.library = library
        self.folder = folder
        self.strangers: list[Key] = []  # Lines that neither the ledger nor any store knows.
        self.moved_from: list[str] = []
        self._gone: list[Key] = []
        self._own = {s.key: s for s in lookup.in_folder(library, folder) if s.resumable}
        self._visitors: dict[Key, Session] = {}  # Lines here, of sessions that resume elsewhere.
        made = writer.Draft(library, folder)
        if unnamed := [id for agent, id in made.file.logged() if not agent]:
            lookup.by_prefix(library, unnamed)  # The library then knows whose they are.
            made = writer.Draft(library, folder)
        if unmatched := [key for key in made.file.logged() if key not in self._own]:
            self._look_further(unmatched)
            made = writer.Draft(library, folder)
        sessions = list(self._own.values())
        drop = [*self._gone, *self.strangers] if prune else self._gone
        made.update(sessions, drop)
        if made.is_due(create):
            try:
                made = writer.write(library, folder, sessions, drop, create)
            except (OSError, sqlite3.Error) as error:
                if prune:
                    raise
                library.problems.add("cannot update session.txt", error)
        known = self._own | self._visitors
        self.sessions = [known[key] for key in made.file.logged() if key in known]
        self.sessions = [session for session in self.sessions if not session.hidden]
        self.hidden = [session for session in known.values() if session.hidden]
        listed = {session.key for session in (*self.sessions, *self.hidden)}
        # Such as one whose line the user deleted.
        self.unlisted = [session for key, session in known.items() if key not in listed]
        self.objection = made.objection
        self.exposures = made.exposures if made.file.exists else []

    def _look_further(self, keys: list[Key]) -> None:
        """Account for the lines whose sessions the stores do not place in this folder."""
        library = self.library
        if not library.problems.count:
            self.strangers += [key for key in keys if not key[0]]
        keys = [key for key in keys if key[0]]
        entries = {key: library.ledger.entry(key) for key in keys}
        found, read = self._search(keys, {(k[0], e.root) for k, e in entries.items() if e})
        for key, entry in entries.items():
            if session := found.get(key):
                self._claim(
                    session, logged_here=bool(entry and identity.same(entry.folder, self.folder))
                )
            elif key in library.forgotten or (entry and read.get((key[0], entry.root))):
                self._gone.append(key)
            elif entry:
                where = folders.tilde(entry.root)
                library.problems.add(f"{key[0]}'s store {where} is out of reach; its lines stay")
            elif all(ok for (agent, _), ok in read.items() if agent == key[0]):
                self.strangers.append(key)
        if self.moved_from:
            self._own |= {s.key: s for s in lookup.in_folder(library, self.folder) if s.resumable}

    def _search(
        self, keys: list[Key], logged_roots: set[tuple[str, str]]
    ) -> tuple[dict[Key, Session], dict[tuple[str, str], bool]]:
        """The sessions that exist, and for each root whether its silence proves anything."""
        library, agents = self.library, [AGENTS[name] for name in {key[0] for key in keys}]
        stores = library.stores.all(agents)
        stores += [Store(AGENTS[name], root) for name, root in logged_roots]
        # A copy that could not be put away yet is still a copy.
        for vault in vaults():
            trees = vault.linked, vault.saved
            stores += [Store(vault.agent, tree, True) for tree in trees if vault.agent in agents]
        copies: list[Session] = []
        read = {}
        for (name, root), store in {(s.agent.name, s.root): s for s in stores}.items():
            if not os.path.lexists(root):
                continue
            problems = library.problems.count
            sources = lookup.sources_with(
                library, store, {id for agent, id in keys if agent == name}
            )
            copies += library.sessions(sources or ())
            found = {session.key for session in copies}
            # A file that is there but shows no prompt may be in a format that we do not know.
            unexplained = any(s.id and (name, s.id) not in found for s in sources or ())
            healthy = sources is not None and library.problems.count == problems
            read[name, root] = healthy and not unexplained
        return {key: s for key, s in best_copies(copies).items() if s.resumable}, read

    def _claim(self, session: Session, logged_here: bool) -> None:
        cwd = session.cwd
        if cwd and identity.same(cwd, self.folder):
            self._own[session.key] = session
        elif cwd and not os.path.isdir(cwd) and not logged_here:
            if cwd not in self.moved_from:
                self.moved_from.append(cwd)
                moved = [session.key, *lookup.in_or_below(self.library, cwd)]
                self.library.moves.record(cwd, self.folder, moved)
            self._own[session.key] = self.library.place(session)
        elif cwd and os.path.isdir(cwd) and logged_here:
            writer.log(self.library, session)
        else:
            self._visitors[session.key] = session

    def is_copy_for(self, session: Session) -> bool:
        """Whether the line came here in a copy of the session's folder, which still exists."""
        return session.key in self._visitors and bool(session.cwd and os.path.isdir(session.cwd))
