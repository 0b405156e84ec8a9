"""Factory Droid: `sessions/<folder>/<id>.jsonl`, with its totals in `<id>.settings.json`."""

import os

from sessionlog.agents import hook_files
from sessionlog.agents.abilities import Hooks, Servers, by_path
from sessionlog.agents.base import Agent
from sessionlog.agents.home import Home
from sessionlog.agents.layout import CompanionLayout, dashed
from sessionlog.model import Source
from sessionlog.system import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.agents.parser import Parser
    from sessionlog.model import Session


class DroidHome(Home):
    """Its variable stands for the user's home."""

    has_siblings = False

    def environment(self, session: Session) -> dict[str, str | None]:
        is_default = session.root == self.default_root()
        return {
            self.variable: None if is_default else os.path.dirname(os.path.dirname(session.root))
        }


class DroidLayout(CompanionLayout):
    def shelves_of(self, root: str, folder: str) -> list[str]:
        """How it writes characters other than the slash is not known."""
        wanted = dashed(folder)
        return [os.path.join(root, name) for name in folders.names(root) if dashed(name) == wanted]

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        path = os.path.join(shelf, name)
        return Source(self.agent, root, path, name[:-6]) if name.endswith(".jsonl") else None

    def companion_of(self, source: Source) -> str:
        return source.path.removesuffix(".jsonl") + ".settings.json"

    def side_files(self, source: Source) -> list[str]:
        return list(filter(os.path.exists, [self.companion_of(source)]))


def _parser() -> type[Parser]:
    from sessionlog.agents.droid.parser import DroidParser

    return DroidParser


DROID = Agent(
    name="droid",
    program="droid",
    layout=DroidLayout("droid"),
    parser=_parser,
    resume_option="--resume ",
    home=DroidHome("FACTORY_HOME_OVERRIDE", "", ".factory/sessions"),
    hooks=Hooks("hooks.json", hook_files.BareEvents(), like="claude"),
    fork=lambda session: ["droid", "--fork", session.id],
    briefing=by_path(),
    servers=Servers("mcp.json", more={"type": "stdio"}),
)
