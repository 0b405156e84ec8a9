"""The environment that a shell with direnv would have in a folder."""

import os
import subprocess
from shutil import which

from sessionlog.system import records


def changes_in(folder: str) -> dict[str, str | None] | None:
    """None where its `.envrc` is blocked or fails, which direnv itself explains on stderr."""
    if not (os.path.isfile(os.path.join(folder, ".envrc")) and which("direnv")):
        return {}
    done = subprocess.run(
        ["direnv", "export", "json"],
        cwd=folder,
        env=os.environ | {"PWD": folder},
        stdout=subprocess.PIPE,
    )
    return None if done.returncode else records.parse(done.stdout)
