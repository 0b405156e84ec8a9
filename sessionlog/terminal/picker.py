"""The picker: fzf as the screen, and this process behind each keystroke."""

import os
import sqlite3
import sys
import threading
from contextlib import contextmanager
from itertools import pairwise

from sessionlog.actions import launch
from sessionlog.model import Failure
from sessionlog.system import errors
from sessionlog.terminal import preview
from sessionlog.terminal import style as colours
from sessionlog.terminal.feed import FOLDERS, FUZZY, SCAN, SEARCH, Feed
from sessionlog.terminal.fzf import Fzf
from sessionlog.terminal.row_window import RowWindow, number_in
from sessionlog.terminal.screen import Screen
from sessionlog.text.cleaning import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from sessionlog.model import Session
    from sessionlog.search.query import Query
    from sessionlog.sessions.library import Library
    from sessionlog.web.opening import Viewer

_MODE_KEYS = {"ctrl-s": SEARCH, "ctrl-f": FUZZY, "ctrl-o": FOLDERS, "ctrl-g": SCAN}
_ACCEPT_KEYS = ("enter", "ctrl-t")
_ROW_KEYS = (*_ACCEPT_KEYS, "ctrl-v", "ctrl-y", "tab")
_PREVIEW_KEYS = ("ctrl-/", "f2")
_FOOTER = "enter resume  tab mark  ^X actions  ^L where  ^F ^O ^G modes  ? help"


