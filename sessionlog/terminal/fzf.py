"""Running fzf, and talking with it from this process."""

import os
import shlex
import signal
import socket
import subprocess
import threading
import time
from contextlib import suppress
from functools import cache
from itertools import count
from queue import SimpleQueue

from sessionlog.system import atomic, fzf_program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    Answer = Callable[[str, Callable[[str], None]], None]

_ASK = os.path.join(os.path.dirname(__file__), "ask.sh")
_CANCELLED, _NO_MATCH = 130, 1
_SCREENFUL = 50_000  # Characters.
_FILES_KEPT = 16  # A busy fzf can be a few commands behind.
_COMMON = (
    "--ansi",
    "--layout=reverse",
    "--with-shell=/bin/sh -c",
    "--delimiter=\t",
    "--with-nth=2..",
    "--no-hscroll",
    "--ellipsis=…",
    "--gutter= ",
    "--highlight-line",
    "--bind=shift-up:preview-half-page-up,shift-down:preview-half-page-down",
    # The Mac's Terminal sends neither Shift nor Alt with an arrow.
    "--bind=ctrl-b:preview-half-page-up,ctrl-d:preview-half-page-down",
    "--bind=ctrl-u:unix-line-discard",
    "--bind=alt-up:preview-top,alt-down:preview-bottom",
)


class Unavailable(Exception):
    """fzf cannot run here."""


@cache
def _program() -> str:
    return fzf_program.find() or ""


def is_available() -> bool:
    return bool(_program()) and os.environ.get("TERM", "dumb") != "dumb"


