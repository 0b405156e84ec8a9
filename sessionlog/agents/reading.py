"""Running a parser over a source: from the start, from where it stopped, or at a glance."""

import os
import time
from itertools import chain

from sessionlog.agents import AGENTS, titles, tools
from sessionlog.agents.ids import is_id
from sessionlog.agents.tally import Tally
from sessionlog.model import CALL, Session
from sessionlog.system import lines, records
from sessionlog.text.cleaning import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from sessionlog.model import Event, Json, Source

_WINDOW = 1 << 17  # What a glance reads of a file's end,
_WIDEST_WINDOW = 1 << 25  # at the most, when it finds no message there.
_LANDMARK_REACH = 1 << 26
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError)


class Reading:
    """One pass over a source, which `save` lets a later process continue."""

    def __init__(self, source: Source, saved: Json | None = None, full: bool = False) -> None:
        """`saved` is taken at its word: `progress` checks that the file has only grown since."""
        self.source = source
        self.agent = AGENTS[source.agent]
        if not saved:
            self.agent.layout.stamp(source)
        self.seekable = is_seekable(source)
        self.continued = saved is not None
        self._facts = (
            Session(*saved["facts"]) if saved else Session(id=source.id, parent=source.parent or "")
        )
        self._facts.path = source.path
        saved = saved or {}
        self.offset: int = saved.get("offset", 0)
        self.finished = False
        self.is_provisional = False  # Further records can change what the last ones meant.
        parser_class = self.agent.parser()
        self.parser = parser_class(self._facts, saved.get("state", {}), full)
        self.parser.seen = dict.fromkeys(saved.get("seen", ()))
        self._tally = Tally(self._facts, saved.get("telling", titles.NOTHING))
        # Where the records lie that gave the titles. Only a glance notes them.
        self.title_records: dict[int, int] | None = saved.get("title_records")

    @property
    def is_subagent(self) -> bool:
        return bool(self._facts.parent)

    def save(self) -> Json:
        return {
            "facts": self._facts.facts(),
            "state": self.parser.state,
            "seen": list(self.parser.seen),
            "telling": self._tally.telling,
            "offset": self.offset,
            "title_records": self.title_records,
        }

    def session(self) -> Session:
        """The facts so far, with those kept beside the records."""
        source, session = self.source, self._facts.copy()
        session.agent, session.root = source.agent, source.root
        session.size, session.archived = source.size, source.archived
        self.agent.layout.annotate(source, session, self.parser.state)
        # A parser passes on what it finds, and a record can hold anything.
        session.id, session.parent = _text(session.id), _text(session.parent)
        session.name = titles.shown(_text(session.name))
        session.auto_title = titles.shown(_text(session.auto_title))
        session.branch = one_line(_text(session.branch), titles.LENGTH) or None
        if session.forked_from == session.id or not is_id(_text(session.forked_from)):
            session.forked_from = None
        cwd = _text(session.cwd)
        session.cwd = cwd if cwd and "\0" not in cwd else None
        if not is_id(session.id):
            session.id = ""
        if self.parser.counts_tokens and not session.worked:  # Nothing was spent yet.
            session.tokens = session.tokens or [0] * 4
        if not 0 < session.updated < self._tally.future:
            session.updated = min(source.mtime, time.time())
        session.started = session.started or session.updated
        session.prompted = session.prompted or session.updated
        return session

    def events(
        self, budget: int = 0, wanted: Callable[[bytes], object] | None = None
    ) -> Iterator[Event]:
        """The events not yet read.

        `budget` stops after about that many bytes. `wanted` picks the lines worth parsing; the
        first always is, since it can say how to read the rest.
        """
        return chain.from_iterable(self._by_record(budget, wanted))

    def _by_record(
        self,
        budget: int = 0,
        wanted: Callable[[bytes], object] | None = None,
        expected: int | None = None,
    ) -> Iterator[list[Event]]:
        """Each record's events. The reading can be stopped, and continued, between any two.

        `expected` is how many bytes the caller will take, where that is less than all.
        """
        source, parser, seekable, path = self.source, self.parser, self.seekable, self.source.path
        self.finished = False
        self._tally.look_at_the_clock()
        self._read_companion()
        if not self.offset:
            yield from self._history()
        stop = self.offset + budget if budget and self.seekable else float("inf")
        decode = records.decoder(source.size - self.offset if expected is None else expected)
        needless = None if parser.full else parser.needless
        for position, end, raw in self.agent.layout.records(source, self.offset):
            if position >= stop:
                return
            if seekable and not raw.endswith(b"\n") and not records.is_whole(raw):
                break  # The agent is still writing this line.
            self.offset = end
            if (needless and needless(raw)) or (
                wanted and position and not wanted(raw) and not parser.explains(raw)
            ):
                continue
            if events := self._parse(raw, decode, path, position):
                yield events
        yield from self._held_back()
        self.finished = True

    def _read_companion(self) -> None:
        if companion := self.agent.layout.companion(self.source):
            try:
                self.parser.describe(companion)
            except _MALFORMED:
                self.parser.pass_over("companion file")

    def _held_back(self) -> Iterator[list[Event]]:
        self.parser.record = {}
        for event in self.parser.finish():
            event.path, self.is_provisional = self.source.path, True
            if self._tally.admit(event):
                yield [event]

    def _history(self) -> Iterator[list[Event]]:
        if not self.agent.history:
            return
        decode = records.decoder(self.source.size)
        for path, left_at, rest_abandoned in self.agent.history(self.source):
            for position, _, raw in lines.read_lines(path):
                if position >= left_at and not rest_abandoned:
                    break
                self.parser.inherited = True
                if events := self._parse(raw, decode, path, position, position >= left_at):
                    yield events
        self.parser.inherited = False

    def _parse(
        self,
        raw: bytes,
        decode: Callable[[bytes], Json],
        path: str,
        position: int,
        abandoned: bool = False,
    ) -> list[Event]:
        try:
            found: Iterable[Json] = (decode(raw),)
        except ValueError, RecursionError:
            if raw is lines.OVERSIZED:
                self._facts.oversized += 1
            found = records.salvage(raw)
            if not found and raw.strip():
                self.parser.pass_over("not JSON")
        parser, events = self.parser, []
        parser.position = position
        before = None if self.title_records is None else self._titles()
        for record in found:
            moment, parser.record = -1.0, record
            try:
                for event in parser.parse(record):
                    if moment < 0:
                        moment = parser.time(record)
                    event.time = event.time or moment
                    if parser.full or type(event.text) is not str:
                        _require_strings(event)
                        event.path, event.position = path, event.position or position
                    if abandoned:
                        event.abandoned = True
                    if self._tally.admit(event):
                        events.append(event)
            except _MALFORMED:
                parser.pass_over(parser.kind(record) if isinstance(record, dict) else "no record")
        if before and self.title_records is not None:
            for nth, title in enumerate(self._titles()):
                if title != before[nth]:
                    # An event that was held back lies in an earlier record.
                    self.title_records[nth] = (events and events[0].position) or position
        return events

    def _titles(self) -> tuple[str, str, str]:
        return self._facts.name, self._facts.auto_title, self._facts.first_prompt

    def identify(self) -> Session:
        """Read no further than it takes to learn the id, the parent and the starting folder."""
        facts, source = self._facts, self.source
        self._read_companion()
        if self.seekable or source.path.endswith(lines.ZST):
            decode = records.decoder(0)
            for position, _, raw in self.agent.layout.records(source, 0):
                self._parse(raw, decode, source.path, position)
                if facts.id and (facts.cwd or facts.messages or position > _WINDOW):
                    break
        elif not source.id or source.parent is None:
            self._drain()
        return self.session()

    def owner_id(self) -> str:
        """The id of the session that the source is, or is part of."""
        source = self.source
        if source.id and source.parent is not None:
            return source.parent or source.id
        return self.identify().owner[1]

    def beginning(self) -> Session:
        """Read no further than it takes to tell whether it is listed."""
        for _ in self._by_record(expected=0):
            if (self._facts.listable or self._facts.parent) and self.offset:
                break
        return self.session()

    def listed_id(self) -> str:
        """The id under which it is listed, if it is."""
        session = self.beginning()
        return session.id if session.listable else ""

    def glance(self) -> Session:
        """Learn the title, folder and times at a cost that does not grow with the file.

        Counts come out too low where the middle is skipped.
        """
        facts, path, size = self._facts, self.source.path, self.source.size
        self.title_records = self.title_records or {}
        if self.seekable and self._tally.telling < titles.TELLING and size > 2 * _WINDOW:
            for _ in self._by_record(expected=0):
                if self._tally.telling == titles.TELLING and self.offset:
                    break
        if not self.seekable or size - self.offset <= 2 * _WINDOW:
            self._drain()
            return self.session()
        gap, updated, prompted, window = self.offset, facts.updated, facts.prompted, _WINDOW
        while facts.updated == updated and window <= _WIDEST_WINDOW and window < 16 * (size - gap):
            tail = lines.next_line_start(path, size - window) if size - window > gap else gap
            self._visit_landmarks(max(gap, tail - _LANDMARK_REACH), tail)
            self.offset = tail
            self._drain()
            window *= 16
        if facts.prompted == prompted:  # The skipped part may have held a prompt.
            facts.prompted = facts.updated
        return self.session()

    def _visit_landmarks(self, start: int, end: int) -> None:
        path = self.source.path
        found = [lines.last_line_with(path, mark, start, end) for mark in self.parser.landmarks]
        for position in sorted(at for at in found if at is not None):
            raw = next(lines.read_lines(path, position))[2]
            self._parse(raw, records.decoder(0), path, position)

    def _drain(self) -> None:
        for _ in self._by_record():
            pass


