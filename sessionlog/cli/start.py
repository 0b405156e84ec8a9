"""What a launcher runs: `python -I -S start.py LIBRARIES DATA CACHE CONFIG COMMAND ARGUMENT...`.

Skipping `site`, and being told the folders, saves a third of a short command's time.
"""

import os
import sys

if __name__ == "__main__":
    libraries, data, cache, config, command = sys.argv[1:6]
    sys.argv[:6] = [command]
    sys.path += [os.path.dirname(os.path.dirname(os.path.dirname(__file__))), libraries]

    from sessionlog.cli import main
    from sessionlog.system import folders

    if trial := os.environ.get("SESSIONLOG_TRIAL"):  # `doctor` leaves no trace in the real ones.
        data = cache = config = os.path.join(trial, "sessionlog")
    folders.use(data, cache, config)
    getattr(main, command)()
