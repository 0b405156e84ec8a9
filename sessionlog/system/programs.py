"""Running another program: in place of this one, for what it prints, or to talk to it."""

import os
import sys
from contextlib import contextmanager, suppress

from sessionlog.model import Failure
from sessionlog.system import records
from sessionlog.text.cleaning import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence
    from typing import NoReturn

    from sessionlog.model import Json

_PATIENCE_SECONDS = 30


def require(name: str, changes: Mapping[str, str | None]) -> None:
    _program_and_environment(name, changes)


def become(arguments: Sequence[str], folder: str, changes: Mapping[str, str | None]) -> NoReturn:
    """Run another program in place of this one. A variable that is None is unset."""
    import signal

    program, environment = _program_and_environment(arguments[0], changes)
    os.chdir(folder)
    sys.stdout.flush()
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(program, list(arguments), environment)


def output_of(arguments: Sequence[str], folder: str, changes: Mapping[str, str | None]) -> bytes:
    """Into files: a daemon that the program starts would hold a pipe open."""
    import subprocess
    from tempfile import TemporaryFile

    program, environment = _program_and_environment(arguments[0], changes)
    with TemporaryFile() as output, TemporaryFile() as errors:
        status = subprocess.call(
            [program, *arguments[1:]],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
        )
        output.seek(0)
        errors.seek(0)
        if status:
            said = one_line((errors.read() or output.read()).decode(errors="replace"), 300)
            raise Failure(f"`{' '.join(arguments[:2])}` failed with status {status}: {said}")
        return output.read()


@contextmanager
def talking_to(
    arguments: Sequence[str], folder: str, changes: Mapping[str, str | None]
) -> Iterator[Callable[[str, Json], Json]]:
    """A server of JSON-RPC, a message to a line, that ends with its input."""
    import subprocess
    from threading import Timer

    program, environment = _program_and_environment(arguments[0], changes)
    server = subprocess.Popen(
        [program, *arguments[1:]],
        bufsize=0,
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )

    def ask(method: str, parameters: Json) -> Json:
        assert server.stdin and server.stdout
        with suppress(BrokenPipeError):
            request = {"jsonrpc": "2.0", "id": method, "method": method, "params": parameters}
            server.stdin.write(records.encode(request) + b"\n")
        answers = (each for each in map(records.parse, server.stdout) if each.get("id") == method)
        if not isinstance(result := next(answers, {}).get("result"), dict):
            raise Failure(f"`{' '.join(arguments[:2])}` did not carry out {method}.")
        return result

    watchdog = Timer(_PATIENCE_SECONDS, server.kill)
    watchdog.start()
    try:
        with server:
            yield ask
    finally:
        watchdog.cancel()


def _program_and_environment(
    name: str, changes: Mapping[str, str | None]
) -> tuple[str, dict[str, str]]:
    from shutil import which

    environment = {k: v for k, v in {**os.environ, **changes}.items() if v is not None}
    if not (program := which(name, path=environment.get("PATH"))):
        raise Failure(f"{name} is not on your PATH. Install it, or open a shell that has it.")
    return os.path.abspath(program), environment


def help_of(program: str) -> str:
    """What it prints for `--help`, if it does so promptly."""
    import subprocess

    try:
        done = subprocess.run(
            [program, "--help"], stdin=subprocess.DEVNULL, capture_output=True, timeout=10
        )
    except OSError, subprocess.TimeoutExpired:
        return ""
    return done.stdout.decode(errors="replace")
