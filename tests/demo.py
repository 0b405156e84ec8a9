"""A throwaway shell with sample sessions, for trying everything without an agent."""

import os
import subprocess
import sys
import tempfile

from tests.support import samples
from tests.support.home import Home

WELCOME = """
This shell has a home folder of its own, which goes when you leave. Its agents are stand-ins.
  resume -l                                 this folder's sessions, also in session.txt
  ccs                                       the picker; type a word such as backoff
  resume --reopen                           two sessions were open when the machine went
  resume --in codex                         hand the newest to another agent
  ccs --blame src/webhooks/deliver.py:5     which session wrote that line
  sessionlog usage --by project             what it all cost
  sessionlog trash                          a session that vanished early
  sessionlog app                            every session, in the browser
The commands in docs/guide.md work here as they stand.
"""
SCREEN = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "BROWSER", "TERM")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(scratch)
        folder = samples.fill(home).folder
        with (home.path / ".bashrc").open("a") as startup:
            print(r"PS1='demo \w \$ '", file=startup)
        del home.env["TZ"]
        screen = {name: os.environ[name] for name in SCREEN if name in os.environ}
        print(WELCOME, flush=True)
        return subprocess.call(["bash", "-i"], cwd=folder, env=home.env | screen)


if __name__ == "__main__":
    sys.exit(main())