class Picker:
    def __init__(self, library: Library, query: Query) -> None:
        self._library = library
        self._query = query.text
        self._screen = Screen()
        self._style = colours.Style(on_terminal=True)
        self._fzf = Fzf(self._answer)
        self._feed = Feed(library, query, self._screen, changed=lambda: self._fzf.post("stale"))
        self._window = RowWindow(self._fzf, self._feed, self._screen, self._preview)
        self._viewer: Viewer | None = None
        self._addresses: dict[int, str] = {}
        self._has_notice = False  # In place of the keys, until the next query or key of ours.
        self._dialog_over = threading.Semaphore(0)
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

        keys = *_MODE_KEYS, *_ROW_KEYS, *_PREVIEW_KEYS, "ctrl-l", "btab", "change", "resize"
        bindings = {key: send(key, "{1}:$FZF_POS:$FZF_ACTION", "{q}") for key in keys}
        # fzf gives up the terminal until the question is answered.
        helping = f"execute({Fzf.ask('help', '')})"
        bindings |= {
            "change": f"first+{bindings['change']}",
            "tab": f"{bindings['tab']}+down",
            "ctrl-x": f"execute({Fzf.ask('menu', '{1}:$FZF_POS', '{q}')})",  # With no row, too.
            "f1": helping,
            "?": "transform:[ -z {q} ] && echo 'trigger(f1)' || echo 'put(?)'",
            "focus": send("cursor", "{1}", "$FZF_POS"),  # A preview tells of it too, for less.
            "start": f"unbind(load,focus)+{send('start', '', '{q}')}",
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
            "--marker=",
            "--info=hidden",
            "--input-border=bottom",
            "--input-label-pos=-2:bottom",
            "--scrollbar= │",
            f"--footer={_FOOTER}",
            "--footer-border=none",
            f"--preview={Fzf.ask('preview', '{1}', '$FZF_POS')}",
            f"--preview-window={self._screen.preview_window(follows=True)}",
            "--wrap-sign=",
            *(f"--bind={event}:{actions}" for event, actions in bindings.items()),
        ]

    def _prompt(self) -> str:
        return f"{self._feed.mode_name} {self._feed.place_name}".strip() + "> "

    def _handle(self, name: str, subject: str = "", rest: str = "") -> None:
        window = self._window
        if name == "loading":
            window.loading(int(subject), int(rest))
        elif name == "load":
            window.loaded()
        elif name == "matched":
            window.matched(int(subject))
        elif name == "cursor":
            window.moved_to(subject, int(rest))
        elif name in ("home", "end"):
            window.jumped(to_end=name == "end")
        elif name == "stale":
            window.refresh(self._query)
            if self._early_key:
                self._accept(self._early_key, window.chosen("", 1))
        elif name == "start":
            if rest != self._query:  # fzf may tidy it.
                self._changed(rest)
        else:
            self._notify("")
            row, position, last_action, *_ = *subject.split(":"), "", ""
            self._on_key(name, row, int(position or 0), last_action, rest)

    def _on_key(self, key: str, row: str, position: int, last_action: str, query: str) -> None:
        window = self._window
        if key == "change":
            self._changed(query)
        elif key == "enter" and self._is_pasted(last_action, query):
            self._pasted_lines.append(query)
        elif key in _MODE_KEYS or key == "ctrl-l":
            self._switch(key)
        elif key in (*_PREVIEW_KEYS, "resize"):
            self._lay_out(toggles=key != "resize")
        elif key == "btab":
            self._mark_all()
        elif key in ("menu", "help"):
            self._show_dialog(key, window.chosen(row, position))
        elif key in _ACCEPT_KEYS:
            self._accept(key, window.chosen(row, position))
        elif number := window.chosen(row, position):
            self._act(key, number)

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
            feed.step_place()
        matching = "rebind(load)" if feed.mode == FUZZY else "unbind(load)+search()"
        self._fzf.tell(f"{matching}+change-prompt({self._prompt()})")
        self._window.search(self._query)

    def _lay_out(self, toggles: bool) -> None:
        self._screen.has_preview ^= toggles
        watching = "unbind(focus)" if self._screen.has_preview else "rebind(focus)"
        self._fzf.drop_anticipated()
        self._fzf.tell(f"{watching}+{self._window.laying_out()}")
        self._window.refresh(self._query)

    def _mark_all(self) -> None:
        """A row that lacks a word may be real work among the junk, and far out of sight."""
        numbers = self._window.matching()
        whole = [number for number in numbers if not self._feed.missing(number)] or numbers
        self._mark(whole)
        if len(whole) < len(numbers):
            self._notify(f"Left out {len(numbers) - len(whole)} that lack a word")

    def _mark(self, numbers: Sequence[int]) -> None:
        """Or, where they all are marked, unmark them."""
        marked = self._feed.marked
        if all(number in marked for number in numbers):
            for number in numbers:
                del marked[number]
        else:
            marked.update(dict.fromkeys(numbers))
        self._window.redraw()

    def _notify(self, notice: str) -> None:
        if notice or self._has_notice:
            footer = self._style(one_line(notice), colours.GREEN) if notice else _FOOTER
            self._fzf.tell(f"change-footer:{footer}")
        self._has_notice = bool(notice)

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except (Failure, OSError, sqlite3.Error) as error:
            self._notify(errors.describe(error))

    def _show_dialog(self, name: str, number: int) -> None:
        from sessionlog.terminal import action_menu, dialogs

        numbers = self._feed.marked or [number]
        sessions = [session for each in numbers if (session := self._feed.session(each))]
        with self._explaining_failure():
            outcome = None
            try:
                if name == "help":
                    dialogs.show_help(self._style)
                elif sessions:
                    outcome = action_menu.run(self._library, sessions, self._style)
            finally:
                self._dialog_over.release()
            if isinstance(outcome, launch.Request):
                self._start(outcome)
            elif outcome:
                self._feed.marked.clear()
                self._window.refresh(self._query, holding=number)
                self._fzf.tell("refresh-preview")
                self._notify(outcome)

    def _accept(self, key: str, number: int) -> None:
        self._pasted_lines.clear()
        self._early_key = "" if number or self._window.found.settled else key
        self._act(key, number)

    def _start(self, request: launch.Request) -> None:
        if not request.into:
            launch.check(request.session, request.fork)
        self._choice = self._choice or request
        self._fzf.tell("abort")

    def _act(self, key: str, number: int) -> None:
        if not (session := self._feed.session(number)):
            return
        with self._explaining_failure():
            if key in _ACCEPT_KEYS:
                self._start(launch.Request(session, fork=key == "ctrl-t"))
            elif key == "tab":
                self._mark([number])
            elif key == "ctrl-y":
                from sessionlog.terminal.action_menu import copy_commands

                self._notify(copy_commands([session]))
            else:
                self._view(number, session)

    def _view(self, number: int, session: Session) -> None:
        from sessionlog.web.opening import Viewer

        self._viewer = self._viewer or Viewer()
        self._addresses[number] = self._viewer.address(session.id)
        if not self._viewer.show(session.id, **self._feed.hit_to_open(number)):
            self._screen.keeps_preview_below = True  # Where the address fits a line, to be copied.
            self._lay_out(toggles=not self._screen.has_preview)
        self._fzf.drop_anticipated()
        self._fzf.tell("refresh-preview")

    def _answer(self, question: str, write: Callable[[str], None]) -> None:
        verb, row, *position = question.split(" ")
        if verb == "preview":
            write(self._preview(number_in(row)))
            self._fzf.post(f"cursor {row} {position[0]}")
        elif verb in ("menu", "help"):  # In its turn among the events, which can be marking rows.
            self._fzf.post(question)
            self._dialog_over.acquire()
        elif session := self._feed.session(number_in(row)):
            from sessionlog.terminal.inspector import as_command

            write(f"execute({self._fzf.running(os.fsencode(as_command(session)))})")

    def _preview(self, number: int) -> str:
        if not (session := self._feed.session(number)):
            return ""
        columns = self._screen.preview_width
        lines = preview.heading(session, self._style, columns)
        if address := self._addresses.get(number):
            lines[0] = self._style(address, colours.GREEN)
        return "\n".join([*lines, *self._feed.preview(number, self._style, columns)])
