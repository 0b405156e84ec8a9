"""Sessions that vanished early, and versions that were replaced. Only the user destroys them.

Each lies in a tree of its own, named `<time in nanoseconds>.<session or part>.<session's id>`.
"""

import os
import time

from sessionlog.archive import vault as vaults
from sessionlog.system import atomic, copying, folders, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sessionlog.archive.vault import Vault
    from sessionlog.model import Key, Session, Source

_SESSION = "session"
_PART = "part"  # A sub-agent that lay beside its session, or a file with nothing to list.


class Item:
    def __init__(self, vault: Vault, name: str) -> None:
        self.vault = vault
        self.tree = os.path.join(vault.trash, name)
        stamp, kind, id = name.split(".", 2)
        self.stamp = int(stamp)
        self.is_session = kind == _SESSION
        self.key: Key = vault.agent.name, id

    def copies(self) -> list[Source]:
        return self.vault.copies(self.tree)


def items(since: int = 0) -> list[Item]:
    """Those that came after a stamp, oldest first."""
    found = [item for vault in vaults.vaults() for item in items_in(vault, since)]
    return sorted(found, key=lambda item: item.stamp)


def items_in(vault: Vault, since: int = 0) -> list[Item]:
    found = []
    for name in folders.names(vault.trash):
        stamp, *rest = name.split(".", 2)
        if stamp.isdecimal() and len(rest) == 2 and int(stamp) > since:
            found.append(Item(vault, name))
    return found


def is_worth_telling(session: Session) -> bool:
    """Also where no prompt was found, so long as the agent said anything."""
    return bool(session.id and (session.messages or session.worked) and not session.parent)


def new_tree(vault: Vault, session: Session) -> str:
    """The caller holds the archive's lock.

    Its name is noted until `finish`, so that a move that was killed carries on into the same tree.
    """
    ending = f".{_SESSION if is_worth_telling(session) else _PART}.{session.owner[1]}"
    unfinished = os.fsdecode(lines.read_bytes(_note(vault)))
    if unfinished.endswith(ending) and not Item(vault, unfinished).copies():
        return os.path.join(vault.trash, unfinished)
    name = f"{time.time_ns()}{ending}"
    with atomic.open_private(_note(vault), "wb") as file:
        file.write(name.encode())
    return os.path.join(vault.trash, name)


def finish(vault: Vault) -> None:
    atomic.remove(_note(vault))


def _note(vault: Vault) -> str:
    return os.path.join(vault.folder, "moving")


def destroy(doomed: Iterable[Item]) -> None:
    with vaults.lock():
        for item in doomed:
            discard(item.vault, item.tree)


def discard(vault: Vault, tree: str) -> None:
    """The caller holds the lock. It goes in one step, so a kill leaves no part in the trash."""
    outside = os.path.join(vault.folder, "discarded")
    copying.remove_tree(outside)
    if os.path.isdir(tree):
        os.rename(tree, outside)
        copying.remove_tree(outside)


def older_than(days: float) -> list[Item]:
    limit = time.time_ns() - days * 86_400e9
    return [item for item in items() if item.stamp <= limit]


def count(some: Iterable[Item]) -> int:
    """How many sessions these are of."""
    return len({item.key for item in some if item.is_session})


class Bookmark:
    """How far through the trash someone has got."""

    def __init__(self, path: str) -> None:
        self._path = path

    def unread(self) -> list[Item]:
        stamp = lines.read_bytes(self._path)
        return items(int(stamp) if stamp.isdigit() else 0)

    def move_past(self, read: list[Item]) -> None:
        if read:
            folders.make_private(os.path.dirname(self._path))
            with vaults.lock():
                atomic.write(self._path, [b"%d" % max(item.stamp for item in read)])


def users_bookmark() -> Bookmark:
    return Bookmark(folders.data("archive", "looked"))
