"""pi: `sessions/--<folder>--/<time>_<id>.jsonl`, a tree of entries under a header line."""

import os

from sessionlog.agents.abilities import Briefing, Hooks, Servers, Turn, with_attached_file
from sessionlog.agents.base import Agent
from sessionlog.agents.flags import TOOLS, Flag
from sessionlog.agents.home import Home
from sessionlog.agents.layout import Layout
from sessionlog.agents.parser import text_of
from sessionlog.model import Source
from sessionlog.system import records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json, Session

_FLAGS = (
    Flag("-xt", "--exclude-tools", takes=TOOLS),
    Flag("-nt", "--no-tools"),
    Flag("-nbt", "--no-builtin-tools"),
)


class PiHome(Home):
    def roots(self) -> list[str]:
        roots = super().roots()
        settings = records.read(os.path.join(os.path.dirname(roots[-1]), "settings.json"))
        flat = os.environ.get("PI_CODING_AGENT_SESSION_DIR"), settings.get("sessionDir")
        return roots + [os.path.abspath(os.path.expanduser(f)) for f in map(text_of, flat) if f]

    def environment(self, session: Session) -> dict[str, str | None]:
        if os.path.dirname(session.path) == session.root:
            return {}
        return {**super().environment(session), "PI_CODING_AGENT_SESSION_DIR": None}


class PiLayout(Layout):
    def shelves(self, root: str) -> list[str]:
        # A root named by a session-folder override holds its files directly.
        return [root, *(f"{root}{os.sep}{name}" for name in os.listdir(root) if name[:2] == "--")]

    def shelves_of(self, root: str, folder: str) -> list[str]:
        name = folder.removeprefix("/").translate(str.maketrans("/\\:", "---"))
        return [root] if len(name) > 250 else [root, os.path.join(root, f"--{name}--")]

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        return (
            Source(self.agent, root, f"{shelf}{os.sep}{name}") if name.endswith(".jsonl") else None
        )

    def root_of(self, transcript: str) -> str:
        shelf = os.path.dirname(transcript)
        return os.path.dirname(shelf) if os.path.basename(shelf).startswith("--") else shelf


class PiHooks(Hooks):
    def subject(self, payload: Json) -> Turn:
        """pi overwrites its command line, so our extension passes that on."""
        turn, arguments = super().subject(payload), payload.get("arguments")
        if isinstance(arguments, list):
            turn.arguments = [text_of(word) for word in arguments]
        return turn


def _resume(session: Session) -> list[str]:
    """By its id, pi finds a session only in the folder where it would put a new one."""
    flat = os.path.dirname(session.path) == session.root
    return ["pi", "--session", session.path if flat else session.id]


def _fork(session: Session) -> list[str]:
    return ["pi", "--fork", session.path]


def _parser() -> type[Parser]:
    from sessionlog.agents.pi.parser import PiParser

    return PiParser


PI = Agent(
    name="pi",
    program="pi",
    resume_option="--session ",
    home=PiHome("PI_CODING_AGENT_DIR", ".pi/agent", "sessions"),
    layout=PiLayout("pi"),
    parser=_parser,
    hooks=PiHooks("extensions/sessionlog.js"),
    resume=_resume,
    flags=_FLAGS,
    briefing=Briefing(with_attached_file),
    fork=_fork,
    move=lambda session, *_: _fork(session),  # A session is tied to the folder in its header.
    servers=Servers("mcp.json"),
)
