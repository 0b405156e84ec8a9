"""The three commands. Each imports only what it needs, since start-up is most of their time."""

import gc
import os
import sqlite3
import sys

from sessionlog.cli.syntax import WrongUsage
from sessionlog.model import Failure
from sessionlog.system import errors, folders, platforms
from sessionlog.text.cleaning import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

_CANCELLED = 130

gc.set_threshold(100_000)  # Imports make many objects, and none of them garbage.


def resume() -> NoReturn:
    def command(line: list[str]) -> int:
        from sessionlog.cli.resume import main

        return main(line)

    _run("resume", command)


def ccs() -> NoReturn:
    def command(line: list[str]) -> int:
        from sessionlog.index import early_check

        early_check.start()
        from sessionlog.cli.ccs import main

        return main(line)

    _run("ccs", command)


def sessionlog() -> NoReturn:
    def command(line: list[str]) -> int:
        if line[:1] in (["usage"], ["export"], ["preview"]):  # These refresh the index too.
            from sessionlog.index import early_check

            early_check.start()
        from sessionlog.cli.sessionlog import main

        return main(line)

    if sys.argv[1:2] == ["hook"] and sys.argv[2:3] not in (["-h"], ["--help"]):
        _hook(sys.argv[2:])
    _run("sessionlog", command)


def bootstrap() -> NoReturn:
    from sessionlog.cli.bootstrap import install

    _run("install.py", install)


def repair() -> NoReturn:
    from sessionlog.cli.bootstrap import repair

    _run("sessionlog", repair)


def compact() -> NoReturn:
    def command(_: list[str]) -> int:
        from sessionlog.index import compacting

        compacting.now()
        return 0

    os.nice(10)
    _run("sessionlog", command)


def _hook(arguments: list[str]) -> NoReturn:
    """Prints nothing and exits 0 whatever happens: an agent acts on a hook's output and status."""
    gc.disable()
    try:
        from sessionlog.actions import hooks

        if arguments[1:2] == ["--begin"]:
            hooks.before_start(arguments[0], int(arguments[2]), arguments[3:])
        elif ending := hooks.ENDINGS.get("".join(arguments[1:2])):
            hooks.after_exit(arguments[0], float(arguments[2]), arguments[3:], ending)
        else:
            hooks.on_event(" ".join(arguments), sys.stdin.buffer.read())
    except Exception as error:  # noqa: BLE001
        errors.record(f"hook {' '.join(arguments[:1])}: {errors.describe(error)}")
    finally:
        os._exit(0)


def _check_installation() -> None:
    if platforms.IS_WINDOWS:
        raise Failure("it does not run on Windows itself. Install it, and your agents, in WSL.")
    if os.path.exists(folders.broken_marker()):
        from sessionlog.setup.repair import relink

        relink()


def _run(name: str, command: Callable[[list[str]], int]) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        try:
            _check_installation()
            status = command(sys.argv[1:])
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        status = _CANCELLED
    except BrokenPipeError:
        status = 0
    except WrongUsage as error:
        print(error, file=sys.stderr)
        status = 2
    except ImportError as error:
        repair = folders.tilde(folders.repair_script())
        print(f"{name}: {printable(str(error))}. To repair that, run {repair}", file=sys.stderr)
        status = 1
    except (Failure, OSError, sqlite3.Error) as error:
        print(f"{name}: {printable(errors.describe(error))}", file=sys.stderr)
        status = 1
    os._exit(status)  # Tearing the interpreter down would add a tenth to the run.
