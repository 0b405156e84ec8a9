"""Who may see the server's pages, and whether any of its windows is still open."""

import secrets
import time

_SILENCE_SECONDS = 150  # Browsers slow a hidden page's timers to one a minute.
_RELOAD_SECONDS = 3
_FIRST_WINDOW_SECONDS = 60


class Access:
    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(18)
        # Cookies ignore ports, so each server needs a name of its own.
        self.cookie_name = f"sessionlog-{secrets.token_hex(4)}"
        self.cookie = secrets.token_urlsafe(24)
        self._single_use: set[str] = set()
        self._windows: dict[str, float] = {}
        self._open_until = time.monotonic() + _FIRST_WINDOW_SECONDS

    def single_use_token(self) -> str:
        """For an address that other users can see in `ps`."""
        self._single_use.add(token := secrets.token_urlsafe(18))
        return token

    def admits_token(self, token: str) -> bool:
        try:
            self._single_use.remove(token)
        except KeyError:
            return _same(token, self.token)
        return True

    def admits_cookie(self, cookie: str) -> bool:
        return _same(cookie, self.cookie)

    def hear_from(self, window: str, leaving: bool) -> None:
        self._windows[window] = 0 if leaving else time.monotonic() + _SILENCE_SECONDS
        self._open_until = time.monotonic() + _RELOAD_SECONDS

    def all_closed(self) -> bool:
        return time.monotonic() > max([self._open_until, *self._windows.values()])


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
