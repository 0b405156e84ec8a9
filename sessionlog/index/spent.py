"""What each session spent in all, kept ready so that a report reads one row for it."""

import marshal

from sessionlog.agents import spending
from sessionlog.model import best_copies, file_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterator, Mapping

    from sessionlog.agents.spending import Calls, Spending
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
        for (packed,) in db.execute("SELECT packed FROM spending WHERE source = ?", (source,)):
            for key, amounts in marshal.loads(packed).items():
                spending.add(total, key, amounts)
        for _, key, counts in copied[source].values():
            spending.add(total, key, (*(-count for count in counts), 0, 0))
    if main.forked_from:
        total = _without_inherited_prompts(total)
    # A fork's own total can have the original's in it.
    recorded = None if main.forked_from else main.costs
    facts = main.agent, main.id, main.cwd, main.updated, total, recorded
    db.execute("INSERT OR REPLACE INTO spent VALUES (?, ?)", (number, marshal.dumps(facts)))


def _without_inherited_prompts(total: Spending) -> Spending:
    """Those from well before its first call of its own."""
    own = [key[0] for key, amounts in total.items() if any(amounts[: spending.DOLLARS])]
    first = min(own, default=max((key[0] for key in total), default=0))
    return {key: amounts for key, amounts in total.items() if key[0] >= first - 1}


def of_all(
    db: sqlite3.Connection,
) -> Iterator[tuple[int, tuple[str, str, str | None, float, Spending, Json | None]]]:
    """By number: its agent, id, folder, last time and spending, and the agent's own total."""
    for number, packed in db.execute("SELECT session, packed FROM spent"):
        yield number, marshal.loads(packed)
