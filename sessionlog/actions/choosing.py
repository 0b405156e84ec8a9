"""Finding the sessions that the user means by an id or a project."""

from sessionlog.actions import trashed, upkeep
from sessionlog.agents.ids import starts_with
from sessionlog.archive import trash
from sessionlog.model import Failure
from sessionlog.sessions import lookup
from sessionlog.text.cleaning import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.model import Session
    from sessionlog.sessions.library import Library

_CANDIDATES_SHOWN = 10


def listed(library: Library, prefix: str) -> Session:
    """The one session of the lists whose id starts with `prefix`."""
    return all_listed(library, [prefix])[0]


def all_listed(library: Library, prefixes: Sequence[str]) -> list[Session]:
    """The same for several, in one look through the stores."""
    upkeep.briefly(library)
    present = lookup.by_prefix(library, prefixes)
    chosen = {}
    for prefix in prefixes:
        fitting = _starting_with(prefix, present)
        if not fitting and (gone := trashed.by_prefix(library, prefix)):
            way_out = f"`sessionlog restore {only(prefix, gone).id}` brings it back."
            raise Failure(f"that session is in the trash. {way_out}")
        session = only(prefix, fitting)
        chosen[session.key] = session
    return list(chosen.values())


def _starting_with(prefix: str, sessions: Sequence[Session]) -> list[Session]:
    return [session for session in sessions if starts_with(session.id, prefix)]


def anywhere(library: Library, prefixes: Sequence[str], forgotten: bool = False) -> list[Session]:
    """A session for each prefix, from the trash too and, if asked, from those `forgotten`."""
    upkeep.everywhere(library)
    present = lookup.by_prefix(library, prefixes, forgotten)
    chosen = {}
    for prefix in prefixes:
        fitting = _starting_with(prefix, present)
        found = {
            session.key: session for session in (*trashed.by_prefix(library, prefix), *fitting)
        }
        session = only(prefix, list(found.values()))
        chosen[session.key] = session
    return list(chosen.values())


def in_project(library: Library, text: str) -> list[Session]:
    """Those whose folder's path holds `text`, as for `ccs --project`, in the trash too."""
    upkeep.everywhere(library)
    from sessionlog.search.filters import is_in_project

    everything = [
        *trashed.sessions(library, trash.items()),
        *lookup.everything(library),
    ]
    found = {s.key: s for s in everything if s.cwd and is_in_project(s.cwd, text)}
    if not found:
        raise Failure(f"no session has a folder whose path holds {text!r}.")
    return sorted(found.values(), key=lambda session: session.updated, reverse=True)


def only(prefix: str, found: Sequence[Session]) -> Session:
    found = [session for session in found if session.id == prefix] or found
    if not found:
        raise Failure(f"no session has an id that starts with {prefix!r}. `ccs` lists them.")
    if len(found) == 1:
        return found[0]
    raise several(f"{prefix!r} starts {len(found)} ids. Give more of one:", found)


def several(complaint: str, found: Sequence[Session]) -> Failure:
    newest_first = sorted(found, key=lambda session: session.updated, reverse=True)
    rows = [f"  {s.id}  {s.agent}  {one_line(s.title, 60)}" for s in newest_first]
    if len(rows) > _CANDIDATES_SHOWN:
        rows[_CANDIDATES_SHOWN:] = ["  …"]
    return Failure("\n".join([complaint, *rows]))
