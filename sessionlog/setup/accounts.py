"""Finding an agent's further homes, such as that of a second account which an alias uses."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from sessionlog.agents import AGENTS
from sessionlog.agents.base import Agent
from sessionlog.sessions import lookup
from sessionlog.sessions.library import Library
from sessionlog.sessions.stores import Store
from sessionlog.setup import shells
from sessionlog.system import folders, identity, lines

# A backup would list again what the user has deleted since.
_A_BACKUP = r"(?i)(?<![a-z])(?:bak|backups?|old|orig|copy|saved?)(?![a-z])|\d{4}|~$"


def adopt_new(library: Library) -> list[Store]:
    """Read each from now on, and return those that we did not know."""
    startup = "\n".join(os.fsdecode(lines.read_bytes(path)) for path in shells.files_with_aliases())
    found = []
    for agent in (agent for agent in AGENTS.values() if agent.home.has_siblings):
        named = [Store(agent, agent.home.root_in(home)) for home in _named_in(startup, agent)]
        beside = [Store(agent, agent.home.root_in(home)) for home in _beside_its_own(agent)]
        for store in (*named, *(store for store in beside if _is_in_use(library, store))):
            known = library.stores.roots(agent)
            if not any(identity.same(store.root, root) for root in known):
                library.stores.remember(agent, store.root)
                found.append(store)
    return found


def _named_in(startup: str, agent: Agent) -> Iterator[str]:
    """As in `alias work='CLAUDE_CONFIG_DIR=~/work claude'`, or fish's `set -lx`."""
    setting = (
        rf"(?m)^[^#\n]*\b{agent.home.variable}[= ]\\?[\"']?((?:~|\$HOME|\${{HOME}})?/[^\s\"'\\;]*)"
    )
    for value in re.findall(setting, startup):
        home = os.path.expanduser(re.sub(r"^\$\{?HOME\}?", "~", value))
        if os.path.isdir(home):
            yield home


def _beside_its_own(agent: Agent) -> Iterator[str]:
    """`~/.claude-work` beside `~/.claude`, at any level of a home such as `~/.pi/agent`."""
    names = (agent.home.default or os.path.dirname(agent.home.sessions)).split("/")
    for depth, own in enumerate(names):
        parent = folders.home(*names[:depth])
        for name in sorted(folders.names(parent)):
            if name.startswith(own) and name != own and not re.search(_A_BACKUP, name):
                yield os.path.join(parent, name, *names[depth + 1 :])


def _is_in_use(library: Library, store: Store) -> bool:
    """Other tools name their folders after an agent too, but have none of its sessions."""
    return os.path.isdir(store.root) and bool(lookup.ids_in(library, store))


def described(store: Store) -> str:
    home = store.agent.home.of(store.root) or store.root
    return f"Found another home of {store.agent.name}, {folders.tilde(home)}"
