"""The picker: fzf as the screen, and this process behind each keystroke."""

from __future__ import annotations

import os
import sys
from itertools import pairwise

from sessionlog.actions import launch
from sessionlog.model import Failure
from sessionlog.sessions import commands
from sessionlog.system import folders
from sessionlog.terminal import preview
from sessionlog.terminal import style as colours
from sessionlog.terminal.feed import FOLDERS, FUZZY, SCAN, SEARCH, Feed
from sessionlog.terminal.fzf import Fzf
from sessionlog.terminal.row_window import PREVIEW_WINDOW, RowWindow, number_in
from sessionlog.text.cleaning import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sessionlog.model import Session
    from sessionlog.search.query import Query
    from sessionlog.sessions.library import Library
    from sessionlog.web.opening import Viewer

_MODE_KEYS = {"ctrl-s": SEARCH, "ctrl-f": FUZZY, "ctrl-o": FOLDERS, "ctrl-g": SCAN}
_ACCEPT_KEYS = ("enter", "ctrl-t")
_KEYS = (
    "enter resume  ^T fork  ^V view  ^Y copy  ^R raw  ^A here/all",
    "^F fuzzy  ^O folders  ^G scan  ^S search  ^B ^D scroll",
)
_BOTH_ON_ONE_LINE = 124  # Columns.


