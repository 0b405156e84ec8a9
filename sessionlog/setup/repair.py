"""Outliving a Python: the kit that `hooks/repair.sh` runs, and pointing the launchers anew."""

import os
import subprocess
import sys

from sessionlog.model import Failure
from sessionlog.setup import environment, plan
from sessionlog.setup.installer import Installer
from sessionlog.system import atomic, copying, folders


def keep_kit() -> None:
    """Our own code, so that a repair needs no clone, and a link to our Python for the shells."""
    kit, link = plan.kit(), folders.data("bin", "python")
    draft = f"{kit}.draft"
    copying.remove_tree(draft)
    environment.copy_program(draft)
    copying.remove_tree(kit)
    os.rename(draft, kit)
    folders.make_private(os.path.dirname(link))
    atomic.remove(link)
    os.symlink(sys.executable, link)
    atomic.remove(folders.broken_marker())


def relink() -> None:
    """For a command that runs while the launchers do not, as after `pipx reinstall`."""
    installer = Installer(dry_run=False)
    if installer.installed and not environment.missing_library():
        with installer.lock():
            for piece in plan.launchers():
                installer.add(piece)
            keep_kit()


def reuse(version: str, libraries: str) -> list[str] | None:
    """The libraries still serve a Python of the version that they were built for, even offline."""
    command = environment.command(sys.executable, libraries)
    return command if version == environment.VERSION and _takes_over(command) else None


def rebuild() -> list[str]:
    command = environment.build()
    if not _takes_over(command):
        raise Failure("the new environment does not work. Install sessionlog again from a clone.")
    return command


def _takes_over(command: list[str]) -> bool:
    """Any command relinks while the marker is there, provided that its libraries load."""
    with atomic.open_private(folders.broken_marker(), "ab"):
        pass
    subprocess.run(
        [*command, "sessionlog", "--version"], stdin=subprocess.DEVNULL, capture_output=True
    )
    return not os.path.exists(folders.broken_marker())
