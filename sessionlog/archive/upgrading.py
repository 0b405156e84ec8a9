"""Bringing an archive up to date with this release, and with a home that has moved."""

import os

from sessionlog.archive import retiring, trash
from sessionlog.archive import vault as vaults
from sessionlog.archive.vault import Vault
from sessionlog.model import Session, Source
from sessionlog.system import atomic, copying, folders, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection


def upgrade(vault: Vault) -> None:
    """The caller holds the lock. Each step can be killed and repeated."""
    copied, deleted = (os.path.join(vault.folder, name) for name in ("copied", "deleted"))
    for path in folders.files_under(copied):  # A plain copy serves as a link that no longer is one.
        link = folders.rebased(path, copied, vault.linked)
        if not os.path.exists(link) or os.path.getsize(link) <= os.path.getsize(path):
            copying.move(path, link)
    copying.remove_tree(copied)
    for tree in (vault.expired, deleted):
        _trash_numbered_versions(vault, tree)
    for copy in vault.copies(deleted):
        retiring.to_trash(vault, copy)
    for path in folders.files_under(deleted):
        if path.endswith(".told"):
            os.unlink(path)
    if any(path.endswith(lines.ZST) for path in folders.files_under(deleted)):
        copying.move(deleted, trash.new_tree(vault, Session()))  # What no transcript claims.
        trash.finish(vault)
    copying.remove_tree(deleted)
    for name in ("outage", "inode"):
        atomic.remove(os.path.join(vault.folder, name))


def _trash_numbered_versions(vault: Vault, tree: str) -> None:
    """A second version of `NAME.zst` was `NAME.<nanoseconds>.zst`, which nothing listed."""
    for path in folders.files_under(tree):
        name, _, number = lines.plain_name(path).rpartition(".")
        if number.isdecimal() and len(number) == 19:
            shelf, file = os.path.split(name + lines.ZST)
            if copy := vault.agent.layout.source(tree, shelf, file):
                session = retiring.described(Source(copy.agent, tree, path, copy.id, copy.parent))
                target = trash.new_tree(vault, session)
                retiring.copy_shared_files(vault, copy, target)
                copying.move(path, folders.rebased(copy.path, tree, target))
                trash.finish(vault)


def is_of_no_store(vault: Vault, known_roots: Collection[str]) -> bool:
    """0.1 took the folder of any program that ran Claude Code's hooks for a store.

    Such a vault has nothing but links to files that are still there, and none is a session.
    """
    if vault.root in known_roots or vault.agent.home.of(vault.root):
        return False
    notes = {os.path.join(vault.folder, name) for name in ("root", "inode", "outage")}
    held = set(folders.files_under(vault.folder)) - notes
    all_linked = all(os.stat(path).st_nlink > 1 for path in held)
    return all_linked and not any(
        retiring.described(c).messages for c in vault.copies(vault.linked)
    )


def former_home(old: Collection[Vault], known_roots: Collection[str]) -> str | None:
    """0.1 noted no home. It did note every store but the default ones, so those tell."""
    in_use = {vault.root for vault in old}
    for vault in old:
        default = vault.agent.home.default_root()
        below_home = default.removeprefix(os.path.normpath(folders.home()))
        is_unexplained = vault.root != default and vault.root not in known_roots
        is_abandoned = default not in in_use or not os.path.exists(vault.root)
        if is_unexplained and is_abandoned and vault.root.endswith(below_home):
            return vault.root.removesuffix(below_home)
    return None


def follow_home(followed: Callable[[str], str]) -> None:
    """The caller holds the lock."""
    for vault in vaults.vaults():
        moved = Vault(vault.agent, followed(vault.root))
        if moved.root != vault.root:
            moved.create()
            _merge(vault, moved)


def _merge(old: Vault, new: Vault) -> None:
    """The new vault is empty unless 0.1 ran in the new home. A copy of its own then stays."""
    for name in folders.names(old.trash):
        copying.move(os.path.join(old.trash, name), os.path.join(new.trash, name))
    for tree in (old.linked, old.saved, old.expired):
        target = folders.rebased(tree, old.folder, new.folder)
        if os.path.isdir(tree) and not os.path.exists(target):
            copying.move(tree, target)
    for link in old.copies(old.linked):
        retiring.save_links(old, link)
    for tree, target in ((old.saved, new.saved), (old.expired, new.expired)):
        for copy in old.copies(tree):
            if os.path.exists(folders.rebased(copy.path, tree, target)):
                retiring.to_trash(new, copy)
            else:
                retiring.move(new, copy, target)
    copying.remove_tree(old.folder)
