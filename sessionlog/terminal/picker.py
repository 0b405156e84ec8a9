"""The picker: fzf as the screen, and this process behind each keystroke."""

from __future__ import annotations

import os
import threading

from sessionlog import launch
from sessionlog.files import folders
from sessionlog.files.text import one_line
from sessionlog.model import Failure
from sessionlog.terminal import preview
from sessionlog.terminal import style as colours
from sessionlog.terminal.feed import FOLDERS, FUZZY, SCAN, SEARCH, Feed
from sessionlog.terminal.fzf import Fzf

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sessionlog.model import Session
    from sessionlog.web.opening import Viewer

_MODE_KEYS = {"ctrl-s": SEARCH, "ctrl-f": FUZZY, "ctrl-o": FOLDERS, "ctrl-g": SCAN}
_ACCEPT_KEYS = ("enter", "ctrl-t")
_KEYS = (
    "enter resume  ^T fork  ^V view  ^Y copy  ^R raw  ^A here/all",
    "^F fuzzy  ^O folders  ^G scan  ^S search  shift-↑↓ scroll",
)
_BOTH_ON_ONE_LINE = 124  # Columns.
_PASTE_SECONDS = 0.5
_RELOAD = f"reload-sync({Fzf.ask('rows {q}')})"
_WINDOW = "down,50%,wrap,border-top,noinfo,~4"


