"""A query's terms: what each asks of the index, and where it stands in a text."""

import os
from functools import cached_property

from sessionlog.agents.ids import SHORTEST_ID
from sessionlog.index import analyse
from sessionlog.model import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Protocol

    class Marker(Protocol):
        """Anything that finds hits in a text."""

        def spans(self, text: str) -> list[tuple[int, int]]: ...


MAX_LENGTH = 2000
_MAX_TERMS = 32
_SHORTEST_PREFIX = 3
SHORTEST_HASH = 7
# A query of so many words may be typed as a sentence, in which these say nothing of the session.
SENTENCE_FROM = 4
_FILLER_TEXT = """a about after all also an and any are as at be been but by can could did do does
for from had has have how i if in into is it its me my now of on or our session should so than that
the their them then there these they this those to too us was we were what when where whether which
while who why will with would you your"""
_FILLER = frozenset(_FILLER_TEXT.split())
_SENTENCE_MARKS = "\"',;:?!."
_CONTRACTIONS = ("s", "t", "d", "m", "ll", "re", "ve")
_ENDINGS = ("s", "es", "d", "ed", "ing")
_HEX = "0123456789abcdef"


class Term:
    """A word, which also matches longer words and other forms; or a literal, which does not."""

    def __init__(self, text: str, quoted: bool = False, spellings: Sequence[str] = ()) -> None:
        self.typed = text
        self.text = analyse.fold(text)
        self.quoted = quoted
        self.words = analyse.words(text)
        self.literal = self.words != [self.text]
        self.whole = quoted or (len(self.text) < _SHORTEST_PREFIX and self.text.isascii())
        self.spellings = spellings  # What it is taken for, the likeliest first.
        self.others = self._other_forms()

    def _other_forms(self) -> list[str]:
        if self.spellings:
            likeliest = self.spellings[0]
            longer = [likeliest + ending for ending in _ENDINGS]
            return list(dict.fromkeys([*self.spellings, *longer, *analyse.forms(likeliest)]))
        if self.is_hash:  # git prints as much of one as it sees fit.
            return [self.text[:end] for end in range(SHORTEST_HASH, len(self.text))]
        return [] if self.quoted or self.literal else analyse.forms(self.text)

    @cached_property
    def _needles(self) -> dict[str, list[str]]:
        """The forms by their common start, for which one pass through a text is enough."""
        alike: dict[str, list[str]] = {}
        for form in (self.text, *self.others):
            alike.setdefault(form[:_SHORTEST_PREFIX], []).append(form)
        return {os.path.commonprefix(forms): forms for forms in alike.values()}  # noqa: RUF071

    @property
    def is_id(self) -> bool:
        text = self.text.replace("-", "")
        is_mixed = not (text.isalpha() or text.isdigit())
        return len(text) >= SHORTEST_ID and is_mixed and not text.strip(_HEX)

    @property
    def is_hash(self) -> bool:
        is_hex = SHORTEST_HASH <= len(self.text) <= 64 and not self.text.strip(_HEX)
        return is_hex and not (self.quoted or self.text.isdigit())

    @property
    def is_strict(self) -> bool:
        """Whether it is quoted, punctuated or an id, and so meant to the letter."""
        return self.quoted or self.is_id or not all(map(analyse.is_word_part, self.text))

    @property
    def is_code(self) -> bool:
        """Whether it looks more like what a tool prints than like what a person says."""
        is_plain = self.typed.isalpha() and self.typed[1:] == self.typed[1:].lower()
        return self.is_strict or not (is_plain and self.typed.isascii())

    def expression(self, completions: Callable[[str], list[str]]) -> str:
        """For FTS5. For a literal it finds too much, since the index holds no positions."""
        *before, last = self.words
        is_prefix = not last.isascii() or (not self.whole and len(last) >= _SHORTEST_PREFIX)
        endings = completions(last) if is_prefix else [f'"{last}"']
        either = " OR ".join([*endings, *(f'"{word}"' for word in self.others)])
        return " AND ".join([*(f'"{word}"' for word in before), f"({either})"])

    def found_in(self, text: str, folded: str) -> list[tuple[int, int]]:
        spans = []
        for needle, forms in self._needles.items():
            at = folded.find(needle)
            while at >= 0:
                if _is_edge(text, at):
                    for form in forms:
                        end = at + len(form)
                        may_go_on = form is self.text and not self.whole
                        if folded.startswith(form, at) and (may_go_on or _is_edge(text, end)):
                            spans.append((at, end))
                            break
                at = folded.find(needle, at + 1)
        return sorted(spans) if len(self._needles) > 1 else spans


def _is_edge(text: str, at: int) -> bool:
    if at == 0 or at == len(text):
        return True
    before, after = text[at - 1], text[at]
    if before == " " or after == " ":
        return True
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
    typed: list[tuple[str, bool]] = []
    for nth, piece in enumerate(pieces):
        if nth % 2 == 1:
            typed.append((" ".join(piece.split()), True))
        else:
            typed += [(_bare(word), False) for word in piece.split()]
    if len(typed) >= SENTENCE_FROM:
        typed = _without_filler(typed) or typed
    terms = {analyse.fold(text): Term(text, quoted) for text, quoted in typed if text}
    if len(terms) > _MAX_TERMS:
        raise Failure(f"a query can have at most {_MAX_TERMS} words. Put a long one in quotes.")
    return list(terms.values())


def _bare(word: str) -> str:
    return word.rstrip(_SENTENCE_MARKS).lstrip("\"'") or word


def _without_filler(typed: list[tuple[str, bool]]) -> list[tuple[str, bool]]:
    """In a sentence, brackets around a word and hyphens and apostrophes in it are only spelling."""
    kept = []
    for text, quoted in typed:
        if quoted:
            kept.append((text, True))
            continue
        text = _unwrapped(text)
        word, _, ending = text.replace("’", "'").rpartition("'")
        if word.isalpha() and ending in _CONTRACTIONS:
            text = "" if ending == "t" else word
        parts = text.split("-")
        words = parts if all(part.isalpha() and len(part) > 1 for part in parts) else [text]
        kept += [(word, False) for word in words if word and word.lower() not in _FILLER]
    return kept


def _unwrapped(word: str) -> str:
    inner = word.lstrip("(`*").rstrip("`*")
    if "(" not in inner:
        inner = inner.rstrip(")")
    return "" if inner in ("/", "-", "&", "+", "–", "—") else inner