def is_seekable(source: Source) -> bool:
    return AGENTS[source.agent].layout.is_log(source.path)


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _require_strings(event: Event) -> None:
    """A parser passes on what it finds, and a record can hold anything."""
    names = event.label, event.ref, event.thread, event.child, event.side_file
    if set(map(type, (event.text, event.diff, *names))) != {str}:
        raise TypeError


def raw_record(source: Source, path: str, position: int) -> bytes:
    """The record that an event came from. Inherited history lies in another file."""
    agent = AGENTS[source.agent]
    found = (
        agent.layout.records(source, position)
        if path == source.path
        else lines.read_lines(path, position)
    )
    return next(found, (0, 0, b""))[2]


def whole_text(source: Source, event: Event) -> str:
    """All that a call was given, or all of a result that the record only previews.

    A side file is looked up by name among the session's own, never opened by the record's path.
    """
    if event.kind == CALL:
        given = "\n".join(tools.values(event.arguments))
        return given if event.text in given or event.files else f"{event.text}\n{given}"
    outputs = AGENTS[source.agent].outputs
    if event.side_file and outputs:
        name = os.path.basename(event.side_file)
        for path in outputs.files(source):
            if os.path.basename(lines.plain_name(path)) == name and not os.path.islink(path):
                return lines.read_bytes(path).decode(errors="replace")
    return event.text
