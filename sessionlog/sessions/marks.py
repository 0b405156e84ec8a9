"""The user's names, pins and hiding, as they apply to each session now."""

from sessionlog.state.ledger import Mark

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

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
        session.given_name = mark.name if mark.agents_name == session.name else ""
        return session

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


_NONE = Mark()
