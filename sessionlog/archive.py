"""Copies of sessions that outlive an agent's clean-up. `docs/files.md` describes the layout.

Each tree mirrors the agent's root, so the agent's own adapter reads it.
"""

from __future__ import annotations

import os
import time
from zlib import crc32

from sessionlog.agents import AGENTS
from sessionlog.agents.reading import Reading
from sessionlog.files import atomic, copying, folders, lines
from sessionlog.model import Failure, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sessionlog.agents.base import Agent
    from sessionlog.model import Session

GRACE_DAYS = 7
_DAY = 86_400
STATES = LINKED, COPIED, EXPIRED, DELETED = "linked", "copied", "expired", "deleted"
_TOLD = ".told"
_WIPED = 3  # So many sessions gone, and nothing older left, looks like a root that was wiped.


def top() -> str:
    return folders.data("archive", "v1")


def _lock() -> atomic.Lock:
    return atomic.Lock(folders.data("archive", "lock"))


class Vault:
    """The copies from one root."""

    def __init__(self, agent: Agent, root: str) -> None:
        self.agent = agent
        self.root = root
        self.folder = os.path.join(top(), f"{agent.name}-{crc32(os.fsencode(root)):08x}")
        self._prepared = False
        self._names_in_root: dict[str, str] | None = None

    def tree(self, state: str) -> str:
        return os.path.join(self.folder, state)

    def wants_copies(self) -> bool:
        """A user who shortened the agent's retention wants sessions gone."""
        default = self.agent.default_retention_days
        if default is None:
            return False
        days = self.agent.retention_days(self.root, float("inf"))
        return days is None or days >= default

    def _prepare(self) -> None:
        """Make the folder. After a move to another disk, links are links no longer."""
        if self._prepared:
            return
        marker, inode = os.path.join(self.folder, "root"), os.path.join(self.folder, "inode")
        if not os.path.exists(marker) or lines.read_bytes(inode) != b"%d" % os.stat(marker).st_ino:
            with _lock():
                folders.make_private(self.folder)
                if not os.path.exists(marker):
                    atomic.write(marker, [os.fsencode(self.root) + b"\n"])
                if lines.read_bytes(inode) != (now := b"%d" % os.stat(marker).st_ino):
                    for path in folders.files_under(self.tree(LINKED)):
                        os.replace(path, _made(_rebase(path, self.tree(LINKED), self.tree(COPIED))))
                    atomic.write(inode, [now])
        self._prepared = True

    # While the original exists

    def keep(self, source: Source) -> None:
        self._prepare()
        held = self._held(source)
        if not (held and os.path.samefile(held.path, source.path)):
            if held and not copying.continues(source.path, held.path):
                with _lock():  # The agent started the file afresh, and ours is all of the old one.
                    self._put_away(held, [held.path])
            self._drop_outgrown(source)
        # The transcript goes first, so that a side file that cannot be read does not cost it.
        for path in (source.path, *self.agent.shared_files(source), *self.agent.side_files(source)):
            try:
                self._keep_file(path)
            except FileNotFoundError:
                continue

    def _held(self, source: Source) -> Source | None:
        for tree in map(self.tree, (LINKED, COPIED)):
            if os.path.exists(path := _rebase(source.path, self.root, tree)):
                return Source(source.agent, tree, path, source.id, source.parent)
        return None

    def _drop_outgrown(self, source: Source) -> None:
        """A transcript that was put back by hand makes its compressed copy needless."""
        for tree in map(self.tree, (EXPIRED, DELETED)):
            packed = _rebase(source.path, self.root, tree) + lines.ZST
            if os.path.exists(packed) and copying.starts_with(source.path, packed):
                sides = self.agent.side_files(Source(source.agent, tree, packed, source.id))
                back = [p for p in sides if os.path.exists(self._original(p, tree))]
                with _lock():
                    copying.remove([*back, packed, packed + _TOLD], self.folder)

    def _original(self, path: str, tree: str) -> str:
        return lines.plain_name(_rebase(path, tree, self.root))

    def _keep_file(self, path: str) -> None:
        link, copy = (_rebase(path, self.root, self.tree(state)) for state in (LINKED, COPIED))
        if os.path.islink(path) or (os.path.exists(link) and os.path.samefile(path, link)):
            return
        draft = f"{_made(link)}.{os.getpid()}.draft"
        try:
            os.link(path, draft if os.path.exists(link) else link)
        except FileExistsError:  # Another hook was quicker.
            return
        except OSError:
            with _lock():
                copying.update_copy(path, _made(copy))
            atomic.remove(link)
            return
        if os.path.exists(draft):
            os.replace(draft, link)
            atomic.remove(draft)  # A rename between two links to one file does nothing.
        atomic.remove(copy)

    def unkept(self, shelf: str) -> list[Source]:
        names = set(folders.names(shelf))
        for state in (LINKED, COPIED):
            names.difference_update(folders.names(_rebase(shelf, self.root, self.tree(state))))
        return list(filter(None, (self.agent.source(self.root, shelf, name) for name in names)))

    # Once it is gone

    def shelves(self) -> set[str]:
        """The root's shelves that we hold copies from, whether or not they still exist."""
        trees = [tree for state in (LINKED, COPIED) if os.path.isdir(tree := self.tree(state))]
        return {_rebase(s, tree, self.root) for tree in trees for s in self.agent.shelves(tree)}

    def settle(self, shelf: str) -> bool:
        """Put away one shelf's copies whose original has vanished. True if there were any."""
        present = folders.names(shelf)
        gone: list[Source] = []
        for tree in map(self.tree, (LINKED, COPIED)):
            held = _rebase(shelf, self.root, tree)
            names = set(folders.names(held)).difference(present)
            gone += filter(None, [self.agent.source(tree, held, name) for name in names])
        if gone and not self._prepared:
            self._prepare()
            return self.settle(shelf)
        for copy in gone:
            if not self._follow(copy):
                with _lock():
                    if os.path.exists(copy.path):
                        self._put_away(copy, self._files(copy))
        return bool(gone)

    def _root_files(self) -> dict[str, str]:
        """Every file in the root, by its name."""
        if self._names_in_root is None:
            walk = os.walk(self.root, onerror=_raise)
            self._names_in_root = {n: os.path.join(at, n) for at, _, files in walk for n in files}
        return self._names_in_root

    def _follow(self, copy: Source) -> bool:
        """Whether the original only moved within its root."""
        moved_to = self._root_files().get(os.path.basename(copy.path))
        if not (moved_to and os.path.exists(moved_to) and copying.continues(moved_to, copy.path)):
            return False
        if os.path.dirname(moved_to) in self.agent.shelves(self.root):
            self.keep(Source(copy.agent, self.root, moved_to, copy.id, copy.parent))
            for path in self._files(copy):
                # A side file that stayed behind has no other copy.
                if path == copy.path or not os.path.exists(self._original(path, copy.root)):
                    atomic.remove(path)
        return True

    def _files(self, copy: Source) -> list[str]:
        """The transcript comes last: while it is in a tree, so is the rest."""
        return [*self.agent.side_files(copy), copy.path]

    def _put_away(self, copy: Source, files: list[str]) -> None:
        tree = self.tree(DELETED if self._was_deleted(copy) else EXPIRED)
        for path in self.agent.shared_files(copy):
            atomic.write(_made(_rebase(path, copy.root, tree)), lines.chunks(path))
        for path in files:
            target = _made(_rebase(path, copy.root, tree)) + lines.ZST
            atomic.remove(target + _TOLD)
            copying.pack(path, target)
        copying.remove(reversed(files), copy.root)

    def _was_deleted(self, copy: Source) -> bool:
        """Whether the original vanished before the agent could have expired it."""
        # Removing the original changed a link's ctime. For a copy, that was between it and now.
        changed = os.stat(copy.path).st_ctime
        removed = changed if copy.root == self.tree(LINKED) else time.time()
        days = self.agent.retention_days(self.root, changed)
        if days is None or self._lost_with_the_root(changed):
            return False
        days = max(days, self.agent.default_retention_days or 0)
        return removed - self.agent.idle_since(copy, Reading(copy).glance()) < days * _DAY

    def _lost_with_the_root(self, moment: float) -> bool:
        """Whether the whole root was missing since then, as seen or as what is left suggests."""
        outage = os.path.join(self.folder, "outage")
        if os.path.exists(outage) and os.path.getmtime(outage) >= moment:
            return True
        survivors = (path for path in self._root_files().values() if os.path.exists(path))
        if any(os.path.getmtime(path) < moment for path in survivors):
            return False
        lost = [
            c
            for c in self.copies(LINKED, COPIED)
            if not os.path.exists(self._original(c.path, c.root))
        ]
        if len(lost) >= _WIPED:
            self.note_outage()
        return len(lost) >= _WIPED

    def note_outage(self) -> None:
        """What has vanished by now went with the root, which says nothing of what is wanted."""
        with atomic.open_private(os.path.join(self.folder, "outage"), "wb") as file:
            os.utime(file.name)

    def copies(self, *states: str) -> list[Source]:
        trees = [tree for state in states if os.path.isdir(tree := self.tree(state))]
        shelves = [(tree, shelf) for tree in trees for shelf in self.agent.shelves(tree)]
        found = [copy for tree, shelf in shelves for copy in self.agent.sources(tree, shelf)]
        for copy in found:
            copy.archived = True
        return found

    def untold_deletions(self) -> list[Session]:
        """Those that the user has yet to hear of. Drops those that were told a week ago."""
        news = []
        for copy in self.copies(DELETED):
            with _lock():
                if not os.path.exists(copy.path):
                    continue
                replaced = os.path.exists(self._original(copy.path, copy.root))
                if os.path.exists(told := copy.path + _TOLD):
                    if time.time() - os.path.getmtime(told) > GRACE_DAYS * _DAY:
                        copying.remove(
                            [*self._files(copy), *copying.versions(copy.path), told], self.folder
                        )
                elif not replaced and (session := Reading(copy).glance()).listable:
                    news.append(session)
                else:
                    atomic.write(told, [])
        return news

    def restore(self, copy: Source) -> str:
        """Put a copy back as the newest of files, and return where. Nothing is overwritten."""
        with _lock():
            files = self._files(copy)
            target = self._original(copy.path, copy.root)
            if os.path.lexists(target):
                raise Failure(f"{target} is already there, and a restore never overwrites.")
            for path in (*self.agent.shared_files(copy), *files):
                original = self._original(path, copy.root)
                content = self.agent.renewed(path) if path == copy.path else lines.chunks(path)
                if not os.path.lexists(original):
                    atomic.write(_made(original), content, overwrite=False)
        return target

    def discard(self, copy: Source) -> None:
        with _lock():
            copying.remove([*self._files(copy), copy.path + _TOLD], self.folder)

    def erase(self, id: str, copies: Iterable[Source]) -> None:
        """Remove all of a session: these copies, their other versions, and stray side files."""
        for copy in copies:
            copying.remove(copying.versions(copy.path), self.folder)
            self.discard(copy)
        with _lock():
            inside = folders.files_under(self.folder)
            copying.remove(
                [path for path in inside if f"{os.sep}{id}{os.sep}" in path[len(self.folder) :]],
                self.folder,
            )


def mark_told(deleted: Session) -> None:
    with _lock():
        atomic.write(deleted.path + _TOLD, [])


def vaults() -> list[Vault]:
    found = []
    for name in folders.names(top()):
        agent = AGENTS.get(name.rpartition("-")[0])
        marker = os.path.join(top(), name, "root")
        root = os.fsdecode(lines.read_bytes(marker))[:-1] if os.access(marker, os.R_OK) else ""
        if agent and root:
            found.append(Vault(agent, root))
    return found


def vault_of(copy: Source | Session) -> Vault:
    return next(vault for vault in vaults() if vault.folder == os.path.dirname(copy.root))


def size() -> tuple[int, int]:
    """The bytes that only the archive holds, and those that it shares with originals."""
    stats = [os.lstat(path) for path in folders.files_under(top())]
    shared = sum(stat.st_size for stat in stats if stat.st_nlink > 1)
    return sum(stat.st_size for stat in stats) - shared, shared


def _rebase(path: str, old: str, new: str) -> str:
    return new + path[len(old) :]


def _made(path: str) -> str:
    folders.make_private(os.path.dirname(path))
    return path


def _raise(error: OSError) -> None:
    raise error
