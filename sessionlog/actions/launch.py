"""Starting an agent on a session: `plan` decides, and `prepare` makes the plan ready to run."""

from __future__ import annotations

import os
from functools import partial
from shutil import which

from sessionlog.actions import choosing, direnv
from sessionlog.agents import AGENTS
from sessionlog.archive.vault import vault_of
from sessionlog.model import Failure
from sessionlog.sessions import commands, lookup, running
from sessionlog.system import folders, git, processes
from sessionlog.text.cleaning import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from sessionlog.model import Session
    from sessionlog.sessions.library import Library

# What a question is about.
COPY, GONE, OPEN = "copy", "gone", "open"


class Request:
    """`copied_to` is the folder in which the user is, where that is a copy of the session's."""

    def __init__(
        self, session: Session, fork: bool = False, extra: Sequence[str] = (), copied_to: str = ""
    ) -> None:
        self.session = session
        self.fork = fork
        self.extra = extra
        self.copied_to = copied_to


class Question:
    """Plan again with the key of one of the `choices` as the answer to its `topic`."""

    def __init__(self, topic: str, situation: str, choices: dict[str, str], way_out: str) -> None:
        self.topic = topic
        self.situation = situation
        self.choices = choices
        self.way_out = way_out  # For where nobody can answer.


class Read:
    """The user would rather read the session than resume it."""

    def __init__(self, session: Session) -> None:
        self.session = session


class Launch:
    def __init__(self, session: Session, folder: str, fork: bool, extra: Sequence[str]) -> None:
        self.session = session
        self.folder = folder
        self.fork = fork
        self.extra = extra
        self.command: list[str] = []  # Without the `extra` arguments.
        self.environment: dict[str, str | None] = {}  # Changes to ours. None unsets a variable.
        self.notes: list[str] = []  # What the user should hear as it starts.
        self.replaces = ""  # A folder that is gone, and that `folder` stands in for from now on.

    @property
    def arguments(self) -> list[str]:
        return [*self.command, *self.extra]


def check(session: Session, fork: bool = False) -> None:
    """Refuse what no answer could make possible."""
    if not session.resumable:
        raise Failure(f"{session.agent} cannot resume this session, but you can {_read(session)}.")
    commands.command(session, fork)


def plan(
    library: Library, request: Request, answers: Mapping[str, str]
) -> Question | Read | Launch:
    """Changes nothing. `answers` has the chosen key for each topic that was asked about."""
    check(request.session)
    commands.check_arguments(request.session, request.extra)
    session, fork, replaces = _still_there(library, request.session).copy(), request.fork, ""
    if not session.cwd:
        raise Failure(f"its folder is unknown. Run `resume` there, or {_read(session)}.")

    if request.copied_to:
        can_fork = commands.in_another_folder(session, request.copied_to, fork=True) is not None
        answer = "f" if fork and can_fork else answers.get(COPY)
        if answer is None:
            return _about_a_copy(session.cwd, can_fork)
        if answer == "f":
            session.moved_from = session.moved_from or session.cwd
            session.cwd, fork = request.copied_to, True

    if not os.path.isdir(session.cwd):
        places = _other_places(session, session.cwd)
        if GONE not in answers:
            return _about_a_gone_folder(session, session.cwd, places)
        if answers[GONE] not in places:
            return Read(session)
        replaces = session.moved_from = session.cwd
        session.cwd = places[answers[GONE]]
    _check_move(session, session.cwd, fork)

    if not fork:
        running.add_pids(library, [session])
        if session.pid and OPEN not in answers:
            return _about_an_open_session(session)
        fork = answers.get(OPEN) == "f"

    launch = _launch(session, session.cwd, fork, request.extra)
    launch.replaces = replaces
    return launch


