"""The user's names, pins and hiding, as they apply to each session now."""

from sessionlog.agents import AGENTS
from sessionlog.state.ledger import Mark

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from sessionlog.model import Key, Session
    from sessionlog.state.ledger import Ledger


class Marks:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.by_key = ledger.marks()
        self.version = 0  # Counts the changes that this process made.

    def apply(self, session: Session) -> Session:
        mark = self.by_key.get(session.key) or _NONE
        session.pinned = mark.pinned
        session.hidden = mark.hidden_at > 0 and session.prompted <= mark.hidden_at
        session.given_name = mark.name if _name_holds(mark, session) else ""
        return session

    def is_renamed(self, session: Session) -> bool:
        """Whether its agent has given it a name since we did, which is yet to be noted."""
        mark = self.by_key.get(session.key) or _NONE
        return bool(mark.name) and session.name not in ("", mark.agents_name)

    def note_renames(self, sessions: Sequence[Session]) -> None:
        """Or our name would hold again once the agent's is changed back."""
        seen = self.by_key

        def edit(mark: Mark, session: Session) -> None:
            before = seen[session.key]
            if (mark.name, mark.agents_name) == (before.name, before.agents_name):
                mark.name = mark.name if _name_holds(mark, session) else ""
                mark.agents_name = session.name

        if renamed := list(filter(self.is_renamed, sessions)):
            self.change(renamed, edit)

    def put(self, key: Key, mark: Mark) -> None:
        """Within a `with` block of the ledger."""
        self._ledger.put_mark(key, mark)
        self.by_key[key] = mark

    def change(self, sessions: Iterable[Session], edit: Callable[[Mark, Session], None]) -> None:
        with self._ledger:
            marks = self._ledger.marks()  # Another process may have changed some.
            for session in sessions:
                mark = marks.setdefault(session.key, Mark())
                edit(mark, session)
                self._ledger.put_mark(session.key, mark)
        self.by_key = marks
        self.version += 1


def _name_holds(mark: Mark, session: Session) -> bool:
    is_made_up = not mark.agents_name and AGENTS[session.agent].makes_up_names
    return is_made_up or mark.agents_name == session.name


_NONE = Mark()
