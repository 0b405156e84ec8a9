"""Which sessions get a copy, and which of those that vanish have expired."""

import os
import time

from sessionlog.agents.reading import Reading
from sessionlog.archive.snapshot import Snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.archive.vault import Vault
    from sessionlog.model import Source

_DAY = 86_400


def shortened_retention(vault: Vault) -> float | None:
    """Its days, where the user has set fewer than the default, and so wants old sessions gone."""
    days = vault.expiry.retention(vault.root, float("inf"))
    return days if days < vault.expiry.days else None


def removed_between(vault: Vault, source: Source) -> tuple[float, float]:
    """The earliest and the latest time at which a vanished original can have gone.

    On most file systems, removing it changed our link's ctime. That counts only where the link is
    a true one, and where neither a write nor our own linking explains the change.
    """
    link, saved = vault.link_of(source.path), vault.packed(source.path, vault.saved)
    held = [path for path in (link, saved) if os.path.exists(path)]
    earliest = max(map(os.path.getctime, held), default=0.0)
    if held == [link, saved]:
        stat = os.stat(link)
        explained_until = max(stat.st_mtime, os.path.getctime(saved))
        if stat.st_ctime > explained_until and stat.st_ino == Snapshot(saved).inode:
            return earliest, earliest
    return earliest, time.time()


def expired_on_time(vault: Vault, copy: Source, removed: tuple[float, float]) -> bool:
    earliest, latest = removed
    vault.agent.layout.stamp(copy)
    days = vault.expiry.retention(vault.root, earliest)
    days = max(days, vault.expiry.days)
    due = latest - days * _DAY
    # The agent's own time is never the later one, and can take reading the whole file.
    return copy.mtime <= due or vault.expiry.idle_since(copy) <= due


def is_stub(source: Source) -> bool:
    """An agent that is still open starts an expired transcript again, with no message in it."""
    return not Reading(source).listed_id()
