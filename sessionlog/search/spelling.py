"""Guessing which indexed words a mistyped one was meant to be."""

from sessionlog.index import analyse
from sessionlog.search.terms import Term

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterator

    from sessionlog.index.index import Index

_SHORTEST, _LONGEST = 3, 30
_TWO_SLIPS_FROM = 7  # Letters.
_MOST_GUESSES = 4
# For a word of so many letters, a guess that is in so many passages ends the guessing.
_UNMISTAKABLE, _ESTABLISHED = 6, 5


def corrected(index: Index, term: Term, boldly: bool) -> Term | None:
    """`boldly` also tries two slips, against the words of titles."""
    word, db = term.text, index.db
    if term.is_strict or term.literal or not _SHORTEST <= len(word) <= _LONGEST:
        return None
    if not word.isalpha():  # Another number is another thing.
        return None
    counts: dict[str, int] = {}
    for slips in _slips(word):
        wanted = sorted(guess for guess in slips - {word} if len(guess) >= _SHORTEST)
        query = f"SELECT term, doc FROM vocabulary WHERE term IN ({','.join('?' * len(wanted))})"
        counts.update(db.execute(query, wanted))
        if len(word) >= _UNMISTAKABLE and max(counts.values(), default=0) >= _ESTABLISHED:
            break
    guesses = sorted(counts, key=counts.__getitem__, reverse=True)
    if boldly and word.endswith("s") and len(word) > _SHORTEST + 1:  # "certs" for "certificates"
        stem = word[:-1]
        longer = "SELECT term FROM vocabulary WHERE term > ? AND term < ? LIMIT ?"
        guesses += [
            w for (w,) in db.execute(longer, (stem, f"{stem}{{", _MOST_GUESSES)) if w != word
        ]
    if len(guesses) > _MOST_GUESSES or (boldly and not guesses and len(word) >= _TWO_SLIPS_FROM):
        titled = index.remembered("title words", lambda: _title_words(db))
        guesses = sorted(guesses, key=lambda guess: guess not in titled) or _near(word, titled)
    if not guesses:
        return None
    return Term(term.typed, spellings=guesses[:_MOST_GUESSES])


def _slips(word: str) -> Iterator[set[str]]:
    """The words that are one slip away, in batches: each look-up takes a while."""
    letters = {*"abcdefghijklmnopqrstuvwxyz", *word}
    splits = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    yield {head + end for head, tail in splits for end in (tail[1:], tail[1::-1] + tail[2:])}
    for head, tail in [*splits[1:], splits[0]]:  # The first letter is seldom the wrong one.
        yield {head + letter + rest for letter in letters for rest in (tail, tail[1:])}


def _title_words(db: sqlite3.Connection) -> set[str]:
    query = "SELECT title FROM sessions WHERE title IS NOT NULL"
    return set(analyse.words(" ".join(text for (text,) in db.execute(query))))


def _near(word: str, known: set[str]) -> list[str]:
    from difflib import get_close_matches

    alike = [other for other in known if other != word and abs(len(other) - len(word)) <= 2]
    return get_close_matches(word, alike, cutoff=0.78)
