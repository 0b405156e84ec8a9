"""A private folder for sessions on their way from one store to another."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from sessionlog.system import copying, folders, processes


@contextmanager
def folder() -> Iterator[str]:
    """It is in the cache, since `/tmp` is often small. Any that a killed run left is removed."""
    top = folders.cache("in-transit")
    for name in folders.names(top):
        pid = name.partition("-")[0]
        if pid.isdecimal() and not processes.find(int(pid)):
            copying.remove_tree(os.path.join(top, name))
    folders.make_private(top)
    with TemporaryDirectory(prefix=f"{os.getpid()}-", dir=top) as made:
        yield made
