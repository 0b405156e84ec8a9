"""Remove sessionlog: `sessionlog uninstall`, which works even when the installation does not.

Usage: python uninstall.py [--purge] [--yes] [--dry-run]
"""

import sys

sys.dont_write_bytecode = True

from install import run_from_checkout  # noqa: E402

if __name__ == "__main__":
    sys.exit(run_from_checkout(["uninstall"] + sys.argv[1:]))
