"""The archive's one way in for keeping itself up to date."""

import os
import time

from sessionlog.archive import policy
from sessionlog.archive import vault as vaults
from sessionlog.archive.keeper import Budget, Keeper
from sessionlog.archive.vault import Vault
from sessionlog.system import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable

    from sessionlog.agents.base import Agent
    from sessionlog.model import Key, Source
    from sessionlog.system.problems import Problems
    from sessionlog.system.settings import Settings

EVERYDAY_BYTES = 128_000_000  # About a fifth of a second's compressing.


class Upkeep:
    def __init__(
        self,
        settings: Settings,
        forgotten: Collection[Key],
        problems: Problems,
        budget: float = EVERYDAY_BYTES,
    ) -> None:
        self._settings = settings
        self._forgotten = forgotten
        self._problems = problems
        self._budget = Budget(budget)
        self._keepers: dict[str, Keeper] = {}

    def expired(self) -> list[Source]:
        """The copies of the sessions that this run found to have expired."""
        return [copy for keeper in self._keepers.values() for copy in keeper.expired]

    def _keeper(self, vault: Vault) -> Keeper:
        keeper = Keeper(vault, self._forgotten, self._problems, self._budget)
        return self._keepers.setdefault(vault.folder, keeper)

    def _wants_copies(self, vault: Vault) -> bool:
        return self._settings.archive and policy.shortened_retention(vault) is None

    def keep(self, agent: Agent, source: Source, neighbours: bool) -> None:
        if agent.expiry and self._wants_copies(vault := Vault(agent, source.root)):
            keeper = self._keeper(vault)
            try:
                keeper.keep(source)
                if neighbours:
                    keeper.settle(os.path.dirname(source.path))
                    keeper.keep_shelf(os.path.dirname(source.path))
            except OSError as error:
                self._report(vault, error)

    def tend(self, roots: Iterable[tuple[Agent, str]], closely: Callable[[str], bool]) -> None:
        """Put away what has vanished, and keep what is new.

        A file that changes leaves its folder's time as it is, and so is noticed only on the
        shelves to be looked at `closely`.
        """
        expiring = [Vault(agent, root) for agent, root in roots]
        for vault in {vault.folder: vault for vault in (*vaults.vaults(), *expiring)}.values():
            try:
                self._tend(vault, closely)
            except OSError as error:
                self._report(vault, error)

    def _tend(self, vault: Vault, closely: Callable[[str], bool]) -> None:
        keeper = self._keeper(vault)
        if vault.is_out_of_reach():
            keeper.save_links()
            return
        close = set(filter(closely, vault.shelves(vault.root)))
        due = close | {shelf for shelf in keeper.held_shelves() if not _is_tended(vault, shelf)}
        wants_copies = bool(due) and self._wants_copies(vault)
        for shelf in sorted(due):
            if os.path.islink(shelf) and not os.path.exists(shelf):
                continue
            try:
                modified = _modified(shelf)
                keeper.settle(shelf)
                if wants_copies:
                    keeper.keep_shelf(shelf)
                if self._budget.left > 0:
                    _mark_tended(vault, shelf, modified)
            except OSError as error:
                self._report(vault, error)
        if wants_copies and self._budget.left == float("inf"):
            keeper.drop_returned()

    def _report(self, vault: Vault, error: OSError) -> None:
        """What cannot be read in the store proves nothing, and whoever lists it says so."""
        if not folders.within(str(error.filename), vault.root):
            self._problems.add("cannot keep copies", error)


def _modified(folder: str) -> int:
    try:
        return os.stat(folder).st_mtime_ns
    except FileNotFoundError, NotADirectoryError:
        return 0


def _is_tended(vault: Vault, shelf: str) -> bool:
    """Its folder of snapshots takes its mtime, which a file that comes or goes then changes."""
    modified = _modified(shelf)
    return modified != 0 and modified == _modified(folders.rebased(shelf, vault.root, vault.saved))


def _mark_tended(vault: Vault, shelf: str, modified: int) -> None:
    saved = folders.rebased(shelf, vault.root, vault.saved)
    is_settled = 0 < modified < time.time_ns() - folders.COARSEST_TICK
    if is_settled and _modified(saved) not in (0, modified):
        os.utime(saved, ns=(modified, modified))
