"""Saying truthfully which stores get copies."""

import os
from collections.abc import Iterator

from sessionlog.archive import policy
from sessionlog.archive.vault import Vault
from sessionlog.sessions.library import Library
from sessionlog.system import folders


def statements(library: Library) -> Iterator[tuple[bool, str]]:
    """Each with whether it is of copies that are kept."""
    if not library.settings.archive:
        yield False, "Your settings turn copies off, so a session that its agent deletes is lost."
        return
    covered: dict[str, None] = {}
    for store in library.stores.live():
        agent = store.agent
        in_use = os.path.isdir(agent.home.of(store.root) or store.root) or not agent.wrapped
        if not (agent.expiry and in_use):
            continue
        days = policy.shortened_retention(Vault(agent, store.root))
        if days is None:
            covered[agent.name] = None
        else:
            name = f"{agent.name}'s {folders.tilde(store.root)}"
            why = f"you set its retention to {days:g} days, which is under {agent.expiry.days}"
            yield False, f"No copies are kept of {name}: {why}."
    if covered:
        names, where = " and ".join(covered), folders.tilde(folders.data("archive"))
        yield True, f"Old sessions of {names} expire, so copies are kept in {where}."
