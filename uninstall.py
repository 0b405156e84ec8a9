"""Remove sessionlog: `sessionlog uninstall`, which works even when the installation does not.

Usage: python uninstall.py [--purge] [--yes] [--dry-run]
"""

import sys

sys.dont_write_bytecode = True

from install import run  # noqa: E402

if __name__ == "__main__":
    run("sessionlog uninstall")
