"""A private environment: a Python, our libraries and our own code. It needs no library itself."""

import os
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from importlib.util import find_spec

from sessionlog.model import Failure
from sessionlog.setup import mcp
from sessionlog.system import atomic, bundle, folders, lines, model_folder, records

_PREFIX = "env-"
_OPTIONAL = "iterfzf"  # It has no wheel for musl or the BSDs, and its source downloads fzf.
# The libraries with compiled parts, which are the ones that break with their Python.
_COMPILED = ("psutil", "regex", "yaml", "markupsafe", "isal.isal_zlib")
VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"


def objection() -> str:
    """Why this Python cannot make an environment."""
    debian = "On Debian and Ubuntu: sudo apt install python3-venv"
    if not find_spec("venv"):
        return f"this Python has no venv module. {debian}"
    if not (find_spec("ensurepip") or _has_pip() or shutil.which("uv")):
        return f"this Python's venv module has no pip. {debian}"
    if not find_spec("_zstd"):
        return "this Python was built without zstd. Use another, such as Homebrew's or uv's."
    if not has_fts5():
        return "this Python's SQLite has no FTS5. Use another, such as Homebrew's or uv's."
    return ""


def _has_pip() -> bool:
    return _succeeds([sys.executable, "-m", "pip", "--python", sys.executable, "--version"])


def has_fts5() -> bool:
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute("CREATE VIRTUAL TABLE t USING fts5 (text)")
        except sqlite3.Error:
            return False
    return True


def missing_library() -> str:
    """Why one of ours cannot be imported here, if so."""
    try:
        records.quickest_decoder()
        for name in _COMPILED:
            import_module(name)
    except ImportError as error:
        return str(error)
    return ""


def copy_program(target: str) -> None:
    """Our package as a wheel has it, whether this runs from one or from a checkout."""
    package = os.path.dirname(os.path.dirname(__file__))
    shutil.copytree(package, target, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(folders.shipped(), os.path.join(target, "hooks"), dirs_exist_ok=True)
    shutil.copyfile(_project_file(), os.path.join(target, "pyproject.toml"))
    for folder, _, _ in os.walk(target):  # The original can be read-only.
        os.chmod(folder, 0o700)


def _project_file() -> str:
    return os.path.join(os.path.dirname(folders.shipped()), "pyproject.toml")


def command(python: str, libraries: str) -> list[str]:
    """What runs one of our commands, named next, from an environment's libraries."""
    start = os.path.join(libraries, "sessionlog", "cli", "start.py")
    return [python, "-I", "-S", start, libraries, folders.data(), folders.cache(), folders.config()]


@contextmanager
def changing() -> Iterator[None]:
    """Hooks go on using the old environment until the launchers name a new one that is whole."""
    with atomic.Lock(folders.data("environment.lock")):
        try:
            yield
        finally:
            launcher = lines.read_bytes(folders.data("bin", "sessionlog"))
            for name in existing():
                if os.fsencode(os.path.basename(name)) not in launcher:
                    shutil.rmtree(name, ignore_errors=True)


def existing() -> list[str]:
    return [folders.data(n) for n in folders.names(folders.data()) if n.startswith(_PREFIX)]


def build(with_meaning: bool = False, with_mcp: bool = False) -> list[str]:
    """Make a new one on this Python, within `changing`, and return its `command`."""
    import venv

    top = tempfile.mkdtemp(prefix=_PREFIX, dir=folders.data())
    venv.create(top, symlinks=True)
    python = os.path.join(top, "bin", "python")
    libraries = sysconfig.get_path("purelib", "venv", {"base": top})
    with open(_project_file(), "rb") as file:
        project = tomllib.load(file)["project"]
    wanted = project["dependencies"]
    if with_meaning or model_folder.is_wanted():
        wanted += project["optional-dependencies"]["meaning"]
    if with_mcp or mcp.is_wanted():
        wanted += project["optional-dependencies"]["mcp"]
    optional = [each for each in wanted if each.startswith(_OPTIONAL)]
    needed = [each for each in wanted if each not in optional]
    pip = _pip_for(python)
    done = _run([*pip, "--only-binary", _OPTIONAL, *wanted])
    if done.returncode:
        done = _run([*pip, *needed])
    if done.returncode:
        said = f"{done.stderr[-1500:]}\nThe libraries could not be installed. Nothing changed."
        if "onnxruntime" in done.stderr:
            said += f" Search by meaning may have no build for Python {VERSION}: see the README."
        raise Failure(said)
    copy_program(program := os.path.join(libraries, "sessionlog"))
    _run([python, "-I", "-m", "compileall", "-q", program])
    bundle.write(program)
    return command(python, libraries)


def _pip_for(python: str) -> list[str]:
    if _succeeds([python, "-I", "-m", "ensurepip"]):
        return [python, "-I", "-m", "pip", "install"]
    if _has_pip():
        return [sys.executable, "-m", "pip", "--python", python, "install"]
    return ["uv", "pip", "install", "--compile-bytecode", "--python", python]


def _run(words: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def _succeeds(words: list[str]) -> bool:
    return _run(words).returncode == 0
