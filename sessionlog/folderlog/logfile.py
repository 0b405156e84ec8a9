"""One folder's `session.txt` in memory: our lines among the user's, which are kept as they are."""

import os
import stat
from zlib import crc32

from sessionlog.folderlog import line
from sessionlog.system import atomic, folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sessionlog.model import Key

_MAX_BYTES = 16_000_000
_BOM = "\ufeff"
_ENDINGS = ("\r\n", "\n", "\r")


class LogFile:
    def __init__(self, folder: str, agent_of: Callable[[str], str]) -> None:
        self.path = os.path.join(folder, folders.LOG_NAME)
        self.exists = os.path.lexists(self.path)
        self.unusable = self._why_unusable() if self.exists else ""
        self._original = "" if self.unusable or not self.exists else self._read()
        if "\0" in self._original:
            self.unusable, self._original = "is not UTF-8 text", ""
        self._bom = _BOM if self._original.startswith(_BOM) else ""
        # Each line keeps its own ending, and a new one gets the first line's.
        texts = self._original.removeprefix(_BOM).splitlines(keepends=True)
        self._ending = next((end for end in _ENDINGS if texts and texts[0].endswith(end)), "\n")
        if texts and not texts[-1].endswith(_ENDINGS):
            texts[-1] += self._ending
        self._as_read = [(line.parse(text, agent_of), text) for text in texts]
        last_of = {key: nth for nth, (key, _) in enumerate(self._as_read)}
        self._lines = [e for nth, e in enumerate(self._as_read) if not e[0] or last_of[e[0]] == nth]

    def _why_unusable(self) -> str:
        status = os.lstat(self.path)
        if stat.S_ISLNK(status.st_mode):
            return "is a symlink"
        if not stat.S_ISREG(status.st_mode):
            return "is not a file"
        return "is larger than 16 MB" if status.st_size > _MAX_BYTES else ""

    def _read(self) -> str:
        with open(self.path, encoding="utf-8", errors="surrogateescape", newline="") as file:
            return file.read()

    def logged(self) -> list[Key]:
        return [key for key, _ in self._lines if key]

    def holds_only_others(self) -> bool:
        return not self.logged() and any(text.strip() for _, text in self._lines)

    def retitle(self, texts: dict[Key, str]) -> None:
        self._lines = [
            (key, texts[key] + self._ending if key and key in texts else text)
            for key, text in self._lines
        ]

    def remove_titles(self) -> None:
        self.retitle({key: line.without_title(text) for key, text in self._lines if key})

    def put(self, texts: dict[Key, str], times: dict[Key, float]) -> None:
        """Place each line before the first one that is newer, or else at the end."""
        waiting = sorted(texts, key=times.__getitem__, reverse=True)
        placed: list[tuple[Key | None, str]] = []
        for key, text in self._lines:
            if key in texts:
                continue
            while key and waiting and times.get(key, 0) > times[waiting[-1]]:
                placed.append((waiting[-1], texts[waiting.pop()] + self._ending))
            placed.append((key, text))
        placed += [(key, texts[key] + self._ending) for key in reversed(waiting)]
        if [key for key, _ in placed if key] == self.logged():
            self.retitle(texts)  # The order holds, so each line stays beside the user's notes.
        else:
            self._lines = placed

    def drop(self, keys: set[Key]) -> None:
        self._lines = [entry for entry in self._lines if entry[0] not in keys]

    @property
    def changed(self) -> bool:
        return self._lines != self._as_read

    def save(self) -> None:
        """The caller holds the writer's lock."""
        if self.exists and not os.stat(self.path).st_mode & stat.S_IWUSR:
            raise PermissionError(f"{self.path} is read-only")
        atomic.write(self.path, [self._content()], staging=folders.data())

    def checksum(self) -> int:
        return crc32(self._content())

    def _content(self) -> bytes:
        text = self._bom + "".join(text for _, text in self._lines)
        return text.encode(errors="surrogateescape")
