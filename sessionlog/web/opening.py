"""Starting the server in this process, and getting a browser to it."""

import errno
import socket
import threading
from urllib.parse import urlencode

from sessionlog.model import Failure
from sessionlog.system import desktop, platforms
from sessionlog.web.access import Access

_FIRST_PORT, _PORTS_TRIED = 8000, 1000


class Viewer:
    """The port is bound at once, so that a browser can start while the server's libraries load."""

    def __init__(self, port: int | None = None, no_browser: bool = False) -> None:
        self._no_browser = no_browser
        self._access = Access()
        self._sockets = _listen(port)
        self._port = self._sockets[0].getsockname()[1]
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def _serve(self) -> None:
        from sessionlog.web.server import serve

        serve(self._access, self._sockets)

    def address(self, id: str = "", token: str = "", **parameters: str) -> str:
        query = urlencode({"token": token or self._access.token, **parameters}, errors="replace")
        return f"http://localhost:{self._port}/{id}?{query}"

    def show(self, id: str, **parameters: str) -> bool:
        """False when no browser was started."""
        address = self.address(id, self._access.single_use_token(), **parameters)
        return not self._no_browser and desktop.browse(address)

    def show_app(self) -> bool:
        """Likewise."""
        address = self.address("", self._access.single_use_token())
        return not self._no_browser and desktop.browse(address, as_app=True)

    def wait(self, until_closed: bool = False) -> None:
        while not (until_closed and self._access.all_closed()):
            self._thread.join(0.5)
            if not self._thread.is_alive():
                raise Failure("the server stopped.")


def _listen(port: int | None) -> list[socket.socket]:
    candidates = range(_FIRST_PORT, _FIRST_PORT + _PORTS_TRIED) if port is None else [port]
    for candidate in candidates:
        try:
            return _bind_both(candidate)
        except OSError as error:
            if port is not None or error.errno != errno.EADDRINUSE:
                why = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
                raise Failure(f"cannot listen on port {candidate}: {why}. Try --port.") from None
    raise Failure(f"no port from {_FIRST_PORT} on is free. Give one with --port.")


def _bind_both(port: int) -> list[socket.socket]:
    """`localhost` can mean either family, and whoever held the other would be sent the token."""
    if platforms.BINDS_UNDER_WILDCARD and port:
        _check_wildcards(port)
    first = socket.create_server(("127.0.0.1", port))
    try:
        return [
            first,
            socket.create_server(("::1", first.getsockname()[1]), family=socket.AF_INET6),
        ]
    except OSError as error:
        if error.errno != errno.EADDRINUSE:  # This machine has no IPv6.
            return [first]
        first.close()
        raise


def _check_wildcards(port: int) -> None:
    """Binding every address fails where another program has. Nothing listens meanwhile."""
    for family in (socket.AF_INET, socket.AF_INET6):
        try:
            with socket.socket(family) as trial:
                trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                trial.bind(("", port))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise
