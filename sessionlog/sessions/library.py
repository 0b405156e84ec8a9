"""What one run knows before it reads a store, and the sessions that sources stand for."""

import os

from sessionlog.agents import AGENTS, flags
from sessionlog.agents.layout import folder_by_hash
from sessionlog.model import best_copies
from sessionlog.sessions.marks import Marks
from sessionlog.sessions.moves import Moves
from sessionlog.sessions.stores import Stores
from sessionlog.sessions.summaries import Summaries
from sessionlog.state.ledger import Ledger
from sessionlog.state.runs import Runs
from sessionlog.system import folders, settings
from sessionlog.system.problems import Problems

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

    from sessionlog.model import Session, Source


class Library:
    """Front ends get theirs from `actions.upkeep`. In a dry run, the ledger is not written."""

    def __init__(self, chosen: settings.Settings | None = None, dry_run: bool = False) -> None:
        self.settings = chosen or settings.load()
        self.problems = Problems()
        self.ledger = Ledger(dry_run)
        self.stores = Stores(self.settings, self.ledger, self.problems)
        self.forgotten = self.ledger.forgotten()
        self.moves = Moves(self.ledger)
        self.marks = Marks(self.ledger)
        self.runs = Runs(self.ledger)
        self.summaries = Summaries(self.forgotten)
        self._agents: dict[str, str] = {}  # Of the sessions seen so far, by id.

    def agent_of(self, id: str) -> str:
        """Empty for a session that is not in the ledger and has not been looked up."""
        return self._agents.get(id) or self.ledger.agent_of(id, list(AGENTS))

    def sessions(
        self, sources: Iterable[Source], nearby: Collection[str] = (), forgotten: bool = False
    ) -> list[Session]:
        """The summaries of the listable ones, oldest first, each once."""
        found = [
            session
            for session in self.summaries.of_each(list(sources), self.problems)
            if session.listable and (forgotten or session.key not in self.forgotten)
        ]
        with self.ledger.reading():
            for session in found:
                self.place(session, nearby)
                self._agents[session.id] = session.agent
        return sorted(best_copies(found).values(), key=lambda session: session.updated)

    def place(self, session: Session, nearby: Iterable[str] = ()) -> Session:
        """Give a session its marks, its flags, and the folder that it resumes in today.

        One that names its folder only by a hash is tried against each that we know of.
        """
        if session.cwd is None and (digest := AGENTS[session.agent].folder_hash):
            known = {folders.current() or os.sep, *nearby, *self.ledger.folders()}
            known |= {os.path.dirname(folder) for folder in known}
            session.cwd = folder_by_hash(session.path, known, digest)
        if session.cwd:
            session.cwd = folders.on_disk(session.cwd)
            if (now := self.moves.folder_of(session.key, session.cwd)) != session.cwd:
                session.moved_from, session.cwd = session.cwd, now
        self.add_start(session)
        return self.marks.apply(session)

    def add_start(self, session: Session, later: Sequence[str] = ()) -> None:
        """`later` are flags that the ledger does not have for it yet."""
        start, listed = self.runs.start_of(session.key), AGENTS[session.agent].flags
        session.forked_from = session.forked_from or start.origin or None
        session.launcher = self.settings.launch.get(session.agent, ())
        if not (start.flags or later):
            session.flags = session.bypass = []
            return
        # Some agents refuse a flag that is given twice, or a folder that has gone.
        standing = [given.words for given in flags.given_in(listed, session.launcher)]
        merged = flags.merged(listed, start.flags, later)
        replayed: list[str] = []
        bypass: list[str] = []
        for given in flags.given_in(listed, flags.picked(listed, merged, os.sep)):
            needs_a_yes = given.is_bypass and not self.settings.replay_bypass
            if given.words not in standing:
                (bypass if needs_a_yes else replayed).extend(given.words)
        session.flags, session.bypass = replayed, bypass
