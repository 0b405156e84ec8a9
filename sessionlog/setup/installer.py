"""Putting pieces in place and taking them out, with a record of which files were touched."""

import contextlib
import json
import os
import shutil
from dataclasses import dataclass

from sessionlog.agents import AGENTS
from sessionlog.folderlog import writer
from sessionlog.model import Failure, Json
from sessionlog.setup import backups, pieces
from sessionlog.setup.pieces import IN_PLACE, MISSING, Piece
from sessionlog.setup.server_entry import ServerEntry
from sessionlog.state.homes import Homes
from sessionlog.system import atomic, errors, folders, records

ADD, UPDATE, REMOVE = "add", "update", "remove"


@dataclass
class Change:
    verb: str
    piece: Piece
    refusal: str = ""  # Why the file was left alone instead,
    by_hand: str = ""  # and what the user can then add to it.


def _manifest() -> str:
    return folders.data("installed.json")


def read(path: str) -> bytes:
    if not os.path.exists(path):
        return b""
    with open(path, "rb") as file:
        return file.read()


class Installer:
    def __init__(self, dry_run: bool, force: bool = False) -> None:
        self.dry_run = dry_run
        self.force = force
        self.changes: list[Change] = []
        # By path: its kind, what it is, and the topmost file or folder that we created for it.
        self.installed: dict[str, Json] = {}
        followed = Homes().followed  # A copy of a home must not uninstall from the original.
        for path, entry in records.read(_manifest()).items():
            created = entry["created"] and followed(entry["created"])
            self.installed[followed(path)] = entry | {"created": created}

    def lock(self) -> contextlib.AbstractContextManager[None]:
        """That of `session.txt`'s writer, since drafts of both are staged in one place."""
        return contextlib.nullcontext() if self.dry_run else writer.lock()

    def _refuse(self, verb: str, piece: Piece, error: Exception) -> None:
        cause = errors.describe(error).removeprefix(f"{piece.path}: ")
        by_hand = piece.by_hand() if verb == ADD and isinstance(error, OSError) else ""
        self.changes.append(Change(verb, piece, cause, by_hand))

    def add(self, piece: Piece) -> str | None:
        """Returns the change's verb, if there was one."""
        try:
            existing = read(piece.path)
            displaces = self.force and piece.wholly_ours and bool(piece.removed_from(existing))
            state = MISSING if displaces else piece.state(existing)
            if state != IN_PLACE:
                self._check_writable(piece)
            if not self.dry_run:
                self._note(piece)
                if displaces:
                    _displace(piece)
                elif state != IN_PLACE:
                    _add_to(piece, existing)
        except (Failure, OSError) as error:
            self._refuse(ADD, piece, error)
            return None
        if state == IN_PLACE:
            return None
        self.changes.append(Change(ADD if state == MISSING else UPDATE, piece))
        return self.changes[-1].verb

    def remove(self, piece: Piece) -> None:
        created = self.installed.get(piece.path, {}).get("created")
        try:
            existing = read(piece.path)
            content = piece.removed_from(existing)
            if content == existing:
                return
            self._check_writable(piece)
            self.changes.append(Change(REMOVE, piece))
            if self.dry_run:
                return
            if os.path.lexists(theirs := backups.displaced(piece.path)):
                os.unlink(piece.path)
                shutil.move(theirs, piece.path)
            elif piece.wholly_ours or (
                created and piece.is_blank(content) and not os.path.islink(piece.path)
            ):
                os.unlink(piece.path)
                _remove_empty_folders(piece.path, created or piece.path)
            else:
                _write(piece, content)
        except (Failure, OSError) as error:
            self._refuse(REMOVE, piece, error)

    def recorded(self) -> list[Piece]:
        return [_recorded(path, entry) for path, entry in self.installed.items()]

    def forget_all(self) -> None:
        if not (self.dry_run or any(change.refusal for change in self.changes)):
            atomic.remove(_manifest())

    @staticmethod
    def _check_writable(piece: Piece) -> None:
        """Replacing a file needs no leave to write it, so its owner's wish is looked up."""
        shared = not piece.wholly_ours and os.path.exists(piece.path)
        if shared and not (os.stat(piece.path).st_mode & 0o200 and os.access(piece.path, os.W_OK)):
            raise PermissionError("it is read-only")

    def _note(self, piece: Piece) -> None:
        """Before the change, so that a kill leaves nothing that uninstalling would miss."""
        if piece.path in self.installed:
            return
        created, path = None, piece.path
        while not os.path.lexists(path):
            created, path = path, os.path.dirname(path)
        entry = {
            "kind": piece.kind,
            "what": piece.what,
            "guarded": piece.guarded,
            "created": created,
        }
        self.remember(piece, **entry)

    def remember(self, piece: Piece, **facts: object) -> None:
        self.installed.setdefault(piece.path, {}).update(facts)
        folders.make_private(folders.data())
        atomic.write(_manifest(), [json.dumps(self.installed, indent=1).encode()])


def _recorded(path: str, entry: Json) -> Piece:
    if entry["kind"] == ServerEntry.kind:
        agent = AGENTS.get(entry["what"].partition(" ")[0])
        return ServerEntry(
            path, entry["what"], key=agent.servers.key if agent and agent.servers else ""
        )
    return pieces.recorded(path, entry)


def _add_to(piece: Piece, existing: bytes) -> None:
    content = piece.added_to(existing)
    if existing and not piece.wholly_ours:
        backups.keep(piece.path, existing)
    _write(piece, content)


def _displace(piece: Piece) -> None:
    theirs = backups.displaced(piece.path)
    folders.make_private(os.path.dirname(theirs))
    atomic.remove(theirs)
    shutil.copy2(piece.path, theirs, follow_symlinks=False)
    _write(piece, piece.content)


def _write(piece: Piece, content: bytes) -> None:
    # A dotfile that is a symlink stays one. A command that is one is replaced, not its target.
    path = piece.path if piece.wholly_ours else os.path.realpath(piece.path)
    folders.make_private(os.path.dirname(path))
    atomic.write(path, [content], mode=piece.mode, staging=folders.data())


def _remove_empty_folders(path: str, topmost: str) -> None:
    with contextlib.suppress(OSError):
        while path != topmost and folders.within(path, topmost):
            os.rmdir(path := os.path.dirname(path))
