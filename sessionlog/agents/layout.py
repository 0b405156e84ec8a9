"""What lies where in a store. The defaults suit one JSONL file a session, in a folder a project.

A listing raises when it cannot be read, so it never looks empty.
"""

import os

from sessionlog.system import copying, folders, lines, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

    from sessionlog.model import Json, Session, Source


class Layout:
    """Only `source` has no default."""

    shares_files = False  # A source's file holds other sessions too, so it is never copied.

    def __init__(self, agent: str) -> None:
        self.agent = agent  # Agents that share a format share a layout.

    # Listing

    def shelves(self, root: str) -> list[str]:
        return [f"{root}{os.sep}{name}" for name in os.listdir(root) if not is_litter(name)]

    def shelves_of(self, root: str, folder: str) -> list[str] | None:
        """Those that can hold a folder's sessions. None where the store is not sorted by folder."""
        return None

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        """The source that an entry of a shelf is, if it is one."""
        raise NotImplementedError

    def source_at(self, root: str, transcript: str) -> Source | None:
        """The source that a hook names by its path."""
        return self.source(root, *os.path.split(transcript))

    def sources(self, root: str, shelf: str) -> list[Source]:
        found = [
            self.source(root, shelf, name) for name in folders.names(shelf) if not is_litter(name)
        ]
        return [source for source in found if source]

    def nested(self, root: str, shelf: str) -> list[Source]:
        """Sub-agents that lie in folders below the shelf."""
        return []

    def in_folder(self, root: str, folder: str) -> list[Source]:
        """Candidates for a folder's sessions, found without going through the whole store."""
        shelves = self.shelves_of(root, folder) or []
        return [source for shelf in shelves for source in self.sources(root, shelf)]

    def outdated(self, root: str) -> list[str]:
        """Sessions in a layout that is too old to be read."""
        return []

    def root_of(self, transcript: str) -> str:
        return os.path.dirname(os.path.dirname(transcript))

    # Noticing changes

    def stamp(self, source: Source) -> None:
        stat = os.stat(source.path)
        source.size = stat.st_size
        source.mtime = min(stat.st_mtime, stat.st_ctime)  # A wrong clock can have set the first.
        source.stamp = hash((stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino))

    def watched(self, root: str, shelf: str, sources: Sequence[Source]) -> list[str]:
        """Each further path whose change can change the shelf. They need not exist."""
        if shelf == root:
            return [shelf]
        return [shelf, *(folder for folder, _, _ in os.walk(shelf))]

    def shelf_stamp(self, shelf: str) -> int | None:
        """For a database, a value that changes whenever anything in it does."""
        return None

    # Reading

    def is_log(self, path: str) -> bool:
        """Whether its lines are the records, and it grows, as a rule, only at its end."""
        return path.endswith(".jsonl")

    def supersedes(self, path: str, earlier: str) -> bool:
        """Whether a file has all that matters of an earlier version. Either can be compressed."""
        return copying.starts_with(path, earlier)

    def records(self, source: Source, start: int) -> Iterator[tuple[int, int, bytes]]:
        """Each record from position `start` on: its position, the next one's, and its JSON."""
        return lines.read_lines(source.path, start)

    def companion(self, source: Source) -> Json | None:
        """What a file beside the records says of the session, for `Parser.describe`."""
        return None

    def annotate(self, source: Source, session: Session, state: Json) -> None:
        """Add the facts that are kept beside the records. `state` is the parser's."""

    def origin(self, source: Source) -> tuple[str, str]:
        """For a sub-agent: what to call it, and the `ref` of the call that started it."""
        return "", ""

    def side_files(self, source: Source) -> Iterable[str]:
        """Every other file that belongs to the session."""
        return []

    # Moving a session in from another store

    def is_pointer(self, path: str) -> bool:
        """Whether a side file only says which of the others are current."""
        return False

    def project_for(self, root: str, folder: str) -> str:
        """The entry of the root that it must lie in. Empty where it can keep its own."""
        return ""

    def claim(self, project: str, folder: str) -> None:
        """Make that entry the folder's, where its name does not say so."""


class CompanionLayout(Layout):
    """Beside each source's records lies a small JSON file, which the agent rewrites."""

    def companion_of(self, source: Source) -> str:
        raise NotImplementedError

    def companion(self, source: Source) -> Json | None:
        return records.read(self.companion_of(source))

    def stamp(self, source: Source) -> None:
        super().stamp(source)
        source.stamp = hash((source.stamp, change_time(self.companion_of(source))))

    def watched(self, root: str, shelf: str, sources: Sequence[Source]) -> list[str]:
        return [*super().watched(root, shelf, sources), *map(self.companion_of, sources)]

    def side_files(self, source: Source) -> list[str]:
        return files_beside(source, os.path.dirname(source.path))


def change_time(path: str) -> int:
    """Zero for a file that is not there."""
    try:
        return os.stat(path).st_ctime_ns
    except FileNotFoundError:
        return 0


def numbered(found: Iterable[bytes], start: int) -> Iterator[tuple[int, int, bytes]]:
    """Records that are no lines of a file, with their numbers for positions."""
    return ((n, n + 1, raw) for n, raw in enumerate(found) if n >= start)


def files_beside(source: Source, own_folder: str) -> list[str]:
    """The rest of a session that has a folder of its own, less what belongs to a process."""
    return [
        path
        for path in folders.files_under(own_folder)
        if path != source.path and not path.endswith((".lock", ".hold", "-wal", "-shm"))
    ]


def dashed(folder: str) -> str:
    """With a dash for all but ASCII letters and digits. JavaScript sees some characters as two."""
    units = (char * 2 if char > "\uffff" else char for char in folder)
    return "".join(
        [unit if unit.isascii() and unit.isalnum() else "-" * len(unit) for unit in units]
    )


def is_litter(name: str) -> bool:
    """What a Mac leaves in any folder that it shows or copies."""
    return name == ".DS_Store" or name.startswith("._")


def folder_by_hash(path: str, guesses: Iterable[str], digest: Callable[[str], str]) -> str | None:
    """The first of the guesses whose hash names a folder that `path` lies in."""
    names = path.split(os.sep)
    return next((guess for guess in guesses if digest(guess) in names), None)
