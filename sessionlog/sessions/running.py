"""Which sessions are open in a live process, and which were when it was lost."""

import os
from functools import partial
from itertools import islice

from sessionlog.agents import AGENTS, flags
from sessionlog.agents.ids import is_id
from sessionlog.sessions import lookup
from sessionlog.state.runs import WRAPPER
from sessionlog.system import processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Sequence

    from sessionlog.model import Key, Session
    from sessionlog.sessions.library import Library
    from sessionlog.state.runs import Run

INPUT_TICK = 8  # Linux notes a terminal's last input only to so many seconds.


class Guess:
    """The run that most likely has a session. It can be any of the `candidates`, this one first."""

    def __init__(self, id: str, candidates: Sequence[Run]) -> None:
        self.id = id
        self.candidates = candidates
        self.run = candidates[0]
        # A wrong guess must not give a session another run's flags.
        self.flags = flags.shared(AGENTS[self.run.agent].flags, [run.flags for run in candidates])

    @property
    def key(self) -> Key:
        return self.run.agent, self.id


def is_alive(run: Run) -> bool:
    process = processes.find(run.pid)
    return process is not None and process.birth == run.birth


def add_pids(library: Library, sessions: Iterable[Session]) -> None:
    """Set `pid` and `interrupted`, and the flags of a run that has not passed them on yet."""
    by_key = {session.key: session for session in sessions}
    runs = library.runs.all()
    if any(_may_hold(run, session) for run in runs if not run.id for session in by_key.values()):
        for guess in guesses(library, runs):
            guess.run.id = guess.run.id or guess.id
            if guess.key in by_key:
                library.add_start(by_key[guess.key], guess.flags)
    followed = {run.pid for run in runs if run.id and not run.gone}
    runs = [run for run in runs if run.key in by_key]
    pids = _agents_of([run for run in runs if is_alive(run)])
    pids |= _by_their_own_signs(library, by_key.values(), followed)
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


def last_input(run: Run) -> float:
    """In its terminal, to within `INPUT_TICK`. Zero where that has gone."""
    return os.path.getatime(run.terminal) if os.path.exists(run.terminal) else 0.0


def is_idle_by(run: Run, moment: float) -> bool:
    """Whether its terminal was last typed in clearly before then."""
    return 0 < last_input(run) < moment - 2 * INPUT_TICK


def guesses(library: Library, runs: Sequence[Run], ending: Run | None = None) -> list[Guess]:
    """The sessions of wrapped runs of which no hook has told, the one last prompted first.

    A headless one can have been run beside an idle agent, so only a run that is `ending` gets one.
    """
    unknown = [run for run in runs if run.witness == WRAPPER and not run.id]
    taken = {run.key for run in runs if not run.gone}
    present = [run for run in runs if not run.gone or run is ending]
    sessions = {
        session.key: session
        for agent, place in {(run.agent, place) for run in unknown for place in run.places}
        for session in lookup.in_folder(library, place, [AGENTS[agent]])
        if session.key not in taken
    }
    found: list[Guess] = []
    for session in sorted(sessions.values(), key=lambda session: session.prompted, reverse=True):
        possible = [
            run
            for run in unknown
            if _may_hold(run, session) and (run is ending or not session.headless)
        ]
        if possible and session.prompted > (start := library.runs.start_of(session.key)).closed:
            busy = {guess.run for guess in found}
            best = min(possible, key=lambda run: _unlikeliness(run, session, run in busy))
            found.append(guess := Guess(session.id, [best, *_rivals(best, present, session)]))
            if session.prompted <= start.unclear:
                guess.flags = []
    return found


def _rivals(best: Run, runs: Sequence[Run], session: Session) -> list[Run]:
    """One that began with a known session can have opened another since."""
    others = [run for run in runs if run is not best and _may_hold(run, session)]
    if is_idle_by(best, session.prompted):
        return others
    return [run for run in others if not is_idle_by(run, session.prompted)]


def _unlikeliness(
    run: Run, session: Session, has_one: bool
) -> tuple[bool, bool, bool, float, float]:
    """A prompt was typed in a terminal whose last input is no earlier, and most likely the next."""
    typed = last_input(run) or float("inf")
    is_idle = is_idle_by(run, session.prompted)
    return is_idle, has_one, session.started < run.started, typed, -run.started


def _by_their_own_signs(
    library: Library, sessions: Iterable[Session], followed: Container[int]
) -> dict[Key, int]:
    """For agents that were started without our hooks and wrapper."""
    by_agent: dict[str, list[Session]] = {}
    for session in sessions:
        by_agent.setdefault(session.agent, []).append(session)
    found = {}
    for name, own in by_agent.items():
        find = AGENTS[name].running or partial(_by_command_line, followed)
        for id, pid in (library.problems.attempt(name, own[0].root, find, own) or {}).items():
            found[name, id] = pid
    return found


def _by_command_line(followed: Container[int], sessions: Sequence[Session]) -> dict[str, int]:
    """It names the session that a process began with. A `followed` run can have left it."""
    ids = {session.id for session in sessions}
    found: dict[str, int] = {}
    for pid, words in processes.command_lines(AGENTS[sessions[0].agent].program):
        if not any(process.pid in followed for process in islice(processes.lineage(pid), 3)):
            found |= dict.fromkeys(ids.intersection(ids_among(words[1:])), pid)
    return found


def ids_among(arguments: Sequence[str]) -> list[str]:
    """Each word that can name the session which an agent is to open."""
    if any(word.lstrip("-") in ("fork", "fork-session") for word in arguments):
        return []
    return [id for word in arguments if is_id(id := word.rpartition("=")[2])]
