"""What is asked of a search."""

from __future__ import annotations

from sessionlog.search.filters import Filters

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

# How the text is taken: as words to rank by, as it is, or as a pattern.
WORDS, LITERAL, REGEX = "words", "literal", "regex"
# How far a search goes. Reading the files takes far longer than asking the index.
INDEX_ONLY, NEWEST_FILES, ALL_FILES = range(3)


class Query:
    """With no text, it asks for every session that passes the filters, newest first."""

    __slots__ = ("cancelled", "depth", "filters", "mode", "related", "text", "within")

    def __init__(
        self,
        text: str = "",
        *,
        mode: str = WORDS,
        filters: Filters | None = None,
        related: Sequence[str] = (),
        within: int | None = None,
        depth: int = ALL_FILES,
        cancelled: Callable[[], bool] | None = None,
    ) -> None:
        self.text = text
        self.mode = mode
        self.filters = filters or Filters()
        self.related = related  # Further terms, whose results are fused with the text's.
        self.within = within  # One session, whose hits are wanted even if it lacks a word.
        self.depth = depth
        self.cancelled = cancelled  # Asked now and then while files are read.
