"""Finding an agent's further homes, such as that of a second account which an alias uses."""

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
_A_BACKUP = (
    r"(?i)backup|(?<![a-z])(?:bak|old|orig|copy|saved?|prev|previous)(?![a-z])"
    r"|20\d\d[-_.]?[01]\d|~$"
)
# A whole word of the shell that is one plain path. One that is put together as it runs is not.
_START = r"(?:~|\$HOME|\$\{HOME\})?/"
_QUOTED = rf"""\\?(?P<quote>["'])(?P<quoted>{_START}[^\n"'\\$`]*)\\?(?P=quote)"""
_BARE = rf"""(?P<bare>{_START}[^\s"'\\$`;]*)"""
_PLAIN_PATH = rf"""(?:{_QUOTED}|{_BARE})["']?(?:[\s;]|$)"""


def adopt_new(library: Library) -> list[Store]:
    """Read each from now on, and return those that we did not know."""
    startup = "\n".join(os.fsdecode(lines.read_bytes(path)) for path in shells.files_with_aliases())
    found = []
    for agent in _with_siblings():
        named = [Store(agent, agent.home.root_in(home)) for home in _named_in(startup, agent)]
        for store in (*named, *_beside_its_own(library, agent, backups=False)):
            if not _is_known(library, store):
                library.stores.remember(agent, store.root)
                found.append(store)
    return found


def taken_for_backups(library: Library) -> Iterator[Store]:
    for agent in _with_siblings():
        for store in _beside_its_own(library, agent, backups=True):
            if not _is_known(library, store):
                yield store


def _with_siblings() -> list[Agent]:
    return [agent for agent in AGENTS.values() if agent.home.has_siblings]


def _is_known(library: Library, store: Store) -> bool:
    return any(identity.same(store.root, root) for root in library.stores.roots(store.agent))


def _named_in(startup: str, agent: Agent) -> Iterator[str]:
    """As in `alias work='CLAUDE_CONFIG_DIR=~/work claude'`, or fish's `set -lx`."""
    for found in re.finditer(rf"(?m)^[^#\n]*\b{agent.home.variable}[= ]{_PLAIN_PATH}", startup):
        value = found["quoted"] or found["bare"]
        home = os.path.expanduser(re.sub(r"^\$\{?HOME\}?", "~", value))
        if os.path.isdir(home):
            yield home


def _beside_its_own(library: Library, agent: Agent, backups: bool) -> Iterator[Store]:
    """`~/.claude-work` beside `~/.claude`, at any level of a home such as `~/.pi/agent`."""
    names = (agent.home.default or os.path.dirname(agent.home.sessions)).split("/")
    for depth, own in enumerate(names):
        parent = folders.home(*names[:depth])
        for name in sorted(folders.names(parent)):
            if name.startswith(own) and name != own and bool(re.search(_A_BACKUP, name)) == backups:
                home = os.path.join(parent, name, *names[depth + 1 :])
                if _is_in_use(library, store := Store(agent, agent.home.root_in(home))):
                    yield store


def _is_in_use(library: Library, store: Store) -> bool:
    """Other tools name their folders after an agent too, but have none of its sessions."""
    return os.path.isdir(store.root) and bool(lookup.ids_in(library, store))


def described(store: Store) -> str:
    home = store.agent.home.of(store.root) or store.root
    return f"Found another home of {store.agent.name}, {folders.tilde(home)}"
