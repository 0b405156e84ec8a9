"""Installing: every piece, a copy of each session that could expire, and what to tell the user."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from shutil import which

from sessionlog.actions import upkeep
from sessionlog.agents.abilities import Hooks
from sessionlog.folderlog import titles
from sessionlog.index import refresher
from sessionlog.index.index import Index
from sessionlog.sessions import lookup
from sessionlog.sessions.library import Library
from sessionlog.setup import accounts, copies, mcp, plan, repair, shells, trust
from sessionlog.setup.installer import UPDATE, Change, Installer
from sessionlog.setup.pieces import Piece
from sessionlog.system import ignore_variable


@dataclass
class Report:
    changes: list[Change]
    sessions: dict[str, int]  # How many each agent has, where it has any.
    read_all: bool  # A dry run of install.py has no library with which to read a compressed file.
    notes: list[str]


def install(
    installer: Installer,
    completions: dict[str, str],
    skill: bool,
    any_plugin: bool,
    serves: bool | None,  # Over MCP. None leaves that as it is.
    follow_index: Callable[[refresher.Steps], object],
) -> Report:
    dry_run = installer.dry_run
    if serves is None:
        serves = mcp.is_wanted()
    elif not dry_run:
        mcp.set_wanted(serves)
    library = Library(dry_run=True) if dry_run else upkeep.open_library()
    verb = "would be" if dry_run else "is now"
    notes = [
        f"{accounts.described(s)}, which {verb} logged too." for s in accounts.adopt_new(library)
    ]
    pieces = [
        *plan.commands(),
        *plan.completions(completions),
        *plan.shell_blocks(),
        *plan.desktop(),
        plan.git_ignore(),
        *(s for s in plan.skills(library) if skill or s.path in installer.installed),
    ]
    agents = list(plan.agents_to_hook(library, installer.installed, any_plugin))
    with installer.lock():
        if not dry_run:
            repair.keep_kit()
            ignore_variable.remember_alone()
        for piece in pieces:
            installer.add(piece)
        for agent, hooks, objection in agents:
            if objection:
                notes.append(f"{agent.name} has no hook: {objection}. --opencode-plugin adds it.")
            elif _add_hooks(installer, hooks, plan.hooks(library, agent)):
                notes.append(hooks.advice)
        for piece in plan.servers(library, plan.present(library)):
            if serves:
                installer.add(piece)
            elif piece.path in installer.installed:
                installer.remove(piece)
    if serves:
        notes.append(mcp.WARNING)
    notes += [*_shadowed(), *(statement for _, statement in copies.statements(library))]
    if dry_run:
        ids = {s.root: lookup.ids_in(library, s) for s in library.stores.live()}
    else:
        upkeep.completely(library)
        titles.mind_folders(library, library.ledger.folders())
        ids = refresher.answer(index := Index(library), index.ids_by_root, follow_index)
        notes += library.problems
    sessions = _census(library, ids)
    return Report(installer.changes, sessions, not library.problems.count, notes)


def _add_hooks(installer: Installer, hooks: Hooks, pieces: Iterable[Piece]) -> bool:
    """Whether the agent will ask the user to approve any of them."""
    awaited = False
    for piece in pieces:
        if installer.add(piece) == UPDATE and not installer.dry_run:
            trust.note_revoked(installer, hooks, piece)
        awaited |= trust.is_awaited(installer, hooks, piece)
    return awaited


def _census(library: Library, by_root: dict[str, set[str]]) -> dict[str, int]:
    """Add up each agent's sessions, and note their stores."""
    found: dict[str, set[str]] = {}
    for store in library.stores.live():
        if ids := by_root.get(store.root):
            library.stores.remember(store.agent, store.root)
            found.setdefault(store.agent.name, set()).update(ids)
    return {agent: len(ids) for agent, ids in found.items()}


def _shadowed() -> list[str]:
    found = {name: which(name) for name in plan.COMMANDS}
    return [
        f"Your PATH has another `{name}`, at {path}; whichever comes first will run."
        for name, path in found.items()
        if path
        and os.path.dirname(path) != shells.commands_folder()
        and not plan.is_our_command(path)
    ]
