"""The command that continues a session, as arguments and as a line to paste."""

import os

from sessionlog.agents import AGENTS, flags
from sessionlog.model import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.model import Session


def forking(session: Session) -> list[str] | None:
    fork = AGENTS[session.agent].fork
    return fork(session) if fork else None


def in_another_folder(session: Session, folder: str, fork: bool = False) -> list[str] | None:
    """A command that leaves the session usable where it was. A detour does not."""
    move = AGENTS[session.agent].move
    return move(session, folder, fork) if move else None


def can_follow(session: Session, folder: str, fork: bool = False) -> bool:
    """Whether it continues in the folder that has taken the place of its own."""
    detour = AGENTS[session.agent].detour
    return bool((detour and detour.moves) or in_another_folder(session, folder, fork))


def takes_detour(session: Session, fork: bool) -> bool:
    detour = AGENTS[session.agent].detour
    return detour is not None and detour.is_needed(session, fork)


def command(session: Session, fork: bool = False, extra: Sequence[str] = ()) -> list[str]:
    if takes_detour(session, fork):
        return through_us(session, fork, extra)
    return as_started(session, own_command(session, fork), extra)


def as_started(session: Session, own: Sequence[str], extra: Sequence[str]) -> list[str]:
    """One of the agent's `own` commands, with the user's launcher and the session's flags.

    The flags follow the `extra` arguments, since one that takes a list would swallow a prompt.
    """
    end = extra.index("--") if "--" in extra else len(extra)
    kept = flags.without(AGENTS[session.agent].flags, session.flags, [*own, *extra])
    return [*launched(session.launcher, own), *extra[:end], *kept, *extra[end:]]


def launched(launcher: Sequence[str], own: Sequence[str]) -> list[str]:
    return [*launcher, *own[1:]] if launcher else list(own)


def own_command(session: Session, fork: bool = False) -> list[str]:
    """The least with which the agent continues the session, once any detour is taken."""
    agent = AGENTS[session.agent]
    if session.moved_from and (words := in_another_folder(session, session.cwd or "", fork)):
        return words
    if fork:
        if words := forking(session):
            return words
        raise Failure(f"{agent.program} cannot fork a session from its command line.")
    if agent.resume:
        return agent.resume(session)
    return bare(session)


def bare(session: Session) -> list[str]:
    """As `session.txt` has it."""
    agent = AGENTS[session.agent]
    return f"{agent.program} {agent.resume_option}{session.id}".split(" ")


def for_a_program(session: Session) -> list[str]:
    """What runs as it stands, in the session's folder and this environment."""
    variables = AGENTS[session.agent].home.environment(session)
    lacks_a_variable = any(value and os.environ.get(n) != value for n, value in variables.items())
    if session.archived or lacks_a_variable:
        return through_us(session, fork=False, extra=())
    return command(session)


def check_arguments(session: Session, extra: Sequence[str]) -> None:
    if check := AGENTS[session.agent].check_arguments:
        check(extra)


def shell_command(
    session: Session,
    fork: bool = False,
    extra: Sequence[str] = (),
    from_elsewhere: bool = True,
    plain: bool = False,
) -> str:
    """What to paste into a shell."""
    check_arguments(session, extra)
    if session.state in ("archived", "folder-missing") or takes_detour(session, fork):
        return as_line(through_us(session, fork, extra, plain))
    if plain:
        session = without_flags(session)
    variables = AGENTS[session.agent].home.environment(session)
    settings = [f"{name}={_quoted(value)}" for name, value in variables.items() if value]
    run = " ".join([*settings, as_line(command(session, fork, extra))])
    return f"cd {_quoted(session.cwd)} && {run}" if session.cwd and from_elsewhere else run


def without_flags(session: Session) -> Session:
    plain = session.copy()
    plain.flags = plain.bypass = ()
    return plain


def through_us(
    session: Session, fork: bool, extra: Sequence[str], plain: bool = False, into: str = ""
) -> list[str]:
    words = ["sessionlog", "resume", session.id]
    if fork:
        words.append("--fork")
    if plain:
        words.append("--plain")
    if into:
        words += ["--in", into]
    return [*words, "--", *extra] if extra else words


def as_line(words: Sequence[str]) -> str:
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """For bash, zsh and fish alike, and with nothing in it that a terminal would act on."""
    from shlex import quote

    if not word.isprintable():
        return f"\"$(printf '{''.join(map(_for_printf, os.fsencode(word)))}')\""
    # Within single quotes, fish alone reads a backslash as an escape.
    return "\\\\".join(map(quote, word.split("\\")))


def _for_printf(byte: int) -> str:
    char = chr(byte)
    return char if "/" <= char <= "z" and char != "\\" else f"\\{byte:03o}"
