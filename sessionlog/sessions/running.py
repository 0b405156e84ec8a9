"""Which sessions are open in a live process, and which were when it was lost."""

from __future__ import annotations

import os

from sessionlog.agents import AGENTS
from sessionlog.agents.ids import is_id
from sessionlog.sessions import lookup
from sessionlog.state.runs import WRAPPER
from sessionlog.system import processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from sessionlog.model import Key, Session
    from sessionlog.sessions.library import Library
    from sessionlog.state.runs import Run


def is_alive(run: Run) -> bool:
    process = processes.find(run.pid)
    return process is not None and process.birth == run.birth


def add_pids(library: Library, sessions: Iterable[Session]) -> None:
    """Set `pid` and `interrupted`."""
    by_key = {session.key: session for session in sessions}
    runs = library.runs.all()
    if any(_may_hold(run, session) for run in runs if not run.id for session in by_key.values()):
        for run, id in guesses(library, runs).items():
            run.id = id
    runs = [run for run in runs if run.key in by_key]
    alive = [run for run in runs if is_alive(run)]
    pids = _agents_of(alive) | _by_their_own_signs(library, by_key.values())
    for key, session in by_key.items():
        session.pid, session.interrupted = pids.get(key), False
    for run in runs:
        by_key[run.key].interrupted |= _interrupted(run, by_key[run.key])


def _interrupted(run: Run, session: Session) -> bool:
    """A prompt since then came from a run that we did not see."""
    was_resumed = session.pid or 0 < run.gone < session.prompted
    return bool(run.witness and run.terminal and not (was_resumed or session.headless))


def _agents_of(runs: Sequence[Run]) -> dict[Key, int]:
    children = processes.children() if any(run.witness == WRAPPER for run in runs) else {}
    return {
        run.key: children.get(run.pid, run.pid) if run.witness == WRAPPER else run.pid
        for run in runs
    }


def _may_hold(run: Run, session: Session) -> bool:
    if run.agent != session.agent or session.prompted < run.started or not session.cwd:
        return False
    return os.path.realpath(session.cwd) in run.places


def guesses(library: Library, runs: Sequence[Run], ending: Run | None = None) -> dict[Run, str]:
    """For wrapped runs of which no hook has told: a session that each must have prompted.

    A headless one can have been run beside an idle agent, so only a run that is `ending` gets one.
    """
    taken, found = {run.key for run in runs if not run.gone}, {}
    unknown = [run for run in runs if run.witness == WRAPPER and not run.id]
    for run in sorted(unknown, key=lambda run: run.started, reverse=True):
        free = [
            session
            for place in run.places
            for session in lookup.in_folder(library, place, [AGENTS[run.agent]])
            if _may_hold(run, session)
            and session.key not in taken
            and session.prompted > library.runs.start_of(session.key).closed
            and (run is ending or not session.headless)
        ]
        if free:
            newest = max(free, key=lambda session: session.started)
            taken.add(newest.key)
            found[run] = newest.id
    return found


def _by_their_own_signs(library: Library, sessions: Iterable[Session]) -> dict[Key, int]:
    """For agents that were started without our hooks and wrapper."""
    by_agent: dict[str, list[Session]] = {}
    for session in sessions:
        by_agent.setdefault(session.agent, []).append(session)
    found = {}
    for name, own in by_agent.items():
        find = AGENTS[name].running or _by_command_line
        for id, pid in (library.problems.attempt(name, own[0].root, find, own) or {}).items():
            found[name, id] = pid
    return found


def _by_command_line(sessions: Sequence[Session]) -> dict[str, int]:
    """Without marker files, only a command line can name the session."""
    ids, found = {session.id for session in sessions}, {}
    for pid, words in processes.command_lines(AGENTS[sessions[0].agent].program):
        for id in ids.intersection(ids_among(words[1:])):
            found[id] = pid
    return found


def ids_among(arguments: Sequence[str]) -> list[str]:
    """Each word that can name the session which an agent is to open."""
    if any(word.lstrip("-") in ("fork", "fork-session") for word in arguments):
        return []
    return [id for word in arguments if is_id(id := word.rpartition("=")[2])]
