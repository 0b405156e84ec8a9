"""Taking out every piece, and our own folders. It works where the installation does not."""

import os
from shutil import rmtree

from sessionlog.agents import AGENTS
from sessionlog.sessions.library import Library
from sessionlog.setup import environment, mcp, plan
from sessionlog.setup.installer import Change, Installer
from sessionlog.system import atomic, folders, model_folder, settings


def remove_pieces(installer: Installer) -> list[Change]:
    # Settings that no longer parse must not stand in the way.
    library = Library(settings.Settings(), dry_run=True)
    expected = [*plan.commands(), *plan.shell_blocks(), *plan.desktop(), *plan.skills(library)]
    expected.append(plan.git_ignore())
    expected += [piece for agent in AGENTS.values() for piece in plan.hooks(library, agent)]
    expected += plan.servers(library, AGENTS.values())  # One can share its file with a hook.
    pieces = {(piece.path, piece.kind): piece for piece in (*installer.recorded(), *expected)}
    with installer.lock():
        for piece in reversed(pieces.values()):
            installer.remove(piece)
    installer.forget_all()
    return installer.changes


def remove_folders(purge: bool, dry_run: bool) -> list[str]:
    if purge:
        ours = [folders.data(), folders.config()]
    else:
        ours = [*environment.existing(), folders.data("repair"), folders.data("bin")]
        ours.append(model_folder.downloaded())
    doomed = [folder for folder in dict.fromkeys([folders.cache(), *ours]) if os.path.isdir(folder)]
    if not dry_run:
        atomic.remove(model_folder.marker())
        mcp.set_wanted(False)
        for folder in doomed:
            if os.path.islink(folder):
                os.unlink(folder)
            else:
                rmtree(folder)
    return doomed
