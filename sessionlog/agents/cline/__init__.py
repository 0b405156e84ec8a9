"""Cline CLI: `sessions/<id>/<id>.messages.json` beside `<id>.json`, both rewritten whole."""

import os

from sessionlog.agents.abilities import Hooks, Turn, by_path
from sessionlog.agents.base import Agent
from sessionlog.agents.home import Home
from sessionlog.agents.layout import CompanionLayout, numbered
from sessionlog.model import Source
from sessionlog.system import folders, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json


_MESSAGES = ".messages.json"


class ClineLayout(CompanionLayout):
    def source(self, root: str, shelf: str, name: str) -> Source | None:
        """A sub-agent's messages lie in the folder of its session, under another name."""
        if not name.endswith(_MESSAGES):
            return None
        id, session = name.removesuffix(_MESSAGES), os.path.basename(shelf)
        return Source(
            self.agent, root, os.path.join(shelf, name), id, "" if id == session else session
        )

    def companion_of(self, source: Source) -> str:
        own = os.path.dirname(source.path)
        return os.path.join(own, f"{os.path.basename(own)}.json")

    def records(self, source: Source, start: int) -> Iterator[tuple[int, int, bytes]]:
        return numbered(
            map(records.encode, records.document(source.path).get("messages", ())), start
        )


class ClineHooks(Hooks):
    tells_end = False

    def path(self, home: str | None) -> str | None:
        return os.path.join(os.environ.get("CLINE_DIR") or folders.home(".cline"), self.file)

    def subject(self, payload: Json) -> Turn:
        roots = payload.get("workspaceRoots") or [""]
        return Turn(payload.get("sessionContext", {}).get("rootSessionId"), "", roots[0])


def _parser() -> type[Parser]:
    from sessionlog.agents.cline.parser import ClineParser

    return ClineParser


CLINE = Agent(
    name="cline",
    program="cline",
    layout=ClineLayout("cline"),
    parser=_parser,
    resume_option="--id ",
    home=Home("CLINE_DATA_DIR", ".cline/data", "sessions"),
    hooks=ClineHooks("hooks/TaskComplete.sh", service="--cline-hub-daemon"),
    move=lambda session, _, fork: None if fork else ["cline", "--id", session.id],
    briefing=by_path("-i"),
)
