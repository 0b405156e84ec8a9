"""What a launcher runs: `python -I -S start.py LIBRARIES DATA CACHE CONFIG COMMAND ARGUMENT...`.

Skipping `site`, and being told the folders, saves a third of a short command's time. `install.py`
has no libraries and leaves all four empty. With `-X built_for=3.14`, any other Python hands over to
the repair, so this file must parse on all of them.
"""

import os
import sys


def hand_over_to_repair(data: str) -> None:
    repair = os.path.join(data, "bin", "repair")
    os.execv(repair, [repair, *sys.argv])


if __name__ == "__main__":
    libraries, data, cache, config, command = sys.argv[1:6]
    sys.argv[:6] = [command]
    running = ".".join(map(str, sys.version_info[:2]))
    if sys._xoptions.get("built_for", running) != running:
        hand_over_to_repair(data)
    package = os.path.dirname(os.path.dirname(__file__))
    sys.path.append(os.path.dirname(package))
    if libraries:
        sys.path.append(libraries)

    try:
        from sessionlog.system import bundle

        bundle.use(package)
        from sessionlog.cli import main
    except ImportError as error:  # Most often it was built without SQLite.
        if "built_for" in sys._xoptions:
            hand_over_to_repair(data)
        sys.exit(f"This Python is incomplete ({error}). Use another, such as Homebrew's or uv's.")
    from sessionlog.system import folders, platforms

    if "SESSIONLOG_TRIAL" in os.environ:  # `doctor` leaves no trace in the real home.
        os.environ["HOME"] = os.environ["SESSIONLOG_TRIAL"]
        data = cache = config = folders.home("sessionlog")
    if not data:
        data, cache, config = platforms.our_folders()
    folders.use(data, cache, config)
    getattr(main, command)()
