"""oh-my-pi: pi's files with a line for the title on top, and sub-agents in a folder beside each."""

import os

from sessionlog.agents.abilities import Briefing, Servers, Turn, with_attached_file
from sessionlog.agents.base import Agent
from sessionlog.agents.home import Home
from sessionlog.agents.layout import Layout, files_beside, is_litter
from sessionlog.agents.pi import PiHooks
from sessionlog.model import Source
from sessionlog.system import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json, Session


class OmpHome(Home):
    def current_root(self) -> str:
        """The variable is pi's too, so it says nothing where oh-my-pi has never run."""
        has_run = os.path.isdir(folders.home(".omp"))
        return super().current_root() if has_run else self.default_root()

    def roots(self) -> list[str]:
        profiles = folders.home(".omp", "profiles")
        homes = [os.path.join(profiles, name, "agent") for name in folders.names(profiles)]
        return [*super().roots(), *map(self.root_in, homes)]


class OmpLayout(Layout):
    def shelves(self, root: str) -> list[str]:
        """In a folder that the two may share, those that are named in pi's way are pi's."""
        is_own = f"{os.sep}.omp{os.sep}" in root
        return [s for s in super().shelves(root) if is_own or os.path.basename(s)[:2] != "--"]

    def shelves_of(self, root: str, folder: str) -> list[str]:
        """A name starts from the home, the temporary folder or the root, by place and version."""
        end = os.path.basename(folder).translate(str.maketrans("\\:", "--"))
        named = {os.path.basename(shelf): shelf for shelf in self.shelves(root)}
        return [named[name] for name in named if end in name or name in ("-", "-tmp")]

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        path = os.path.join(shelf, name)
        return Source(self.agent, root, path) if name.endswith(".jsonl") else None

    def nested(self, root: str, shelf: str) -> list[Source]:
        """A session's folder is named `<time>_<id>`, as its file is."""
        return [
            Source(self.agent, root, os.path.join(shelf, own, name), "", own.partition("_")[2])
            for own in folders.names(shelf)
            if not own.endswith(".jsonl")
            for name in folders.names(os.path.join(shelf, own))
            if name.endswith(".jsonl") and name != "changes.jsonl" and not is_litter(name)
        ]

    def origin(self, source: Source) -> tuple[str, str]:
        return os.path.basename(source.path).removesuffix(".jsonl"), ""

    def side_files(self, source: Source) -> list[str]:
        return files_beside(source, source.path.removesuffix(".jsonl"))


class OmpHooks(PiHooks):
    def subject(self, payload: Json) -> Turn:
        """They run for a sub-agent too."""
        turn = super().subject(payload)
        return Turn() if os.path.isfile(f"{os.path.dirname(turn.transcript)}.jsonl") else turn


def _fork(session: Session) -> list[str]:
    return ["omp", "--fork", session.path]


def _parser() -> type[Parser]:
    from sessionlog.agents.omp.parser import OmpParser

    return OmpParser


OMP = Agent(
    name="omp",
    program="omp",
    layout=OmpLayout("omp"),
    parser=_parser,
    resume_option="--resume ",
    home=OmpHome("PI_CODING_AGENT_DIR", ".omp/agent", "sessions"),
    hooks=OmpHooks("extensions/sessionlog-omp.js", like="pi"),
    fork=_fork,
    move=lambda session, *_: _fork(session),
    briefing=Briefing(with_attached_file),
    servers=Servers("mcp.json"),
)
