"""A usage report as a table with bars."""

from sessionlog.terminal import style as colours
from sessionlog.text.cleaning import one_line
from sessionlog.text.columns import fit, width
from sessionlog.text.wording import compact, dollars

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sessionlog.terminal.style import Style
    from sessionlog.usage.report import Total

_HEADINGS = ("Sessions", "Prompts", "Input", "Output", "Cached", "Cost")
_EIGHTHS = " ▏▎▍▌▋▊▉"
_WIDEST_KEY, _WIDEST_BAR = 28, 30


def lines(
    kind: str, totals: Sequence[Total], overall: Total, style: Style, columns: int | None
) -> Iterator[str]:
    """The bars stand for the cost or, where none is known, for the tokens."""
    table = [(kind.capitalize(), *_HEADINGS), *map(_cells, (*totals, overall))]
    first, *widths = (max(map(width, column)) for column in zip(*table, strict=True))
    first = min(first, _WIDEST_KEY)
    room = min(_WIDEST_BAR, (columns or 110) - first - sum(widths) - 2 * len(table[0]) - 1)
    sizes = [(total.cost or 0) if overall.cost else sum(total.tokens or ()) for total in totals]
    largest = max(sizes) or 1
    bars = ["", *(_bar(room * size / largest) if room > 0 else "" for size in sizes), ""]
    for nth, ((key, *cells), bar) in enumerate(zip(table, bars, strict=True)):
        row = "  ".join([fit(key, first), *map(str.rjust, cells, widths, strict=True)])
        is_frame = nth in (0, len(table) - 1)
        yield (
            style(row, colours.BOLD) if is_frame else f"{row}  {style(bar, colours.CYAN)}".rstrip()
        )


def _cells(total: Total) -> tuple[str, ...]:
    counts = ["?"] * 3
    if tokens := total.tokens:
        counts = [compact(count) for count in (tokens[0], tokens[1], tokens[2] + tokens[3])]
    cost = dollars(total.cost, total.is_estimate) + ("+" if total.unpriced and total.cost else "")
    return one_line(total.key), f"{len(total.sessions):,}", f"{total.prompts:,}", *counts, cost


def _bar(length: float) -> str:
    whole, eighths = divmod(round(length * 8), 8)
    return ("█" * whole + _EIGHTHS[eighths]).rstrip()
