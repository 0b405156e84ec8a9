"""The agents and accounts in which a session can be carried on, by the names that users type."""

import os
from contextlib import suppress

from sessionlog.agents import AGENTS, agent_named
from sessionlog.agents.base import Agent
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
    with suppress(ValueError):
        text = agent_named(text)
    path = os.path.expanduser(text if os.sep in text else f"~/.{text}")
    known = _all(library)
    for store in known:
        if name_of(store).lower() == text.lower():
            return store
    for store in known:
        if identity.same(store.agent.home.of(store.root) or "", path):
            return store
    for agent in (AGENTS[session.agent], *AGENTS.values()):
        if _is_new_account(agent, path):
            return Store(agent, agent.home.root_in(path))
    raise Failure(
        f"{text!r} is no agent or account. Choose from {', '.join(map(name_of, known))},"
        " or add its folder to the setting `roots`."
    )


def _is_new_account(agent: Agent, folder: str) -> bool:
    """As `~/.claude-work` is. Taking a project for one would put a transcript into it."""
    is_named_so = os.path.basename(os.path.normpath(folder)).startswith(f".{agent.name}")
    return agent.home.has_siblings and is_named_so and os.path.isdir(folder)


def root_of(session: Session) -> str:
    return vault_of(session).root if session.archived else session.root


def others_for(library: Library, session: Session) -> list[Store]:
    """Those whose agent can be started here."""

    def can_start(store: Store) -> bool:
        return store.agent.name in library.settings.launch or store.agent.is_on_path()

    own = root_of(session)
    return [s for s in _all(library) if can_start(s) and not identity.same(s.root, own)]
