"""The files that make up a session, for an agent that keeps sessions in files."""

import os

from sessionlog.agents import AGENTS
from sessionlog.model import Failure, Session
from sessionlog.sessions import lookup
from sessionlog.sessions.library import Library
from sessionlog.system import folders, lines, sqlite


def files_of(library: Library, session: Session) -> dict[str, str]:
    """Each one's path, by the name that it has uncompressed within a store. Its own is first."""
    agent, own = AGENTS[session.agent], session.source()
    if agent.layout.shares_files:
        raise Failure(
            f"{agent.name} keeps {session.id} in a database with all its other data, which is never"
            f" copied. `sessionlog export {session.id}` writes the session out."
        )
    sources = [own, *lookup.family(library, session)]
    logs = [source.path for source in sources]
    if agent.history:
        logs += [path for source in sources for path, _, _ in agent.history(source)]
    found = {lines.plain_name(path): path for path in logs}
    for source in sources:
        if source.parent:
            continue
        for path in agent.layout.side_files(source):
            if not os.path.islink(path):  # It could lead to any file of the user's.
                found.setdefault(lines.plain_name(path) if session.archived else path, path)
    return {os.path.relpath(name, session.root): path for name, path in found.items()}


def plain_copy(name: str, path: str, scratch: str) -> str:
    """A file with the content that `name` stands for: `path`, unless that has to be copied."""
    is_database = name.endswith(".db") and os.path.exists(f"{path}-wal")
    if os.path.basename(path) == os.path.basename(name) and not is_database:
        return path
    copy = os.path.join(scratch, name)
    folders.make_private(os.path.dirname(copy))
    if is_database:
        sqlite.copy(path, copy)
    else:
        with open(copy, "wb") as file:
            file.writelines(lines.chunks(path))
    return copy
