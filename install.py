"""Install sessionlog for this user: a private environment, then `sessionlog install`.

Usage: python install.py [OPTION...], with the options of `sessionlog install`.

Even Python 2 can read this file, and so gets as far as looking for a newer one.
"""

import os
import subprocess
import sys

CHECKOUT = os.path.dirname(os.path.abspath(__file__))


def choose_python():
    # type: () -> str
    """That of `.python-version`, for which every library has a build, or else any that will do."""
    with open(os.path.join(CHECKOUT, ".python-version")) as file:
        preferred = file.read().strip()
    own = "%d.%d" % sys.version_info[:2]
    if own == preferred:
        return sys.executable
    finder = os.path.join(CHECKOUT, "hooks", "find-python.sh")
    will_do = sys.version_info >= (3, 14)
    try:
        found = subprocess.check_output(
            ["/bin/sh", finder, preferred, sys.executable if will_do else ""],
            universal_newlines=True,
        ).rstrip("\n")
    except subprocess.CalledProcessError:
        sys.exit("This one is %s." % own)
    if not (will_do and os.path.samefile(found, sys.executable)):
        why = "lacks builds of some libraries" if will_do else "is too old"
        sys.stderr.write("Python %s %s, so %s is used.\n" % (own, why, found))
        sys.stderr.flush()
    return found


def run(command):
    # type: (str) -> None
    """Hand over to a command of `sessionlog.cli.main`, which needs none of the libraries."""
    if sys.platform in ("win32", "cygwin"):
        sys.exit("sessionlog does not run on Windows itself. Install it, and your agents, in WSL.")
    python = choose_python()
    start = os.path.join(CHECKOUT, "sessionlog", "cli", "start.py")
    os.execv(
        python, [python, "-I", "-S", "-B", start, "", "", "", ""] + command.split() + sys.argv[1:]
    )


if __name__ == "__main__":
    run("bootstrap")
