"""Starting an agent on a session: check, change folder, exec."""

from __future__ import annotations

import os
import sys

from sessionlog.agents import AGENTS
from sessionlog.model import Failure
from sessionlog.system import atomic, folders, git
from sessionlog.text.cleaning import one_line
from sessionlog.text.wording import iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn

    from sessionlog.model import Json, Session
    from sessionlog.sessions.library import Library

# Names the file in which the shell's `ccs` function learns which folder to stay in.
CD_FILE = "SESSIONLOG_CD_FILE"


class WantsToRead(Exception):
    """The user would rather read the session than resume it."""


def command(session: Session, fork: bool = False) -> list[str]:
    agent = AGENTS[session.agent]
    if session.moved_from and session.cwd:
        moved = agent.moved_command(session, session.cwd, fork)
        if moved:
            return moved
    if not fork:
        return agent.command(session)
    if forking := agent.fork_command(session):
        return forking
    raise Failure(f"{agent.program} cannot fork a session from its command line.")


def shell_command(
    session: Session, fork: bool = False, extra: Sequence[str] = (), from_elsewhere: bool = True
) -> str:
    """What to paste into a shell."""
    if session.archived:  # It has to be restored first.
        options = [*["--fork"] * fork, *(["--", *extra] if extra else ())]
        return " ".join(map(_quoted, ["sessionlog", "resume", session.id, *options]))
    variables = AGENTS[session.agent].environment(session)
    settings = [f"{name}={_quoted(value)}" for name, value in variables.items() if value]
    run = " ".join([*settings, *map(_quoted, [*command(session, fork), *extra])])
    return f"cd {_quoted(session.cwd)} && {run}" if session.cwd and from_elsewhere else run


def _quoted(word: str) -> str:
    """For bash, zsh and fish alike, and with nothing in it that a terminal would act on."""
    from shlex import quote

    if not word.isprintable():
        octal = "".join(
            f"\\{b:03o}" if not 47 <= b < 123 or b == 92 else chr(b) for b in os.fsencode(word)
        )
        return f"\"$(printf '{octal}')\""
    # Within single quotes, fish alone reads a backslash as an escape.
    return "\\\\".join(map(quote, word.split("\\")))


def described(session: Session) -> Json:
    """The session as `--json` prints it."""
    usage = session.usage
    return {
        "agent": session.agent,
        "id": session.id,
        "title": session.title,
        "cwd": session.cwd,
        "branch": session.branch,
        "started": iso(session.started),
        "updated": iso(session.updated),
        "prompts": session.prompts,
        "tokens": usage.by_kind() if usage else None,
        "cost_usd": None if session.cost is None else round(session.cost, 10),
        "headless": session.headless,
        "pid": session.pid,
        "state": session.state,
        "path": session.path,
        "command": command(session),
    }


def start(
    library: Library, session: Session, fork: bool = False, extra: Sequence[str] = ()
) -> NoReturn:
    agent, title = AGENTS[session.agent], one_line(session.title, 100)
    session = _still_there(library, session)
    if not session.cwd:
        raise Failure(f"its folder is unknown. Run `resume` there, or {_reading(session)}.")
    if not os.path.isdir(session.cwd):
        session.moved_from, session.cwd = session.cwd, _another_folder(session, session.cwd)
        library.record_move(session.moved_from, session.cwd)  # So that further turns are logged.
    folder = session.cwd
    if session.moved_from and not agent.moved_command(session, folder, fork):
        old = folders.tilde(session.moved_from)
        what = "fork" if fork else "continue"
        raise Failure(
            f"{agent.program} cannot {what} a session outside the folder where it began, {old}.\n"
            f"Move the folder back, or {_reading(session)}."
        )
    fork = fork or _fork_if_open(library, session)
    runner = _runner(folder, agent.program)
    if session.archived:
        from sessionlog.actions import restore

        moved_from = session.moved_from
        session = restore.from_archive(library, session)
        session.moved_from, session.cwd = moved_from, folder
        _say("Restored from the archive.")
    words = [*runner, *command(session, fork), *extra]
    if session.moved_from:
        as_fork = " as a fork" if command(session, fork) == agent.fork_command(session) else ""
        old, new = folders.tilde(session.moved_from), folders.tilde(folder)
        _say(f"Its folder was {old}; continuing in {new}{as_fork}.")
    _say(f"{'Forking' if fork else 'Resuming'} {session.agent}: {title}")
    _exec(words, folder, agent.environment(session))


