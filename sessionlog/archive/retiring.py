"""Moving a session's copies to `expired/` or the trash. The caller holds the archive's lock."""

import os

from sessionlog.agents.reading import Reading
from sessionlog.archive import policy, trash
from sessionlog.archive.snapshot import Snapshot
from sessionlog.model import Session
from sessionlog.system import atomic, copying, folders, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.archive.vault import Vault
    from sessionlog.model import Source


def retire(vault: Vault, source: Source, may_have_expired: bool) -> None:
    """Put away all that we hold of a session whose original has gone, or was replaced."""
    removed = policy.removed_between(vault, source)
    link = vault.copy_of(source, vault.linked)
    if link:
        save_links(vault, link)
    if copy := vault.copy_of(source, vault.saved):
        if may_have_expired and policy.expired_on_time(vault, copy, removed):
            _to_expired(vault, copy)
        else:
            to_trash(vault, copy)
    if link:
        copying.remove(reversed(vault.files(link)), vault.linked)


def expire_unread(vault: Vault, source: Source) -> bool:
    """The quick way, for snapshots that are as long as their links. Whether it could be taken.

    Thousands of sessions can expire in one go. So the links stay, until `finish_expiry` has
    had time to compare them.
    """
    link, copy = vault.copy_of(source, vault.linked), vault.copy_of(source, vault.saved)
    if not (link and copy) or vault.copy_of(source, vault.expired):
        return False
    for path in vault.files(link):
        snapshot = Snapshot(vault.packed(vault.original(path, link.root), vault.saved))
        stat = os.stat(path)
        if (snapshot.length, snapshot.inode) != (stat.st_size, stat.st_ino):
            return False
    if not policy.expired_on_time(vault, link, policy.removed_between(vault, source)):
        return False
    transcript = os.stat(link.path)
    os.utime(copy.path, ns=(transcript.st_atime_ns, transcript.st_mtime_ns))
    move(vault, copy, vault.expired)
    return True


def finish_expiry(vault: Vault, source: Source) -> None:
    """Where the copy that `expire_unread` moved is not whole, it is made again from the links."""
    is_pending = vault.copy_of(source, vault.linked) and not vault.copy_of(source, vault.saved)
    if is_pending and not os.path.lexists(source.path) and not drop_spare_links(vault, source):
        retire(vault, source, may_have_expired=True)


def drop_spare_links(vault: Vault, source: Source) -> bool:
    """Those of an expired session whose copy holds all of them. Whether it does."""
    link = vault.copy_of(source, vault.linked)
    if not link or vault.copy_of(source, vault.saved):
        return False
    if os.path.lexists(source.path) and os.path.samefile(source.path, link.path):
        return False
    links = vault.files(link)
    for path in links:
        kept = vault.packed(vault.original(path, link.root), vault.expired)
        if not (os.path.exists(kept) and copying.starts_with(kept, path)):
            return False
    copying.remove(reversed(links), vault.linked)
    return True


def save_links(vault: Vault, link: Source) -> None:
    """Links have what was written after the last snapshot, and any damage that was done since."""
    source = vault.source_of(link)
    saved = {p: vault.packed(vault.original(p, link.root), vault.saved) for p in vault.files(link)}
    # Each is unpacked to compare it, since it is about to be the only copy.
    held = [path for path in saved if Snapshot(saved[path]).length]
    differing = [path for path in held if not copying.starts_with(path, saved[path])]
    if not all(vault.agent.layout.supersedes(path, saved[path]) for path in differing):
        trash_saved(vault, source)
    copy_shared_files(vault, link, vault.saved)
    for path, target in saved.items():
        if path in differing:
            atomic.remove(target)
        if (snapshot := Snapshot(target)).extend(path, float("inf")):
            snapshot.flush_to_disk()


def described(copy: Source) -> Session:
    """A copy that cannot be read is put away like any other."""
    try:
        return Reading(copy).beginning()
    except OSError:
        return Session(agent=copy.agent, id=copy.id)


def trash_saved(vault: Vault, source: Source) -> None:
    if copy := vault.copy_of(source, vault.saved):
        to_trash(vault, copy)


def to_trash(vault: Vault, copy: Source) -> None:
    move(vault, copy, trash.new_tree(vault, described(copy)))
    trash.finish(vault)


def _to_expired(vault: Vault, copy: Source) -> None:
    """Of two expired versions, the longer stays listed."""
    earlier = vault.copy_of(vault.source_of(copy), vault.expired)
    if earlier and not copying.starts_with(copy.path, earlier.path):
        if _length(copy) < _length(earlier):
            to_trash(vault, copy)
            return
        to_trash(vault, earlier)
    move(vault, copy, vault.expired)


def _length(copy: Source) -> int:
    try:
        return copying.length(copy.path)
    except OSError:  # It is damaged.
        return 0


def move(vault: Vault, copy: Source, tree: str) -> None:
    copy_shared_files(vault, copy, tree)
    files = vault.files(copy)
    for path in files:
        copying.move(path, folders.rebased(path, copy.root, tree))
    copying.remove(files, copy.root)


def copy_shared_files(vault: Vault, source: Source, tree: str) -> None:
    for path in vault.expiry.shared_files(source):
        target = folders.rebased(path, source.root, tree)
        if lines.read_bytes(target) != (content := lines.read_bytes(path)):
            atomic.write_with_folders(target, [content])
