"""The agents and accounts in which a session can be carried on, by the names that users type."""

from __future__ import annotations

import os
from shutil import which

from sessionlog.agents import AGENTS, agent_named
from sessionlog.archive.vault import vault_of
from sessionlog.model import Failure, Session
from sessionlog.sessions.library import Library
from sessionlog.sessions.stores import Store
from sessionlog.system import folders, identity


def name_of(store: Store) -> str:
    """`claude` for the one that the agent would use now, and `claude-work` for `~/.claude-work`."""
    agent = store.agent
    if identity.same(store.root, agent.home.current_root()):
        return agent.name
    home = folders.tilde(agent.home.of(store.root) or store.root)
    top = home.removeprefix("~/.").partition(os.sep)[0]
    return top if top.startswith(agent.name) and top != agent.name else home


def _all(library: Library) -> list[Store]:
    current = [Store(agent, agent.home.current_root()) for agent in AGENTS.values()]
    further = [
        store
        for store in library.stores.live(a for a in AGENTS.values() if a.home.has_siblings)
        if os.path.isdir(store.root) and store.agent.home.is_account(store.root)
    ]
    return list({name_of(store): store for store in (*current, *further)}.values())


def named(library: Library, text: str, session: Session) -> Store:
    """A folder that we do not know is taken for an account of the session's own agent."""
    path = os.path.expanduser(text)
    try:
        text = agent_named(text)
    except ValueError:
        pass
    else:
        path = ""
    for store in _all(library):
        home = store.agent.home.of(store.root) or ""
        if name_of(store).lower() == text.lower() or (os.sep in path and identity.same(home, path)):
            return store
    agent = AGENTS[session.agent]
    if os.sep in path and os.path.isdir(path) and agent.home.has_siblings:
        return Store(agent, agent.home.root_in(path))
    names = ", ".join(map(name_of, _all(library)))
    raise Failure(f"{text!r} is no agent or account. Choose from {names}, or give its folder.")


def root_of(session: Session) -> str:
    return vault_of(session).root if session.archived else session.root


def others_for(library: Library, session: Session) -> list[Store]:
    """Those whose agent can be started here."""

    def can_start(store: Store) -> bool:
        return store.agent.name in library.settings.launch or bool(which(store.agent.program))

    own = root_of(session)
    return [s for s in _all(library) if can_start(s) and not identity.same(s.root, own)]
