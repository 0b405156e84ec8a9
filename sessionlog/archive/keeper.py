"""Keeping copies in step with the files that the stores have.

A file gets a hard link, which is instant and has even what was written after our last look, and a
snapshot, which damage to the original cannot reach.
"""

import contextlib
import os
from itertools import chain, islice
from stat import S_ISREG

from sessionlog.agents.reading import Reading
from sessionlog.archive import policy, retiring, trash
from sessionlog.archive.budget import CROWD, FILE_COST
from sessionlog.archive.snapshot import Snapshot, is_current, mark_unfinished
from sessionlog.archive.vault import lock
from sessionlog.system import atomic, copying, errors, folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

    from sessionlog.archive.budget import Budget
    from sessionlog.archive.vault import Vault
    from sessionlog.model import Key, Source
    from sessionlog.system.problems import Problems

_ALWAYS_COMPARED = 8_000_000  # Bytes. A longer file that has grown is compared at its ends.
_COMPARING_COST = 0.25  # Of compressing as much.
# A sub-agent in the background writes on while its session's transcript stays as it is.
_NEWEST_LOOKED_INTO = 3


class Keeper:
    def __init__(
        self, vault: Vault, forgotten: Collection[Key], problems: Problems, budget: Budget
    ) -> None:
        self.vault = vault
        self._forgotten = forgotten
        self._problems = problems
        self._budget = budget
        self._trashed: dict[str, list[trash.Item]] | None = None

    def keep_shelf(self, shelf: str, with_crowds: bool = True) -> None:
        """Keep the sessions that have changed, such as those killed before any hook ran."""
        vault, stats = self.vault, {}
        for source in vault.agent.layout.sources(vault.root, shelf):
            try:
                stats[source] = os.stat(source.path)
            except FileNotFoundError:
                continue
        newest_first = sorted(stats, key=lambda source: stats[source].st_mtime, reverse=True)
        for nth, source in enumerate(newest_first):
            if not self._budget.has_links:
                return
            if not is_current(vault.packed(source.path, vault.saved), stats[source]):
                is_due = with_crowds or not self._has_a_crowd(source)
            else:
                is_due = nth < _NEWEST_LOOKED_INTO and not self._has_a_crowd(source)
            if is_due:
                self.keep(source)

    def _has_a_crowd(self, source: Source) -> bool:
        beyond = islice(self.vault.agent.layout.side_files(source), CROWD, None)
        return self._budget.is_limited and any(beyond)

    def keep(self, source: Source) -> None:
        """A fault of the archive's own is raised, since every other session would meet it too."""
        if self._budget.is_spent and os.path.exists(self.vault.link_of(source.path)):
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
        """Those whose snapshots are behind, the transcript first. Of a crowd, one too many."""
        vault, stale = self.vault, []
        for path in chain([source.path], vault.agent.layout.side_files(source)):
            try:
                stat = os.lstat(path)
            except FileNotFoundError:
                continue
            if S_ISREG(stat.st_mode) and not is_current(vault.packed(path, vault.saved), stat):
                stale.append(path)
                if len(stale) > CROWD and self._budget.is_limited:
                    break
        return stale

    def _keep(self, source: Source, stale: list[str]) -> None:
        vault = self.vault
        vault.create()
        allowance = self._budget.bytes  # Or comparing could leave none for saving, in every run.
        is_new = vault.copy_of(source, vault.saved) is None
        if self._put_away_replaced(source, stale):
            stale, is_new = self._stale_files(source), True
        retiring.copy_shared_files(vault, source, vault.saved)
        linked = self._link_each(stale)
        is_all_saved = self._save_each(source, linked, allowance) and linked == stale
        if is_all_saved and not (len(stale) > CROWD and self._budget.is_limited):
            self._drop_outgrown(source, in_trash_too=is_new)
        else:
            mark_unfinished(vault.packed(source.path, vault.saved))
            self._budget.bytes = min(self._budget.bytes, 0)  # So that a backlog is noted.

    def _link_each(self, paths: list[str]) -> list[str]:
        """Returns those that there was time for, which is at least the first."""
        for nth, path in enumerate(paths):
            if nth and not self._budget.has_links:
                return paths[:nth]
            with self._sparing_the_rest():
                self._link(path)
        return paths

    def _save_each(self, source: Source, paths: list[str], allowance: float) -> bool:
        """Whether there was time for all.

        The transcript's snapshot tells a later run whether all is saved. So it comes last, but
        with an allowance of its own.
        """
        left, is_all_saved = allowance, True
        for path in sorted(paths, key=lambda path: path == source.path):
            most, added = allowance if path == source.path else left, 0
            if most > 0:
                with self._sparing_the_rest():
                    added = self._save(path, most)
                left -= FILE_COST + added
            if most <= 0 or (added >= most and not self._is_saved(path)):
                is_all_saved = False
        return is_all_saved

    def _is_saved(self, path: str) -> bool:
        return is_current(self.vault.packed(path, self.vault.saved), os.stat(path))

    def _save(self, path: str, most: float) -> int:
        added = Snapshot(self.vault.packed(path, self.vault.saved)).extend(path, most)
        self._budget.bytes -= FILE_COST + added
        return added

    def _put_away_replaced(self, source: Source, stale: list[str]) -> bool:
        """Whether we held a version with something that the store no longer has."""
        vault = self.vault
        if vault.copy_of(source, vault.expired):  # Any link is then of the file that expired.
            retiring.drop_spare_links(vault, source)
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
            self._budget.bytes -= snapshot.length * _COMPARING_COST
        return snapshot.is_start_of(path, thorough)

    def _link(self, path: str) -> None:
        link = self.vault.link_of(path)
        if os.path.exists(link) and os.path.samefile(link, path):
            return
        self._budget.links -= 1
        folders.make_private(os.path.dirname(link))
        draft = os.path.join(self.vault.folder, "draft")
        atomic.remove(draft)
        try:
            os.link(path, draft)
        except OSError:  # Across file systems the snapshot is all that we have, so it cannot wait.
            self._save(path, float("inf"))
            atomic.remove(link)
            if self._budget.is_spent:
                self._budget.give_up_links()
        else:
            os.replace(draft, link)

    def _drop_outgrown(self, source: Source, in_trash_too: bool) -> None:
        """A session that is back in its store, whole, needs no copy in `expired/` or the trash."""
        vault = self.vault
        if (copy := vault.copy_of(source, vault.expired)) and self._is_back(copy):
            copying.remove(vault.files(copy), vault.expired)
        if not in_trash_too:
            return
        if self._trashed is None:
            self._trashed = {}
            for item in trash.items_in(vault):
                self._trashed.setdefault(item.key[1], []).append(item)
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
