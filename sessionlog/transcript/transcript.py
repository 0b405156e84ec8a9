"""A session being read for display: a little at a time, and further as it grows."""

import os
import time
from collections.abc import Callable, Iterator
from itertools import count
from tempfile import TemporaryFile
from threading import RLock

from sessionlog import model
from sessionlog.agents import progress
from sessionlog.agents.reading import Reading
from sessionlog.index import copies
from sessionlog.index.index import Index
from sessionlog.model import Event, Json, Session, Source
from sessionlog.sessions import lookup
from sessionlog.sessions.library import Library
from sessionlog.system import folders
from sessionlog.transcript.thread import Thread

MAIN = ""
_IDLE_PER_CENSUS = 20
_generations = count()


class Transcript:
    """Callers hold `lock`. Nothing runs in the background: each request reads on as it needs."""

    def __init__(
        self, library: Library, session: Session, find_again: Callable[[], Session] | None = None
    ) -> None:
        """`find_again` is asked once a file of the session has gone, as by a move."""
        self._find_again = find_again
        self.lock = RLock()
        self.session = session
        self._library = library
        self._start()

    def _start(self) -> None:
        self.generation = next(_generations)
        self.version = 0
        self.counted = False  # Until then, the session's counts are only those of a glance.
        try:
            folders.make_private(folders.cache())
            self._spool = TemporaryFile(dir=folders.cache())  # noqa: SIM115
        except OSError:
            self._spool = TemporaryFile()  # noqa: SIM115
        self.threads = {MAIN: Thread(MAIN, self.session.source(), self._spool)}
        self.labels: dict[str, str] = {}  # What to call each sub-agent.
        self.started_by: dict[str, str] = {}  # Sub-agents, by the `ref` of their call.
        self._next_census = 0.0  # When to look for new sub-agents again.
        self._readings: dict[str, tuple[Reading, Json]] = {}
        self._steps: Iterator[None] | None = self._read()

    @property
    def loading(self) -> bool:
        return self._steps is not None

    def advance(self, seconds: float = float("inf"), pages: int = 0) -> None:
        """Read on for so long, or until the main thread has so many whole pages."""
        if self._steps is None:
            self._look_for_changes()
        deadline, main = time.monotonic() + seconds, self.threads[MAIN]
        if self._steps is None or 0 < pages < len(main.page_versions):
            return
        self.version += 1
        for _ in self._steps:
            if time.monotonic() > deadline or 0 < pages < len(main.page_versions):
                return
        self._steps = None

    def _look_for_changes(self) -> None:
        for key, (reading, seal) in self._readings.items():
            try:
                only_grew, now = progress.check(reading.source, seal)
            except FileNotFoundError:
                if self._find_again is None:
                    raise
                self.session = self._find_again()
                self._start()
                return
            if now != seal:
                if not only_grew or reading.offset > now["size"]:
                    self._start()
                    return
                self._readings[key] = reading, now
                self._steps = self._read()
        if self._steps is None and time.monotonic() > self._next_census:
            new = (source for source in self._family() if source.key not in self._readings)
            if any(os.access(source.path, os.R_OK) for source in new):
                self._steps = self._read()

    def _family(self) -> list[Source]:
        """That lists the whole store, so a large one is listed less often."""
        began = time.monotonic()
        found = lookup.family(self._library, self.session)
        self._next_census = began + (time.monotonic() - began) * _IDLE_PER_CENSUS
        return found

    def use(self, library: Library) -> None:
        """Take the session's marks, flags and folder from a library that is more recent."""
        self._library = library
        if self.session.moved_from:
            self.session.cwd, self.session.moved_from = self.session.moved_from, None
        library.place(self.session)

    def _read(self) -> Iterator[None]:
        main = self.threads[MAIN]
        yield from self._read_source(main.source)
        reading = self._readings[main.source.key][0]
        main.mark_abandoned(reading.parser.abandoned())
        for source in self._family():
            try:
                yield from self._read_source(source)
            except OSError:  # One sub-agent that cannot be read hides nothing else.
                continue
        parts = [reading.session() for reading, _ in self._readings.values()]
        copies.discount(Index(self._library), main.source, parts[0])
        whole = parts[0].with_totals(parts)
        whole.cwd, whole.moved_from = self.session.cwd, self.session.moved_from
        self._library.add_start(whole)
        self.session, self.counted = self._library.marks.apply(whole), True

    def _read_source(self, source: Source) -> Iterator[None]:
        known = self._readings.get(source.key)
        reading, seal = known or (Reading(source, full=True), progress.check(source, None)[1])
        main = self.threads[MAIN].source
        is_main = source is main
        id = MAIN if is_main else source.id or Reading(source).identify().id
        # A file left on rewinding counts towards the tokens. Its messages came as history.
        shown = id != self.session.id
        if shown and not (known or is_main):
            label, ref = reading.agent.layout.origin(source)
            self._link(id, ref, label)
            # One that starts with a copy of the conversation shows only what is its own.
            reading.parser.seen = dict(self._readings[main.key][0].parser.seen)
        for event in reading.events():
            if shown:
                self._add(event.thread or id, source, event)
            yield
        self._readings[source.key] = reading, seal

    def _add(self, id: str, source: Source, event: Event) -> None:
        if event.kind == model.SPAWN:
            self._link(event.child, event.ref, event.text)
            return
        if id not in self.threads:
            self.threads[id] = Thread(id, source, self._spool)
            for ref in (ref for ref, child in self.started_by.items() if child == id):
                self._link(id, ref, "")
            # Reports that name this sub-agent can now link to it.
            main = self.threads[MAIN]
            main.page_versions = [version + 1 for version in main.page_versions]
        self.threads[id].add(event)

    def _link(self, child: str, ref: str, label: str) -> None:
        if label:
            self.labels[child] = label
        if ref:
            self.started_by[ref] = child
            for thread in self.threads.values():
                thread.touch_call(ref)

    def cost_by_model(self) -> dict[str, float]:
        """From each call's recorded cost."""
        costs: dict[str, float] = {}
        for thread in self.threads.values():
            for turn in {id(block.turn): block.turn for block in thread.blocks}.values():
                for call in turn.calls.values():
                    name = call.label or "summaries"
                    costs[name] = costs.get(name, 0) + (call.cost or 0)
        return costs

    def caller_of(self, child: str) -> tuple[Thread, int | None]:
        """The thread that started a sub-agent, and the number of the call there."""
        for ref in (ref for ref, started in self.started_by.items() if started == child):
            for thread in self.threads.values():
                if ref in thread.calls:
                    return thread, thread.calls[ref]
        return self.threads[MAIN], None

    def label_of(self, child: str) -> str:
        thread, call = self.caller_of(child)
        own = self.threads[child]
        if call is not None:
            said = thread.event(call).text
        else:
            said = own.event(0).text if len(own) else ""
        return self.labels.get(child) or said or child
