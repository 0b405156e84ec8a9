"""Putting a copy back in its agent's store, and erasing one for good."""

from __future__ import annotations

import os

from sessionlog.agents.reading import Reading
from sessionlog.archive import trash
from sessionlog.archive import vault as vaults
from sessionlog.model import Failure
from sessionlog.system import atomic, copying, folders, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from sessionlog.archive.vault import Vault
    from sessionlog.model import Key, Source


def fits(copy: Source) -> bool:
    """Whether the store's file is absent, or one of the two holds all of the other."""
    target = vaults.vault_of(copy).original(copy.path, copy.root)
    if not os.path.lexists(target):
        return True
    return copying.starts_with(copy.path, target) or copying.starts_with(target, copy.path)


def put_back(copy: Source) -> Source:
    """As the newest of files. Only a file that the copy holds all of is replaced."""
    vault = vaults.vault_of(copy)
    source = vault.source_of(copy)
    with vaults.lock():
        if not fits(copy):
            raise Failure(
                f"{source.path} holds something that our copy lacks, and a restore never "
                f"overwrites that.\nOur copy is {copy.path}, which `zstd -d` unpacks."
            )
        for path in vault.agent.shared_files(copy):
            if not os.path.lexists(target := vault.original(path, copy.root)):
                _write(target, lines.chunks(path))
        files = vault.files(copy)
        complete = [_put_back_file(vault, copy, path) for path in files]
        if all(complete) and copy.root == vault.expired:
            copying.remove(files, copy.root)
        elif all(complete) and os.path.dirname(copy.root) == vault.trash:
            copying.remove_tree(copy.root)
    return source


def _put_back_file(vault: Vault, copy: Source, path: str) -> bool:
    """Whether the store now has all that matters of it."""
    target = vault.original(path, copy.root)
    if os.path.lexists(target):
        if copying.starts_with(target, path):
            return True
        if not copying.starts_with(path, target):
            return target.endswith(".json")  # A side document that the agent has written anew.
    _write(target, vault.agent.renewed(path) if path == copy.path else lines.chunks(path))
    return True


def _write(target: str, content: Iterable[bytes]) -> None:
    folders.make_private(os.path.dirname(target))
    atomic.write(target, content)


def erase(keys: Collection[Key]) -> None:
    """Remove every copy of these sessions, in the trash too."""
    trash.destroy(item for item in trash.items() if item.key in keys)
    for vault in vaults.vaults():
        if ids := {id for agent, id in keys if agent == vault.agent.name}:
            with vaults.lock():
                for tree in (vault.linked, vault.saved, vault.expired):
                    _erase_in(vault, tree, ids)


def _erase_in(vault: Vault, tree: str, ids: Collection[str]) -> None:
    # Gemini's old document lies beside its log, under the same stem.
    stems = {_stem(copy.path) for copy in vault.copies(tree) if _owner_of(copy) in ids}
    doomed = [
        path
        for path in folders.files_under(tree)
        # Side files lie in a folder named after their session, wherever its transcript has gone.
        if _stem(path) in stems or any(name in ids for name in path[len(tree) :].split(os.sep))
    ]
    copying.remove(doomed, tree)


def _stem(path: str) -> str:
    return os.path.splitext(lines.plain_name(path))[0]


def _owner_of(copy: Source) -> str:
    try:
        return Reading(copy).owner_id()
    except OSError:
        return copy.id
