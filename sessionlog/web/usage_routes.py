"""The usage page. Each bar leads to the same page for its own part, with that part's sessions."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from urllib.parse import urlencode

from flask import Blueprint, request

from sessionlog.agents import AGENTS
from sessionlog.index.index import Index
from sessionlog.search.filters import Filters
from sessionlog.search.query import Query
from sessionlog.usage import report
from sessionlog.usage.report import Entry, Total
from sessionlog.web import fields
from sessionlog.web.views import templates

routes = Blueprint("usage", __name__)

_STACKS = ("agent", "model")
_COLOURS = 7  # The last stands for all the rest.
_MOST_COLUMNS, _MOST_ROWS, _MOST_SESSIONS = 100, 12, 500
_DEAREST = 15


@dataclass
class Column:
    key: str
    first: date
    last: date
    parts: list[tuple[int, Total]]  # Each with its colour.

    @property
    def cost(self) -> float:
        return sum(total.cost or 0 for _, total in self.parts)


@routes.get("/usage")
def usage_page() -> bytes:
    stack = request.args.get("stack", "")
    stack = stack if stack in _STACKS else _STACKS[0]
    values: dict[str, object] = {"stack": stack, "agents": AGENTS, "link": _link, "wrong": None}
    try:
        chosen = fields.chosen()
    except fields.WrongField as wrong:
        values |= {"wrong": wrong, "overall": None, "is_whole": True}
    else:
        values["is_whole"] = fields.finder.catch_up()[1]
        values |= fields.finder.find(Query(), lambda index, _: _charts(index, chosen, stack))
    page = templates.get_template("usage.html").render(given=request.args, **values)
    return page.encode(errors="replace")


def _link(**changes: object) -> str:
    values = {name: value for name, value in (request.args.to_dict() | changes).items() if value}
    values.pop("token", None)
    return f"/usage?{urlencode(values, errors='replace')}"


def _charts(index: Index, chosen: Filters, stack: str) -> dict[str, object]:
    found = report.entries(index, chosen)
    if model := request.args.get("model"):
        found = [entry for entry in found if entry.model == model]
    if name := request.args.get("name"):  # `project` would take any part of a path.
        found = [entry for entry in found if entry.project == name]
    if not found:
        return {"overall": None}
    series = report.totals(found, stack)
    sessions = report.totals(found, "session")
    most = _MOST_SESSIONS if request.args.get("sessions") else _DEAREST
    return {
        "overall": report.overall(found),
        "series": series,
        "colours": _COLOURS,
        "columns": _columns(found, stack, [total.key for total in series]),
        "projects": report.totals(found, "project")[:_MOST_ROWS],
        "sessions": [(s, t) for t in sessions[:most] if (s := index.session(int(t.key)))],
    }


def _columns(found: Sequence[Entry], stack: str, series: list[str]) -> list[Column]:
    """Days or, where those are too many, weeks or months. Empty ones keep their room."""
    moments = [entry.moment for entry in found]
    first, last = date.fromtimestamp(min(moments)), date.fromtimestamp(max(moments))
    days = [first + timedelta(nth) for nth in range((last - first).days + 1)]
    if len(days) <= _MOST_COLUMNS:
        period = "day"
    elif len(days) <= 7 * _MOST_COLUMNS:
        period = "week"
    else:
        period = "month"
    columns: dict[str, Column] = {}
    for day in days:
        key = day.strftime(report.PERIODS[period])
        columns.setdefault(key, Column(key, day, day, [])).last = day
    key_of = report.key_for(period)
    grouped: dict[str, list[Entry]] = {}
    for entry in found:
        grouped.setdefault(key_of(entry), []).append(entry)
    for key, own in grouped.items():
        ranked = sorted(report.totals(own, stack), key=lambda total: series.index(total.key))
        columns[key].parts = [(min(series.index(t.key), _COLOURS - 1), t) for t in ranked]
    return list(columns.values())
