"""The home folders that our data has lived in, so that paths can follow a home that was moved."""

import os

from sessionlog.system import atomic, folders, lines


def _path() -> str:
    return folders.data("homes")


class Homes:
    """Each home is a pair: as `HOME` spelt it, which stores go by, and resolved, as folders are."""

    def __init__(self) -> None:
        paths = os.fsdecode(lines.read_bytes(_path())).split("\0")
        self._recorded = list(zip(paths[::2], paths[1::2], strict=False))  # The latest is last.
        home = os.path.normpath(folders.home())
        self._current = home, os.path.realpath(home)

    @property
    def is_recorded(self) -> bool:
        """Data that lies outside the home did not travel with it, whatever `HOME` says."""
        return self._recorded[-1:] == [self._current] or not self._holds_our_data()

    def _holds_our_data(self) -> bool:
        return any(folders.within(folders.data(), home) for home in self._current)

    def add_former(self, home: str) -> None:
        self._recorded.append((home, os.path.realpath(home)))

    def record(self) -> None:
        """The caller holds the archive's lock."""
        self._recorded = [home for home in self._recorded if home != self._current]
        self._recorded.append(self._current)
        paths = [path for home in self._recorded for path in home]
        atomic.write(_path(), [os.fsencode("\0".join(paths))])

    def moves(self) -> dict[str, str]:
        """From each former home to this one."""
        if not self._holds_our_data():
            return {}
        return {
            old: new
            for home in self._recorded
            for old, new in zip(home, self._current, strict=True)
            if old not in self._current
        }

    def followed(self, path: str) -> str:
        """Where a path under a former home is today."""
        for old, new in self.moves().items():
            # One home can lie inside the other.
            if folders.within(path, old) and not (
                len(new) > len(old) and folders.within(path, new)
            ):
                return folders.rebased(path, old, new)
        return path
