"""Every agent and every root, the archive included, as one set of sessions."""

from __future__ import annotations

import os

from sessionlog import archive
from sessionlog.agents import AGENTS
from sessionlog.agents.reading import Reading
from sessionlog.files import errors, folders, settings
from sessionlog.files.text import one_line
from sessionlog.glances import Glances
from sessionlog.ledger import Ledger
from sessionlog.model import Failure, Session, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
    from typing import TypeVar

    from sessionlog.agents.base import Agent

    T = TypeVar("T")

_CANDIDATES_SHOWN = 10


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

    def own(self, sources: list[Source]) -> list[Source]:
        if self.archived:
            for source in sources:
                source.archived = True
        return sources


class Scanner:
    def __init__(self, chosen: settings.Settings | None = None) -> None:
        self.settings = chosen or settings.load()
        for name in self.settings.roots.keys() - AGENTS.keys():
            known = ", ".join(AGENTS)
            raise Failure(f"{settings.path()} has roots for {name!r}, which is none of {known}.")
        self.ledger = Ledger()
        self.forgotten = self.ledger.forgotten()
        self.glances = Glances(self.forgotten)
        self.moves = self.ledger.moves()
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
        for vault in archive.vaults():
            # With the agent's whole store gone, every copy is all that is left.
            states = [] if os.path.exists(vault.root) else [archive.LINKED, archive.COPIED]
            if states:
                self.attempt(vault.agent, vault.folder, vault.note_outage)
            trees = filter(os.path.isdir, map(vault.tree, (archive.EXPIRED, *states)))
            found += [Store(vault.agent, tree, True) for tree in trees if vault.agent in agents]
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

    def sessions(self, sources: Iterable[Source], nearby: Collection[str] = ()) -> list[Session]:
        """The listable ones at a glance, oldest first, each once."""
        best: dict[tuple[str, str], Session] = {}
        for source in sources:
            agent = AGENTS[source.agent]
            session = self.attempt(agent, source.path, self.glances.session, agent, source)
            if session and session.listable and session.key not in self.forgotten:
                rival = best.setdefault(session.key, self.place(session, nearby))
                if rival is not session and session.standing > rival.standing:
                    best[session.key] = session
        self.glances.flush()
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
            if (now := self.moved(session.cwd)) != session.cwd:
                session.moved_from, session.cwd = session.cwd, now
        return session

    def moved(self, folder: str) -> str:
        """Where a folder went, for as long as it stays absent."""
        olds = [old for old in self.moves if folders.within(folder, old)]
        if olds and not os.path.isdir(folder):
            old = max(olds, key=len)
            if os.path.isdir(now := self.moves[old] + folder[len(old) :]):
                return now
        return folder

    def record_move(self, old: str, new: str) -> None:
        self.ledger.record_move(old, new)
        self.moves = self.ledger.moves()

    def in_folder(self, folder: str) -> list[Session]:
        """The sessions that resume in a folder, at a cost that does not grow with the rest."""
        earlier = [o + folder[len(n) :] for o, n in self.moves.items() if folders.within(folder, n)]
        names = [folders.as_recorded(n) for n in (folder, *earlier) if self.moved(n) == folder]
        sources: dict[str, Source] = {}
        for vault in archive.vaults():
            for name in names:
                for shelf in vault.agent.shelves_of(vault.root, name):
                    self.settle(vault, shelf)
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
            found += self.glances.in_folder(agent, store.root, folder)
        if agent.default_retention_days and found and not store.archived:
            vault = archive.Vault(agent, store.root)
            for shelf in agent.shelves_of(store.root, folder):
                self.keep(vault, (), shelf)
        return found

    def identify(self, source: Source) -> Session | None:
        return self.attempt(AGENTS[source.agent], source.path, lambda: Reading(source).identify())

    def ids_in(self, store: Store) -> set[str]:
        """The ids of a store's sessions, found without touching any cache."""
        read = (
            self.attempt(store.agent, source.path, lambda s: Reading(s).listed_id(), source)
            for source in self.readable(store)
        )
        return set(filter(None, read))

    def find(self, store: Store, ids: Collection[str]) -> list[Source] | None:
        """The sources with these ids. None where part of the store could not be read."""
        return self.attempt(
            store.agent,
            store.root,
            lambda: [s for s in store.sources() if (s.id or Reading(s).identify().id) in ids],
        )

    def matching(self, prefix: str, sources: Iterable[Source]) -> list[Session]:
        def id_of(source: Source) -> str:
            return source.id or getattr(self.identify(source), "id", "")

        found = self.sessions(s for s in sources if id_of(s).lower().startswith(prefix.lower()))
        return [session for session in found if session.id == prefix] or found

    def resolve(self, prefix: str, also: Sequence[Source] = ()) -> Session:
        """The one session whose id starts with `prefix`."""

        def search(stores: list[Store]) -> list[Session]:
            listed = [source for store in stores for source in self.readable(store)]
            return self.matching(prefix, [*listed, *also]) if prefix else []

        found = search(self.live_stores() + self.archive_stores())
        if not found and self.settle_all():
            found = search(self.archive_stores())
        if not found:
            raise Failure(f"no session has an id that starts with {prefix!r}. `ccs` lists them.")
        if len(found) > 1:
            rows = [f"  {s.id}  {s.agent}  {one_line(s.title, 60)}" for s in reversed(found)]
            more = ["  …"] * (len(rows) > _CANDIDATES_SHOWN)
            heading = f"{prefix!r} starts {len(found)} ids. Give more of one:"
            raise Failure("\n".join([heading, *rows[:_CANDIDATES_SHOWN], *more]))
        return found[0]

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

    # The archive

    def keep(self, vault: archive.Vault, sources: Sequence[Source], shelf: str = "") -> None:
        """Keep copies of these, and of what on the shelf has none. A fault costs only its copy."""
        try:
            if not (self.settings.archive and (sources or shelf) and vault.wants_copies()):
                return
            for source in sources:
                self._keep(vault, source)
            for source in vault.unkept(shelf) if shelf else ():
                self._keep(vault, source)
        except OSError as error:
            self.problems[f"cannot keep copies: {errors.describe(error)}"] = None

    def _keep(self, vault: archive.Vault, source: Source) -> None:
        known = self.identify(source) if self.forgotten else None
        try:
            if not (known and known.owner in self.forgotten):
                vault.keep(source)
        except FileNotFoundError:
            pass
        except OSError as error:
            if error.filename is None or not folders.within(
                os.fsdecode(error.filename), vault.root
            ):
                raise  # The fault is the archive's, and the rest would meet it too.
            self.problems[f"cannot keep a copy of {errors.describe(error)}"] = None

    def settle(self, vault: archive.Vault, shelf: str) -> bool:
        """A store that is missing or unreadable proves nothing."""
        if not os.access(vault.root, os.R_OK | os.X_OK):
            return False
        try:
            return vault.settle(shelf)
        except OSError as error:
            self.problems[f"cannot put a copy away: {errors.describe(error)}"] = None
            return False

    def settle_all(self) -> bool:
        return sum(self.settle(v, shelf) for v in archive.vaults() for shelf in v.shelves()) > 0