def can_fork_in(session: Session, folder: str) -> bool:
    return AGENTS[session.agent].moved_command(session, folder, True) is not None


def fork_here(library: Library, session: Session, folder: str, extra: Sequence[str]) -> NoReturn:
    session.moved_from, session.cwd = session.moved_from or session.cwd, folder
    start(library, session, True, extra)


def check_resumable(session: Session) -> None:
    if not session.resumable:
        raise Failure(
            f"{session.agent} cannot resume this session, but you can {_reading(session)}."
        )


def _still_there(library: Library, session: Session) -> Session:
    """Some agents answer an unknown id with a new, empty session."""
    check_resumable(session)
    try:
        AGENTS[session.agent].stamp(session.source())
    except FileNotFoundError:
        from sessionlog.actions import lookup

        return lookup.listed(library, session.id)
    return session


def _reading(session: Session) -> str:
    return f"read it with `sessionlog view {session.id}`"


def _another_folder(session: Session, gone: str) -> str:
    agent, here = AGENTS[session.agent], folders.current() or folders.home()
    places = {}
    if agent.moved_command(session, here, False):
        if repository := git.repository_of_worktree(gone):
            places["r"] = repository
        places["h"] = here
    labels = {"r": "continue in the repository, ", "h": "continue here, in "}
    choices = {key: labels[key] + folders.tilde(place) for key, place in places.items()}
    situation = f"The session's folder, {folders.tilde(gone)}, is gone."
    if not places:
        situation += f" {agent.program} cannot continue a session anywhere else."
    way_out = f"Run this in a terminal to choose another, or {_reading(session)}."
    answer = ask(situation, choices | {"v": "view it in the browser"}, way_out)
    if answer == "v":
        raise WantsToRead
    return places[answer]


def _fork_if_open(library: Library, session: Session) -> bool:
    library.add_pids([session])
    if not session.pid:
        return False
    choices = {"f": "fork it"} if AGENTS[session.agent].fork_command(session) else {}
    situation = f"This session is open in process {session.pid}."
    way_out = "Close it there" + (", or add --fork." if choices else ".")
    return ask(situation, choices | {"o": "open it again anyway"}, way_out) == "f"


def ask(situation: str, choices: dict[str, str], way_out: str) -> str:
    """One of the choices' keys. Where nobody can answer, the situation is an error."""
    if not sys.stdin.isatty():
        raise Failure(f"{situation} {way_out}")
    _say(situation)
    for key, choice in (choices | {"q": "quit"}).items():
        _say(f"  [{key}] {choice}")
    while True:
        print("> ", end="", file=sys.stderr, flush=True)
        answer = (sys.stdin.readline() or "q").strip().lower()[:1]
        if answer == "q":
            raise KeyboardInterrupt
        if answer in choices:
            return answer


def _say(message: str) -> None:
    print(message if message.isprintable() else one_line(message), file=sys.stderr)


def _runner(folder: str, program: str) -> list[str]:
    """What runs the agent. A folder's `.envrc` may be what puts it on the PATH."""
    from shutil import which

    if os.path.isfile(os.path.join(folder, ".envrc")) and which("direnv"):
        return ["direnv", "exec", folder]
    if not which(program):
        raise Failure(f"{program} is not on your PATH. Install it, or open a shell that has it.")
    return []


def _exec(words: list[str], folder: str, variables: dict[str, str | None]) -> NoReturn:
    import signal
    from shutil import which

    program = os.path.abspath(which(words[0]) or words[0])
    # opencode trusts PWD over the real working directory.
    changed = {**os.environ, **variables, "PWD": folder, CD_FILE: None}
    environment = {name: value for name, value in changed.items() if value is not None}
    os.chdir(folder)
    if note := os.environ.get(CD_FILE):
        folders.make_private(os.path.dirname(note))
        with atomic.open_private(note, "wb") as file:
            file.write(os.fsencode(folder))
    sys.stdout.flush()
    if sys.platform == "win32":  # There, exec returns to the shell while the agent still runs.
        import subprocess

        sys.exit(subprocess.call([program, *words[1:]], env=environment))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(program, words, environment)
