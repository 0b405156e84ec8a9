"""Where the copies from one root lie. Each tree mirrors the root, so its adapter reads it."""

import os
from zlib import crc32

from sessionlog.agents import AGENTS
from sessionlog.model import Source
from sessionlog.system import atomic, folders, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.agents.base import Agent
    from sessionlog.model import Session


def top() -> str:
    return folders.data("archive", "v1")


def lock() -> atomic.Lock:
    """Held for any change to the archive."""
    return atomic.Lock(folders.data("archive", "lock"))


class Vault:
    def __init__(self, agent: Agent, root: str) -> None:
        assert agent.expiry, "only an agent that expires sessions has a vault"
        self.agent = agent
        self.expiry = agent.expiry
        self.root = root
        self.folder = os.path.join(top(), f"{agent.name}-{crc32(os.fsencode(root)):08x}")
        self.linked = os.path.join(self.folder, "linked")
        self.saved = os.path.join(self.folder, "saved")
        self.expired = os.path.join(self.folder, "expired")
        self.trash = os.path.join(self.folder, "trash")
        self._backlog = os.path.join(self.folder, "backlog")

    def create(self) -> None:
        marker = os.path.join(self.folder, "root")
        if not os.path.exists(marker):
            atomic.write_with_folders(marker, [os.fsencode(self.root) + b"\n"])

    @property
    def has_backlog(self) -> bool:
        """Whether a run had no time for some file, which no later change need point to."""
        return os.path.exists(self._backlog)

    def note_backlog(self, has_one: bool) -> None:
        if not has_one:
            atomic.remove(self._backlog)
        elif not self.has_backlog:
            self.create()
            atomic.open_private(self._backlog, "wb").close()

    def link_of(self, original: str) -> str:
        return folders.rebased(original, self.root, self.linked)

    def packed(self, original: str, tree: str) -> str:
        """Where a file of the root lies in one of the compressed trees."""
        return folders.rebased(original, self.root, tree) + lines.ZST

    def original(self, path: str, tree: str) -> str:
        return lines.plain_name(folders.rebased(path, tree, self.root))

    def copy_of(self, source: Source, tree: str) -> Source | None:
        path = self.link_of(source.path) if tree == self.linked else self.packed(source.path, tree)
        if not os.path.exists(path):
            return None
        return Source(source.agent, tree, path, source.id, source.parent, archived=True)

    def source_of(self, copy: Source) -> Source:
        """What a copy is a copy of, whether or not that still exists."""
        path = self.original(copy.path, copy.root)
        return Source(copy.agent, self.root, path, copy.id, copy.parent)

    def files(self, source: Source) -> list[str]:
        """Of a session or a copy. The transcript comes last, so it is the last to move or go."""
        return [*self.agent.layout.side_files(source), source.path]

    def shelves(self, tree: str) -> list[str]:
        return self.agent.layout.shelves(tree) if os.path.isdir(tree) else []

    def held_shelves(self) -> set[str]:
        """The root's shelves that we hold copies from, whether or not they still exist."""
        return {
            folders.rebased(shelf, tree, self.root)
            for tree in (self.linked, self.saved)
            for shelf in self.shelves(tree)
        }

    def copies(self, tree: str) -> list[Source]:
        found = [
            copy for shelf in self.shelves(tree) for copy in self.agent.layout.sources(tree, shelf)
        ]
        for copy in found:
            copy.archived = True
        return found

    def is_out_of_reach(self) -> bool:
        """Whether the root is absent for a reason that says nothing of its sessions.

        `claude purge --all` removes the root, and leaves the rest of the agent's folder. A disk
        that is not mounted leaves a dangling link, an empty folder or nothing.
        """
        if os.path.exists(self.root):
            return False
        home = self.agent.home.of(self.root)
        return os.path.islink(self.root) or not (home and folders.names(home))


def _root_in(folder: str) -> str:
    """The root that a vault's folder holds copies of; empty where that cannot be read."""
    marker = os.path.join(folder, "root")
    return os.fsdecode(lines.read_bytes(marker))[:-1] if os.access(marker, os.R_OK) else ""


def vaults() -> list[Vault]:
    found = []
    for name in folders.names(top()):
        agent = AGENTS.get(name.rpartition("-")[0])
        if agent and agent.expiry and (root := _root_in(os.path.join(top(), name))):
            found.append(Vault(agent, root))
    return found


def outdated() -> list[Vault]:
    """Those that 0.1 wrote, each of which has a file `inode`."""
    return [vault for vault in vaults() if os.path.exists(os.path.join(vault.folder, "inode"))]


def vault_of(copy: Source | Session) -> Vault:
    return next(vault for vault in vaults() if folders.within(copy.root, vault.folder))


def size() -> int:
    """The bytes that the archive takes. A link to a file that the agent still has takes none."""
    stats = map(os.lstat, folders.files_under(top()))
    return sum(stat.st_size for stat in stats if stat.st_nlink == 1)
