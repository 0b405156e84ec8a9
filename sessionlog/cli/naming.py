"""The sessions that a command line names by their ids."""

from sessionlog.actions import choosing, upkeep
from sessionlog.cli import output
from sessionlog.cli.syntax import WrongUsage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.model import Session
    from sessionlog.sessions.library import Library


def session(prefix: str) -> tuple[Library, Session]:
    library, (found,) = _look_up([prefix])
    return library, found


def sessions(command: str, prefixes: Sequence[str]) -> tuple[Library, list[Session]]:
    if not prefixes:
        raise WrongUsage(f"sessionlog {command}", "give at least one id")
    return _look_up(prefixes)


def _look_up(prefixes: Sequence[str]) -> tuple[Library, list[Session]]:
    """Any warning is said first, since it may be why there is no such session."""
    library = upkeep.open_library()
    try:
        return library, choosing.all_listed(library, prefixes)
    finally:
        output.report(library)
