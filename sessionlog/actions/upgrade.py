"""Upgrading what an earlier release stored, and following a home that has moved."""

from sessionlog.agents import AGENTS
from sessionlog.archive import upgrading
from sessionlog.archive import vault as vaults
from sessionlog.sessions.library import Library
from sessionlog.state.homes import Homes
from sessionlog.state.ledger import Ledger
from sessionlog.system import copying, settings


def run() -> None:
    """The home is recorded last, so a run that is killed is repeated."""
    with vaults.lock():
        homes, outdated = Homes(), vaults.outdated()
        known = _known_roots() if outdated else []
        if former := upgrading.former_home(outdated, known):
            homes.add_former(former)
        for vault in outdated:
            if upgrading.is_of_no_store(vault, known):
                copying.remove_tree(vault.folder)
            else:
                upgrading.upgrade(vault)
        if not homes.is_recorded:
            upgrading.follow_home(homes.followed)
            Ledger().follow_home(homes.followed)
            homes.record()


def _known_roots() -> list[str]:
    library = Library(settings.load_or_cautious())
    return [root for agent in AGENTS.values() for root in library.stores.roots(agent)]