class Picker:
    def __init__(self, library: Library, query: Query) -> None:
        self._query = query.text
        self._style = colours.Style(on_terminal=True)
        self._fzf = Fzf(self._answer)
        self._feed = Feed(library, query, changed=lambda: self._fzf.post("stale"))
        self._window = RowWindow(self._fzf, self._feed, self._preview)
        self._viewer: Viewer | None = None
        self._addresses: dict[int, str] = {}
        self._notice = 0, ""  # On one session, until the cursor leaves it.
        self._pasted_lines: list[str] = []  # The query at each line break of a paste.
        self._early_key = ""  # One that accepts, pressed before its rows came.
        self._choice: launch.Request | None = None

    def run(self) -> launch.Request | None:
        sys.setswitchinterval(0.0005)  # A keystroke must not wait behind our other threads.
        with self._fzf as fzf:
            fzf.start(self._options())
            try:
                self._feed.start()
                self._window.search(self._query)
                for events in fzf.events():
                    for event, following in pairwise([*events, ""]):
                        if not (event.startswith("change ") and following.startswith("change ")):
                            self._handle(*event.split(" ", 2))
            finally:
                self._feed.stop()
        return self._choice

    def _options(self) -> list[str]:
        def send(name: str, *words: str) -> str:
            return f"execute-silent({Fzf.send(name, *words)})"

        keys = *_MODE_KEYS, *_ACCEPT_KEYS, "ctrl-a", "ctrl-v", "ctrl-y", "change", "resize"
        bindings = {key: send(key, "{1}:$FZF_ACTION", "{q}") for key in keys}
        bindings |= {
            "start": f"unbind(result,load)+{send('start', '', '{q}')}",
            "result": send("result", "$FZF_MATCH_COUNT"),
            "load": send("load"),
            "home": f"first+{send('home')}",
            "end": f"last+{send('end')}",
            # Told over its socket to run a program, fzf would take that program's first key.
            "ctrl-r": f"transform({Fzf.ask('inspect', '{1}')})",
        }
        return [
            "--disabled",
            f"--query={self._query}",
            f"--prompt={self._prompt()}",
            "--tiebreak=index",
            "--tabstop=1",
            "--info=hidden",
            "--input-border=bottom",
            "--input-label-pos=-2:bottom",
            "--scrollbar= │",
            f"--footer={_footer()}",
            "--footer-border=none",
            f"--preview={Fzf.ask('preview', '{1}', '$FZF_POS')}",
            f"--preview-window={PREVIEW_WINDOW},follow",
            "--wrap-sign=",
            *(f"--bind={event}:{actions}" for event, actions in bindings.items()),
        ]

    def _prompt(self) -> str:
        name = self._feed.mode_name
        return f"{name} here> " if self._feed.filters.folder else f"{name}> "

    def _handle(self, name: str, subject: str = "", rest: str = "") -> None:
        """A key comes with the row under the cursor, fzf's last action, and the query."""
        window = self._window
        subject, _, last_action = subject.partition(":")
        if name == "change" or (name == "start" and rest != self._query):  # fzf may tidy it.
            self._changed(rest)
        elif name == "enter" and self._is_pasted(last_action, rest):
            self._pasted_lines.append(rest)
        elif name == "loading":
            window.loading(int(subject), int(rest))
        elif name == "load":
            window.loaded()
        elif name == "result":
            window.matched(int(subject))
        elif name == "cursor":
            window.moved_to(subject, int(rest))
        elif name in ("home", "end"):
            window.jumped(to_end=name == "end")
        elif name == "resize":
            self._fzf.tell(f"change-footer:{_footer()}")
            window.refresh(self._query)
        elif name == "stale":
            window.refresh(self._query)
            if self._early_key:
                self._accept(self._early_key, "")
        elif name in _MODE_KEYS or name == "ctrl-a":
            self._switch(name)
        elif name in _ACCEPT_KEYS:
            self._accept(name, subject)
        elif name != "start":
            self._act(name, window.chosen(subject))

    def _is_pasted(self, last_action: str, query: str) -> bool:
        """fzf takes a line break in a paste for Enter, and tells of the change only at its end."""
        follows_another = last_action == "execute-silent" and bool(self._pasted_lines)
        return last_action == "bracketed-paste-begin" or follows_another or query != self._query

    def _changed(self, query: str) -> None:
        self._query, self._early_key = query, ""
        for line in reversed(self._pasted_lines):
            if query.startswith(line) and query != line != "":
                query = f"{line} {query.removeprefix(line).lstrip()}"
        self._pasted_lines.clear()
        if query != self._query:
            self._fzf.tell(f"change-query:{query}")
        else:
            self._window.typed(query)

    def _switch(self, key: str) -> None:
        feed = self._feed
        if key in _MODE_KEYS:
            feed.mode = SEARCH if feed.mode == _MODE_KEYS[key] else _MODE_KEYS[key]
        else:
            feed.filters.folder = None if feed.filters.folder else folders.current()
        matching = (
            "enable-search+rebind(result,load)"
            if feed.mode == FUZZY
            else "disable-search+unbind(result,load)+search()"
        )
        self._fzf.tell(f"{matching}+change-prompt({self._prompt()})")
        self._window.search(self._query)

    def _accept(self, key: str, row: str) -> None:
        self._pasted_lines.clear()
        number = self._window.chosen(row)
        self._early_key = "" if number or self._window.found.settled else key
        self._act(key, number)

    def _act(self, key: str, number: int) -> None:
        self._fzf.drop_anticipated()  # The preview may be about to show a notice.
        if session := self._feed.session(number):
            try:
                self._fzf.tell(self._actions(key, number, session))
            except (Failure, OSError) as error:
                self._notice = number, str(error)
                self._fzf.tell("refresh-preview")

    def _actions(self, key: str, number: int, session: Session) -> str:
        if key in _ACCEPT_KEYS:
            request = launch.Request(session, fork=key == "ctrl-t")
            launch.check(session, request.fork)
            self._choice = self._choice or request
            return "abort"
        if key == "ctrl-y":
            from sessionlog.system.clipboard import copy

            copy(commands.shell_command(session))
            self._notice = number, "Copied the resume command"
        else:
            from sessionlog.web.opening import Viewer

            self._viewer = self._viewer or Viewer()
            self._viewer.show(session.id, **self._feed.hit_to_open(number))
            self._addresses[number] = self._viewer.address(session.id)
            self._notice = 0, ""
        return "refresh-preview"

    def _answer(self, question: str, write: Callable[[str], None]) -> None:
        verb, row, *position = question.split(" ")
        if verb == "preview":
            write(self._preview(number_in(row)))
            self._fzf.post(f"cursor {row} {position[0]}")
        elif session := self._feed.session(number_in(row)):
            from sessionlog.terminal.inspector import as_command

            write(f"execute({self._fzf.running(os.fsencode(as_command(session)))})")

    def _preview(self, number: int) -> str:
        if not (session := self._feed.session(number)):
            return ""
        columns = (colours.columns() or 80) - 1
        lines = preview.heading(session, self._style, columns)
        if self._notice[0] != number:
            self._notice = 0, ""
        if notice := self._notice[1] or self._addresses.get(number):
            lines[0] = self._style(one_line(notice), colours.GREEN)
        return "\n".join([*lines, *self._feed.preview(number, self._style, columns)])


def _footer() -> str:
    return ("  " if (colours.columns() or 80) >= _BOTH_ON_ONE_LINE else "\n").join(_KEYS)
