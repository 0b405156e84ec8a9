"""What is asked of a search."""

from sessionlog.search.filters import Filters
from sessionlog.search.typed_filters import Typed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from sessionlog.search.sought import Sought

# How the text is taken: as words to rank by, as words that must all occur, as it is, as a pattern.
WORDS, EXACT, LITERAL, REGEX = "words", "exact", "literal", "regex"
# How far a search goes. The model and the files take far longer than the index. The last reads
# the files only for what the index cannot answer.
INDEX_ONLY, WITH_MEANING, NEWEST_FILES, ALL_FILES, AS_NEEDED = range(5)


class Query:
    """With no text, it asks for every session that passes the filters, pinned and newest first."""

    __slots__ = (
        "cancelled",
        "depth",
        "enough",
        "filters",
        "is_verbatim",
        "masked_rows",
        "mode",
        "related",
        "sought",
        "text",
        "within",
    )

    def __init__(
        self,
        text: str = "",
        *,
        mode: str = WORDS,
        filters: Filters | None = None,
        related: Sequence[str] = (),
        within: int | None = None,
        sought: Sought | None = None,
        depth: int = AS_NEEDED,
        is_verbatim: bool = False,
        cancelled: Callable[[], bool] | None = None,
        masked_rows: int = 0,
        enough: int = 0,
    ) -> None:
        self.text = text
        self.mode = mode
        self.filters = filters or Filters()
        self.related = related  # Further terms, whose results are fused with the text's.
        self.within = within  # One session, whose hits are wanted even if it lacks a word.
        self.sought = sought  # Code, to whose sessions the search keeps.
        self.depth = depth
        self.is_verbatim = is_verbatim  # Nothing in the text is a filter.
        self.cancelled = cancelled  # Asked now and then while files are read.
        # So many of the first results by words must owe nothing to a word within a secret.
        self.masked_rows = masked_rows
        self.enough = enough  # Rows, beyond which a long scan may stop. Zero asks for all.

    def copy(self) -> Query:
        other = Query()
        for name in self.__slots__:
            setattr(other, name, getattr(self, name))
        return other

    def take_filters(self) -> list[str]:
        """Move those that the text holds to `filters`. Returns what is wrong with any."""
        if self.is_verbatim:
            return []
        typed = Typed(self.text, self.filters, literal=not self.is_by_words)
        self.text, self.filters = typed.text, typed.filters
        return typed.complaints

    @property
    def is_by_words(self) -> bool:
        return self.mode in (WORDS, EXACT)

    @property
    def may_read_files(self) -> bool:
        return self.depth > WITH_MEANING

    @property
    def goes_by_meaning(self) -> bool:
        """Where that is on. An embedding does not know who spoke."""
        return (
            self.mode == WORDS
            and bool(self.text.strip())
            and not (self.filters.speakers or self.sought)
        )
