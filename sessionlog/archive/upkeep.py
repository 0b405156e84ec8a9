"""The archive's one way in for keeping itself up to date."""

import os
import time

from sessionlog.archive import policy, settling
from sessionlog.archive import vault as vaults
from sessionlog.archive.budget import CROWD, EVERYDAY_BYTES, Budget
from sessionlog.archive.keeper import Keeper
from sessionlog.archive.settling import Settler
from sessionlog.archive.vault import Vault
from sessionlog.system import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable

    from sessionlog.agents.base import Agent
    from sessionlog.model import Key, Source
    from sessionlog.system.problems import Problems
    from sessionlog.system.settings import Settings

    ShelfTest = Callable[[str], bool]
    Urgency = Callable[[str], int]  # See `settling.NONE`.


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
        self._workers: dict[str, tuple[Keeper, Settler]] = {}

    def expired(self) -> list[Source]:
        """The copies of the sessions that this run found to have expired."""
        return [copy for _, settler in self._workers.values() for copy in settler.expired]

    def _workers_for(self, vault: Vault) -> tuple[Keeper, Settler]:
        if vault.folder not in self._workers:
            keeper = Keeper(vault, self._forgotten, self._problems, self._budget)
            self._workers[vault.folder] = keeper, Settler(keeper, self._budget)
        return self._workers[vault.folder]

    def _wants_copies(self, vault: Vault) -> bool:
        return self._settings.archive and policy.shortened_retention(vault) is None

    def keep(self, agent: Agent, source: Source, neighbours: bool) -> None:
        """A crowd of neighbours is left to their own hooks, and to the commands."""
        if agent.expiry and self._wants_copies(vault := Vault(agent, source.root)):
            keeper, settler = self._workers_for(vault)
            shelf = os.path.dirname(source.path)
            try:
                keeper.keep(source)
                if neighbours and not folders.has_more_than(shelf, CROWD):
                    settler.settle(shelf, settling.NONE)
                    keeper.keep_shelf(shelf, with_crowds=False)
                if self._budget.is_spent:
                    vault.note_backlog(True)
            except OSError as error:
                self._report(vault, error)

    def tend(
        self, roots: Iterable[tuple[Agent, str]], closely: ShelfTest, urgency: Urgency
    ) -> None:
        """Put away what has vanished, and keep what is new.

        A file that changes leaves its folder's time as it is, and so is noticed only on the
        shelves to be looked at `closely`.
        """
        expiring = [Vault(agent, root) for agent, root in roots]
        for vault in {vault.folder: vault for vault in (*vaults.vaults(), *expiring)}.values():
            try:
                self._tend(vault, closely, urgency)
            except OSError as error:
                self._report(vault, error)

    def _tend(self, vault: Vault, closely: ShelfTest, urgency: Urgency) -> None:
        if vault.is_out_of_reach():
            settling.stand_in_for_root(vault)
            return
        keeper, settler = self._workers_for(vault)
        had_backlog = vault.has_backlog
        due = {
            shelf
            for shelf in {*vault.shelves(vault.root), *vault.held_shelves()}
            if had_backlog or closely(shelf) or not _is_tended(vault, shelf)
        }
        wants_copies = bool(due) and self._wants_copies(vault)
        for shelf in sorted(sorted(due), key=urgency, reverse=True):
            may_wait = urgency(shelf) == settling.NONE
            is_unmounted = os.path.islink(shelf) and not os.path.exists(shelf)
            if is_unmounted or (may_wait and self._budget.is_spent):
                continue
            try:
                modified = _modified(shelf)
                is_settled = _is_tended(vault, shelf) or settler.settle(shelf, urgency(shelf))
                if wants_copies:
                    keeper.keep_shelf(shelf)
                if is_settled and not self._budget.is_spent:
                    _mark_tended(vault, shelf, modified)
            except OSError as error:
                self._report(vault, error)
        if had_backlog or (wants_copies and self._budget.is_spent):
            vault.note_backlog(self._budget.is_spent)
        if wants_copies and not self._budget.is_limited:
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
