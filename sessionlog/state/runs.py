"""The ledger's record of the agents' processes, and of how each session was started."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sessionlog.model import Key
    from sessionlog.state.ledger import Ledger

# What will tell us when the user quits. A run that has neither cannot be known to be interrupted.
HOOKS, WRAPPER = "hooks", "wrapper"


class Run:
    """One process of an agent, or of the wrapper around it. One that was quit has no row."""

    def __init__(self, agent: str, pid: int, birth: str, started: float) -> None:
        self.agent = agent
        self.pid = pid
        self.birth = birth
        self.id = ""  # Of the session that it has open, once that is known.
        self.witness = ""
        self.terminal = ""
        self.places: list[str] = []  # Its folder, and any among its arguments.
        self.flags: list[str] = []
        self.origin = ""  # The id of the session that was handed over to it,
        self.name = ""  # and that one's title. Both pass to its first session.
        self.started = started
        self.seen = started  # It was lost between this
        self.gone = 0.0  # and this, which is zero until we notice.

    @property
    def key(self) -> Key:
        return self.agent, self.id


class Start:
    """What its runs have told of a session."""

    def __init__(self, flags: list[str], origin: str, closed: float, unclear: float) -> None:
        self.flags = flags
        self.origin = origin
        self.closed = closed  # When a wrapped run last let go of it.
        self.unclear = unclear  # A prompt before this may be of a run that has gone.


class Runs:
    """Changes belong in a `with` block of the ledger."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def all(self) -> list[Run]:
        return self._runs("")

    def open(self) -> list[Run]:
        """Those that we do not know to be gone."""
        return self._runs("WHERE gone = 0")

    def _runs(self, where: str) -> list[Run]:
        found = []
        for agent, pid, birth, *rest in self._ledger.read(f"SELECT * FROM runs {where}"):
            run = Run(agent, pid, birth, 0.0)
            run.id, run.witness, run.terminal, places, flags, run.origin, run.name = rest[:7]
            run.started, run.seen, run.gone = rest[7:]
            run.places, run.flags = _words(places), _words(flags)
            found.append(run)
        return found

    def put(self, run: Run) -> None:
        values = (
            *(run.agent, run.pid, run.birth, run.id, run.witness, run.terminal),
            *(_packed(run.places), _packed(run.flags), run.origin, run.name),
            *(run.started, run.seen, run.gone),
        )
        marks = ", ".join("?" * len(values))
        self._ledger.execute(f"INSERT OR REPLACE INTO runs VALUES ({marks})", *values)

    def remove(self, run: Run) -> None:
        query = "DELETE FROM runs WHERE agent = ? AND pid = ? AND birth = ?"
        self._ledger.execute(query, run.agent, run.pid, run.birth)

    def remove_lost(self, key: Key) -> None:
        self._ledger.execute("DELETE FROM runs WHERE agent = ? AND id = ? AND gone", *key)

    def start_of(self, key: Key) -> Start:
        query = "SELECT flags, origin, closed, unclear FROM starts WHERE agent = ? AND id = ?"
        flags, *rest = next(iter(self._ledger.read(query, *key)), (b"", "", 0.0, 0.0))
        return Start(_words(flags), *rest)

    def put_start(self, key: Key, start: Start) -> None:
        values = *key, _packed(start.flags), start.origin, start.closed, start.unclear
        self._ledger.execute("INSERT OR REPLACE INTO starts VALUES (?, ?, ?, ?, ?, ?)", *values)


def _packed(words: Iterable[str]) -> bytes:
    return os.fsencode("".join([f"{word}\0" for word in words]))


def _words(packed: bytes) -> list[str]:
    return os.fsdecode(packed).split("\0")[:-1]
