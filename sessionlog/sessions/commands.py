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
    move = AGENTS[session.agent].move
    return move(session, folder, fork) if move else None


def command(session: Session, fork: bool = False) -> list[str]:
    agent = AGENTS[session.agent]
    if session.moved_from and (words := in_another_folder(session, session.cwd or "", fork)):
        return words
    if fork:
        if words := forking(session):
            return words
        raise Failure(f"{agent.program} cannot fork a session from its command line.")
    if agent.resume:
        return agent.resume(session)
    return f"{agent.program} {agent.resume_option}{session.id}".split(" ")


def shell_command(
    session: Session, fork: bool = False, extra: Sequence[str] = (), from_elsewhere: bool = True
) -> str:
    """What to paste into a shell."""
    if session.archived:  # It has to be restored first.
        words = ["sessionlog", "resume", session.id]
        if fork:
            words.append("--fork")
        if extra:
            words += ["--", *extra]
        return " ".join(map(_quoted, words))
    variables = AGENTS[session.agent].home.environment(session)
    settings = [f"{name}={_quoted(value)}" for name, value in variables.items() if value]
    run = " ".join([*settings, *map(_quoted, [*command(session, fork), *extra])])
    return f"cd {_quoted(session.cwd)} && {run}" if session.cwd and from_elsewhere else run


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
