"""The entries of an oh-my-pi session, as far as they differ from pi's."""

import os
import re

from sessionlog.agents.parser import seconds
from sessionlog.agents.pi.parser import PiParser
from sessionlog.model import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.model import Json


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
        else:
            yield from super().parse(record)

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
