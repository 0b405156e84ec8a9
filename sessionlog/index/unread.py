"""What the parsers could make nothing of, so that a changed format shows."""

import marshal
import os
from collections import Counter
from dataclasses import dataclass, field

from sessionlog.index import refresher, schema
from sessionlog.index.index import Index
from sessionlog.model import Source
from sessionlog.sessions.library import Library
from sessionlog.sessions.stores import Store


@dataclass
class Unread:
    store: Store
    files: list[str]  # That gave no message at all.
    kinds: Counter[str] = field(default_factory=Counter)  # Of the records in the other files.


def survey(library: Library) -> list[Unread]:
    index = Index(library)
    return refresher.answer(index, lambda: [_in(index, store) for store in library.stores.live()])


def _in(index: Index, store: Store) -> Unread:
    agent, root = store.agent, store.root
    outdated = index.library.problems.attempt(agent.name, root, agent.layout.outdated, root)
    unread = Unread(store, outdated or [])
    query = """SELECT key, facts, unknown FROM sources JOIN shelves USING (shelf)
               WHERE root = ? AND unknown IS NOT NULL"""
    for key, facts, unknown in index.db.execute(query, (os.fsencode(root),)):
        part = facts and schema.session_from(facts)
        if part and (part.messages or part.worked):
            unread.kinds.update(marshal.loads(unknown))
        else:
            unread.files.append(Source.path_in(os.fsdecode(key)))
    return unread
