"""The entries of an oh-my-pi session, as far as they differ from pi's."""

import os
import re

from sessionlog.agents.parser import seconds, text_of
from sessionlog.agents.pi.parser import PiParser
from sessionlog.model import NOTIFICATION, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.model import Json

_EDITED = r"(?m)^@@:open (.+)$|^\[(.+)#\w+\]$"  # By the mode of the tool.
_RANGE = r":\d+(?:[-+]\d*)?$"
_LINE_NUMBER = r"(?m)^([-+ ]) *\d+\|"


class OmpParser(PiParser):
    landmarks = ()  # The first line has the latest title.
    bookkeeping = (
        *PiParser.bookkeeping,
        "mode_change",
        "model_usage",
        "session_init",
        "title_change",
    )

    def explains(self, line: bytes) -> bool:
        return line.startswith(b'{"type":"session"')

    def parse(self, record: Json) -> Iterator[Event]:
        if record["type"] == "title":
            is_given = record.get("source") == "user"
            titles = (record["title"], "") if is_given else ("", record["title"])
            self.session.name, self.session.auto_title = titles
            return
        for event in super().parse(record):
            if event.diff:
                event.diff = re.sub(_LINE_NUMBER, r"\1", event.diff)
            elif record.get("customType") == "async-result":
                event.kind, event.label = NOTIFICATION, ""
            yield event

    def call(self, tool: str, arguments: object, ref: str) -> Event:
        event = super().call(tool, arguments, ref)
        given = event.arguments
        if tool == "edit" and not event.files:
            opened = re.findall(_EDITED, text_of(given.get("input")))
            event.files = list(dict.fromkeys(map("".join, opened)))
            event.text = " ".join(event.files) or event.text
        elif tool == "task":
            event.text = (
                "; ".join([text_of(task.get("task")) for task in given.get("tasks", ())])
                or event.text
            )
        # Its own addresses, such as `agent://`, are no files.
        event.files = [re.sub(_RANGE, "", file) for file in event.files if "://" not in file]
        return event

    def begin(self, header: Json) -> None:
        """A fork names its parent by its id, and has copies of the sub-agents too."""
        session = self.session
        session.id, session.cwd = header["id"], header["cwd"]
        if header.get("forkTrigger") == "fork":
            session.forked_from = header["parentSession"]
            self.state["forked_at"] = seconds(header["timestamp"])
        elif session.parent:
            self.state["forked_at"] = _start_of(os.path.dirname(session.path))


def _start_of(own_folder: str) -> float:
    """From a name such as `2027-01-07T19-00-24-291Z_<id>`."""
    name = os.path.basename(own_folder)
    return seconds(re.sub(r"T(\d\d)-(\d\d)-(\d\d)-(\d+)Z_.*", r"T\1:\2:\3.\4Z", name))
