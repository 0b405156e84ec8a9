"""Asking ripgrep, where it is installed, which files are worth reading."""

import os
import subprocess

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence

_OPTIONS = ("--no-config", "--no-ignore", "--hidden", "--follow", "--text", "--null", "-liF")
_PATHS_AT_ONCE = 1000


def files_with(
    needles: Sequence[str], files: Collection[str], cancelled: Callable[[], bool] | None
) -> set[str] | None:
    """The files, these or beside or below them, that hold a needle. None if ripgrep cannot say."""
    tops: list[str] = []
    for folder in sorted({file.rpartition(os.sep)[0] + os.sep for file in files}):
        if not (tops and folder.startswith(tops[-1])):
            tops.append(folder)
    command = ["rg", *_OPTIONS, *(f"--regexp={needle}" for needle in needles), "--"]
    found: set[str] = set()
    for start in range(0, len(tops), _PATHS_AT_ONCE):
        output = _run(command + tops[start : start + _PATHS_AT_ONCE], cancelled)
        if output is None:
            return None
        found.update(os.fsdecode(output).split("\0"))
    return found - {""}


def _run(command: list[str], cancelled: Callable[[], bool] | None) -> bytes | None:
    quiet = subprocess.DEVNULL
    try:
        process = subprocess.Popen(command, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet)
    except OSError:
        return None
    with process:
        while True:
            try:
                output = process.communicate(timeout=0.05 if cancelled else None)[0]
                return output if process.returncode in (0, 1) else None
            except subprocess.TimeoutExpired:
                if cancelled and cancelled():
                    process.kill()
                    return b""
