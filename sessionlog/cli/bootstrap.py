"""What runs before there is an environment: `install.py`, and the repair of one that broke."""

import os
import subprocess
import sys

from sessionlog.cli import options, sessionlog
from sessionlog.cli.commands.install import OPTIONS
from sessionlog.cli.output import note
from sessionlog.cli.syntax import Syntax
from sessionlog.model import Failure
from sessionlog.setup import environment
from sessionlog.setup import repair as repairing
from sessionlog.system import folders

_SYNTAX = Syntax("install.py", "Install sessionlog for this user.", OPTIONS, epilog="")


def install(line: list[str]) -> int:
    chosen = options.strictly(_SYNTAX, line)
    if objection := environment.objection():
        raise Failure(objection)
    if chosen.dry_run:
        print(f"This would make a private environment in {folders.tilde(folders.data())}.")
        return sessionlog.main(["install", *line])
    note("Making a private environment…")
    with environment.changing():
        return subprocess.call(
            [*environment.build(chosen.meaning, chosen.mcp), "sessionlog", "install", *line]
        )


def repair(line: list[str]) -> int:
    version, libraries, *wanted = line
    with environment.changing():
        command = repairing.reuse(version, libraries)
        if not command:
            note(f"sessionlog's Python has gone or changed. Rebuilding on {sys.executable}…")
            command = repairing.rebuild()
    note("sessionlog is repaired, and logs again. `resume` finds the sessions that it missed.")
    if wanted:
        os.execv(command[0], [*command, *wanted])
    return 0
