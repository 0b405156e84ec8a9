"""Which stores there are, and the sources in them."""

import os

from sessionlog.agents import AGENTS
from sessionlog.archive.vault import vaults
from sessionlog.model import Failure
from sessionlog.system import identity, settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator

    from sessionlog.agents.base import Agent
    from sessionlog.model import Source
    from sessionlog.state.ledger import Ledger
    from sessionlog.system.problems import Problems


class Store:
    """One folder of one agent's sessions: the agent's own, or a tree of the archive."""

    def __init__(self, agent: Agent, root: str, archived: bool = False) -> None:
        self.agent = agent
        self.root = root
        self.archived = archived

    def shelves(self) -> list[str]:
        return self.agent.layout.shelves(self.root)

    def on(self, shelf: str, nested: bool = False) -> list[Source]:
        found = self.agent.layout.sources(self.root, shelf)
        if nested:
            found += self.agent.layout.nested(self.root, shelf)
        return self._marked(found)

    def in_folder(self, folder: str) -> list[Source]:
        return self._marked(self.agent.layout.in_folder(self.root, folder))

    def sources(self) -> list[Source]:
        return [source for shelf in self.shelves() for source in self.on(shelf)]

    def readable(self, problems: Problems, nested: bool = False) -> Iterator[Source]:
        """The sources of each shelf that can be read."""
        name = self.agent.name
        for shelf in problems.attempt(name, self.root, self.shelves) or ():
            yield from problems.attempt(name, shelf, self.on, shelf, nested) or ()

    def _marked(self, sources: list[Source]) -> list[Source]:
        if self.archived:
            for source in sources:
                source.archived = True
        return sources


class Stores:
    def __init__(self, chosen: settings.Settings, ledger: Ledger, problems: Problems) -> None:
        for table, names in (("roots", chosen.roots), ("launch", chosen.launch)):
            for name in names.keys() - set(AGENTS):
                known = ", ".join(AGENTS)
                raise Failure(
                    f"{settings.path()} has {table} for {name!r}, which is none of {known}."
                )
        self._configured = chosen.roots
        self._ledger = ledger
        self._problems = problems
        self._remembered = ledger.roots()

    def roots(self, agent: Agent) -> list[str]:
        """Existing or not. Of two names for one folder, the first is used."""
        configured = [
            root if os.path.basename(root) == agent.home.sessions else agent.home.root_in(root)
            for root in self._configured.get(agent.name, ())
        ]
        remembered = [root for name, root in self._remembered if name == agent.name]
        unique: dict[object, str] = {}
        for root in dict.fromkeys([*agent.home.roots(), *configured, *remembered]):
            try:
                stat = os.stat(root)
                unique.setdefault((stat.st_dev, stat.st_ino), root)
            except OSError:
                unique.setdefault(root, root)
        return list(unique.values())

    def at(self, agent: Agent, root: str) -> Store:
        """The store in a folder, under the name by which we know it, if we do."""
        known = (r for r in self.roots(agent) if identity.same(r, root))
        return Store(agent, next(known, root))

    def remember(self, agent: Agent, root: str) -> None:
        """Read a store from now on, whatever the environment says."""
        root = self.at(agent, root).root
        if root != agent.home.default_root() and (agent.name, root) not in self._remembered:
            self._ledger.remember_root(agent.name, root)
            self._remembered.append((agent.name, root))

    def agents(self) -> list[Agent]:
        """Those that may have a store."""
        names = {*AGENTS.likely(), *self._configured, *(name for name, _ in self._remembered)}
        names.update(vault.agent.name for vault in vaults())
        return [AGENTS[name] for name in AGENTS if name in names]

    def live(self, agents: Iterable[Agent] | None = None) -> list[Store]:
        chosen = self.agents() if agents is None else agents
        return [Store(agent, root) for agent in chosen for root in self.roots(agent)]

    def all(self, agents: Collection[Agent] | None = None) -> list[Store]:
        """The live ones, then the trees of the archive whose sessions are listed."""
        found = self.live(agents)
        for vault in vaults():
            if agents is None or vault.agent in agents:
                trees = [vault.expired]
                if self._problems.attempt(vault.agent.name, vault.root, vault.is_out_of_reach):
                    trees.append(vault.saved)  # Every copy is all that there is, for now.
                found += [Store(vault.agent, tree, True) for tree in trees if os.path.isdir(tree)]
        return found
