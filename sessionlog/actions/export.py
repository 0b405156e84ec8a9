"""Reading a session for an export, and writing that to the file that the user named."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import count

from sessionlog.index import refresher
from sessionlog.index.index import Index
from sessionlog.model import Failure, Session, Source
from sessionlog.sessions import lookup
from sessionlog.sessions.library import Library
from sessionlog.system import atomic, identity
from sessionlog.transcript import conversation
from sessionlog.transcript.transcript import Transcript


def read(library: Library, session: Session, masked: bool) -> list[conversation.Conversation]:
    """Only the index can tell which calls were copied from a session beside this one."""

    def is_neighbour(source: Source) -> bool:
        return os.path.dirname(source.path) == os.path.dirname(session.path)

    refresher.answer(Index(library), lambda: None, wanted=is_neighbour)
    return conversation.of_whole(Transcript(library, session), masked)


def brief(
    library: Library,
    session: Session,
    masked: bool,
    may_quote: Callable[[Session], bool] = lambda _: True,
) -> Iterator[str]:
    """A session that began with a brief has its goal in those that it was handed over from."""
    from sessionlog.transcript import as_brief

    chain = {session.id: session}
    while (origin := library.runs.start_of(session.key).origin) and origin not in chain:
        found = [each for each in lookup.by_prefix(library, [origin]) if each.id == origin]
        if not (found and may_quote(found[0])):
            break
        session = chain[origin] = found[0]
    return as_brief.render([read(library, each, masked) for each in reversed(chain.values())])


def free_name(session: Session, form: str) -> str:
    """For a file in the current folder, that replaces none."""
    names = (f"{session.agent}-{session.id}{f'-{n}' if n > 1 else ''}.{form}" for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


def encoded(pieces: Iterable[str]) -> Iterable[bytes]:
    return (piece.encode(errors="replace") for piece in pieces)


def save(session: Session, pieces: Iterable[str], target: str) -> None:
    save_bytes([session], encoded(pieces), target)


def save_bytes(sessions: Iterable[Session], chunks: Iterable[bytes], target: str) -> None:
    if os.path.exists(target) and not os.path.isfile(target):  # A pipe or a device.
        with open(target, "wb") as stream:
            stream.writelines(chunks)
    elif any(identity.same(target, session.path) for session in sessions):
        raise Failure(f"{target} is the session's own file. Choose another name.")
    else:
        path = os.path.realpath(target)
        os.stat(os.path.dirname(path))  # So that an error names the folder, and not our draft.
        atomic.write(path, chunks)
