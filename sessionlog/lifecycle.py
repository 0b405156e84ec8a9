"""Restoring a session, hearing of its deletion, and forgetting it.

Each of these touches the archive, `session.txt` and the caches together.
"""

from __future__ import annotations

import os

from sessionlog import archive, glances
from sessionlog.folderlog import writer
from sessionlog.index import store
from sessionlog.model import Failure, Session, Source
from sessionlog.scanner import Scanner


def restore(scanner: Scanner, session: Session) -> Session:
    """Put an archived session back in the agent's store, with any sub-agents that lay beside it."""
    vault, shelf = archive.vault_of(session), os.path.dirname(session.path)
    beside = [child for child in scanner.family(session) if os.path.dirname(child.path) == shelf]
    for copy in (*beside, session.source()):
        source = Source(copy.agent, vault.root, vault.restore(copy), copy.id, copy.parent)
        if copy.root in map(vault.tree, (archive.EXPIRED, archive.DELETED)):
            vault.discard(copy)
        scanner.keep(vault, [source])
    if not (restored := scanner.sessions([source])):
        raise Failure(f"{source.path} was restored, but cannot be read.")
    writer.log(scanner, restored[0], create=False)
    return restored[0]


def take_note_of_deletion(scanner: Scanner, deleted: Session, told: bool) -> None:
    """Its line goes at once. Its copy's last week starts once the user has been told."""
    writer.unlog(scanner, deleted.key)
    if told:
        archive.mark_told(deleted)


def forget(scanner: Scanner, session: Session) -> None:
    def is_part(copy: Source) -> bool:
        known = None if copy.id and copy.parent is not None else scanner.identify(copy)
        return session.id in ((known.id, known.parent) if known else (copy.id,))

    scanner.ledger.forget(session.key)  # First, so that a hook at this moment adds nothing back.
    for vault in archive.vaults():
        if vault.agent.name == session.agent:
            vault.erase(session.id, list(filter(is_part, vault.copies(*archive.STATES))))
    writer.unlog(scanner, session.key)
    if session.cwd and os.path.isdir(session.cwd):
        writer.write(scanner, os.path.realpath(session.cwd), [], [session.key])
    # SQLite keeps deleted words in a file's bytes, so the caches go whole and are rebuilt.
    store.delete()
    glances.delete()
