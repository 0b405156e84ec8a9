"""Which sessions are open in a live process."""

from __future__ import annotations

from sessionlog.agents import AGENTS
from sessionlog.agents.base import KILLED
from sessionlog.system import processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from sessionlog.model import Session
    from sessionlog.sessions.library import Library


def add_pids(library: Library, sessions: Iterable[Session]) -> None:
    by_agent: dict[str, list[Session]] = {}
    for session in sessions:
        by_agent.setdefault(session.agent, []).append(session)
    for name, own in by_agent.items():
        find = AGENTS[name].running or _by_command_line
        pids = library.problems.attempt(name, own[0].root, find, own) or {}
        for session in own:
            pid = pids.get(session.id)
            session.pid, session.interrupted = pid or None, pid == KILLED


def _by_command_line(sessions: Sequence[Session]) -> dict[str, int]:
    """Without marker files, only a command line can name the session."""
    ids, found = {session.id for session in sessions}, {}
    for pid, words in processes.command_lines(AGENTS[sessions[0].agent].program):
        if not any("fork" in word for word in words[1:]):
            for id in ids.intersection(word.rpartition("=")[2] for word in words):
                found[id] = pid
    return found
