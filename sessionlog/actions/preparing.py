"""Doing what a `Launch` needs done, up to the command that is to take this process's place."""

import os
import sqlite3

from sessionlog.actions import direnv, runs
from sessionlog.agents import AGENTS, flags
from sessionlog.archive.vault import vault_of
from sessionlog.model import Failure, Session
from sessionlog.sessions import accounts, commands, lookup
from sessionlog.system import folders, processes, programs
from sessionlog.text.cleaning import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from contextlib import AbstractContextManager
    from typing import Any

    from sessionlog.actions.launch import Launch
    from sessionlog.agents.base import Agent
    from sessionlog.sessions.library import Library
    from sessionlog.sessions.stores import Store


class Start:
    def __init__(self, library: Library, agent: Agent, folder: str) -> None:
        self.agent = agent
        self.folder = folder
        self.launcher = library.settings.launch.get(agent.name, ())
        self.arguments: list[str] = []
        self.notes: list[str] = []  # What the user should hear as it starts.
        # Changes to ours. None unsets a variable.
        loaded = direnv.changes_in(folder)
        if loaded is None:
            self.notes.append("warning: the folder's .envrc was not loaded; going on without it.")
        # As after a shell's `cd`: some programs trust PWD over the real working directory.
        self.environment = {**(loaded or {}), "PWD": folder}
        programs.require(self._own([agent.program])[0], self.environment)

    def use_store_of(self, session: Session) -> None:
        self.environment |= self.agent.home.environment(session)

    def _own(self, command: Sequence[str]) -> list[str]:
        return commands.launched(self.launcher, command)

    def output_of(self, command: list[str]) -> bytes:
        return programs.output_of(self._own(command), self.folder, self.environment)

    def talking_to(self, command: list[str]) -> AbstractContextManager[Any]:
        return programs.talking_to(self._own(command), self.folder, self.environment)


def prepare(library: Library, launch: Launch) -> Start:
    session, target = launch.session, launch.target
    start = Start(library, target.agent if target else AGENTS[session.agent], launch.folder)
    if target and launch.is_by_brief:
        _hand_over(library, launch, target, start)
    else:
        _continue(library, launch, start)
    wrapper = folders.data("bin", "wrap")
    if start.agent.wrapped and os.access(wrapper, os.X_OK):  # It sees how the run ends.
        start.arguments = [wrapper, start.agent.name, *start.arguments]
    return start


def _continue(library: Library, launch: Launch, start: Start) -> None:
    session, agent, fork = launch.session, start.agent, launch.fork
    if launch.replaces:  # So that further turns are logged.
        moved = [session.key, *lookup.in_or_below(library, launch.replaces)]
        library.moves.record(launch.replaces, launch.folder, moved)
    if launch.target:
        _carry_over(library, session, launch.target, start)
    elif session.archived:
        _restore(library, session, start)
    start.use_store_of(session)
    if agent.detour and agent.detour.is_needed(session, fork):
        own = agent.detour.take(session, launch.folder, fork, start.output_of)
    else:
        own = commands.own_command(session, fork)
    start.arguments = commands.as_started(session, own, launch.extra)
    is_fork = fork or own == commands.forking(session)

    if session.moved_from:
        old, new = folders.tilde(session.moved_from), folders.tilde(launch.folder)
        how = " as a fork" if is_fork else ""
        start.notes.append(f"Its folder was {old}; continuing in {new}{how}.")
    verb = "Forking" if fork else "Resuming"
    start.notes.append(f"{verb} {agent.name}: {one_line(session.title, 100)}")
    if replayed := flags.without(agent.flags, session.flags, launch.extra):
        start.notes.append(f"As it was started: {commands.as_line(replayed)} (--plain for none)")
    origin = name = ""
    if is_fork and not fork:  # Its agent has no other way to follow the folder.
        origin, name = session.id, session.given_name
    _record(library, start, [*replayed, *launch.extra], "" if is_fork else session.id, origin, name)


def _restore(library: Library, session: Session, start: Start) -> None:
    from sessionlog.actions import restore

    restore.from_archive(library, session)
    vault = vault_of(session)
    session.root, session.path = vault.root, vault.original(session.path, session.root)
    session.archived = False
    start.notes.append("Restored from the archive.")


def _carry_over(library: Library, session: Session, target: Store, start: Start) -> None:
    """Into another account of its own agent."""
    from sessionlog.actions import transplanting

    present = transplanting.copy_in(library, target, session.id)
    transplanting.transplant(library, session, target, present, start.folder)
    library.stores.remember(target.agent, target.root)
    if not (copy := transplanting.copy_in(library, target, session.id)):
        raise Failure(f"the session could not be put into {folders.tilde(target.root)}.")
    session.root, session.path, session.archived = copy.root, copy.path, False
    if copy.cwd == start.folder:
        session.moved_from = copy.moved_from
    start.notes.append(f"Carried the whole session over to {accounts.name_of(target)}.")


def _hand_over(library: Library, launch: Launch, target: Store, start: Start) -> None:
    from sessionlog.actions import briefs, export
    from sessionlog.transcript.standing import CARRY_ON

    session, agent = launch.session, target.agent
    if not agent.briefing:
        raise Failure(f"{agent.program} takes no first prompt, so it cannot be handed a session.")
    if target.root != agent.home.current_root():
        start.use_store_of(Session(agent.name, root=target.root))
    brief = briefs.save(session.id, export.encoded(export.brief(library, session, masked=True)))
    own, id = agent.briefing.start(CARRY_ON, brief, session.title, start.folder, start.talking_to)
    # The user's arguments go before a `--` of ours, and after a prompt that a list could swallow.
    end = own.index("--") if "--" in own else len(own)
    words = [agent.program, *own[:end], *launch.extra, *own[end:]]
    start.arguments = commands.launched(start.launcher, words)
    start.notes.append(
        f"Handing over to {accounts.name_of(target)}: {one_line(session.title, 100)}"
    )
    _record(library, start, launch.extra, id, session.id, session.title)


def _record(
    library: Library,
    start: Start,
    arguments: Sequence[str],
    id: str,
    origin: str,
    name: str,
) -> None:
    """The agent, or the wrapper around it, is about to have our own pid.

    `origin` is the id of the session that the new one carries on, whose `name` and pin it takes.
    """
    if process := processes.find(os.getpid()):
        run = runs.new(start.agent.name, process, arguments, start.folder)
        run.origin, run.name = origin, name
        try:
            runs.begin(library, run, id)
        except (OSError, sqlite3.Error) as error:
            library.problems.add("cannot record this run", error)
