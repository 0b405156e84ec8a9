"""The three commands. Each imports only what it needs, since start-up is most of their time."""

from __future__ import annotations

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

_CANCELLED = 130

gc.set_threshold(100_000)  # Imports make many objects, and none of them garbage.


def resume() -> NoReturn:
    _run("resume")


def ccs() -> NoReturn:
    from sessionlog.index import early_check

    early_check.start()
    _run("ccs")


def sessionlog() -> NoReturn:
    if sys.argv[1:2] == ["hook"] and sys.argv[2:3] not in (["-h"], ["--help"]):
        _hook(sys.argv[2:])
    _run("sessionlog")


def _hook(arguments: list[str]) -> NoReturn:
    """Prints nothing and exits 0 whatever happens: an agent acts on a hook's output and status."""
    gc.disable()
    try:
        from sessionlog.actions import hooks

        if arguments[1:2] == ["--since"]:
            hooks.after_exit(arguments[0], float(arguments[2]), arguments[3:])
        else:
            hooks.after_turn(" ".join(arguments), sys.stdin.buffer.read())
    except Exception as error:  # noqa: BLE001
        from sessionlog.system import errors

        errors.record(f"hook {' '.join(arguments[:1])}: {errors.describe(error)}")
    finally:
        os._exit(0)


def _run(name: str) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    import sqlite3
    from importlib import import_module

    from sessionlog.cli.syntax import WrongUsage
    from sessionlog.model import Failure
    from sessionlog.system.errors import describe

    try:
        main: Callable[[list[str]], int] = import_module(f"sessionlog.cli.{name}").main
        try:
            status = main(sys.argv[1:])
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        status = _CANCELLED
    except WrongUsage as error:
        print(error, file=sys.stderr)
        status = 2
    except BrokenPipeError:
        status = 0
    except (Failure, OSError, sqlite3.Error) as error:
        from sessionlog.text.cleaning import printable

        print(f"{name}: {printable(describe(error))}", file=sys.stderr)
        status = 1
    os._exit(status)  # Tearing the interpreter down would add a tenth to the run.
