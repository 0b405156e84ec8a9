"""Putting pieces in place and taking them out, with a record of which files were touched."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import time

from sessionlog.model import Failure, Json
from sessionlog.setup.pieces import KINDS, Piece, is_blank
from sessionlog.state.homes import Homes
from sessionlog.system import atomic, errors, folders, records
from sessionlog.text.cleaning import one_line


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
        self.count = 0
        self.refused = False
        # By path: its kind, what it is, and the topmost file or folder that we created for it.
        self.installed: dict[str, Json] = {}
        followed = Homes().followed  # A copy of a home must not uninstall from the original.
        for path, entry in records.read(_manifest()).items():
            created = entry["created"] and followed(entry["created"])
            self.installed[followed(path)] = entry | {"created": created}

    def _say(self, verb: str, piece: Piece) -> None:
        self.count += 1
        if piece.what:
            verb = f"would {verb}" if self.dry_run else f"{verb.removesuffix('e')}ed"
            print(f"  {verb} {piece.what}: {one_line(folders.tilde(piece.path))}")

    def _refuse(self, piece: Piece, error: Exception) -> None:
        self.refused = True
        cause = errors.describe(error).removeprefix(f"{piece.path}: ")
        print(f"  LEFT ALONE {one_line(folders.tilde(piece.path))}: {cause}")

    def add(self, piece: Piece) -> None:
        try:
            existing = read(piece.path)
            displaces = self.force and piece.wholly_ours and piece.removed_from(existing)
            content = piece.content if displaces else piece.added_to(existing)
            if content != existing or piece.lacks_its_mode():
                self._check_writable(piece)
                if not self.dry_run:
                    self._note(piece)
                    if displaces:
                        folders.make_private(os.path.dirname(_displaced(piece.path)))
                        atomic.remove(_displaced(piece.path))
                        shutil.copy2(piece.path, _displaced(piece.path), follow_symlinks=False)
                    elif existing and not piece.wholly_ours:
                        _back_up(piece.path, existing)
                    _write(piece, content)
                self._say("update" if piece.removed_from(existing) != existing else "add", piece)
            elif not self.dry_run:
                self._note(piece)
        except (Failure, OSError) as error:
            self._refuse(piece, error)
            if isinstance(error, OSError) and piece.by_hand():
                print(f"  Add this to it yourself:\n\n{piece.by_hand()}")

    def remove(self, piece: Piece) -> None:
        created = self.installed.get(piece.path, {}).get("created")
        try:
            existing = read(piece.path)
            content = piece.removed_from(existing)
            if content == existing:
                return
            self._check_writable(piece)
            self._say("remove", piece)
            if self.dry_run:
                return
            if os.path.lexists(theirs := _displaced(piece.path)):
                os.unlink(piece.path)
                shutil.move(theirs, piece.path)
            elif piece.wholly_ours or (
                created and is_blank(content) and not os.path.islink(piece.path)
            ):
                os.unlink(piece.path)
                _remove_empty_folders(piece.path, created or piece.path)
            else:
                _write(piece, content)
        except (Failure, OSError) as error:
            self._refuse(piece, error)

    def recorded(self) -> list[Piece]:
        return [
            KINDS[entry["kind"]](path, entry["what"], guarded=entry["guarded"])
            for path, entry in self.installed.items()
        ]

    def forget_all(self) -> None:
        if not (self.dry_run or self.refused):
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
        kind = type(piece).__name__
        entry = {"kind": kind, "what": piece.what, "guarded": piece.guarded, "created": created}
        self.installed[piece.path] = entry
        folders.make_private(folders.data())
        atomic.write(_manifest(), [json.dumps(self.installed, indent=1).encode()])


def _write(piece: Piece, content: bytes) -> None:
    # A dotfile that is a symlink stays one. A command that is one is replaced, not its target.
    path = piece.path if piece.wholly_ours else os.path.realpath(piece.path)
    folders.make_private(os.path.dirname(path))
    atomic.write(path, [content], mode=piece.mode, staging=folders.data())


def _backup_path(group: str, path: str) -> str:
    name = folders.tilde(path).removeprefix("~").strip(os.sep).replace(os.sep, "%")
    return folders.data("backups", group, name[-200:])


def _displaced(path: str) -> str:
    """Where another program's file waits until we are uninstalled."""
    return _backup_path("displaced", path)


def _back_up(path: str, content: bytes) -> None:
    backup = _backup_path(time.strftime("%Y%m%d-%H%M%S"), path)
    folders.make_private(os.path.dirname(backup))
    with contextlib.suppress(FileExistsError):
        atomic.write(backup, [content], overwrite=False)


def _remove_empty_folders(path: str, topmost: str) -> None:
    with contextlib.suppress(OSError):
        while path != topmost and folders.within(path, topmost):
            os.rmdir(path := os.path.dirname(path))
