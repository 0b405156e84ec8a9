"""A quick look at the newest transcripts, before a word is taken for a mistake.

A word that a person copies from a tool's output is most often one that they have just seen.
"""

import os
from contextlib import suppress

from sessionlog.agents import AGENTS
from sessionlog.model import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.search.postings import Scope
    from sessionlog.search.terms import Term

_MOST_SESSIONS, _MOST_BYTES = 50, 1_000_000


def holds(scope: Scope, terms: Sequence[Term]) -> bool:
    """Whether the raw records have any of the terms, as a word of its own."""
    words = [term.text.encode() for term in terms]
    query = "SELECT agent, key FROM sessions JOIN sources USING (source) WHERE sessions.session = ?"
    left = _MOST_BYTES if words else 0
    for row in scope.rows[:_MOST_SESSIONS]:
        if left <= 0:
            break
        for agent, key in scope.index.db.execute(query, row[:1]):
            path = Source.path_in(os.fsdecode(key))
            if AGENTS[agent].layout.is_log(path):
                raw = _end_of(path, left).lower()
                left -= len(raw)
                if any(_has_word(raw, word) for word in words) and scope.bears_out(row, terms):
                    return True
    return False


def _end_of(path: str, length: int) -> bytes:
    with suppress(OSError), open(path, "rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - length))
        return file.read(length)
    return b""


def _has_word(raw: bytes, word: bytes) -> bool:
    at = raw.find(word)
    while at >= 0:
        before, after = raw[at - 2 : at], raw[at + len(word) : at + len(word) + 1]
        if not after.isalpha() and (before[:1] == b"\\" or not before[1:].isalpha()):
            return True
        at = raw.find(word, at + 1)
    return False
