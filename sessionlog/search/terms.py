"""A query's terms: what each asks of the index, and where it stands in a text."""

from __future__ import annotations

from sessionlog.index import analyse
from sessionlog.model import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Protocol

    class Marker(Protocol):
        """Anything that finds hits in a text."""

        def spans(self, text: str) -> list[tuple[int, int]]: ...


MAX_LENGTH = 2000
_MAX_TERMS = 32
_SHORTEST_PREFIX = 3
# A query of so many words may be typed as a sentence, in which these say nothing of the session.
_SENTENCE_FROM = 4
_FILLER_TEXT = """a about an and did do does for from how i in is it me my of on or our session that
the this to was we were what when where which why with"""
_FILLER = frozenset(_FILLER_TEXT.split())
_SENTENCE_MARKS = "\"',;:?!."


class Term:
    """A word, which also matches longer words and other forms; or a literal, which does not."""

    def __init__(self, text: str, quoted: bool = False, spellings: Sequence[str] = ()) -> None:
        self.typed = text
        self.text = analyse.fold(text)
        self.quoted = quoted
        self.words = analyse.words(text)
        self.literal = self.words != [self.text]
        self.whole = quoted or (len(self.text) < _SHORTEST_PREFIX and self.text.isascii())
        self.others = list(spellings) or (
            [] if quoted or self.literal else analyse.forms(self.text)
        )

    def expression(self, completions: Callable[[str], list[str]]) -> str:
        """For FTS5. For a literal it finds too much, since the index holds no positions."""
        *before, last = self.words
        is_prefix = not last.isascii() or (not self.whole and len(last) >= _SHORTEST_PREFIX)
        endings = completions(last) if is_prefix else [f'"{last}"']
        either = " OR ".join([*endings, *(f'"{word}"' for word in self.others)])
        return " AND ".join([*(f'"{word}"' for word in before), f"({either})"])

    def found_in(self, text: str, folded: str, start: int = 0) -> Iterator[tuple[int, int]]:
        for needle in (self.text, *self.others):
            whole = self.whole or needle is not self.text
            at = folded.find(needle, start)
            while at >= 0:
                end = at + len(needle)
                if _is_edge(text, at) and (not whole or _is_edge(text, end)):
                    yield at, end
                at = folded.find(needle, at + 1)

    def weight_in(self, text: str) -> float:
        """How often it occurs. The mere start of a longer word counts for less."""
        spans = self.found_in(text, analyse.fold(text))
        return sum(1 if _is_edge(text, end) else 0.4 for _, end in spans)


def _is_edge(text: str, at: int) -> bool:
    if at == 0 or at == len(text):
        return True
    before, after = text[at - 1], text[at]
    hump = after.isupper() and not before.isupper()
    return hump or not (analyse.is_letter(before) and analyse.is_letter(after))


class Words:
    """Marks any of some terms."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms

    def spans(self, text: str) -> list[tuple[int, int]]:
        folded = analyse.fold(text)
        return sorted(span for term in self.terms for span in term.found_in(text, folded))


def checked(query: str) -> str:
    if len(query) > MAX_LENGTH:
        raise Failure(f"a query can have at most {MAX_LENGTH:,} characters.")
    return query.encode(errors="replace").decode()


def parse(query: str) -> list[Term]:
    pieces = analyse.composed(checked(query)).replace("\0", " ").split('"')
    if len(pieces) % 2 == 0:  # The last quote closes nothing, so it is only punctuation.
        pieces[-2:] = [f'{pieces[-2]}"{pieces[-1]}']
    terms = {}
    for nth, piece in enumerate(pieces):
        quoted = nth % 2 == 1
        texts = [" ".join(piece.split())] if quoted else piece.split()
        for text in texts:
            bare = text if quoted else text.rstrip(_SENTENCE_MARKS).lstrip("\"'") or text
            if bare:
                terms[analyse.fold(bare)] = Term(bare, quoted)
    meaningful = {text: term for text, term in terms.items() if term.quoted or text not in _FILLER}
    terms = meaningful if meaningful and len(terms) >= _SENTENCE_FROM else terms
    if len(terms) > _MAX_TERMS:
        raise Failure(f"a query can have at most {_MAX_TERMS} words. Put a long one in quotes.")
    return list(terms.values())
