"""Every agent and every root, the archive included, as one set of sessions."""

from __future__ import annotations

import os

from sessionlog.agents import AGENTS
from sessionlog.agents.reading import Reading
from sessionlog.archive.vault import vaults
from sessionlog.model import Failure, Session, Source
from sessionlog.sessions.moves import Moves
from sessionlog.sessions.summaries import Summaries
from sessionlog.state.ledger import Ledger
from sessionlog.system import errors, folders, settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator
    from typing import TypeVar

    from sessionlog.agents.base import Agent
    from sessionlog.model import Key

    T = TypeVar("T")


class Store:
    """One root of one agent, or one tree of the archive."""

    def __init__(self, agent: Agent, root: str, archived: bool = False) -> None:
        self.agent = agent
        self.root = root
        self.archived = archived

    def on(self, shelf: str, nested: bool = False) -> list[Source]:
        found = self.agent.sources(self.root, shelf)
        return self.own(found + self.agent.nested(self.root, shelf) if nested else found)

    def sources(self, nested: bool = False) -> list[Source]:
        return [s for shelf in self.agent.shelves(self.root) for s in self.on(shelf, nested)]

    def shelves_of(self, folder: str) -> list[str]:
        return self.agent.shelves_of(self.root, folder)

    def own(self, sources: list[Source]) -> list[Source]:
        if self.archived:
            for source in sources:
                source.archived = True
        return sources


