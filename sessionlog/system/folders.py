"""Where our own files live."""

import os
import sys
from contextlib import suppress
from itertools import islice

from sessionlog.system import identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

LOG_NAME = "session.txt"
# A change within the file system's own tick of time can leave a file's times as they are.
COARSEST_TICK = 1_000_000_000  # Nanoseconds.

_given: dict[str, str] = {}


def use(data: str, cache: str, config: str) -> None:
    """Take the folders from a launcher, which saves importing platformdirs on every run."""
    _given.update(data=data, cache=cache, config=config)


def _folder(kind: str) -> str:
    if _given:
        return _given[kind]
    import platformdirs

    ours = platformdirs.PlatformDirs("sessionlog", appauthor=False)
    found = {
        "data": ours.user_data_dir,
        "cache": ours.user_cache_dir,
        "config": ours.user_config_dir,
    }
    return found[kind]


def data(*names: str) -> str:
    return os.path.join(_folder("data"), *names)


def cache(*names: str) -> str:
    return os.path.join(_folder("cache"), *names)


def config(*names: str) -> str:
    return os.path.join(_folder("config"), *names)


def home(*names: str) -> str:
    return os.path.join(os.path.expanduser("~"), *names)


def current() -> str | None:
    """None once it has been deleted."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None


def shipped(*names: str) -> str:
    """A file of `hooks/`, which lies inside an installed package and beside a checked-out one."""
    package = os.path.dirname(os.path.dirname(__file__))
    inside = os.path.join(package, "hooks")
    hooks = inside if os.path.isdir(inside) else os.path.join(os.path.dirname(package), "hooks")
    return os.path.join(hooks, *names)


def own_command(name: str) -> list[str]:
    """Runs one of our commands as this very process was run, whatever the PATH holds."""
    start = os.path.join(os.path.dirname(os.path.dirname(__file__)), "cli", "start.py")
    return [sys.executable, "-I", "-S", start, libraries(), data(), cache(), config(), name]


def libraries() -> str:
    """Where the libraries that we use are installed."""
    from importlib.machinery import PathFinder

    spec = PathFinder.find_spec("psutil")
    return os.path.dirname(os.path.dirname(spec.origin)) if spec and spec.origin else ""


def repair_script() -> str:
    return data("bin", "repair")


def broken_marker() -> str:
    """It is there from when a launcher finds its Python gone or changed, until the repair."""
    return data("bin", "broken")


def make_private(folder: str) -> None:
    """Like `os.makedirs`, whose mode reaches only the last folder."""
    if not os.path.isdir(folder):
        make_private(os.path.dirname(folder))
        os.makedirs(folder, 0o700, exist_ok=True)


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def rebased(path: str, old: str, new: str) -> str:
    """The same place under `new`, for a path under `old`. Any other stays as it is."""
    return new + path[len(old) :] if within(path, old) else path


def tilde(path: str) -> str:
    folder = home().rstrip(os.sep)
    return "~" + path[len(folder) :] if folder and within(path, folder) else path


def as_recorded(folder: str) -> str:
    """A folder's name as agents write it: bytes that are not UTF-8 become U+FFFD."""
    return os.fsencode(folder).decode(errors="replace")


def on_disk(recorded: str) -> str:
    """Undo `as_recorded`, and any joining of accents, where exactly one existing folder fits."""
    if recorded.isascii() or os.path.isdir(recorded):
        return recorded
    parent, name = os.path.split(recorded)
    parent = on_disk(parent)
    try:
        fits = [
            entry for entry in os.listdir(parent) if name in identity.spellings(as_recorded(entry))
        ]
    except OSError:
        return recorded
    return os.path.join(parent, fits[0]) if len(fits) == 1 else recorded


def names(folder: str) -> list[str]:
    """A folder's entries. One that is absent has none; one that is unreadable is an error."""
    try:
        return os.listdir(folder)
    except FileNotFoundError, NotADirectoryError:
        return []


def files_under(folder: str) -> list[str]:
    return list(walk(folder))


def walk(folder: str) -> Iterator[str]:
    """The same, one at a time. `os.walk` lists all of a folder before it gives any."""
    pending = [folder]
    for current in pending:
        with suppress(OSError), os.scandir(current) as entries:
            for entry in entries:
                if not entry.is_dir():
                    yield entry.path
                elif not entry.is_symlink():
                    pending.append(entry.path)


def has_more_than(folder: str, count: int) -> bool:
    """What cannot be listed has none."""
    try:
        with os.scandir(folder) as entries:
            return any(islice(entries, count, None))
    except OSError:
        return False
