"""The files of the caches that hold parsed facts: the index and the summaries."""

import sys

from sessionlog.system import atomic, folders

# Raise this when a parser's output, the fields of `Session`, or a cache's tables change.
FORMAT = 11
# Python's version decides both the marshal format and the Unicode tables.
_ENDING = f"-{FORMAT}-py{sys.version_info.major}.{sys.version_info.minor}.db"


def path(cache: str) -> str:
    return folders.cache(cache + _ENDING)


def remove_outdated() -> None:
    for name in folders.names(folders.cache()):
        if ".db" in name and _ENDING not in name:
            atomic.remove(folders.cache(name))
