"""Keeping what the user decided about a session from the next one that gets its id."""

import os

from sessionlog.agents import AGENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sessionlog.model import Session
    from sessionlog.sessions.library import Library


def note(library: Library, sessions: Iterable[Session]) -> None:
    """Call it before marking or forgetting them."""
    for session in sessions:
        if birth := AGENTS[session.agent].birth:
            library.ledger.note_birth(session.key, birth(session.root, session.id))


def release(library: Library) -> None:
    """An id stays as it is until a store has another session under it, and none has the first."""
    for (name, id), noted in library.ledger.births().items():
        if birth := AGENTS[name].birth:
            roots = filter(os.path.isdir, library.stores.roots(AGENTS[name]))
            found = {library.problems.attempt(name, root, birth, root, id) for root in roots}
            if any(found) and noted not in found and None not in found:
                library.ledger.release((name, id))
                library.forgotten.discard((name, id))
                library.marks.by_key.pop((name, id), None)
