"""Putting a copy back in its agent's store, and erasing one for good."""

import os

from sessionlog.agents import AGENTS
from sessionlog.agents.reading import Reading
from sessionlog.archive import retiring, trash
from sessionlog.archive import vault as vaults
from sessionlog.model import Failure
from sessionlog.system import atomic, copying, folders, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from sessionlog.archive.vault import Vault
    from sessionlog.model import Key, Source


def fits(copy: Source) -> bool:
    """Whether the store's file is absent, or one of the two holds all of the other."""
    vault = vaults.vault_of(copy)
    target, supersedes = vault.original(copy.path, copy.root), vault.agent.layout.supersedes
    if not os.path.lexists(target):
        return True
    return supersedes(copy.path, target) or supersedes(target, copy.path)


def refusal(copy: Source) -> Failure:
    target = vaults.vault_of(copy).original(copy.path, copy.root)
    return Failure(
        f"{target} holds something that our copy lacks, and a restore never overwrites that.\n"
        f"Our copy is {copy.path}, which `zstd -d` unpacks."
    )


def put_back_side_files(source: Source) -> bool:
    """Those that have gone from a session that is still there. Whether there were any."""
    agent = AGENTS[source.agent]
    if not agent.expiry:
        return False
    vault = vaults.Vault(agent, source.root)
    with vaults.lock():
        copy = vault.copy_of(source, vault.saved)
        held = agent.layout.side_files(copy) if copy else []
        gone = [path for path in held if not os.path.lexists(vault.original(path, vault.saved))]
        for path in gone:
            atomic.write_with_folders(vault.original(path, vault.saved), lines.chunks(path))
    return bool(gone)


def put_back(copy: Source) -> Source:
    """As the newest of files. Only a file that the copy holds all of is replaced."""
    vault = vaults.vault_of(copy)
    source = vault.source_of(copy)
    with vaults.lock():
        if copy.root == vault.expired:
            retiring.finish_expiry(vault, source)
        if not fits(copy):
            raise refusal(copy)
        for path in vault.expiry.shared_files(copy):
            if not os.path.lexists(target := vault.original(path, copy.root)):
                atomic.write_with_folders(target, lines.chunks(path))
        files = vault.files(copy)
        complete = [_put_back_file(vault, copy, path) for path in files]
        if all(complete) and copy.root == vault.expired:
            copying.remove(files, copy.root)
        elif all(complete) and os.path.dirname(copy.root) == vault.trash:
            trash.discard(vault, copy.root)
    return source


def _put_back_file(vault: Vault, copy: Source, path: str) -> bool:
    """Whether the store now has all that matters of it."""
    target = vault.original(path, copy.root)
    if os.path.lexists(target):
        if vault.agent.layout.supersedes(target, path):
            return True
        if not vault.agent.layout.supersedes(path, target):
            return False
    atomic.write_with_folders(
        target, vault.expiry.renewed(path) if path == copy.path else lines.chunks(path)
    )
    return True


def erase(keys: Collection[Key]) -> None:
    """Remove every copy of these sessions, in the trash too."""
    trash.destroy(item for item in trash.items() if item.key in keys)
    for vault in vaults.vaults():
        if ids := {id for agent, id in keys if agent == vault.agent.name}:
            with vaults.lock():
                for tree in (vault.linked, vault.saved, vault.expired):
                    _erase_in(vault, tree, ids)


def _erase_in(vault: Vault, tree: str, ids: Collection[str]) -> None:
    copies = [copy for copy in vault.copies(tree) if _owner_of(copy) in ids]
    doomed = [path for copy in copies for path in vault.files(copy)]
    # A side file can have outlived the copy of its transcript.
    for shelf in vault.shelves(tree):
        for name in set(folders.names(shelf)).intersection(ids):
            doomed += folders.files_under(os.path.join(shelf, name))
    copying.remove(doomed, tree)


def _owner_of(copy: Source) -> str:
    try:
        return Reading(copy).owner_id()
    except OSError:
        return copy.id
