"""Copies of sessions that outlive an agent's clean-up. `docs/files.md` describes the layout.

Each tree mirrors the agent's root, so the agent's own adapter reads it.
"""

from __future__ import annotations

import os
import time
from zlib import crc32

from sessionlog.agents import AGENTS
from sessionlog.agents.reading import Reading
from sessionlog.files import atomic, folders, lines
from sessionlog.model import Failure, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sessionlog.agents.base import Agent
    from sessionlog.model import Session

GRACE_DAYS = 7
_DAY = 86_400
STATES = LINKED, COPIED, EXPIRED, DELETED = "linked", "copied", "expired", "deleted"
_TOLD = ".told"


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
        agent = self.agent
        for path in (*agent.shared_files(source), *agent.side_files(source), source.path):
            try:
                self._keep_file(path)
            except FileNotFoundError:
                if os.path.lexists(path):
                    raise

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
                _update_copy(path, _made(copy))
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
            if moved_to := self._elsewhere_in_root(os.path.basename(copy.path)):
                self._follow(copy, moved_to)
                continue
            with _lock():
                if os.path.exists(copy.path):
                    self._put_away(copy)
        return bool(gone)

    def _elsewhere_in_root(self, name: str) -> str | None:
        if self._names_in_root is None:
            walk = os.walk(self.root, onerror=_raise)
            self._names_in_root = {n: os.path.join(at, n) for at, _, files in walk for n in files}
        return self._names_in_root.get(name)

    def _follow(self, copy: Source, moved_to: str) -> None:
        shelf = os.path.dirname(moved_to)
        if shelf in self.agent.shelves(self.root) and os.path.exists(moved_to):
            self.keep(Source(copy.agent, self.root, moved_to, copy.id, copy.parent))
            for path in self._files(copy):
                # A side file that stayed behind has no other copy.
                if path == copy.path or not os.path.exists(_rebase(path, copy.root, self.root)):
                    atomic.remove(path)

    def _files(self, copy: Source) -> list[str]:
        """The transcript comes last: while it is in a tree, so is the rest."""
        return [*self.agent.side_files(copy), copy.path]

    def _put_away(self, copy: Source) -> None:
        session = Reading(copy).glance()
        files = self._files(copy)
        if session.listable or session.parent:
            tree = self.tree(DELETED if self._was_deleted(copy, session) else EXPIRED)
            for path in self.agent.shared_files(copy):
                atomic.write(_made(_rebase(path, copy.root, tree)), lines.chunks(path))
            for path in files:
                target = _made(_rebase(path, copy.root, tree)) + lines.ZST
                atomic.write(target, _compressed(path))
                os.utime(target, (os.path.getmtime(path),) * 2)
        _remove(reversed(files), copy.root)

    def _was_deleted(self, copy: Source, session: Session) -> bool:
        """Whether the original vanished before the agent could have expired it."""
        # Removing the original changed the link's ctime. For a copy, it was no later than now.
        linked = copy.root == self.tree(LINKED)
        removed = os.stat(copy.path).st_ctime if linked else time.time()
        days = self.agent.retention_days(self.root, removed)
        if days is None:
            return False
        days = max(days, self.agent.default_retention_days or 0)
        return removed - self.agent.idle_since(copy, session) < days * _DAY

    def copies(self, *states: str) -> list[Source]:
        trees = [tree for state in states if os.path.isdir(tree := self.tree(state))]
        shelves = [(tree, shelf) for tree in trees for shelf in self.agent.shelves(tree)]
        found = [copy for tree, shelf in shelves for copy in self.agent.sources(tree, shelf)]
        for copy in found:
            copy.archived = True
        return found

    def tell_deletions(self) -> list[Session]:
        """The deletions that the user is about to hear of. Drops those told a week ago."""
        news = []
        for copy in self.copies(DELETED):
            with _lock():
                if not os.path.exists(copy.path):
                    continue
                if not os.path.exists(told := copy.path + _TOLD):
                    news.append(Reading(copy).glance())
                    atomic.write(told, [])
                elif time.time() - os.path.getmtime(told) > GRACE_DAYS * _DAY:
                    _remove([*self._files(copy), told], self.folder)
        return [session for session in news if session.listable]

    def restore(self, copy: Source) -> str:
        """Put a copy back as the newest of files, and return where. Nothing is overwritten."""
        with _lock():
            files = self._files(copy)
            target = lines.plain_name(_rebase(copy.path, copy.root, self.root))
            if os.path.lexists(target):
                raise Failure(f"{target} is already there, and a restore never overwrites.")
            for path in (*self.agent.shared_files(copy), *files):
                original = lines.plain_name(_rebase(path, copy.root, self.root))
                content = self.agent.renewed(path) if path == copy.path else lines.chunks(path)
                if not os.path.lexists(original):
                    atomic.write(_made(original), content, overwrite=False)
        return target

    def discard(self, copy: Source) -> None:
        with _lock():
            _remove([*self._files(copy), copy.path + _TOLD], self.folder)


def vaults() -> list[Vault]:
    found = []
    for name in folders.names(top()):
        agent = AGENTS.get(name.rpartition("-")[0])
        root = os.fsdecode(lines.read_bytes(os.path.join(top(), name, "root"))).removesuffix("\n")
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


def _remove(paths: Iterable[str], top: str) -> None:
    """Remove files, and the folders below `top` that this empties."""
    for path in paths:
        atomic.remove(path)
        while (
            (path := os.path.dirname(path)) != top and os.path.isdir(path) and not os.listdir(path)
        ):
            os.rmdir(path)


def _compressed(path: str) -> Iterator[bytes]:
    compressor = lines.zstd().ZstdCompressor()
    yield from map(compressor.compress, lines.chunks(path))
    yield compressor.flush()


def _update_copy(original: str, copy: str) -> None:
    """Add only what is new, so that a turn costs the same however long the transcript."""
    stat = os.stat(original)
    held = os.path.getsize(copy) if os.path.exists(copy) else 0
    if held == stat.st_size and held and os.stat(copy).st_mtime_ns == stat.st_mtime_ns:
        return
    if 0 < held < stat.st_size and lines.ends(original, held) == lines.ends(copy, held):
        with open(copy, "ab") as file:
            file.writelines(lines.chunks(original, held))
    else:
        atomic.write(copy, lines.chunks(original))
    os.utime(copy, ns=(stat.st_atime_ns, stat.st_mtime_ns))
