"""Install sessionlog for this user: a private environment, then `sessionlog install`.

Usage: python install.py [OPTION...], with the options of `sessionlog install`.

Only the standard library is used. Types are in comments, so that even Python 2 gets as far as
saying that it is too old.
"""

import sys

if sys.version_info < (3, 11):
    sys.exit("sessionlog needs Python 3.11 or newer; this is %d.%d." % sys.version_info[:2])

import argparse
import os
import shutil
import subprocess
import tempfile
import venv

CHECKOUT = os.path.dirname(os.path.abspath(__file__))
PREFIX = "env-"


def data_folder():
    # type: () -> str
    """The one that platformdirs gives, which is not installed yet."""
    if sys.platform == "win32":
        return os.path.join(os.environ["LOCALAPPDATA"], "sessionlog")
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/share"
    return os.path.join(os.environ.get("XDG_DATA_HOME") or os.path.expanduser(usual), "sessionlog")


def environments():
    # type: () -> list[str]
    names = os.listdir(data_folder()) if os.path.isdir(data_folder()) else []
    return [os.path.join(data_folder(), name) for name in names if name.startswith(PREFIX)]


def python_in(environment):
    # type: (str) -> str
    return os.path.join(environment, "Scripts" if sys.platform == "win32" else "bin", "python")


def build(environment):
    # type: (str) -> None
    venv.create(environment, symlinks=sys.platform != "win32")
    python = python_in(environment)
    if succeeds([python, "-I", "-m", "ensurepip"]):
        command = [python, "-I", "-m", "pip", "install"]
    elif succeeds([sys.executable, "-m", "pip", "--python", python, "--version"]):
        command = [sys.executable, "-m", "pip", "--python", python, "install"]
    elif shutil.which("uv"):
        command = ["uv", "pip", "install", "--compile-bytecode", "--python", python]
    else:
        sys.exit("This Python has no pip. On Debian and Ubuntu: sudo apt install python3-venv")
    done = subprocess.run(command + [CHECKOUT], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[-1500:] + "\nThe libraries could not be installed. Nothing changed.")


def succeeds(command):
    # type: (list[str]) -> bool
    return subprocess.run(command, capture_output=True).returncode == 0


def run_from_checkout(arguments):
    # type: (list[str]) -> int
    """For what needs none of the libraries, and so no environment."""
    data, home = data_folder(), os.path.expanduser("~")
    mac = sys.platform == "darwin"
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.join(
        home, "Library/Caches" if mac else ".cache"
    )
    config = os.environ.get("XDG_CONFIG_HOME") or (
        os.path.dirname(data) if mac else os.path.join(home, ".config")
    )
    folders = [data, os.path.join(cache, "sessionlog"), os.path.join(config, "sessionlog")]
    start = os.path.join(CHECKOUT, "sessionlog", "cli", "start.py")
    return subprocess.call(
        [sys.executable, "-I", "-S", "-B", start, ""] + folders + ["sessionlog"] + arguments
    )


def main():
    # type: () -> int
    sys.dont_write_bytecode = True
    sys.path.insert(0, CHECKOUT)
    from sessionlog.cli import parsing
    from sessionlog.cli.commands.install import OPTIONS

    parser = argparse.ArgumentParser(description="Install sessionlog for this user.")
    parsing.add_options(parser, OPTIONS)
    if parser.parse_args().dry_run:
        print("This would make a private environment in " + data_folder())
        sys.stdout.flush()
        return run_from_checkout(["install"] + sys.argv[1:])
    print("Making a private environment...")
    sys.stdout.flush()
    os.makedirs(data_folder(), 0o700, exist_ok=True)
    # Hooks go on using the old environment until the new one is whole and the launchers name it.
    environment = tempfile.mkdtemp(prefix=PREFIX, dir=data_folder())
    try:
        build(environment)
        script = "from sessionlog.cli.main import sessionlog; sessionlog()"
        return subprocess.call(
            [python_in(environment), "-I", "-c", script, "install"] + sys.argv[1:]
        )
    finally:
        remove_unused_environments()


def remove_unused_environments():
    # type: () -> None
    launcher, in_use = os.path.join(data_folder(), "bin", "sessionlog"), b""
    if os.path.exists(launcher):
        with open(launcher, "rb") as file:
            in_use = file.read()
    for environment in environments():
        if os.path.basename(environment).encode() not in in_use:
            shutil.rmtree(environment, ignore_errors=True)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit("Could not install: %s" % error)
