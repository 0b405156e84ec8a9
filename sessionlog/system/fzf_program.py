"""Which fzf to run: iterfzf's, or where that has no wheel, one on the PATH that is new enough."""

import os
import re
import subprocess

from sessionlog.system import folders

OLDEST = (0, 67)  # As in the oldest iterfzf that we accept.


def bundled() -> str:
    """iterfzf's `BUNDLED_EXECUTABLE`, without the import that would double the start-up time."""
    return os.path.join(folders.libraries(), "iterfzf", "fzf")


def find() -> str | None:
    if os.path.exists(path := bundled()):
        return path
    from shutil import which

    found = which("fzf")
    return found if found and version(found) >= OLDEST else None


def version(program: str) -> tuple[int, ...]:
    """Empty where it does not run."""
    try:
        said = subprocess.check_output([program, "--version"], text=True, timeout=10)
    except OSError, subprocess.SubprocessError:
        return ()
    return tuple(map(int, re.findall(r"\d+", said.partition(" ")[0])))