class Library:
    def __init__(self, chosen: settings.Settings | None = None, dry_run: bool = False) -> None:
        self.settings = chosen or settings.load()
        for name in self.settings.roots.keys() - AGENTS.keys():
            known = ", ".join(AGENTS)
            raise Failure(f"{settings.path()} has roots for {name!r}, which is none of {known}.")
        self.ledger = Ledger(dry_run)
        self.forgotten = self.ledger.forgotten()
        self.summaries = Summaries(self.forgotten)
        self.moves = Moves(self.ledger)
        self.problems: dict[str, None] = {}  # In order, each once.
        self._remembered = self.ledger.roots()

    # Stores

    def roots(self, agent: Agent) -> list[str]:
        """Existing or not. Of two names for one folder, the first is used."""
        extra = [
            root if os.path.basename(root) == agent.store else agent.root_in(root)
            for root in self.settings.roots.get(agent.name, ())
        ]
        remembered = [root for name, root in self._remembered if name == agent.name]
        unique: dict[object, str] = {}
        for root in (*agent.roots(), *extra, *remembered):
            try:
                stat = os.stat(root)
                unique.setdefault((stat.st_dev, stat.st_ino), root)
            except OSError:
                unique.setdefault(root, root)
        return list(unique.values())

    def remember(self, agent: Agent, root: str) -> str:
        """Scan a root from now on, and return the name that it goes by."""
        same = (r for r in self.roots(agent) if os.path.exists(r) and os.path.samefile(r, root))
        root = next(same, root)
        if root != agent.default_root() and (agent.name, root) not in self._remembered:
            self.ledger.remember_root(agent.name, root)
            self._remembered.append((agent.name, root))
        return root

    def live_stores(self, agents: Iterable[Agent] = AGENTS.values()) -> list[Store]:
        return [Store(agent, root) for agent in agents for root in self.roots(agent)]

    def archive_stores(self, agents: Collection[Agent] = AGENTS.values()) -> list[Store]:
        found = []
        for vault in vaults():
            if vault.agent in agents:
                trees = [vault.expired]
                if self.attempt(vault.agent, vault.root, vault.is_out_of_reach):
                    trees.append(vault.saved)  # Every copy is all that there is, for now.
                found += [Store(vault.agent, tree, True) for tree in trees if os.path.isdir(tree)]
        return found

    def attempt(self, agent: Agent, path: str, work: Callable[..., T], *values: object) -> T | None:
        """Do part of one agent's scan. A failure is reported, and hides nothing else."""
        try:
            return work(*values)
        except FileNotFoundError:
            return None
        except Exception as error:  # noqa: BLE001
            self.report(agent.name, path, errors.describe(error))
            return None

    def report(self, agent: str, path: str, cause: str) -> None:
        cause = cause.removeprefix(f"{path}: ")
        self.problems[f"cannot read {agent}'s {folders.tilde(path)}: {cause}"] = None

    def readable(self, store: Store, nested: bool = False) -> Iterator[Source]:
        """The sources of each shelf that can be read."""
        agent, root = store.agent, store.root
        for shelf in self.attempt(agent, root, agent.shelves, root) or ():
            yield from self.attempt(agent, shelf, store.on, shelf, nested) or ()

    # Sessions

    def sessions(
        self, sources: Iterable[Source], nearby: Collection[str] = (), forgotten: bool = False
    ) -> list[Session]:
        """The listable ones at a glance, oldest first, each once."""
        best: dict[tuple[str, str], Session] = {}
        for source in sources:
            agent = AGENTS[source.agent]
            session = self.attempt(agent, source.path, self.summaries.session, agent, source)
            if session and session.listable and (forgotten or session.key not in self.forgotten):
                rival = best.setdefault(session.key, self.place(session, nearby))
                if rival is not session and session.standing > rival.standing:
                    best[session.key] = session
        self.summaries.flush()
        return sorted(best.values(), key=lambda session: session.updated)

    def place(self, session: Session, nearby: Iterable[str] = ()) -> Session:
        """Give a session the folder that it resumes in today.

        One that names its folder only by a hash is tried against each that we know of.
        """
        if session.cwd is None:
            known = {folders.current() or os.sep, *nearby, *self.ledger.folders()}
            known |= {os.path.dirname(folder) for folder in known}
            session.cwd = next((f for f in known if AGENTS[session.agent].ran_in(session, f)), None)
        if session.cwd:
            session.cwd = folders.on_disk(session.cwd)
            if (now := self.moves.folder_of(session.key, session.cwd)) != session.cwd:
                session.moved_from, session.cwd = session.cwd, now
        return session

    def record_move(self, old: str, new: str) -> None:
        """The move holds for the sessions that are in or below `old` today."""
        below = {old, *(folder for folder in self.ledger.folders() if folders.within(folder, old))}
        sessions = [session for folder in below for session in self.in_folder(folder)]
        self.moves.record(old, new, [session.key for session in sessions])

    def names_of(self, folder: str) -> list[str]:
        """As the agents recorded it, under each path that it has had."""
        return [folders.as_recorded(name) for name in (folder, *self.moves.earlier_paths(folder))]

    def in_folder(self, folder: str) -> list[Session]:
        """The sessions that resume in a folder, at a cost that does not grow with the rest."""
        names = self.names_of(folder)
        sources: dict[str, Source] = {}
        for store in self.live_stores() + self.archive_stores():
            for name in names if os.path.lexists(store.root) else ():
                found = self.attempt(store.agent, store.root, self._near, store, name)
                sources.update((source.key, source) for source in found or ())
        sessions = self.sessions(sources.values(), nearby=[folder])
        return [session for session in sessions if session.cwd == folder]

    def _near(self, store: Store, folder: str) -> list[Source]:
        agent = store.agent
        found = store.own(agent.in_folder(store.root, folder))
        if not agent.sorted_by_folder:
            found += self.summaries.in_folder(agent, store.root, folder)
        return found

    def identify(self, source: Source) -> Session | None:
        return self.attempt(AGENTS[source.agent], source.path, lambda: Reading(source).identify())

    def ids_in(self, store: Store) -> set[str]:
        """The ids of a store's sessions, found without touching any cache."""
        return set(filter(None, map(self._listed_id, self.readable(store))))

    def find(self, store: Store, ids: Collection[str]) -> list[Source] | None:
        """The sources with these ids. None where part of the store could not be read."""
        return self.attempt(
            store.agent,
            store.root,
            lambda: [s for s in store.sources() if (s.id or Reading(s).identify().id) in ids],
        )

    def matching(self, prefixes: Iterable[str], forgotten: bool = False) -> list[Session]:
        """Those whose id starts with one of the prefixes."""
        starts = tuple(prefix.lower() for prefix in prefixes if prefix)

        def fits(source: Source) -> bool:
            known = source if source.id else self.identify(source)
            return known is not None and known.id.lower().startswith(starts)

        return self.sessions(filter(fits, self._all_sources()), forgotten=forgotten)

    def everything(self) -> list[Session]:
        return self.sessions(self._all_sources())

    def _all_sources(self) -> Iterator[Source]:
        for store in self.live_stores() + self.archive_stores():
            yield from self.readable(store)

    def existing(self, keys: Collection[Key]) -> set[Key]:
        """Those of these that some store lists, found without touching any cache."""
        found = set()
        agents = [agent for agent in AGENTS.values() if any(key[0] == agent.name for key in keys)]
        for store in self.live_stores(agents) + self.archive_stores(agents):
            for source in self.readable(store):
                if not source.id or (source.agent, source.id) in keys:
                    found.add((source.agent, self._listed_id(source)))
        return found.intersection(keys)

    def _listed_id(self, source: Source) -> str:
        agent = AGENTS[source.agent]
        return self.attempt(agent, source.path, lambda: Reading(source).listed_id()) or ""

    def family(self, session: Session) -> list[Source]:
        """A session's other sources: its sub-agents, and the files that it left on rewinding."""
        found = []
        store = Store(AGENTS[session.agent], session.root, session.archived)
        for source in self.readable(store, nested=True):
            parent = source.parent
            if parent is None and source.id != session.id:
                self.attempt(store.agent, source.path, store.agent.stamp, source)
                if source.mtime >= min(session.started, session.updated) - 86_400:
                    parent = getattr(self.identify(source), "parent", "")
            if parent == session.id or (source.id == session.id and source.path != session.path):
                found.append(source)
        return found

    def add_pids(self, sessions: Iterable[Session]) -> None:
        by_agent: dict[str, list[Session]] = {}
        for session in sessions:
            by_agent.setdefault(session.agent, []).append(session)
        for name, own in by_agent.items():
            agent = AGENTS[name]
            pids = self.attempt(agent, own[0].root, agent.live_pids, own) or {}
            for session in own:
                session.pid = pids.get(session.id)