class Picker:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._style = colours.Style(on_terminal=True)
        self._fzf = Fzf(self._answer)
        self._viewer: Viewer | None = None
        self._addresses: dict[int, str] = {}
        self._notice = ""
        self._forks = False
        self._follows = True
        self._listed: str | None = None  # The query whose rows are on the screen.
        self._accepts: str | None = None  # A query that was accepted before its rows came.
        self._last_asked: str | None = None
        self._asked = threading.Condition()
        self._shown = threading.Lock()

    def run(self, query: str) -> tuple[Session, bool] | None:
        """The chosen session and whether to fork it."""
        with self._fzf as fzf:
            self._write_status("")
            fzf.start(self._options(query))
            try:
                self._feed.start(lambda: fzf.tell(_RELOAD))
                chosen = fzf.wait()
            finally:
                self._feed.stop()
        session = self._feed.session(int(chosen[0])) if chosen else None
        return (session, self._forks) if session else None

    def _options(self, query: str) -> list[str]:
        width = colours.columns() or 80
        keys = [*_MODE_KEYS, *_ACCEPT_KEYS, "ctrl-a", "ctrl-v", "ctrl-y", "ctrl-r"]
        status = 'read -r status <"$SESSIONLOG_FZF/status"; printf %s "$FZF_MATCH_COUNT $status"'
        return [
            "--disabled",
            f"--query={query}",
            f"--prompt={self._prompt()}",
            "--tiebreak=index",
            "--tabstop=1",
            f"--info-command={status}",
            "--footer=" + ("  " if width >= _BOTH_ON_ONE_LINE else "\n").join(_KEYS),
            "--footer-border=none",
            f"--preview={Fzf.ask('preview {1}')}",
            f"--preview-window={_WINDOW},follow",
            "--wrap-sign=",
            f"--bind=start:{_RELOAD}",
            f"--bind=change:first+{_RELOAD}",
            f"--bind=resize:transform({Fzf.ask('resized')})",
            f"--bind=load:transform({Fzf.ask('loaded')})",
            *(f"--bind={key}:transform({Fzf.ask(f'key {key} {{q}} {{1}}')})" for key in keys),
        ]

    def _prompt(self) -> str:
        return f"{self._feed.mode_name}{' here' * bool(self._feed.filters.folder)}> "

    def _write_status(self, status: str) -> None:
        with self._shown:
            with open(self._fzf.file("status.new"), "w", errors="replace") as file:
                file.write(one_line(status, 70) + "\n")
            os.replace(file.name, self._fzf.file("status"))

    def _answer(self, words: list[str], write: Callable[[str], None]) -> None:
        verb, *rest = words
        if verb == "rows":
            self._rows(rest[0], write)
        elif verb == "preview" and rest and rest[0]:
            write(self._preview(int(rest[0])))
        elif verb == "loaded":
            write(self._loaded())
        elif verb == "resized":
            write(_RELOAD)
        elif verb == "key":
            key, query, number = [*rest, ""][:3]
            accepts = key in _ACCEPT_KEYS
            write(
                self._accept(key, query, int(number or 0))
                if accepts
                else self._key(key, int(number or 0))
            )

    def _rows(self, query: str, write: Callable[[str], None]) -> None:
        width = (colours.columns() or 80) - 3
        if query != self._accepts:
            self._accepts = None
        with self._asked:
            self._last_asked = query
            self._asked.notify_all()
        self._feed.send_rows(query, width, self._style, write, self._write_status)

    def _accept(self, key: str, query: str, number: int) -> str:
        """Enter can outrun the search, and must not take a row of the query before."""
        self._forks = key == "ctrl-t"
        if self._feed.mode == FUZZY or query == self._listed:
            return self._take(number)
        # Within a paste fzf asks for no rows, and there a line break is no decision.
        with self._asked:
            if self._asked.wait_for(lambda: self._last_asked == query, _PASTE_SECONDS):
                self._accepts = query
        return ""

    def _take(self, number: int) -> str:
        if not (session := self._feed.session(number)):
            return ""
        try:
            launch.check_resumable(session)
            launch.command(session, self._forks)
        except Failure as failure:
            self._notice = str(failure)
            return "refresh-preview"
        return "accept"

    def _loaded(self) -> str:
        self._listed = self._feed.answered
        if self._listed is not None and self._listed == self._accepts:
            self._accepts = None
            if actions := self._take(self._feed.first):
                return actions
        # The preview opens on the hits where there are any, and else where the user stopped.
        follows, self._follows = self._follows, not self._feed.has_hits
        change = f"change-preview-window({_WINDOW},{'' if self._follows else 'no'}follow)"
        return f"{change}+refresh-preview" if follows != self._follows else ""

    def _preview(self, number: int) -> str:
        if not (session := self._feed.session(number)):
            return ""
        columns = (colours.columns() or 80) - 1
        lines = preview.heading(session, self._style, columns)
        notice, self._notice = self._notice or self._addresses.get(number), ""
        if notice:
            lines[0] = self._style(one_line(notice), colours.GREEN)
        return "\n".join([*lines, *self._feed.preview(number, self._style, columns)])

    def _key(self, key: str, number: int) -> str:
        """The actions that fzf is to take."""
        feed = self._feed
        if key in _MODE_KEYS:
            feed.mode = SEARCH if feed.mode == _MODE_KEYS[key] else _MODE_KEYS[key]
        elif key == "ctrl-a":
            feed.filters.folder = None if feed.filters.folder else folders.current()
        elif session := feed.session(number):
            try:
                return self._act(key, number, session)
            except (Failure, OSError) as error:
                self._notice = str(error)
                return "refresh-preview"
        else:
            return ""
        matching = (
            "enable-search+unbind(change)+transform-search(printf %s {q})"
            if feed.mode == FUZZY
            else "disable-search+rebind(change)+search()"
        )
        return f"{matching}+change-prompt({self._prompt()})+first+{_RELOAD}"

    def _act(self, key: str, number: int, session: Session) -> str:
        if key == "ctrl-r":
            from sessionlog.terminal.inspector import as_command

            with open(self._fzf.file("inspect"), "w", errors="surrogateescape") as script:
                script.write(as_command(session))
            return 'execute(/bin/sh "$SESSIONLOG_FZF/inspect")'
        if key == "ctrl-y":
            from sessionlog.terminal.clipboard import copy

            copy(launch.shell_command(session))
            self._notice = "Copied the resume command"
        else:
            from sessionlog.web.opening import Viewer

            self._viewer = self._viewer or Viewer()
            self._viewer.show(session.id, **self._feed.hit_to_open(number))
            self._addresses[number] = self._viewer.address(session.id)
        return "refresh-preview"