class Fzf:
    """One fzf, for a `with` block. Each line that it lists is a key, a tab and the row.

    It sends two kinds of message, both of words. *Events* come out of `events` in order. A
    *question* is answered in a thread of its own by `answer(question, write)`; `write` raises
    `BrokenPipeError` once fzf has lost interest.
    """

    def __init__(self, answer: Answer) -> None:
        if not is_available():
            raise Unavailable
        self._answer = answer
        self._numbers = count()
        self._anticipated = ""
        # Not under TMPDIR, which on macOS is nearly too long for the path of a socket.
        self.folder = f"/tmp/sessionlog-{os.urandom(8).hex()}"
        self._process: subprocess.Popen[bytes] | None = None
        self._events: SimpleQueue[str | None] = SimpleQueue()

    def __enter__(self) -> Fzf:
        try:
            os.mkdir(self.folder, 0o700)
            os.mkfifo(self._file("messages"))
        except OSError as error:
            raise Unavailable from error
        # Opened for writing too, so that it does not end each time that a message does.
        self._messages = os.open(self._file("messages"), os.O_RDWR)
        threading.Thread(target=self._listen, daemon=True).start()
        self._handlers = {ending: signal.signal(ending, _end) for ending in _endings()}
        return self

    def __exit__(self, *_: object) -> None:
        _ignore_endings()
        from shutil import rmtree

        if self._process and self._process.poll() is None:
            self._process.terminate()
            self._process.wait()
        os.write(self._messages, b"\0")
        rmtree(self.folder, ignore_errors=True)
        for ending, handler in self._handlers.items():
            signal.signal(ending, handler)

    # Commands for fzf to run. Paths stay out of them, and so out of fzf's action syntax.

    @staticmethod
    def send(*words: str) -> str:
        """Sends an event. A word may be one of fzf's placeholders."""
        return f"""printf '%s\\0' {_joined(words)} >"$SESSIONLOG_FZF/messages\""""

    @staticmethod
    def ask(*words: str) -> str:
        """Puts a question, and prints the answer."""
        return f'question={_joined(words)}; . "$SESSIONLOG_ASK"'

    def running(self, script: bytes) -> str:
        """Runs a script, which is thus kept from fzf's placeholders too."""
        return f". {self._hand_over(script)}"

    def printing(self, text: str) -> str:
        """The shell prints a screenful by itself in less time than it takes to start `cat`."""
        if len(text) > _SCREENFUL:
            return f"exec cat {self._hand_over(text.encode(errors='replace'))}"
        return self.running(f"printf %s {shlex.quote(text)}".encode(errors="replace"))

    def anticipate(self, question: str, text: str) -> None:
        """Leave an answer where `ask` finds it by itself, until `drop_anticipated`."""
        self.drop_anticipated()
        self._anticipated = self._file(f"ready {question}")
        with open(self._anticipated, "wb") as file:
            file.write(f"printf %s {shlex.quote(text)}".encode(errors="replace"))

    def drop_anticipated(self) -> None:
        path, self._anticipated = self._anticipated, ""
        with suppress(FileNotFoundError):
            os.unlink(path)

    def _hand_over(self, content: bytes) -> str:
        """Each file is a new one, since ext4 hurries to the disk with one that replaces another."""
        number = next(self._numbers)
        with open(self._file(f"text-{number}"), "wb") as file:
            file.write(content)
        atomic.remove(self._file(f"text-{number - _FILES_KEPT}"))
        return f'"$SESSIONLOG_FZF/text-{number}"'

    # Running

    def start(self, options: Sequence[str]) -> None:
        environment = _environment() | {"SESSIONLOG_ASK": _ASK, "SESSIONLOG_FZF": self.folder}
        environment["PATH"] = os.pathsep.join([os.defpath, environment.get("PATH", "")])
        command = [_program(), *_COMMON, f"--listen={self._file('fzf.sock')}", *options]
        nothing = subprocess.DEVNULL
        try:
            process = subprocess.Popen(command, stdin=nothing, stdout=nothing, env=environment)
        except OSError as error:
            raise Unavailable from error
        self._process = process
        threading.Thread(target=self._await, args=(process,), daemon=True).start()

    def events(self) -> Iterator[list[str]]:
        """Until fzf ends, each time all that have come since the last."""
        assert self._process is not None
        while event := self._events.get():
            waiting = [self._events.get() for _ in range(self._events.qsize())]
            yield [event, *filter(None, waiting)]
            if None in waiting:
                break
        if self._process.returncode not in (0, _CANCELLED, _NO_MATCH):
            raise Unavailable

    def post(self, event: str) -> None:
        """Add an event of our own, from any thread."""
        self._events.put(event)

    def tell(self, actions: str) -> None:
        """Make fzf act, if it is still there."""
        body = actions.encode(errors="replace")
        request = b"POST / HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
        while self._process and self._process.returncode is None:
            try:
                with socket.socket(socket.AF_UNIX) as connection:
                    connection.connect(self._file("fzf.sock"))
                    connection.sendall(request)
                    connection.recv(1000)
                    return
            except OSError:  # It is not listening yet.
                time.sleep(0.001)

    def _file(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def _await(self, process: subprocess.Popen[bytes]) -> None:
        process.wait()
        self._events.put(None)

    def _listen(self) -> None:
        rest = b""
        with open(self._messages, "rb", 0) as pipe:
            while True:
                *messages, rest = (rest + pipe.read(1 << 16)).split(b"\0")
                for message in map(os.fsdecode, messages):
                    if not message:
                        return
                    if message.startswith("ask "):
                        asking = message.split(" ", 2)[1:]
                        threading.Thread(target=self._reply, args=asking, daemon=True).start()
                    else:
                        self.post(message)

    def _reply(self, asker: str, question: str) -> None:
        # fzf ends an asker whose answer it no longer needs.
        with suppress(OSError), open(self._open_for_reply(self._file(asker)), "wb") as pipe:

            def write(text: str) -> None:
                pipe.write(text.encode(errors="replace"))
                pipe.flush()

            self._answer(question, write)

    @staticmethod
    def _open_for_reply(path: str) -> int:
        """Waits for the reader, but not for ever: it may have been ended before it opened."""
        try:
            for _ in range(10_000):
                with suppress(OSError):
                    descriptor = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
                    os.set_blocking(descriptor, True)
                    return descriptor
                time.sleep(0.0001)
            raise BrokenPipeError
        finally:
            os.unlink(path)


def once(options: Sequence[str], lines: Sequence[str]) -> str | None:
    """The first line that an fzf of its own prints for these lines. None if it is cancelled."""
    printed = printed_for(options, lines)
    return None if printed is None else next(iter(printed), "")


def printed_for(options: Sequence[str], lines: Sequence[str]) -> list[str] | None:
    done = subprocess.run(
        [_program(), *_COMMON, *options],
        input="".join([f"{line}\n" for line in lines]).encode(errors="replace"),
        stdout=subprocess.PIPE,
        env=_environment(),
        check=False,
    )
    if done.returncode not in (0, _NO_MATCH):
        return None
    return done.stdout.decode(errors="replace").split("\n")[:-1]


def _environment() -> dict[str, str]:
    """The user's own options for fzf could break ours."""
    return {name: value for name, value in os.environ.items() if not name.startswith("FZF_")}


def _endings() -> tuple[signal.Signals, ...]:
    return signal.SIGHUP, signal.SIGTERM


def _end(*_: object) -> None:
    """A terminal that is closed ends us like Ctrl-C, so that the folder goes too."""
    _ignore_endings()
    raise KeyboardInterrupt


def _ignore_endings() -> None:
    """The shell passes a hang-up on, so a second one can come while we clear up."""
    for ending in _endings():
        signal.signal(ending, signal.SIG_IGN)


def _joined(words: Sequence[str]) -> str:
    """As one word of the shell's, since a placeholder can come to nothing."""
    return "' '".join(words)
