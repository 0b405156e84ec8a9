"""Noticing which sessions have vanished from a store, and what has become of each."""

import os

from sessionlog.archive import policy, retiring
from sessionlog.archive.budget import FILE_COST
from sessionlog.archive.snapshot import is_current
from sessionlog.archive.vault import lock
from sessionlog.model import Source
from sessionlog.system import copying, folders, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.archive.budget import Budget
    from sessionlog.archive.keeper import Keeper
    from sessionlog.archive.vault import Vault


_READING_COST = 2_000_000  # Of a copy that is then taken out of the caches, as a rule.
# Which of a shelf's vanished sessions must be put away now, whatever the budget. Until then a
# session is in no list, which is wrong only for one that has expired.
NONE, EXPIRED, ALL = range(3)


class Settler:
    def __init__(self, keeper: Keeper, budget: Budget) -> None:
        self._vault = keeper.vault
        self._keeper = keeper
        self._budget = budget
        self.expired: list[Source] = []  # The copies that have just become all that is left.
        self._by_name: dict[str, str] | None = None

    def settle(self, shelf: str, urgent: int) -> bool:
        """Put away the copies of one shelf's sessions that have vanished. Whether all are."""
        vault, present = self._vault, set(folders.names(shelf))
        linked, saved = (self._held(shelf, tree) - present for tree in (vault.linked, vault.saved))
        if not (linked or saved):
            return True
        only_to_compare = (linked - saved) & self._held(shelf, vault.expired)
        for name in sorted((linked | saved) - only_to_compare):
            if self._budget.is_spent and urgent == NONE:
                return False
            copy = self._copy(shelf, name, is_linked=name in linked)
            if copy and (not self._budget.is_spent or urgent == ALL or self._has_expired(copy)):
                self._put_away(vault.source_of(copy))
        for name in sorted(linked):
            if self._budget.is_spent:
                return False
            if (link := self._copy(shelf, name, is_linked=True)) and os.path.exists(link.path):
                with lock():
                    self._budget.bytes -= 2 * FILE_COST + _size_of(link.path)
                    retiring.finish_expiry(vault, vault.source_of(link))
        return not self._budget.is_spent

    def _copy(self, shelf: str, name: str, is_linked: bool) -> Source | None:
        vault = self._vault
        tree, stored = (vault.linked, name) if is_linked else (vault.saved, name + lines.ZST)
        return vault.agent.layout.source(tree, folders.rebased(shelf, vault.root, tree), stored)

    def _has_expired(self, copy: Source) -> bool:
        try:
            removed = policy.removed_between(self._vault, self._vault.source_of(copy))
            return policy.expired_on_time(self._vault, copy, removed)
        except FileNotFoundError:  # Another run has put it away.
            return False

    def _held(self, shelf: str, tree: str) -> set[str]:
        held = folders.rebased(shelf, self._vault.root, tree)
        return set(map(lines.plain_name, folders.names(held)))

    def _put_away(self, source: Source) -> None:
        vault, moved = self._vault, self._moved(source)
        if moved:
            self._keeper.keep(moved)
        with lock():
            if os.path.lexists(source.path):  # It was restored meanwhile.
                return
            self._budget.bytes -= 4 * FILE_COST
            if moved and self._follow(source, moved):
                return
            if not retiring.expire_unread(vault, source):
                self._budget.bytes -= _READING_COST + _size_of(vault.link_of(source.path))
                retiring.retire(vault, source, may_have_expired=True)
            if copy := vault.copy_of(source, vault.expired):
                self.expired.append(copy)

    def _moved(self, source: Source) -> Source | None:
        """A transcript of the same name on another shelf."""
        vault = self._vault
        if self._by_name is None:
            shelves = [shelf for shelf in vault.shelves(vault.root) if os.access(shelf, os.R_OK)]
            self._by_name = {name: shelf for shelf in shelves for name in folders.names(shelf)}
        name = os.path.basename(source.path)
        if name not in self._by_name:
            return None
        path = os.path.join(self._by_name[name], name)
        return Source(source.agent, vault.root, path, source.id, source.parent)

    def _follow(self, source: Source, moved: Source) -> bool:
        """Whether the session only moved. If so, side files that stayed behind join its copy."""
        vault = self._vault
        copies = [c for tree in (vault.linked, vault.saved) if (c := vault.copy_of(source, tree))]
        if not all(copying.starts_with(moved.path, copy.path) for copy in copies):
            return False
        old, new = os.path.dirname(source.path), os.path.dirname(moved.path)
        for copy in copies:
            shelves = [folders.rebased(shelf, vault.root, copy.root) for shelf in (old, new)]
            files = vault.files(copy)
            for path in files:
                if not os.path.exists(target := folders.rebased(path, *shelves)):
                    copying.move(path, target)
            copying.remove(files, copy.root)
        return True


def _size_of(path: str) -> int:
    return os.path.getsize(path) if os.path.exists(path) else 0


def stand_in_for_root(vault: Vault) -> None:
    """While the root is out of reach, the snapshots stand in for it."""
    for link in vault.copies(vault.linked):
        source = vault.source_of(link)
        saved = vault.packed(source.path, vault.saved)
        if not is_current(saved, os.stat(link.path)):
            with lock():
                if not retiring.drop_spare_links(vault, source):
                    retiring.save_links(vault, link)
