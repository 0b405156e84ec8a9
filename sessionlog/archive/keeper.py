"""Keeping copies in step with the stores: making them, and noticing what has vanished.

A file gets a hard link, which is instant and has even what was written after our last look, and a
snapshot, which damage to the original cannot reach.
"""

import contextlib
import os
from stat import S_ISREG

from sessionlog.agents.reading import Reading
from sessionlog.archive import policy, retiring, trash
from sessionlog.archive.snapshot import Snapshot, is_current
from sessionlog.archive.vault import lock
from sessionlog.model import Source
from sessionlog.system import atomic, copying, errors, folders, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

    from sessionlog.archive.vault import Vault
    from sessionlog.model import Key
    from sessionlog.system.problems import Problems

_ALWAYS_COMPARED = 8_000_000  # Bytes. A longer file that has grown is compared at its ends.
_COMPARING_COST = 0.25  # Of compressing as much.
_FILE_COST = 50_000  # Saving any file takes as long as compressing so many bytes.
# A sub-agent in the background writes on while its session's transcript stays as it is.
_NEWEST_LOOKED_INTO = 3


class Budget:
    """The bytes that one run may still compress or compare. What is over waits for the next."""

    def __init__(self, left: float) -> None:
        self.left = left


class Keeper:
    def __init__(
        self, vault: Vault, forgotten: Collection[Key], problems: Problems, budget: Budget
    ) -> None:
        self.vault = vault
        self._forgotten = forgotten
        self._problems = problems
        self._budget = budget
        self.expired: list[Source] = []  # The copies that have just become all that is left.
        self._by_name: dict[str, str] | None = None
        self._trashed: dict[str, list[trash.Item]] | None = None

    # While the original exists

    def keep_shelf(self, shelf: str) -> None:
        """Keep the sessions that have changed, such as those killed before any hook ran."""
        vault, stats = self.vault, {}
        for source in vault.agent.layout.sources(vault.root, shelf):
            with contextlib.suppress(FileNotFoundError):
                stats[source] = os.stat(source.path)
        newest_first = sorted(stats, key=lambda source: stats[source].st_mtime, reverse=True)
        for nth, source in enumerate(newest_first):
            saved = vault.packed(source.path, vault.saved)
            if nth < _NEWEST_LOOKED_INTO or not is_current(saved, stats[source]):
                self.keep(source)

    def keep(self, source: Source) -> None:
        """A fault of the archive's own is raised, since every other session would meet it too."""
        if self._budget.left <= 0 and os.path.exists(self.vault.link_of(source.path)):
            return
        with self._sparing_the_rest():
            if not self._is_forgotten(source) and (stale := self._stale_files(source)):
                with lock():
                    self._keep(source, stale)

    @contextlib.contextmanager
    def _sparing_the_rest(self) -> Iterator[None]:
        """A file of the store that cannot be read costs only its own copy."""
        try:
            yield
        except FileNotFoundError:
            pass
        except OSError as error:
            if not folders.within(str(error.filename), self.vault.root):
                raise
            self._problems.add(f"cannot keep a copy of {errors.describe(error)}")

    def _is_forgotten(self, source: Source) -> bool:
        if not self._forgotten:
            return False
        return (source.agent, Reading(source).owner_id()) in self._forgotten

    def _stale_files(self, source: Source) -> list[str]:
        vault, stale = self.vault, []
        for path in vault.files(source):
            with contextlib.suppress(FileNotFoundError):
                stat = os.lstat(path)
                if S_ISREG(stat.st_mode) and not is_current(vault.packed(path, vault.saved), stat):
                    stale.append(path)
        return stale

    def _keep(self, source: Source, stale: list[str]) -> None:
        vault = self.vault
        vault.create()
        is_new = vault.copy_of(source, vault.saved) is None
        if self._put_away_replaced(source, stale):
            stale, is_new = self._stale_files(source), True
        retiring.copy_shared_files(vault, source, vault.saved)
        # The transcript is linked first and saved last: once it is current, so is the rest.
        for path in reversed(stale):
            with self._sparing_the_rest():
                self._link(path)
        for path in stale:
            if self._budget.left <= 0:
                return
            with self._sparing_the_rest():
                snapshot = Snapshot(vault.packed(path, vault.saved))
                self._budget.left -= _FILE_COST + snapshot.extend(path, self._budget.left)
        if is_new and self._budget.left > 0:
            self._drop_outgrown(source)

    def _put_away_replaced(self, source: Source, stale: list[str]) -> bool:
        """Whether we held a version with something that the store no longer has."""
        vault = self.vault
        for path in stale:
            with self._sparing_the_rest():
                if self._replaces_its_link(path):
                    is_stub = path == source.path and policy.is_stub(source)
                    retiring.retire(vault, source, may_have_expired=is_stub)
                    return True
                snapshot = Snapshot(vault.packed(path, vault.saved))
                if not self._continues(path, snapshot):
                    if not vault.agent.layout.supersedes(path, snapshot.path):
                        retiring.trash_saved(vault, source)
                        atomic.remove(snapshot.path)
                        return True
                    atomic.remove(snapshot.path)
        return False

    def _replaces_its_link(self, path: str) -> bool:
        link = self.vault.link_of(path)
        if not os.path.exists(link) or os.path.samefile(link, path):
            return False
        return not self.vault.agent.layout.supersedes(path, link)

    def _continues(self, path: str, snapshot: Snapshot) -> bool:
        stat = os.stat(path)
        grew = stat.st_ino == snapshot.inode and stat.st_size > snapshot.length
        thorough = snapshot.length <= _ALWAYS_COMPARED or not grew
        if thorough:
            self._budget.left -= snapshot.length * _COMPARING_COST
        return snapshot.is_start_of(path, thorough)

    def _link(self, path: str) -> None:
        link = self.vault.link_of(path)
        if os.path.exists(link) and os.path.samefile(link, path):
            return
        folders.make_private(os.path.dirname(link))
        draft = os.path.join(self.vault.folder, "draft")
        atomic.remove(draft)
        try:
            os.link(path, draft)
        except OSError:  # Across file systems the snapshot is all that we have, so it cannot wait.
            Snapshot(self.vault.packed(path, self.vault.saved)).extend(path, float("inf"))
            atomic.remove(link)
        else:
            os.replace(draft, link)

    def _drop_outgrown(self, source: Source) -> None:
        """A session that is back in its store, whole, needs no copy in `expired/` or the trash."""
        vault = self.vault
        if self._trashed is None:
            self._trashed = {}
            for item in trash.items_in(vault):
                self._trashed.setdefault(item.key[1], []).append(item)
        if (copy := vault.copy_of(source, vault.expired)) and self._is_back(copy):
            copying.remove(vault.files(copy), vault.expired)
        if self._trashed:
            for item in self._trashed.get(Reading(source).owner_id(), ()):
                if (copy := vault.copy_of(source, item.tree)) and self._is_back(copy):
                    trash.discard(item.vault, item.tree)

    def drop_returned(self) -> None:
        """The same for all of the trash, which finds too what was copied back in place."""
        for item in trash.items_in(self.vault):
            with lock():
                if (copies := item.copies()) and all(map(self._is_back, copies)):
                    trash.discard(item.vault, item.tree)

    def _is_back(self, copy: Source) -> bool:
        originals = {path: self.vault.original(path, copy.root) for path in self.vault.files(copy)}
        return all(
            os.path.exists(original) and self.vault.agent.layout.supersedes(original, path)
            for path, original in originals.items()
        )

    # Once it is gone

    def held_shelves(self) -> set[str]:
        """The root's shelves that we hold copies from, whether or not they still exist."""
        vault = self.vault
        return {
            folders.rebased(shelf, tree, vault.root)
            for tree in (vault.linked, vault.saved)
            for shelf in vault.shelves(tree)
        }

    def settle(self, shelf: str) -> None:
        """Put away the copies of one shelf's sessions that have vanished."""
        vault, present = self.vault, set(folders.names(shelf))
        gone: dict[str, Source] = {}
        for tree in (vault.linked, vault.saved):
            held = folders.rebased(shelf, vault.root, tree)
            for name in folders.names(held):
                if lines.plain_name(name) not in present and (
                    copy := vault.agent.layout.source(tree, held, name)
                ):
                    gone[lines.plain_name(name)] = vault.source_of(copy)
        for source in gone.values():
            moved = self._moved(source)
            if moved:
                self.keep(moved)
            with lock():
                if os.path.lexists(source.path):  # It was restored meanwhile.
                    continue
                if not (moved and self._follow(source, moved)):
                    retiring.retire(vault, source, may_have_expired=True)
                    if copy := vault.copy_of(source, vault.expired):
                        self.expired.append(copy)

    def _moved(self, source: Source) -> Source | None:
        """A transcript of the same name on another shelf."""
        vault = self.vault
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
        vault = self.vault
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

    def save_links(self) -> None:
        """While the root is out of reach, the snapshots stand in for it."""
        vault = self.vault
        for link in vault.copies(vault.linked):
            saved = vault.packed(vault.source_of(link).path, vault.saved)
            if not is_current(saved, os.stat(link.path)):
                with lock():
                    retiring.save_links(vault, link)
