"""Prompts that are typed while Claude Code works, and wait in its queue.

One that is `dequeue`d starts the next turn, and gets a record like any prompt. One that is
`remove`d goes to the model in this turn: later versions then write an attachment, earlier ones
nothing. `popAll` takes them back into the editor.
"""

from sessionlog.agents.claude.messages import NOTICES
from sessionlog.agents.parser import text_of
from sessionlog.model import ANSWER, MID_TURN, PROMPT, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.model import Json

_REMEMBERED = 50


class Queue:
    def __init__(self, state: Json) -> None:
        self._state = state
        # Each is a text, the time and position of its record, and whether it is yet to be shown.
        self._waiting: list[Json] = state.setdefault("queued", [])
        self._removed: list[str] = state.setdefault("removed", [])
        self._shown_early: list[str] = state.setdefault("shown_early", [])

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def apply(self, record: Json, time: float, position: int) -> list[Event]:
        operation = record["operation"]
        if operation == "enqueue":
            text = text_of(record.get("content")).strip()
            entry: Json = {"text": text, "time": time, "position": position, "due": _is_typed(text)}
            self._waiting[:] = [*self._waiting[-_REMEMBERED:], entry]
        elif operation == "dequeue":
            self._state["dequeued"] = self._waiting.pop(0)["text"] if self._waiting else ""
        elif operation == "popAll":
            self._waiting.clear()
        elif operation == "remove" and self._waiting:
            # The record does not say which, and a notification can be passed over.
            entry = next((e for e in self._waiting if _is_typed(e["text"])), self._waiting[0])
            self._waiting.remove(entry)
            self._removed[:] = [*self._removed[-_REMEMBERED:], entry["text"]]
            _discard(self._shown_early, entry["text"])
            return [_event(entry)] if entry["due"] else []
        return []

    def left_over(self) -> list[Event]:
        """What still waits at the end of the file. If the agent died, it has no other record."""
        due = [entry for entry in self._waiting if entry["due"]]
        for entry in due:
            entry["due"] = False
            self._shown_early.append(entry["text"])
        return list(map(_event, due))

    def with_prompt(self, prompt: Event, text: str) -> list[Event]:
        """The events that a prompt's own record gives. `text` is as that record has it."""
        self._waiting[:] = [entry for entry in self._waiting if entry["text"] != text]
        dequeued = self._state.pop("dequeued", None)
        may_be_removed = prompt.label == MID_TURN or dequeued not in (None, text)
        if _discard(self._shown_early, text) or (may_be_removed and _discard(self._removed, text)):
            # Its images are new, but it must not count again.
            prompt.text, prompt.label = "", ANSWER
        elif dequeued is None and not prompt.label:  # Typed at an idle agent: the queue was lost.
            lost = self.left_over()
            self._waiting.clear()
            self._shown_early.clear()
            return [*lost, prompt]
        return [prompt]


def _is_typed(text: str) -> bool:
    """Notifications wait there too, and commands."""
    is_bare_command = text.startswith("/") and text[1:].replace("-", "").isalnum()
    return bool(text) and not (is_bare_command or text.startswith(("!", '{"task_id"', *NOTICES)))


def _event(entry: Json) -> Event:
    event = Event(PROMPT, entry["text"], MID_TURN)
    event.time, event.position = entry["time"], entry["position"]
    return event


def _discard(texts: list[str], text: str) -> bool:
    if text not in texts:
        return False
    texts.remove(text)
    return True
