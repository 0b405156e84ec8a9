"""The sessions that `resume` offers."""

from __future__ import annotations

import os
import sqlite3
from contextlib import suppress

from sessionlog.actions import upkeep
from sessionlog.folderlog.folder_sessions import Listing
from sessionlog.system import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.folderlog.exposure import Exposure
    from sessionlog.sessions.library import Scanner


def nearest(scanner: Scanner, folder: str, create: bool, prune: bool) -> Listing:
    """A folder's listing or, where that is empty, its nearest parent's within the repository."""

    def listing_of(folder: str) -> Listing:
        upkeep.for_folder(scanner, folder)
        return Listing(scanner, folder, create, prune)

    own = listing = listing_of(folder)
    top = None if own.sessions or own.strangers else git.top_of(folder)
    while top and not listing.sessions and listing.folder != top:
        listing = listing_of(os.path.dirname(listing.folder))
    return listing if listing.sessions else own


def untold_exposures(scanner: Scanner, listing: Listing) -> list[Exposure]:
    """Why the folder's lines have no titles, the first time that anyone asks."""
    if not listing.exposures or scanner.ledger.was_hinted(listing.folder):
        return []
    with suppress(OSError, sqlite3.Error):  # Then it is said again.
        scanner.ledger.note_hint(listing.folder)
    return listing.exposures