def prepare(library: Library, launch: Launch) -> None:
    loaded = direnv.changes_in(launch.folder)
    if loaded is None:
        launch.notes.insert(0, "warning: the folder's .envrc was not loaded; going on without it.")
    launch.environment = {**(loaded or {}), **launch.environment}
    agent = AGENTS[launch.session.agent]
    program = agent.program
    if not which(program, path=launch.environment.get("PATH")):  # `.envrc` may be what adds it.
        raise Failure(f"{program} is not on your PATH. Install it, or open a shell that has it.")
    if launch.replaces:  # So that further turns are logged.
        moved = [launch.session.key, *lookup.in_or_below(library, launch.replaces)]
        library.moves.record(launch.replaces, launch.folder, moved)
    if launch.session.archived:
        from sessionlog.actions import restore

        restore.from_archive(library, launch.session)
    if agent.detour and agent.detour.is_needed(launch.session, launch.fork):
        run = partial(processes.output_of, folder=launch.folder, changes=launch.environment)
        launch.command = agent.detour.take(launch.session, launch.folder, launch.fork, run)


def _still_there(library: Library, session: Session) -> Session:
    """Some agents answer an unknown id with a new, empty session."""
    try:
        AGENTS[session.agent].layout.stamp(session.source())
    except FileNotFoundError:
        return choosing.listed(library, session.id)
    return session


def _read(session: Session) -> str:
    return f"read it with `sessionlog view {session.id}`"


def _about_a_copy(original: str, can_fork: bool) -> Question:
    choices, way_out = {"g": f"go there, to {folders.tilde(original)}"}, "Run `resume` there."
    if can_fork:
        choices["f"] = "fork the session here"
        way_out = "Run `resume` there, or `resume --fork` here."
    situation = f"This folder is a copy of {folders.tilde(original)}, where the session belongs."
    return Question(COPY, situation, choices, way_out)


def _other_places(session: Session, gone: str) -> dict[str, str]:
    here = folders.current() or folders.home()
    if not commands.can_follow(session, here):
        return {}
    repository = git.repository_of_worktree(gone)
    return {"r": repository, "h": here} if repository else {"h": here}


def _about_a_gone_folder(session: Session, gone: str, places: dict[str, str]) -> Question:
    labels = {"r": "continue in the repository, ", "h": "continue here, in "}
    choices = {key: labels[key] + folders.tilde(place) for key, place in places.items()}
    choices["v"] = "view it in the browser"
    situation = f"The session's folder, {folders.tilde(gone)}, is gone."
    if not places:
        situation += f" {AGENTS[session.agent].program} cannot continue a session anywhere else."
    way_out = f"Run this in a terminal to choose another, or {_read(session)}."
    return Question(GONE, situation, choices, way_out)


def _about_an_open_session(session: Session) -> Question:
    choices, way_out = {"o": "open it again anyway"}, "Close it there."
    if commands.forking(session):
        choices, way_out = {"f": "fork it", **choices}, "Close it there, or add --fork."
    return Question(OPEN, f"This session is open in process {session.pid}.", choices, way_out)


def _check_move(session: Session, folder: str, fork: bool) -> None:
    if session.moved_from and not commands.can_follow(session, folder, fork):
        program, old = AGENTS[session.agent].program, folders.tilde(session.moved_from)
        what = "fork" if fork else "continue"
        raise Failure(
            f"{program} cannot {what} a session outside the folder where it began, {old}.\n"
            f"Move the folder back, or {_read(session)}."
        )


def _launch(session: Session, folder: str, fork: bool, extra: Sequence[str]) -> Launch:
    agent, launch, live = AGENTS[session.agent], Launch(session, folder, fork, extra), session
    if session.archived:
        live, vault = session.copy(), vault_of(session)
        live.root, live.path = vault.root, vault.original(session.path, session.root)
        launch.notes.append("Restored from the archive.")
    launch.command = commands.command(live, fork)
    # As after a shell's `cd`: some programs trust PWD over the real working directory.
    launch.environment = {**agent.home.environment(live), "PWD": folder}
    if session.moved_from:
        how = " as a fork" if launch.command == commands.forking(live) else ""
        old, new = folders.tilde(session.moved_from), folders.tilde(folder)
        launch.notes.append(f"Its folder was {old}; continuing in {new}{how}.")
    verb = "Forking" if fork else "Resuming"
    launch.notes.append(f"{verb} {session.agent}: {one_line(session.title, 100)}")
    return launch
