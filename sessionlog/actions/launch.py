"""Deciding how an agent is to be started on a session, and what the user must be asked first."""

import os

from sessionlog.actions import choosing
from sessionlog.agents import AGENTS, flags
from sessionlog.model import Failure
from sessionlog.sessions import accounts, commands, running
from sessionlog.state import worktrees
from sessionlog.system import folders, git, identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from sessionlog.model import Session
    from sessionlog.sessions.library import Library
    from sessionlog.sessions.stores import Store

# What a question is about.
COPY, GONE, OPEN, BYPASS = "copy", "gone", "open", "bypass"


class Request:
    """`copied_to` is the folder in which the user is, where that is a copy of the session's.

    `plain` leaves out its flags. `into` names another agent or account.
    """

    def __init__(
        self,
        session: Session,
        fork: bool = False,
        extra: Sequence[str] = (),
        plain: bool = False,
        into: str = "",
        copied_to: str = "",
    ) -> None:
        self.session = session
        self.fork = fork
        self.extra = extra
        self.plain = plain
        self.into = into
        self.copied_to = copied_to


class Question:
    """Plan again with the key of one of the `choices` as the answer to its `topic`."""

    def __init__(self, topic: str, situation: str, choices: dict[str, str], way_out: str) -> None:
        self.topic = topic
        self.situation = situation
        self.choices = choices
        self.way_out = way_out  # For where nobody can answer,
        self.unattended = ""  # unless this answer then holds.


class Read:
    """The user would rather read the session than resume it."""

    def __init__(self, session: Session) -> None:
        self.session = session


class Launch:
    """`session` is as it is to be started: in its new folder, with the flags that are to hold."""

    def __init__(self, session: Session, fork: bool, extra: Sequence[str]) -> None:
        self.session = session
        self.fork = fork
        self.extra = extra
        self.target: Store | None = None  # Of another agent or account.
        self.replaces = ""  # A folder that is gone, and that its new one stands in for from now on.

    @property
    def folder(self) -> str:
        return self.session.cwd or ""

    @property
    def is_by_brief(self) -> bool:
        return self.target is not None and self.target.agent.name != self.session.agent


def check(session: Session, fork: bool = False) -> None:
    """Refuse what no answer could make possible."""
    if not session.resumable:
        raise Failure(
            f"{session.agent} cannot resume this session, but you can {_read(session)},"
            " or hand it to another agent with --in."
        )
    commands.command(session, fork)


def plan(
    library: Library, request: Request, answers: Mapping[str, str]
) -> Question | Read | Launch:
    """Starts nothing. `answers` has the chosen key for each topic that was asked about."""
    launch = Launch(_still_there(library, request.session).copy(), request.fork, request.extra)
    session = launch.session
    launch.target = _target(library, request)
    if not launch.is_by_brief:
        check(session)
        commands.check_arguments(session, request.extra)
    if not session.cwd:
        raise Failure(f"its folder is unknown. Run `resume` there, or {_read(session)}.")
    if unsettled := _choose_folder(launch, request.copied_to, answers):
        return unsettled
    if launch.is_by_brief:
        return launch
    _check_move(session, launch.folder, launch.fork)

    running.add_pids(library, [session])
    if not launch.fork:
        if session.pid and OPEN not in answers:
            return _about_an_open_session(session)
        launch.fork = answers.get(OPEN) == "f"
    check(session, launch.fork)

    if request.plain:
        session.flags = session.bypass = ()
    if bypass := flags.without(AGENTS[session.agent].flags, session.bypass, request.extra):
        if BYPASS not in answers:
            return _about_a_bypass(bypass)
        if answers[BYPASS] == "y":
            session.flags, session.bypass = [*session.flags, *bypass], ()
    return launch


def _target(library: Library, request: Request) -> Store | None:
    if not request.into:
        return None
    session = request.session
    target = accounts.named(library, request.into, session)
    if identity.same(target.root, accounts.root_of(session)):
        others = ", ".join(map(accounts.name_of, accounts.others_for(library, session)))
        raise Failure(f"it is in {request.into} already. Leave --in out, or choose from: {others}.")
    return target


def _choose_folder(
    launch: Launch, copied_to: str, answers: Mapping[str, str]
) -> Question | Read | None:
    session = launch.session
    if copied_to:
        can_fork = commands.in_another_folder(session, copied_to, fork=True) is not None
        answer = "f" if launch.fork and can_fork else answers.get(COPY)
        if answer is None:
            return _about_a_copy(launch.folder, can_fork or launch.is_by_brief)
        if answer == "f":
            session.moved_from = session.moved_from or session.cwd
            session.cwd, launch.fork = copied_to, True

    if not os.path.isdir(launch.folder):
        places = _other_places(launch)
        if GONE not in answers:
            return _about_a_gone_folder(session, launch.folder, places)
        if answers[GONE] not in places:
            return Read(session)
        launch.replaces = session.moved_from = launch.folder
        session.cwd = places[answers[GONE]]
    return None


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


def _other_places(launch: Launch) -> dict[str, str]:
    here = folders.current() or folders.home()
    if not (launch.is_by_brief or commands.can_follow(launch.session, here)):
        return {}
    repository = git.repository_of_worktree(launch.folder)
    if not repository and (noted := worktrees.repository_of(launch.folder)):
        repository = noted if os.path.isdir(noted) else None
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


def _about_a_bypass(words: Sequence[str]) -> Question:
    situation = f"It was started with {commands.as_line(words)}, which bypasses permissions."
    choices = {"y": "yes, do so again", "n": "no, go on without that"}
    question = Question(BYPASS, situation, choices, "That is left out, since nobody can be asked.")
    question.unattended = "n"
    return question


def _check_move(session: Session, folder: str, fork: bool) -> None:
    if session.moved_from and not commands.can_follow(session, folder, fork):
        program, old = AGENTS[session.agent].program, folders.tilde(session.moved_from)
        what = "fork" if fork else "continue"
        raise Failure(
            f"{program} cannot {what} a session outside the folder where it began, {old}.\n"
            f"Move the folder back, or {_read(session)}."
        )
