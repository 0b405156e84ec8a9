"""Bringing a chat to the one place in which `qwen --resume` looks for it."""

import os
import re
from collections.abc import Iterator

from sessionlog.agents.layout import dashed
from sessionlog.model import Failure, Session
from sessionlog.system import atomic, folders, records

_CWD = re.compile(rb'"cwd": ?"(?:[^"\\]|\\.)*"')


def relocate(session: Session, folder: str) -> None:
    project = os.path.join(session.root, dashed(folder))
    target = os.path.join(project, "chats", os.path.basename(session.path))
    content = _in_folder(session.path, folder)
    if target == session.path or not os.path.lexists(target):
        atomic.write_with_folders(target, content, overwrite=target == session.path)
    elif not _starts_with(target, content):  # As it does after a move that was cut short.
        raise Failure(f"{folders.tilde(target)} is in the way. Put it elsewhere, and try again.")
    former = os.path.relpath(session.path, session.root).partition(os.sep)[0]
    children, place = (
        os.path.join(session.root, name, "subagents", session.id) for name in (former, project)
    )
    if os.path.isdir(children) and not os.path.lexists(place):
        folders.make_private(os.path.dirname(place))
        os.rename(children, place)
    if target != session.path:
        os.unlink(session.path)


def _in_folder(path: str, folder: str) -> Iterator[bytes]:
    """Qwen refuses a chat whose records name another folder. Every other byte stays as it is."""
    field = b'"cwd":' + records.encode(folder)
    with open(path, "rb") as file:
        for line in file:
            yield _CWD.sub(lambda _: field, line, count=1)


def _starts_with(path: str, lines: Iterator[bytes]) -> bool:
    with open(path, "rb") as file:
        return all(file.read(len(line)) == line for line in lines)
