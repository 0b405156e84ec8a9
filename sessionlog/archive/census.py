"""Counting the sessions that exist nowhere but in the archive, without changing anything."""

import os

from sessionlog.agents.reading import Reading
from sessionlog.archive import snapshot, trash
from sessionlog.archive import vault as vaults
from sessionlog.system import folders, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.model import Source


def only_copies() -> int:
    """Every tree counts, since one that 0.1 wrote may not have been upgraded yet."""
    found = set()
    for vault in vaults.vaults():
        trashed = [item.tree for item in trash.items_in(vault)]
        trees = [os.path.join(vault.folder, name) for name in folders.names(vault.folder)]
        for tree in {*trees, *trashed} - {vault.trash}:
            for copy in vault.copies(tree):
                original = vault.original(copy.path, tree)
                if (tree in trashed or not _is_in_store(copy, original)) and _may_be_session(copy):
                    found.add((vault.agent.name, os.path.basename(original)))
    return len(found)


def _is_in_store(copy: Source, original: str) -> bool:
    """A file that was cut or replaced may not have been noticed yet."""
    if not os.path.exists(original):
        return False
    return not copy.path.endswith(lines.ZST) or snapshot.seems_whole_in(copy.path, original)


def _may_be_session(copy: Source) -> bool:
    try:
        return trash.is_worth_telling(Reading(copy).beginning())
    except OSError, ImportError:  # `uninstall.py` has no library for a compressed file.
        return copy.parent == ""
