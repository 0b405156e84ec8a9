"""Taking titles out of the files that a tool has come to ship since they were written."""

import os
import sqlite3

from sessionlog.folderlog import writer
from sessionlog.folderlog.exposure import exposures, outermost_project
from sessionlog.system import folders, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sessionlog.sessions.library import Library


def mind_project(library: Library, folder: str) -> None:
    """A `package.json` that has just appeared exposes every folder of its project."""
    if project := outermost_project(folder):
        logged_in = library.ledger.folders()
        mind_folders(library, [f for f in logged_in if f != folder and folders.within(f, project)])


def mind_folders(library: Library, logged_in: Iterable[str]) -> None:
    for folder in logged_in:
        try:
            if _has_titles(os.path.join(folder, folders.LOG_NAME)) and exposures(folder):
                writer.write(library, folder, [])
        except (OSError, sqlite3.Error) as error:
            library.problems.add("cannot update session.txt", error)


def _has_titles(path: str) -> bool:
    return os.path.isfile(path) and b"#" in lines.read_bytes(path)
