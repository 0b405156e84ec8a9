"""Grok Build: `sessions/<percent-encoded folder>/<id>/updates.jsonl`, beside `summary.json`."""

import os

from sessionlog.agents.abilities import Hooks, Servers, by_path
from sessionlog.agents.base import Agent
from sessionlog.agents.home import Home
from sessionlog.agents.layout import CompanionLayout
from sessionlog.agents.parser import text_of
from sessionlog.model import Source
from sessionlog.system import folders, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json


_LOG = "updates.jsonl"
_LONGEST_NAME = 255


def _encoded(folder: str) -> str:
    """`urllib.parse.quote` does the same, but takes long to import."""
    return "".join(map(_encoded_byte, os.fsencode(folder)))


def _encoded_byte(byte: int) -> str:
    char = chr(byte)
    is_plain = char.isascii() and (char.isalnum() or char in "-._~")
    return char if is_plain else f"%{byte:02X}"


class GrokLayout(CompanionLayout):
    def shelves_of(self, root: str, folder: str) -> list[str]:
        if len(name := _encoded(folder)) <= _LONGEST_NAME:
            return [os.path.join(root, name)]
        # A longer one becomes a slug and a hash.
        return [os.path.join(root, name) for name in folders.names(root) if name[0] != "%"]

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        path = os.path.join(shelf, name, _LOG)
        return Source(self.agent, root, path, name, None) if os.path.exists(path) else None

    def source_at(self, root: str, transcript: str) -> Source | None:
        return self.source(root, *os.path.split(os.path.dirname(transcript)))

    def root_of(self, transcript: str) -> str:
        return super().root_of(os.path.dirname(transcript))

    def companion_of(self, source: Source) -> str:
        return os.path.join(os.path.dirname(source.path), "summary.json")

    def companion(self, source: Source) -> Json | None:
        summary = super().companion(source)
        if summary and summary.get("session_kind") == "subagent":
            summary["spawned_by"] = self._parent(source)
        return summary

    def _parent(self, source: Source) -> str:
        """Only the parent knows of the tie. A sub-agent in a worktree lies on another shelf."""
        own = os.path.dirname(os.path.dirname(source.path))
        for shelf in (own, *self.shelves(source.root)):
            for name in folders.names(shelf):
                meta = records.read(os.path.join(shelf, name, "subagents", source.id, "meta.json"))
                if parent := text_of(meta.get("parent_session_id")):
                    return parent
        return ""

    def project_for(self, root: str, folder: str) -> str:
        return name if len(name := _encoded(folder)) <= _LONGEST_NAME else ""


class GrokHooks(Hooks):
    def event(self, payload: Json) -> int:
        name = text_of(payload.get("hookEventName")).replace("_", "").lower()
        return super().event({"hook_event_name": name})


def _parser() -> type[Parser]:
    from sessionlog.agents.grok.parser import GrokParser

    return GrokParser


GROK = Agent(
    name="grok",
    program="grok",
    layout=GrokLayout("grok"),
    parser=_parser,
    resume_option="--resume ",
    signature="Grok Build",
    home=Home("GROK_HOME", ".grok", "sessions"),
    hooks=GrokHooks("hooks/sessionlog.json", like="claude"),
    fork=lambda session: ["grok", "--resume", session.id, "--fork-session"],
    briefing=by_path(),
    servers=Servers("config.toml", key="mcp_servers"),
)
