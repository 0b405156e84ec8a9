"""Install sessionlog for this user: a private environment, then `sessionlog install`.

Usage: python install.py [OPTION...], with the options of `sessionlog install`.

Even Python 2 can read this file, and so gets as far as looking for a newer one.
"""

import os
import subprocess
import sys

CHECKOUT = os.path.dirname(os.path.abspath(__file__))


def run(command):
    # type: (str) -> None
    """Hand over to a command of `sessionlog.cli.main`, which needs none of the libraries."""
    if sys.platform in ("win32", "cygwin"):
        sys.exit("sessionlog does not run on Windows itself. Install it, and your agents, in WSL.")
    python = sys.executable
    if sys.version_info < (3, 11):
        finder = os.path.join(CHECKOUT, "hooks", "find-python.sh")
        try:
            found = subprocess.check_output(["/bin/sh", finder], universal_newlines=True)
        except subprocess.CalledProcessError:
            sys.exit("This one is %d.%d." % sys.version_info[:2])
        python = found.rstrip("\n")
        sys.stderr.write("This Python is too old, so %s is used.\n" % python)
        sys.stderr.flush()
    start = os.path.join(CHECKOUT, "sessionlog", "cli", "start.py")
    os.execv(
        python, [python, "-I", "-S", "-B", start, "", "", "", ""] + command.split() + sys.argv[1:]
    )


if __name__ == "__main__":
    run("bootstrap")
