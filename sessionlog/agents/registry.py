"""Loading an agent's adapter only when it is wanted, so that an absent agent costs nothing."""

import os

from sessionlog.system import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sessionlog.agents.base import Agent

_MOVED_BY = {".local/share/": "XDG_DATA_HOME", ".config/": "XDG_CONFIG_HOME"}


class Entry:
    """What is known of an agent without its adapter, which is `NAME` in the module `name`.

    It has no store unless one of the `places` below the home exists, or a variable is set.
    """

    def __init__(
        self,
        name: str,
        places: Sequence[str],
        variables: Sequence[str],
        programs: Sequence[str] = (),
        worktrees: str = "",  # Where it puts those within a repository.
    ) -> None:
        self.name = name
        self.places = places
        self.variables = variables
        self.programs = programs or [name]
        self.worktrees = worktrees

    def may_have_a_store(self) -> bool:
        paths = [folders.home(place) for place in self.places]
        for usual, variable in _MOVED_BY.items():
            if top := os.environ.get(variable):
                paths += [f"{top}/{p[len(usual) :]}" for p in self.places if p.startswith(usual)]
        return any(map(os.environ.get, self.variables)) or any(map(_may_exist, paths))


def _may_exist(path: str) -> bool:
    """What cannot be looked at is for the adapter to report."""
    try:
        os.lstat(path)
    except FileNotFoundError:
        return False
    except OSError:
        return True
    return True


class Registry:
    """The adapters by name. To go through the names loads none."""

    def __init__(self, *entries: Entry) -> None:
        self._entries = {entry.name: entry for entry in entries}
        self._loaded: dict[str, Agent] = {}
        self.by_program = {program: e.name for e in entries for program in e.programs}
        self.worktrees = [entry.worktrees for entry in entries if entry.worktrees]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __getitem__(self, name: str) -> Agent:
        if name not in self._loaded:
            constant = self._entries[name].name.upper()
            module = __import__(f"sessionlog.agents.{name}", fromlist=[constant])
            self._loaded[name] = getattr(module, constant)
        return self._loaded[name]

    def get(self, name: str) -> Agent | None:
        return self[name] if name in self._entries else None

    def values(self) -> list[Agent]:
        return [self[name] for name in self]

    def likely(self) -> set[str]:
        """The names of those that may have a store where they would put one now."""
        return {name for name, entry in self._entries.items() if entry.may_have_a_store()}
