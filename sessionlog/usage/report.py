"""Each session's spending as priced entries, and their totals by some key."""

import time
from functools import cache
from math import sumprod
from operator import add

from sessionlog.agents import spending
from sessionlog.index import spent
from sessionlog.model import Usage
from sessionlog.search import filters
from sessionlog.sessions import describing
from sessionlog.system import folders
from sessionlog.usage.prices import Prices

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from sessionlog.index.index import Index
    from sessionlog.model import Json

PERIODS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m"}
KINDS = (*PERIODS, "project", "agent", "model")
UNKNOWN_MODEL = "unknown"


class Entry:
    """What one model did for one session in a quarter of an hour."""

    __slots__ = (
        "agent", "cost", "is_estimate", "model", "moment", "project", "prompts", "session",
        "tokens",
    )  # fmt: skip

    def __init__(self, session: int, agent: str, project: str, moment: float, model: str) -> None:
        self.session = session
        self.agent = agent
        self.project = project
        self.moment = moment
        self.model = model or UNKNOWN_MODEL
        self.prompts = 0
        self.tokens: Sequence[float] | None = None
        self.cost: float | None = None
        self.is_estimate = False


class Total:
    def __init__(self, key: str) -> None:
        self.key = key
        self.sessions: set[int] = set()
        self.prompts = 0
        self.tokens: list[int] | None = None
        self.cost: float | None = None  # Without the `unpriced` models.
        self.is_estimate = False
        self.unpriced: set[str] = set()

    def add(self, entry: Entry) -> None:
        self.sessions.add(entry.session)
        self.prompts += entry.prompts
        if entry.tokens:
            self.tokens = list(map(add, self.tokens or (0,) * 4, entry.tokens, strict=True))
        if entry.cost is not None:
            self.cost = (self.cost or 0) + entry.cost
            self.is_estimate |= entry.is_estimate
        elif entry.tokens:
            self.unpriced.add(entry.model)

    def described(self) -> Json:
        return {
            "key": self.key,
            "sessions": len(self.sessions),
            "prompts": self.prompts,
            "tokens": self.tokens and Usage(*self.tokens).by_kind(),
            "cost_usd": None if self.cost is None else round(self.cost, 6),
            "estimated": self.is_estimate,
            "unpriced": sorted(self.unpriced),
        }


def entries(index: Index, chosen: filters.Filters) -> list[Entry]:
    """Headless and hidden sessions spent too. The dates choose calls, and not sessions."""
    wide = chosen.copy()
    wide.since = wide.until = None
    wanted = {row[0] for row in filters.rows(index, wide)}
    since = (chosen.since or 0) // spending.SLOT_SECONDS * spending.SLOT_SECONDS
    until = chosen.until or float("inf")
    prices, found = Prices(), []
    for number, (agent, id, folder, updated, own, recorded) in spent.of_all(index.db):
        if number in wanted:
            now = folder and index.library.moves.folder_of((agent, id), folders.on_disk(folder))
            who = number, agent, describing.project(now)
            priced = [_entry(who, updated, *each, prices) for each in own.items() if any(each[1])]
            if recorded:
                priced += _spread(recorded, priced, who)
            found += [entry for entry in priced if since <= entry.moment < until]
    prices.save()
    return found


def _entry(
    who: tuple[int, str, str],
    updated: float,
    key: spending.Key,
    amounts: list[float],
    prices: Prices,
) -> Entry:
    """An agent records a cost of zero for a model that it has no price for."""
    slot, model, tier = key
    moment = slot * spending.SLOT_SECONDS
    entry = Entry(*who, moment if 0 < moment <= updated + 86_400 else updated, model)
    entry.prompts = int(amounts[spending.PROMPTS])
    if any(amounts[:4]):
        entry.tokens = amounts[:4]
    if amounts[spending.DOLLARS] > 0:
        entry.cost = amounts[spending.DOLLARS]
    elif entry.tokens and (rates := prices.rates(model, entry.moment, tier)):
        entry.cost, entry.is_estimate = sumprod(rates, amounts[: spending.DOLLARS]), True
    return entry


def _spread(recorded: Json, priced: Sequence[Entry], who: tuple[int, str, str]) -> list[Entry]:
    """Put a total for each model in place of the estimates for the calls that it covers.

    Gives further entries, for a model whose calls are in no transcript.
    """
    by_model: dict[str, float] = {}
    for name, dollars in recorded["models"].items():
        model = name.partition("[")[0]  # As in `claude-opus-4-6[1m]`.
        by_model[model] = by_model.get(model, 0) + dollars
    further = []
    for model, dollars in by_model.items():
        own = [e for e in priced if e.model == model and e.tokens and e.moment <= recorded["until"]]
        if (
            dollars > 0
            and not own
            and not any(e.tokens and e.model not in by_model for e in priced)
        ):
            further.append(Entry(*who, recorded["until"], model))
            further[-1].cost = dollars
        elif dollars > 0:
            shares = [entry.cost or sum(entry.tokens or ()) for entry in own]
            whole = sum(shares)
            for entry, share in zip(own, shares, strict=True):
                entry.cost, entry.is_estimate = dollars * share / whole, False
    return further


def key_for(kind: str) -> Callable[[Entry], str]:
    if kind not in PERIODS:
        return lambda entry: str(getattr(entry, kind))
    period = cache(lambda moment: time.strftime(PERIODS[kind], time.localtime(moment)))
    return lambda entry: period(entry.moment)


def totals(found: Iterable[Entry], kind: str) -> list[Total]:
    """Periods in their order, and anything else the dearest first."""
    key_of = key_for(kind)
    by_key: dict[str, Total] = {}
    for entry in found:
        if (key := key_of(entry)) not in by_key:
            by_key[key] = Total(key)
        by_key[key].add(entry)
    if kind in PERIODS:
        return sorted(by_key.values(), key=lambda total: total.key)
    return sorted(by_key.values(), key=lambda t: (t.cost or 0, sum(t.tokens or ())), reverse=True)


def overall(found: Iterable[Entry]) -> Total:
    total = Total("Total")
    for entry in found:
        total.add(entry)
    return total
