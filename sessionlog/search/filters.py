"""Which sessions a listing or a search is about."""

import os
from functools import cache
from operator import attrgetter

from sessionlog.agents import agent_named
from sessionlog.index import schema
from sessionlog.sessions import describing, running
from sessionlog.state import worktrees
from sessionlog.system import folders, identity, ignore_variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

    from sessionlog.index.index import Index

    Row = tuple[int, float, int, int]  # Session number, updated, why it is left out, its length.

LISTED, HEADLESS, HIDDEN = range(3)  # Why a session that passes is left out all the same.
STATES = ("pinned", "hidden", "running", "interrupted", "archived")
_FEW = 600


class Filters:
    """A name that is none of its fields is an error."""

    __slots__ = (
        "agents",
        "branch",
        "file",
        "folder",
        "headless",
        "ignored",
        "project",
        "repository",
        "since",
        "speakers",
        "states",
        "until",
    )

    def __init__(
        self,
        *,
        agents: Sequence[str] = (),
        folder: str | None = None,
        repository: Sequence[str] = (),
        project: str = "",
        branch: str = "",
        file: str = "",
        since: float | None = None,
        until: float | None = None,
        speakers: Collection[str] = (),
        states: Sequence[str] = (),
        headless: bool = False,
        ignored: Sequence[str] = (),
    ) -> None:
        self.agents = agents
        self.folder = folder
        self.repository = repository  # The tops of its work trees.
        self.project = project
        self.branch = branch
        self.file = file
        self.since = since
        self.until = until
        self.speakers = speakers  # "user", "assistant" or both; none means everything.
        self.states = states  # Of `STATES`. A session must be in them all.
        self.headless = headless
        self.ignored = ignored  # Beside what the settings and the environment ignore.

    def copy(self) -> Filters:
        return Filters(**{name: getattr(self, name) for name in self.__slots__})

    @property
    def key(self) -> str:
        """The same for filters that are the same."""
        return repr([getattr(self, name) for name in self.__slots__])

    @property
    def fields(self) -> set[int]:
        return {field for field, role in schema.ROLES.items() if role in self.speakers}


def rows(index: Index, filters: Filters, among: Collection[int] | None = None) -> list[Row]:
    """The sessions that pass, headless and hidden ones included, newest first."""
    where, values = _conditions(index, filters)
    query = (
        f"SELECT session, updated, {_left_out(index, filters)}, length FROM sessions WHERE {where}"
    )

    def select(more: str = "") -> list[Row]:
        found = index.db.execute(f"{query} {more} ORDER BY updated DESC", values).fetchall()
        return _by_their_runs(index, found, filters.states)

    if among is not None and len(among) < _FEW:
        return select(f"AND {_among(among)}")
    found = index.remembered((query, *values, filters.key), select)
    return found if among is None else [row for row in found if row[0] in among]


def _among(numbers: Iterable[int]) -> str:
    return f"session IN ({','.join(map(str, numbers))})"


def _marked(index: Index, mark: str) -> str:
    return _among(number for number, session in index.marked().items() if getattr(session, mark))


def _left_out(index: Index, filters: Filters) -> str:
    if "hidden" in filters.states:
        return str(LISTED)
    headless = "0" if filters.headless else f"headless AND NOT {_marked(index, 'pinned')}"
    cases = f"WHEN {_marked(index, 'hidden')} THEN {HIDDEN} WHEN {headless} THEN {HEADLESS}"
    return f"CASE {cases} ELSE {LISTED} END"


def _by_their_runs(index: Index, found: list[Row], states: Collection[str]) -> list[Row]:
    if not (wanted := {"running", "interrupted"}.intersection(states)):
        return found
    sessions = index.sessions(row[0] for row in found)
    running.add_pids(index.library, sessions.values())
    held = {"running": attrgetter("pid"), "interrupted": attrgetter("interrupted")}
    fitting = {n for n, each in sessions.items() if all(held[state](each) for state in wanted)}
    return [row for row in found if row[0] in fitting]


def _conditions(index: Index, filters: Filters) -> tuple[str, list[object]]:
    where = ["updated >= ?"]
    values: list[object] = [filters.since or 0]
    if filters.until is not None:
        where.append("updated < ?")
        values.append(filters.until)
    if filters.agents:
        where.append(f"agent IN ({','.join('?' * len(filters.agents))})")
        values += filters.agents
    where += [_marked(index, mark) for mark in ("pinned", "hidden") if mark in filters.states]
    if "archived" in filters.states:
        where.append("archived")
    if filters.branch:
        where.append("instr(lower(branches), lower(?))")
        values.append(folders.as_recorded(filters.branch))
    if filters.file:
        path = folders.as_recorded(os.path.expanduser(filters.file)).rstrip("/")
        whole = os.path.abspath(path)
        needles = [f"\n{whole}\n", f"\n{whole}/"]
        if not path.startswith(("/", "./", "../")):  # The end of a path, in any project.
            needles += [f"/{path}\n", f"/{path}/"]
        tests = " OR ".join(["instr(paths, ?)"] * len(needles))
        where.append(f"session IN (SELECT session FROM touched WHERE {tests})")
        values += needles
    ignored = [*index.library.settings.ignore, *ignore_variable.given(), *filters.ignored]
    ignored = [os.path.expanduser(part.strip()) for part in ignored if part.strip()]
    if ignored or filters.folder or filters.repository or filters.project:
        _define_folder_test(index, filters, ignored)
        where.append("in_wanted_folder(cwd, session, agent, id)")
    return " AND ".join(where), values


def _define_folder_test(index: Index, filters: Filters, ignored: list[str]) -> None:
    def test(recorded: str | None, number: int, agent: str, id: str) -> bool:
        if recorded is None:
            session = index.session(number)
            return is_wanted(session.cwd if session and session.cwd else "")
        return is_wanted(index.library.moves.folder_of((agent, id), folders.on_disk(recorded)))

    @cache
    def is_wanted(folder: str) -> bool:
        if filters.project and not is_in_project(folder, filters.project):
            return False
        if filters.folder:  # Asking for this folder outweighs ignoring it.
            return identity.same(folder, filters.folder)
        if filters.repository:
            places = folder, worktrees.repository_of(folder) or folder
            return any(identity.lies_in(at, top) for at in places for top in filters.repository)
        return not any(
            part in f"{name}/" for part in ignored for name in identity.spellings(folder)
        )

    index.db.create_function("in_wanted_folder", 4, test)


def is_in_project(folder: str, text: str) -> bool:
    """By its path, or by the name in its row, which can be cut short."""
    wanted = identity.folded(os.path.expanduser(text.removesuffix("…")))
    return any(wanted in identity.folded(name) for name in (folder, describing.project(folder)))


def agents_named(text: str) -> list[str]:
    return [agent_named(name) for name in text.split(",")]
