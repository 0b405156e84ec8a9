"""The filters that a page's form sends, and the finder that all pages share."""

from collections.abc import Callable

from flask import request

from sessionlog.actions.finder import Finder
from sessionlog.agents import agent_named
from sessionlog.model import Failure
from sessionlog.search import filters, moments

finder = Finder(patience=0.7)


class WrongField(Failure):
    def __init__(self, name: str, complaint: str) -> None:
        super().__init__(complaint)
        self.name = name


def _field[T](name: str, convert: Callable[[str], T]) -> T | None:
    try:
        return convert(text) if (text := request.args.get(name, "").strip()) else None
    except ValueError as error:
        raise WrongField(name, str(error)) from None


def chosen() -> filters.Filters:
    given = request.args.get
    return filters.Filters(
        agents=_field("agent", lambda name: [agent_named(name)]) or [],
        project=given("project", "").replace("\0", ""),
        branch=given("branch", ""),
        file=given("file", ""),
        since=_field("since", moments.moment),
        until=_field("until", moments.end_of),
        speakers=[role for role in ("user", "assistant") if given("speaker") == role],
        headless=bool(given("all")),
    )
