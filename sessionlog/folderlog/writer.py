"""The one writer of `session.txt`, and the rules for which lines it holds."""

import os
from contextlib import suppress

from sessionlog.archive.vault import vault_of
from sessionlog.folderlog import line
from sessionlog.folderlog.exposure import exposures
from sessionlog.folderlog.logfile import LogFile
from sessionlog.state import worktrees
from sessionlog.state.ledger import Entry
from sessionlog.system import atomic, folders, git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

    from sessionlog.model import Key, Session
    from sessionlog.sessions.library import Library


class Draft:
    """A folder's file and ledger entries, as they are to be once some sessions are logged."""

    def __init__(self, library: Library, folder: str) -> None:
        self.library = library
        self.folder = library.ledger.spelling_of(folder)
        self.file = LogFile(folder, library.agent_of)
        self.entries = library.ledger.entries_in(self.folder)
        self.objection = self._objection()
        if self.objection:
            self.file.drop(set(self.file.logged()))
        self.exposures = [] if self.objection else exposures(folder)
        if self.exposures:
            self.file.remove_titles()
        self._new_entries: dict[Key, Entry] = {}
        self._dropped: set[Key] = set()
        if self.objection or not self.file.exists:
            # No file is no sign that the user deleted a line: `git clean` removes it whole.
            self._dropped, self.entries = set(self.entries), {}

    def _objection(self) -> str:
        """Why the file is not ours to write."""
        if self.library.settings.leaves_alone(self.folder):
            return "is in a folder that the settings leave alone"
        if self.file.unusable:
            return self.file.unusable
        if git.is_tracked(self.file.path):
            return "is tracked by git"
        ledger = self.library.ledger
        if self.file.holds_only_others() and not ledger.was_left_as(
            self.folder, self.file.checksum()
        ):
            return "holds someone else's text"
        return ""

    def _drop(self, keys: Collection[Key]) -> None:
        self.file.drop(set(keys))
        for key in keys:
            self._new_entries.pop(key, None)
            if self.entries.pop(key, None):
                self._dropped.add(key)

    def update(self, sessions: Sequence[Session], drop: Collection[Key]) -> None:
        self._drop([*drop, *(session.key for session in sessions if session.hidden)])
        sessions = [session for session in sessions if not session.hidden]
        present = set(self.file.logged())
        times = {key: entry.updated for key, entry in self.entries.items()}
        times |= {session.key: session.updated for session in sessions}
        headless = {key for key, entry in self.entries.items() if entry.headless}
        headless -= {session.key for session in sessions}
        headless |= {session.key for session in sessions if session.headless}
        headless -= {max(headless, key=lambda key: (times[key], key), default=None)}
        self._drop(headless)
        to_place, to_retitle = {}, {}
        for session in sessions:
            key, entry = session.key, self.entries.get(session.key)
            deleted = entry and key not in present and session.prompted <= entry.prompted
            if key in headless or deleted:
                continue
            text = line.render(session, titled=not self.exposures)
            if key in present and (entry is None or session.updated <= entry.updated):
                to_retitle[key] = text
            else:
                to_place[key] = text
            self._note(session, entry)
        self.file.retitle(to_retitle)
        if to_place:
            self.file.put(to_place, times)

    def _note(self, session: Session, entry: Entry | None) -> None:
        root = session.root
        if session.archived:
            root = entry.root if entry else vault_of(session).root
        facts = root, session.updated, session.prompted, session.headless
        if not entry or facts != (entry.root, entry.updated, entry.prompted, entry.headless):
            self._new_entries[session.key] = Entry(root, self.folder, *facts[1:])

    def is_due(self, create: bool) -> bool:
        if self.objection or not (self.file.exists or (create and self.file.changed)):
            return False
        return bool(self.file.changed or self._new_entries or self._dropped)

    def commit(self) -> None:
        """The file goes first: a line that the ledger lacks is adopted, never taken as deleted."""
        ledger = self.library.ledger
        if not self.file.exists:  # Entries that outlived the file would pass for deleted lines.
            with ledger:
                ledger.remove(self._dropped, self.folder)
        if self.file.changed:
            self.file.save()
        with ledger:
            ledger.remove(self._dropped, self.folder)
            if self.file.holds_only_others():
                ledger.note_left_as(self.folder, self.file.checksum())
            for key, entry in self._new_entries.items():
                ledger.put(key, entry)


def lock() -> atomic.Lock:
    return atomic.Lock(folders.data("writer.lock"))


def write(
    library: Library,
    folder: str,
    sessions: Sequence[Session],
    drop: Collection[Key] = (),
    create: bool = False,
) -> Draft:
    with lock():
        made = Draft(library, folder)
        made.update(sessions, drop)
        due = made.is_due(create)
        if not made.objection and (due or made.entries):
            # Each time, since a folder can become a repository after its first session.
            with suppress(PermissionError):
                git.exclude(made.file.path)
        if due:
            worktrees.note(folder)
            made.commit()
    return made


def log(library: Library, session: Session, create: bool = True) -> None:
    """Give a session its line in its own folder, and take the line out of any other."""
    if not (session.resumable and session.cwd and os.path.isdir(session.cwd)):
        return
    folder = library.ledger.spelling_of(os.path.realpath(session.cwd))
    entry = library.ledger.entry(session.key)
    # A file that the user removed returns, like a line, only after a new prompt.
    stale = entry and entry.folder == folder and session.prompted <= entry.prompted
    write(library, folder, [session], create=create and not stale)
    if entry and entry.folder != folder:
        _remove(library, [session.key], entry.folder)


def relog(library: Library, sessions: Iterable[Session]) -> None:
    """Write again the lines that these sessions have."""
    by_folder: dict[str, list[Session]] = {}
    for session in sessions:
        if entry := library.ledger.entry(session.key):
            by_folder.setdefault(entry.folder, []).append(session)
    for folder, own in by_folder.items():
        if os.path.isdir(folder):
            write(library, folder, own)


def unlog(library: Library, keys: Collection[Key], also_in: Iterable[str] = ()) -> None:
    """Take these sessions' lines out of the folders that have them."""
    logged_in = [entry.folder for key in keys if (entry := library.ledger.entry(key))]
    for folder in {*logged_in, *also_in}:
        try:
            _remove(library, keys, folder)
        except OSError as error:  # The next `resume` there drops them.
            library.problems.add("cannot update session.txt", error)


def _remove(library: Library, keys: Collection[Key], folder: str) -> None:
    if os.path.isdir(folder):
        write(library, folder, [], keys)
        with library.ledger:
            library.ledger.remove(keys, library.ledger.spelling_of(folder))
