"""Searching for someone who is shown masked text, and must not find a secret by guessing it.

The index holds the text unmasked, and masking every hit would take seconds. So a rare term is
checked in all its sessions, and a common one only in those that are about to be shown.
"""

from collections.abc import Collection, Hashable, Sequence

from sessionlog.index import schema
from sessionlog.index.index import Index
from sessionlog.search import grep
from sessionlog.search.filters import Filters
from sessionlog.search.postings import Postings, Scope
from sessionlog.search.terms import Term, Words
from sessionlog.text.masking import MASK, mask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.search.filters import Row

_RARE = 30  # Sessions.


class _OutsideSecrets(Words):
    """Finds nothing in a text that has the terms only within its secrets."""

    def spans(self, text: str) -> list[tuple[int, int]]:
        found = super().spans(text)
        return found if found and super().spans(mask(text).replace(MASK, "\n")) else []


class MaskedScope(Scope):
    """A session that has a term only within secrets does not have it."""

    def __init__(self, index: Index, chosen: Filters) -> None:
        super().__init__(index, chosen)
        self._postings: dict[Hashable, Postings] = {}
        self._checked: dict[Hashable, set[int]] = {}

    def postings(self, term: Term) -> Postings:
        key = term.typed, term.quoted, *term.others
        if key not in self._postings:
            self._postings[key], self._checked[key] = Postings(self, term), set()
            sessions = {passage >> schema.SESSION_SHIFT for passage in self._postings[key].passages}
            if len(sessions) <= _RARE:
                self._check(key, sessions)
        return self._postings[key]

    def marker(self, term: Term) -> Words:
        return _OutsideSecrets([term])

    def bears_out(self, row: Row, terms: Sequence[Term]) -> bool:
        return any(grep.finds_of(self, [row], term, None) for term in terms)

    def check(self, sessions: Collection[int]) -> int:
        """For each term so far. Returns how many hits it took away, which outdates a search."""
        return sum(self._check(key, sessions) for key in self._postings)

    def _check(self, key: Hashable, sessions: Collection[int]) -> int:
        postings, unchecked = self._postings[key], set(sessions) - self._checked[key]
        self._checked[key] |= unchecked
        secret = {session for session in unchecked if self._is_only_in_secrets(postings, session)}
        if secret:
            rest = [p for p in postings.passages if p >> schema.SESSION_SHIFT not in secret]
            self._postings[key] = Postings(self, postings.term, rest)
        return len(secret)

    def _is_only_in_secrets(self, postings: Postings, session: int) -> bool:
        passages = postings.in_session(session, schema.TITLE_FIELD)
        if not passages or schema.field_of(passages[0]) == schema.TITLE_FIELD:  # Titles are masked.
            return False
        marker = self.marker(postings.term)
        return not any(
            marker.spans(message)
            for passage in passages
            for message in self.index.passage(passage)[0].split(schema.SEPARATOR)
        )
