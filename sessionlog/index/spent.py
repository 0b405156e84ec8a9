"""What each session spent in all, kept ready so that a report reads one row for it."""

import marshal
from bisect import bisect_left

from sessionlog.agents import spending
from sessionlog.index import copies
from sessionlog.model import best_copies, file_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterator, Mapping

    from sessionlog.agents.spending import Calls, Key, Spending
    from sessionlog.model import Json, Session


def note(
    db: sqlite3.Connection,
    number: int,
    main: Session,
    parts: Mapping[int, Session],
    copied: Mapping[int, Calls],
) -> None:
    """`parts` and the calls that were `copied` into them are by source."""
    distinct = best_copies(parts.values(), file_of).values()
    total: Spending = {}
    for source in (source for source, part in parts.items() if part in distinct):
        _add_own(total, db, source, copied[source])
    if main.forked_from:
        total = _without_inherited_prompts(total)
    # A fork's own total can have the original's in it.
    recorded = None if main.forked_from else main.costs
    facts = main.agent, main.id, main.cwd, main.updated, total, recorded
    db.execute("INSERT OR REPLACE INTO spent VALUES (?, ?)", (number, marshal.dumps(facts)))


def _add_own(total: Spending, db: sqlite3.Connection, source: int, copied: Calls) -> None:
    """A prompt counts where the call that answered it does."""
    prompts: list[tuple[float, Key]] = []
    inherited_until = 0.0
    for (packed,) in db.execute("SELECT packed FROM spending WHERE source = ?", (source,)):
        spent, prompted, until = marshal.loads(packed)
        prompts += prompted
        inherited_until = max(inherited_until, until)
        for key, amounts in spent.items():
            spending.add(total, key, amounts)
    for _, key, counts in copied.values():
        spending.add(total, key, (*(-count for count in counts), 0, 0))
    calls = copies.calls_of(db, source) if copied else {}
    in_order = sorted(calls, key=lambda ref: calls[ref][0])
    for moment, key in prompts:
        answer = bisect_left(in_order, moment, key=lambda ref: calls[ref][0])
        is_copied = answer < len(in_order) and in_order[answer] in copied
        if moment > inherited_until and not is_copied:
            spending.add(total, key, (0,) * spending.PROMPTS + (1,))


def _without_inherited_prompts(total: Spending) -> Spending:
    """Those from well before a fork's first call of its own, where no inherited call shows it."""
    own = [key[0] for key, amounts in total.items() if any(amounts[: spending.DOLLARS])]
    first = min(own, default=max((key[0] for key in total), default=0))
    return {key: amounts for key, amounts in total.items() if key[0] >= first - 1}


def of_all(
    db: sqlite3.Connection,
) -> Iterator[tuple[int, tuple[str, str, str | None, float, Spending, Json | None]]]:
    """By number: its agent, id, folder, last time and spending, and the agent's own total."""
    for number, packed in db.execute("SELECT session, packed FROM spent"):
        yield number, marshal.loads(packed)
