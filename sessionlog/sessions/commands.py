"""The command that continues a session, as arguments and as a line to paste."""

from __future__ import annotations

import os

from sessionlog.agents import AGENTS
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
    return bool(AGENTS[session.agent].detour or in_another_folder(session, folder, fork))


def takes_detour(session: Session, fork: bool) -> bool:
    detour = AGENTS[session.agent].detour
    return detour is not None and detour.is_needed(session, fork)


def command(session: Session, fork: bool = False) -> list[str]:
    agent = AGENTS[session.agent]
    if takes_detour(session, fork):
        return _through_us(session, fork)
    if session.moved_from and (words := in_another_folder(session, session.cwd or "", fork)):
        return words
    if fork:
        if words := forking(session):
            return words
        raise Failure(f"{agent.program} cannot fork a session from its command line.")
    if agent.resume:
        return agent.resume(session)
    return f"{agent.program} {agent.resume_option}{session.id}".split(" ")


def check_arguments(session: Session, extra: Sequence[str]) -> None:
    if check := AGENTS[session.agent].check_arguments:
        check(extra)


def shell_command(
    session: Session, fork: bool = False, extra: Sequence[str] = (), from_elsewhere: bool = True
) -> str:
    """What to paste into a shell."""
    check_arguments(session, extra)
    if session.archived or takes_detour(session, fork):
        words = _through_us(session, fork)
        return " ".join(map(_quoted, [*words, "--", *extra] if extra else words))
    variables = AGENTS[session.agent].home.environment(session)
    settings = [f"{name}={_quoted(value)}" for name, value in variables.items() if value]
    run = " ".join([*settings, *map(_quoted, [*command(session, fork), *extra])])
    return f"cd {_quoted(session.cwd)} && {run}" if session.cwd and from_elsewhere else run


def _through_us(session: Session, fork: bool) -> list[str]:
    words = ["sessionlog", "resume", session.id]
    return [*words, "--fork"] if fork else words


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
