"""Recording each run of an agent: its start, the session that it has open, and how it ends."""

import os
import time
from itertools import islice

from sessionlog.agents import AGENTS, flags
from sessionlog.sessions import running
from sessionlog.sessions.running import Guess
from sessionlog.state.ledger import Mark
from sessionlog.state.runs import WRAPPER, Run
from sessionlog.system import processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.sessions.library import Library
    from sessionlog.system.processes import Process

QUIT, FAILED, LOST = "quit", "failed", "lost"
# Terminals that go within so many seconds of each other went together.
_TOGETHER = 300


def new(agent: str, process: Process, arguments: Sequence[str], folder: str) -> Run:
    run = Run(agent, process.pid, process.birth, time.time())
    run.terminal = processes.terminal(process.pid)
    run.places = places_among(arguments, folder)
    run.flags = _without_secrets(agent, flags.picked(AGENTS[agent].flags, arguments, folder))
    return run


def places_among(arguments: Sequence[str], folder: str) -> list[str]:
    """The folder in which a command is run, and any that it names."""
    paths = [os.path.join(folder, word.rpartition("=")[2]) for word in ("", *arguments)]
    return list(dict.fromkeys(os.path.realpath(path) for path in paths if os.path.isdir(path)))


def _without_secrets(agent: str, words: list[str]) -> list[str]:
    """A rule for a tool can quote a command that has a key in it."""
    if not words:
        return words
    from sessionlog.text.masking import mask

    return flags.picked(AGENTS[agent].flags, [w for w in words if mask(w) == w], os.sep)


def recorded(library: Library, agent: str, process: Process) -> Run | None:
    wanted = agent, process.pid, process.birth
    return next((r for r in library.runs.open() if (r.agent, r.pid, r.birth) == wanted), None)


def begin(library: Library, run: Run, id: str, rivals: Sequence[Run] = ()) -> None:
    """`id` is empty where the session is not known yet. It can be that of one of the `rivals`."""
    settle(library)
    run.seen = time.time()
    with library.ledger:
        _open(library, Guess(id, [run, *rivals]))


def _open(library: Library, guess: Guess) -> None:
    run = guess.run
    if guess.id and guess.id != run.id:
        _let_go(library, run)
        run.id = guess.id
        if guess.flags or run.origin:
            start = library.runs.start_of(run.key)
            start.flags = flags.merged(AGENTS[run.agent].flags, start.flags, guess.flags)
            start.origin = run.origin or start.origin
            library.runs.put_start(run.key, start)
        is_pinned = _unpin(library, run.origin)
        if run.name or is_pinned:
            library.marks.put(run.key, Mark(pinned=is_pinned, name=run.name))
        run.origin = run.name = ""
    library.runs.put(run)


def _unpin(library: Library, id: str) -> bool:
    """Whether it was pinned."""
    for key, mark in library.marks.by_key.items():
        if key[1] == id and mark.pinned:
            mark.pinned = False
            library.marks.put(key, mark)
            return True
    return False


def _leave_unclear(library: Library, guess: Guess) -> None:
    """A candidate is going, after which the session would seem to be clearly another's."""
    start = library.runs.start_of(guess.key)
    start.flags = flags.merged(AGENTS[guess.run.agent].flags, start.flags, guess.flags)
    start.unclear = time.time()
    library.runs.put_start(guess.key, start)


def _let_go(library: Library, run: Run) -> None:
    """Only now is an earlier loss made good, since an agent can fail to start."""
    if run.id and run.witness:
        library.runs.remove_lost(run.key)
    if run.id and AGENTS[run.agent].wrapped:
        start = library.runs.start_of(run.key)
        start.closed = time.time()
        library.runs.put_start(run.key, start)


def end(library: Library, run: Run, ending: str) -> None:
    if ending == LOST:
        run.seen = time.time()
        run.gone = run.seen + _TOGETHER
    _close(library, run, ending)


def _close(library: Library, run: Run, ending: str) -> None:
    alike = [r for r in library.runs.open() if r.agent == run.agent]
    others = [r for r in alike if (r.pid, r.birth) != (run.pid, run.birth)]
    guesses = running.guesses(library, [*others, run], ending=run)
    if ending == FAILED:
        run.witness = ""
    with library.ledger:
        for guess in reversed(guesses):
            if guess.run is run:
                _open(library, guess)
            elif run in guess.candidates:
                _leave_unclear(library, guess)
        _let_go(library, run)
        if ending == LOST and run.id and run.witness and run.terminal:
            library.runs.put(run)
        else:
            library.runs.remove(run)


def settle(library: Library) -> None:
    """Notice the runs that went without a word, as all do in a power cut."""
    now = time.time()
    for run in sorted(library.runs.open(), key=lambda run: run.started, reverse=True):
        if not running.is_alive(run):
            run.gone = now
            _close(library, run, LOST)


def wrapper_begins(library: Library, agent: str, pid: int, arguments: Sequence[str]) -> None:
    if not (process := processes.find(pid)):
        return
    run = recorded(library, agent, process)  # As it is where `resume` became the wrapper.
    id = ""
    if run is None or run.witness:
        run = new(agent, process, arguments, os.getcwd())
        ids = running.ids_among(arguments)
        id = next((id for id in ids if library.ledger.entry((agent, id))), "")
    run.witness = WRAPPER
    begin(library, run, id)


def wrapper_ends(library: Library, agent: str, ending: str) -> None:
    """The wrapper is our parent, or our launcher's."""
    for process in islice(processes.lineage(os.getppid()), 2):
        if (run := recorded(library, agent, process)) and run.witness == WRAPPER:
            end(library, run, ending)
            return
