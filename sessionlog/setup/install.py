"""`sessionlog install` and `sessionlog uninstall`."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager, nullcontext
from shutil import rmtree, which

from sessionlog.actions import upkeep
from sessionlog.agents import AGENTS
from sessionlog.folderlog import writer
from sessionlog.sessions.library import Library
from sessionlog.setup import copies, plan, shells
from sessionlog.setup.installer import Installer
from sessionlog.system import folders, settings
from sessionlog.text.wording import counted

_NEXT = """
Open a new terminal, then:
  resume              go back to this folder's latest session
  ccs                 find any session
  sessionlog doctor   check all of this"""


def _lock(dry_run: bool) -> AbstractContextManager[None]:
    """The writer's, since drafts of both are staged in one place."""
    return nullcontext() if dry_run else writer.lock()


def install(
    completions: dict[str, str], *, dry_run: bool, skill: bool, any_plugin: bool, force: bool
) -> int:
    library = Library(dry_run=True) if dry_run else upkeep.open_library()
    installer = Installer(dry_run, force)
    pieces = [
        *plan.commands(),
        *plan.completions(completions),
        *plan.shell_blocks(),
        *plan.desktop(),
        plan.git_ignore(),
    ]
    advice = []
    for agent, objection in plan.agents_to_hook(library, installer.installed, any_plugin):
        if objection:
            advice.append(f"{agent.name} has no hook: {objection}. --{agent.name}-plugin adds it.")
        else:
            pieces += plan.hooks(library, agent)
            advice.append(agent.hook_advice())
    pieces += [s for s in plan.skills(library) if skill or s.path in installer.installed]
    print("This would change:" if dry_run else "Installing sessionlog:")
    with _lock(dry_run):
        for piece in pieces:
            installer.add(piece)
    if not (installer.count or installer.refused):
        print("  nothing: all is up to date")
    if not dry_run:
        upkeep.completely(library)
    print(f"\n{_census(library, dry_run)}")
    for _, statement in copies.statements(library):
        print(statement)
    for line in filter(None, [*advice, *_shadowed(), *(() if dry_run else library.problems)]):
        print(line)
    if installer.refused:
        print("Not everything is in place: see LEFT ALONE above.")
    if not dry_run:
        print(_NEXT)
    return int(installer.refused)


def _census(library: Library, dry_run: bool) -> str:
    """Count the sessions, and note their stores."""
    found: dict[str, set[str]] = {}
    for store in library.live_stores():
        agent, sources = store.agent, list(library.readable(store))
        if sources and not dry_run:
            library.remember(agent, store.root)
        found.setdefault(agent.name, set()).update(library.ids_in(store))
    each = ", ".join(f"{name} {len(ids):,}" for name, ids in found.items() if ids)
    total = sum(map(len, found.values()))
    # A dry run of install.py has no library with which to read a compressed file.
    hedge = "at least " * bool(library.problems)
    return (
        f"Found {hedge}{counted(total, 'session')}: {each}." if total else "Found no sessions yet."
    )


def _shadowed() -> list[str]:
    found = {name: which(name) for name in plan.COMMANDS}
    return [
        f"Your PATH has another `{name}`, at {path}; whichever comes first will run."
        for name, path in found.items()
        if path
        and os.path.dirname(path) != shells.commands_folder()
        and not plan.is_our_command(path)
    ]


def uninstall(purge: bool, dry_run: bool) -> int:
    # Settings that no longer parse must not stand in the way.
    library, installer = Library(settings.Settings(), dry_run=True), Installer(dry_run)
    expected = [*plan.commands(), *plan.shell_blocks(), *plan.desktop(), *plan.skills(library)]
    expected.append(plan.git_ignore())
    expected += [piece for agent in AGENTS.values() for piece in plan.hooks(library, agent)]
    pieces = {piece.path: piece for piece in (*installer.recorded(), *expected)}
    print("This would change:" if dry_run else "Removing sessionlog:")
    with _lock(dry_run):
        for piece in reversed(pieces.values()):
            installer.remove(piece)
    installer.forget_all()
    environments = [folders.data(n) for n in folders.names(folders.data()) if n.startswith("env-")]
    doomed = [folders.cache(), *((folders.data(), folders.config()) if purge else environments)]
    for folder in filter(os.path.isdir, doomed):
        print(f"  {'would remove' if dry_run else 'removed'} {folders.tilde(folder)}")
        if not dry_run:
            os.unlink(folder) if os.path.islink(folder) else rmtree(folder)
    if not purge:
        print(f"Your archive stays in {folders.tilde(folders.data())}; --purge removes it too.")
    print("Each session.txt stays where it is.")
    return int(installer.refused)
