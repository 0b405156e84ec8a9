"""Finding text in a transcript, folded and not yet shown parts included."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from sessionlog.agents.reading import whole_text
from sessionlog.index.analyse import fold
from sessionlog.model import Event
from sessionlog.transcript.thread import Thread
from sessionlog.transcript.transcript import Transcript

_MOST_FINDS = 5000


@dataclass
class Finds:
    events: list[int]  # A result counts as its call.
    nearest: int  # Which of them is nearest to the time that was asked about.
    elsewhere: str | None  # Where there are none, another thread that has some.


def find(transcript: Transcript, thread: Thread, text: str, at: float | None) -> Finds:
    """Other threads are tried only for a hit that is known to exist, and so has a time `at`."""
    needle = fold(text)
    call_of = {result: call for call, result in thread.results.items()}
    distances = {
        call_of.get(number, number): abs(event.time - at) if at else 0
        for number, event in islice(_hits(thread, needle), _MOST_FINDS)
    }
    events = sorted(distances)
    nearest = min(range(len(events)), key=lambda nth: distances[events[nth]], default=0)
    if events or at is None:
        return Finds(events, nearest, None)
    others = (other for other in transcript.threads.values() if other is not thread)
    return Finds([], 0, next((other.id for other in others if any(_hits(other, needle))), None))


def _hits(thread: Thread, needle: str) -> Iterator[tuple[int, Event]]:
    for number in range(len(thread)):
        event = thread.event(number)
        if needle in fold(whole_text(thread.source, event)):
            yield number, event
