"""Copying text to the clipboard of the machine that the user sits at."""

import contextlib
import os
import subprocess
from base64 import b64encode
from shutil import which

# Each is the variable that shows it can work, if any, and the command.
_TOOLS = (
    ("TMUX", ("tmux", "load-buffer", "-w", "-")),
    (None, ("pbcopy",)),
    ("WAYLAND_DISPLAY", ("wl-copy",)),
    ("DISPLAY", ("xclip", "-selection", "clipboard")),
    ("DISPLAY", ("xsel", "--clipboard", "--input")),
    ("WSL_DISTRO_NAME", ("clip.exe",)),
)


def copy(text: str) -> None:
    """Asks the terminal (OSC 52), which works over SSH, and any local tool, as not all obey."""
    data = os.fsencode(text)
    with open("/dev/tty", "wb", 0) as terminal:
        terminal.write(b"\x1b]52;c;%s\x07" % b64encode(data))
    for variable, command in _TOOLS:
        if (variable is None or os.environ.get(variable)) and which(command[0]):
            quiet = subprocess.DEVNULL
            with contextlib.suppress(subprocess.TimeoutExpired):
                subprocess.run(command, input=data, stdout=quiet, stderr=quiet, timeout=2)
