"""Bringing back the sessions that were open when their terminal or machine went."""

from sessionlog.actions import upkeep
from sessionlog.model import Session
from sessionlog.sessions import describing, lookup, running
from sessionlog.sessions.library import Library
from sessionlog.system import desktop, folders


def interrupted(library: Library, agent: str | None) -> tuple[list[Session], int]:
    """Those of the latest loss, in the order of their starts, and how many went before it.

    Someone who leaves agents by closing their tabs has any number of the latter.
    """
    upkeep.briefly(library)
    runs = [run for run in library.runs.all() if run.id and agent in (None, run.agent)]
    found = lookup.by_prefix(library, {run.id for run in runs}) if runs else []
    running.add_pids(library, found)
    offered = {s.key: s for s in found if s.interrupted and s.resumable and not s.hidden}
    lost = sorted((run for run in runs if run.key in offered), key=lambda run: run.started)
    latest = max((run.seen for run in lost), default=0.0)
    keys = dict.fromkeys(run.key for run in lost if not 0 < run.gone <= latest)
    return [offered[key] for key in keys], len(offered) - len(keys)


def in_a_window(session: Session) -> bool:
    """Whether one opened. Any question about the session is asked there."""
    command = [*folders.own_command("sessionlog"), "resume", session.id]
    name = describing.project(session.cwd)
    return desktop.run_in_tmux(command, session.cwd, name) or desktop.run_in_terminal(
        command, session.cwd
    )
