"""What `--grep` and `--regex` look for, and the cues by which a raw record betrays a hit."""

import re

from sessionlog.model import Failure
from sessionlog.search import terms

_TIME_LIMIT = 2.0  # Seconds that a pattern may spend on one message.
_LARGEST_REPEAT = 100_000
_SHORTEST_CUE = 2


def cue_of(literal: str) -> str:
    """The longest stretch that JSON writes as it is, and whose case is simple to ignore.

    Spaces end a stretch too, since a parser may have joined what the record keeps apart.
    """
    kept = (c if c.isascii() or (c.isalnum() and c.upper() == c.lower()) else " " for c in literal)
    runs = re.findall("[a-z0-9]+(?:[._-][a-z0-9]+)*|[^\0-\x7f]+", "".join(kept).lower())
    cue = max(runs, key=lambda run: len(run.encode()), default="")
    return cue if len(cue.encode()) >= _SHORTEST_CUE else ""


def spellings(cue: str) -> list[str]:
    """A cue as a lower-cased record can hold it."""
    if cue.isascii():
        return [cue]
    units = memoryview(cue.encode("utf-16")).cast("H")[1:]
    return [cue, "".join(f"\\u{unit:04x}" for unit in units)]


class Literal:
    def __init__(self, text: str) -> None:
        self._pattern = re.compile(re.escape(terms.checked(text)), re.IGNORECASE)
        self._cue = cue_of(text)
        self.cues = [self._cue] if self._cue else []

    def spans(self, text: str) -> list[tuple[int, int]]:
        if self._cue not in text.lower():  # Several times quicker than a failing pattern.
            return []
        return [found.span() for found in self._pattern.finditer(text)]


class Regex:
    def __init__(self, pattern: str) -> None:
        import regex

        repeats = 1
        for count in re.findall(r"\{(\d+)", terms.checked(pattern)):
            repeats *= max(1, int(count[:9]))
        if repeats > _LARGEST_REPEAT:  # They are unrolled in memory.
            raise Failure("bad pattern: its counted repeats are too large.")
        try:
            self._pattern = regex.compile(pattern, regex.IGNORECASE | regex.MULTILINE)
        except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
            raise Failure(f"bad pattern: {error}. --grep takes text as it is.") from None
        self.cues = _required(pattern)

    def spans(self, text: str) -> list[tuple[int, int]]:
        try:
            found = self._pattern.finditer(text, timeout=_TIME_LIMIT, concurrent=True)
            return [match.span() for match in found if match[0]]
        except TimeoutError, MemoryError:
            raise Failure("the pattern backtracks without end. Make it more specific.") from None


def _required(pattern: str) -> list[str]:
    """Cues, one of which every match holds. None where that is not plain to see."""
    if re.search(r"\\[xuUNpPLgKQ0-9]|\(\?[^:]|\(\*|\[\^?\]|\[[^\]]*\[|\{[^\d,]", pattern):
        return []
    bare = re.sub(r"(?s)\\.|\[(?:\\.|[^\]\\])*\]", ".", pattern)
    while (without_groups := re.sub(r"\([^()]*\)", ".", bare)) != bare:
        bare = without_groups
    certain = re.sub(r"(?s)[^|](?:[?*]|\{[^}]*\})+|\.", " ", bare)
    cues = [cue_of(branch) for branch in certain.split("|")]
    return cues if all(cues) else []
