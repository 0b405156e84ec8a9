"""Prompts that are typed while Claude Code works, and wait in its queue.

One that is `dequeue`d starts the next turn, and gets a record like any prompt. One that is
`remove`d goes to the model in this turn: later versions then write an attachment, earlier ones
nothing. `popAll` takes them back into the editor.
"""

from __future__ import annotations

from sessionlog.agents.parser import text_of
from sessionlog.model import MID_TURN, PROMPT, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.model import Json

_REMEMBERED = 50


class Queue:
    def __init__(self, state: Json) -> None:
        # Each is a text, the time and position of its record, and whether it is yet to be shown.
        self._waiting: list[Json] = state.setdefault("queued", [])
        self._removed: list[str] = state.setdefault("removed", [])
        self._shown_early: list[str] = state.setdefault("shown_early", [])

    def __bool__(self) -> bool:
        return any(entry["due"] for entry in self._waiting)

    def apply(self, record: Json, time: float, position: int) -> list[Event]:
        operation = record["operation"]
        if operation == "enqueue":
            text = text_of(record.get("content")).strip()
            entry: Json = {"text": text, "time": time, "position": position, "due": _is_typed(text)}
            self._waiting[:] = [*self._waiting[-_REMEMBERED:], entry]
        elif operation == "dequeue":
            del self._waiting[:1]
        elif operation == "popAll":
            self._waiting.clear()
        elif operation == "remove":
            # The record does not say which. All that was typed is handed over together.
            typed = [entry for entry in self._waiting if _is_typed(entry["text"])]
            events = [_event(entry) for entry in typed if entry["due"]]
            for entry in typed or self._waiting[:1]:
                self._waiting.remove(entry)
                self._removed[:] = [*self._removed[-_REMEMBERED:], entry["text"]]
                _discard(self._shown_early, entry["text"])
            return events
        return []

    def left_over(self) -> list[Event]:
        """What still waits at the end of the file. If the agent died, it has no other record."""
        due = [entry for entry in self._waiting if entry["due"]]
        for entry in due:
            entry["due"] = False
            self._shown_early.append(entry["text"])
        return list(map(_event, due))

    def was_shown(self, text: str, mid_turn: bool) -> bool:
        """To be asked once of each prompt that has a record of its own."""
        self._waiting[:] = [entry for entry in self._waiting if entry["text"] != text]
        return _discard(self._shown_early, text) or (mid_turn and _discard(self._removed, text))


def _is_typed(text: str) -> bool:
    """Notifications wait there too, and commands, which are no prompts until they run."""
    first = text.partition(" ")[0].partition("\n")[0]
    is_command = first.startswith("!") or (first.startswith("/") and first.count("/") == 1)
    is_notice = first.startswith(('{"', "[SYSTEM")) or (first.startswith("<") and "-" in first)
    return bool(text) and not (is_command or is_notice)


def _event(entry: Json) -> Event:
    event = Event(PROMPT, entry["text"], MID_TURN)
    event.time, event.position = entry["time"], entry["position"]
    return event


def _discard(texts: list[str], text: str) -> bool:
    if text not in texts:
        return False
    texts.remove(text)
    return True
