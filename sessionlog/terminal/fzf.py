"""Running fzf, and answering its questions from this process."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time

from sessionlog.files import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    Answer = Callable[[list[str], Callable[[str], None]], None]

_ASK = os.path.join(os.path.dirname(__file__), "ask.sh")
_CANCELLED, _NO_MATCH = 130, 1
_COMMON = (
    "--ansi",
    "--layout=reverse",
    "--with-shell=/bin/sh -c",
    "--delimiter=\t",
    "--with-nth=2..",
    "--accept-nth=1",
    "--no-hscroll",
    "--ellipsis=…",
    "--gutter= ",
    "--highlight-line",
    "--info=inline-right",
    "--bind=shift-up:preview-half-page-up,shift-down:preview-half-page-down",
    "--bind=ctrl-u:unix-line-discard,home:first,end:last",
    "--bind=alt-up:preview-top,alt-down:preview-bottom",
)


class Unavailable(Exception):
    """fzf cannot run here."""


class Fzf:
    """One fzf, for a `with` block. Each line that it lists is a key, a tab and the row.

    Each question is answered in a thread of its own by `answer(words, write)`; `write` raises
    `BrokenPipeError` once fzf has lost interest.
    """

    def __init__(self, answer: Answer) -> None:
        if sys.platform == "win32" or os.environ.get("TERM", "dumb") == "dumb":
            raise Unavailable
        self._answer = answer
        # Not under TMPDIR, which on macOS is nearly too long for the path of a socket.
        self.folder = f"/tmp/sessionlog-{os.urandom(8).hex()}"
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Fzf:
        try:
            os.mkdir(self.folder, 0o700)
            os.mkfifo(self.file("questions"))
        except OSError as error:
            raise Unavailable from error
        # Opened for writing too, so that it does not end each time that a question does.
        self._questions = os.open(self.file("questions"), os.O_RDWR)
        threading.Thread(target=self._listen, daemon=True).start()
        # A terminal that is closed ends us like Ctrl-C, so that the folder goes too.
        endings = signal.SIGHUP, signal.SIGTERM
        self._handlers = {each: signal.signal(each, signal.default_int_handler) for each in endings}
        return self

    def __exit__(self, *_: object) -> None:
        from shutil import rmtree

        if self._process and self._process.poll() is None:
            self._process.terminate()
            self._process.wait()
        os.write(self._questions, b"\n")
        rmtree(self.folder, ignore_errors=True)
        for ending, handler in self._handlers.items():
            signal.signal(ending, handler)

    def file(self, name: str) -> str:
        return os.path.join(self.folder, name)

    @staticmethod
    def ask(words: str) -> str:
        """The command with which fzf puts a question. Paths stay out of fzf's action syntax."""
        return f'exec /bin/sh "$SESSIONLOG_ASK" "$SESSIONLOG_FZF" {words}'

    def start(self, options: Sequence[str]) -> None:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("FZF_")}
        environment |= {"SESSIONLOG_ASK": _ASK, "SESSIONLOG_FZF": self.folder}
        environment["PATH"] = os.pathsep.join([os.defpath, environment.get("PATH", "")])
        command = [folders.fzf(), *_COMMON, f"--listen={self.file('fzf.sock')}", *options]
        try:
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, env=environment
            )
        except OSError as error:
            raise Unavailable from error

    def wait(self) -> list[str]:
        """The lines that fzf printed. None at all when the user cancelled."""
        assert self._process is not None
        output = self._process.communicate()[0]
        if self._process.returncode in (_CANCELLED, _NO_MATCH):
            return []
        if self._process.returncode:
            raise Unavailable
        return output.decode(errors="replace").splitlines()

    def tell(self, actions: str) -> None:
        """Make fzf act, if it is still there."""
        import socket

        body = actions.encode()
        request = b"POST / HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
        while self._process and self._process.poll() is None:
            try:
                with socket.socket(socket.AF_UNIX) as connection:
                    connection.connect(self.file("fzf.sock"))
                    connection.sendall(request)
                    connection.recv(1000)
                    return
            except OSError:  # It is not listening yet.
                time.sleep(0.005)

    def _listen(self) -> None:
        with open(self._questions, "rb") as questions:
            while name := questions.readline().strip().decode():
                threading.Thread(target=self._reply, args=(name,), daemon=True).start()

    def _reply(self, name: str) -> None:
        with contextlib.suppress(OSError):  # fzf ends an asker whose answer it no longer needs.
            with open(self.file(f"{name}.question"), "rb") as file:
                words = [os.fsdecode(word) for word in file.read().split(b"\0")[:-1]]
            os.unlink(file.name)
            with open(self._open_for_reply(self.file(name)), "wb") as pipe:

                def write(text: str) -> None:
                    pipe.write(text.encode(errors="replace"))
                    pipe.flush()

                self._answer(words, write)

    @staticmethod
    def _open_for_reply(path: str) -> int:
        """Waits for the reader, but not for ever: it may have been ended before it opened."""
        try:
            for _ in range(2000):
                with contextlib.suppress(OSError):
                    descriptor = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
                    os.set_blocking(descriptor, True)
                    return descriptor
                time.sleep(0.0005)
            raise BrokenPipeError
        finally:
            os.unlink(path)
