"""What an agent's own hook tells of its run."""

import os
import time

from sessionlog.actions import runs
from sessionlog.agents.abilities import LOST, OPENED
from sessionlog.sessions import running
from sessionlog.state.runs import HOOKS
from sessionlog.system import processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sessionlog.agents.abilities import Hooks, Turn
    from sessionlog.agents.base import Agent
    from sessionlog.sessions.library import Library
    from sessionlog.state.runs import Run

_NEAREST = 4  # Above a hook come our launcher, a shell or two, and the agent.
_JUST_NOW = 30  # Seconds.


def is_known(library: Library, agent: Agent, id: str) -> bool:
    own = (run for run in library.runs.open() if run.key == (agent.name, id))
    return any(run.witness and running.is_alive(run) for run in own)


def session_is_open(
    library: Library, agent: Agent, hooks: Hooks, turn: Turn, folder_of: Callable[[], str]
) -> None:
    """`folder_of` gives the session's folder, or nothing for a sub-agent."""
    run = None
    rivals: list[Run] = []
    own = None  # The agent's process. What started it in the same terminal may be a run of ours.
    for depth, process in enumerate(processes.lineage(turn.pid or os.getppid())):
        if (own and process.session != own.session) or (not own and depth == _NEAREST):
            break
        if run := runs.recorded(library, agent.name, process):
            break
        words = processes.arguments(process.pid)
        if not own and (turn.pid or processes.runs(words, hooks.process or agent.program)):
            if hooks.service in words[1:2]:
                # A turn can go on after its terminal has closed, so only its start tells.
                if turn.event == OPENED and not is_known(library, agent, turn.id):
                    run, rivals = _client_in(library, agent, folder_of())
                break
            own = process
    if own and not run:
        arguments = turn.arguments or processes.arguments(own.pid)
        run = runs.new(agent.name, own, arguments[1:], turn.folder or os.sep)
    if run:
        witness = run.witness or (HOOKS if hooks.tells_end else "")
        if (run.id, run.witness) != (turn.id, witness):
            run.witness = witness
            runs.begin(library, run, turn.id, rivals)


def _client_in(library: Library, agent: Agent, folder: str) -> tuple[Run | None, list[Run]]:
    """A service does not say whose prompt it is: most likely that of the terminal last typed in.

    With that run come the others that were typed in at about the same time.
    """
    clients = [
        run
        for run in library.runs.open()
        if run.agent == agent.name
        and folder in run.places
        and running.last_input(run) > time.time() - _JUST_NOW
        and running.is_alive(run)
    ]
    if not clients:
        return None, []
    best = max(
        clients,
        key=lambda run: (running.last_input(run) // running.INPUT_TICK, not run.id, -run.started),
    )
    typed = running.last_input(best)
    return best, [run for run in clients if run is not best and not running.is_idle_by(run, typed)]


def session_has_closed(library: Library, agent: Agent, turn: Turn) -> None:
    """Most agents say the same however they end, so a wrapper's word counts for more."""
    own = [r for r in library.runs.open() if r.key == (agent.name, turn.id) and r.witness == HOOKS]
    for run in [run for run in own if run.pid == turn.pid] or own:
        is_lost = turn.event == LOST or not os.path.exists(run.terminal)
        runs.end(library, run, runs.LOST if is_lost else runs.QUIT)
