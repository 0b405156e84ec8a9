"""Installing: every piece, a copy of each session that could expire, and what to tell the user."""

from __future__ import annotations

import os
from dataclasses import dataclass
from shutil import which

from sessionlog.actions import upkeep
from sessionlog.folderlog import titles
from sessionlog.sessions import lookup
from sessionlog.sessions.library import Library
from sessionlog.setup import copies, plan, shells
from sessionlog.setup.installer import Change, Installer


@dataclass
class Report:
    changes: list[Change]
    sessions: dict[str, int]  # How many each agent has, where it has any.
    read_all: bool  # A dry run of install.py has no library with which to read a compressed file.
    notes: list[str]


def install(
    installer: Installer, completions: dict[str, str], skill: bool, any_plugin: bool
) -> Report:
    dry_run = installer.dry_run
    library = Library(dry_run=True) if dry_run else upkeep.open_library()
    pieces = [
        *plan.commands(),
        *plan.completions(completions),
        *plan.shell_blocks(),
        *plan.desktop(),
        plan.git_ignore(),
    ]
    notes = [statement for _, statement in copies.statements(library)]
    for agent, hooks, objection in plan.agents_to_hook(library, installer.installed, any_plugin):
        if objection:
            notes.append(f"{agent.name} has no hook: {objection}. --{agent.name}-plugin adds it.")
            continue
        pieces += plan.hooks(library, agent)
        if hooks.advice:
            notes.append(hooks.advice)
    pieces += [s for s in plan.skills(library) if skill or s.path in installer.installed]
    with installer.lock():
        for piece in pieces:
            installer.add(piece)
    notes += _shadowed()
    sessions = _census(library)
    if not dry_run:
        upkeep.completely(library)
        titles.mind_folders(library, library.ledger.folders())
        notes += library.problems
    return Report(installer.changes, sessions, not library.problems.count, notes)


def _census(library: Library) -> dict[str, int]:
    """Count the sessions, and note their stores."""
    found: dict[str, set[str]] = {}
    for store in library.stores.live():
        if ids := lookup.ids_in(library, store):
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
