"""Filters that are typed into a query, such as `agent:codex` and `in:"my shop"`."""

from sessionlog.search import filters, moments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.search.filters import Filters

KEYS = ("agent", "in", "branch", "file", "since", "until", "is")


class Typed:
    """A query's `text` without its filters, and `filters` with them.

    A filter with a wrong value is left out, and adds to the `complaints`. In a `literal` text,
    which is looked for as it is, only filters at its start or its end count.
    """

    def __init__(self, query: str, given: Filters, literal: bool = False) -> None:
        self.filters = given.copy()
        self.complaints: list[str] = []
        self._agents: list[str] = []  # Like any typed filter, they replace the given ones.
        words = list(_words(query))
        at = [nth for nth, word in enumerate(words) if _key_and_value(word)]
        if literal:
            others = [nth for nth, word in enumerate(words) if word and nth not in at]
            at = [nth for nth in at if others and not others[0] < nth < others[-1]]
        for nth in at:
            try:
                self._add(*_key_and_value(words[nth]))
            except ValueError as error:
                self.complaints.append(f"{words[nth].partition(':')[0]}: {error}")
        self.text = " ".join([word for nth, word in enumerate(words) if nth not in at])
        if at:
            self.text = self.text.strip()

    def _add(self, key: str, value: str) -> None:
        chosen = self.filters
        if key == "agent":
            self._agents += filters.agents_named(value)
            chosen.agents = self._agents
        elif key == "in":
            chosen.project = value
        elif key == "branch":
            chosen.branch = value
        elif key == "file":
            chosen.file = value
        elif key == "since":
            chosen.since = _to_the_minute(moments.moment(value))
        elif key == "until":
            chosen.until = _to_the_minute(moments.end_of(value))
        elif value.lower() in filters.STATES:
            chosen.states = [*chosen.states, value.lower()]
        else:
            raise ValueError(f"{value!r} is none of {', '.join(filters.STATES)}")


def _words(query: str) -> Iterator[str]:
    """Parted at each space that is not between a pair of quotes."""
    word = ""
    for piece in query.split(" "):
        word += piece
        if word.count('"') % 2:
            word += " "
        else:
            yield word
            word = ""
    if word:  # Its quote was never closed.
        yield from word[:-1].split(" ")


def _key_and_value(word: str) -> tuple[str, ...]:
    """Empty for a word that is text. `file://…` is an address, and `in::out` is code."""
    key, _, value = word.partition(":")
    if key.lower() in KEYS and value.strip('"') and not value.startswith(("//", ":")):
        return key.lower(), value.strip('"')
    return ()


def _to_the_minute(moment: float) -> float:
    """So that an age means the same from one keystroke to the next."""
    return moment - moment % 60
