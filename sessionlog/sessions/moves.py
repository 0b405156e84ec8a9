"""Where a session's folder is today, when the user has moved it or the whole home."""

import os

from sessionlog.state.homes import Homes
from sessionlog.system import folders, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from sessionlog.model import Key
    from sessionlog.state.ledger import Ledger


class Moves:
    """A move holds for good for the sessions that it was seen to take along.

    For any other, such as one in a subfolder that nothing ever logged, it holds for as long as
    the old path stays absent.
    """

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._homes = Homes().moves()
        self._load()

    def _load(self) -> None:
        self._folders = self._ledger.moves()
        self._sessions = self._ledger.moved_sessions()

    def record(self, old: str, new: str, sessions: Iterable[Key]) -> None:
        self._ledger.record_move(old, new, sessions)
        self._load()

    def record_own(self, key: Key, old: str, new: str) -> None:
        """One session has moved, and its folder has not."""
        self._ledger.record_own_move(key, old, new)
        self._load()

    def folder_of(self, key: Key, recorded: str) -> str:
        """Where a session resumes whose agent recorded this folder."""
        own = self._sessions.get(key, {})
        if not (own or self._folders or self._homes):
            return recorded
        # A folder of a former home can have been moved before the home was, or since.
        for path in dict.fromkeys((recorded, _after(self._homes, recorded))):
            now = _after(own, path)
            if now != path and (os.path.isdir(now) or not _was_moved_back(key, path)):
                return now
            now = _after(self._folders, path)
            if now != path and not os.path.isdir(path) and os.path.isdir(now):
                return now
            if path != recorded and os.path.isdir(path):
                return path
        return recorded

    def earlier_paths(self, folder: str) -> list[str]:
        """Those that sessions which now resume in a folder may have recorded."""
        moves = {*self._folders.items()}
        moves.update(move for own in self._sessions.values() for move in own.items())
        paths = {folders.rebased(folder, new, old) for old, new in moves} | {folder}
        paths |= {folders.rebased(p, new, old) for p in paths for old, new in self._homes.items()}
        return sorted(paths - {folder})


def _was_moved_back(key: Key, folder: str) -> bool:
    """A new folder of the same name lacks the session's line."""
    log = os.path.join(folder, folders.LOG_NAME)
    return os.path.isfile(log) and key[1].encode() in lines.read_bytes(log)


def _after(moves: Mapping[str, str], path: str) -> str:
    olds = [old for old in moves if folders.within(path, old)]
    if not olds:
        return path
    old = max(olds, key=len)
    return folders.rebased(path, old, moves[old])
