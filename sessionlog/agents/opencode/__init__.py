"""opencode: its folders, our plugin, and how it moves and forks a session."""

import os

from sessionlog.agents.abilities import Detour, Hooks, Servers, by_path
from sessionlog.agents.base import Agent
from sessionlog.agents.flags import Flag
from sessionlog.agents.home import Home
from sessionlog.agents.opencode.exchange import OpencodeExchange
from sessionlog.agents.opencode.layout import OpencodeLayout
from sessionlog.model import Failure
from sessionlog.system import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.agents.abilities import Run
    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json, Session


class OpencodeHome(Home):
    has_siblings = False  # Its variable is every program's.

    @property
    def _database_variable(self) -> str:
        return f"{self.sessions.upper()}_DB"

    def roots(self) -> list[str]:
        roots = super().roots()
        named = os.environ.get(self._database_variable)
        return [*roots, os.path.join(roots[-1], named)] if named else roots

    def of(self, root: str) -> str | None:
        return root

    def environment(self, session: Session) -> dict[str, str | None]:
        usual = session.path.endswith(
            (".json", f"{os.sep}{self.sessions}{os.sep}{self.sessions}.db")
        )
        variables = {self._database_variable: None if usual else session.path}
        if usual:
            default = session.root == self.default_root()
            variables[self.variable] = None if default else os.path.dirname(session.root)
        return variables


class PluginHooks(Hooks):
    tells_end = False

    def path(self, home: str | None) -> str | None:
        return _in_config(self.file)


class OpencodeHooks(PluginHooks):
    def objection(self) -> str:
        import subprocess
        from tempfile import TemporaryDirectory

        try:
            with TemporaryDirectory() as home:  # Even this makes opencode create its folders.
                scratch = {f"XDG_{k}_HOME": home for k in ("DATA", "CONFIG", "CACHE", "STATE")}
                said = subprocess.check_output(
                    ["opencode", "--version"],
                    env=os.environ | scratch,
                    stdin=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    timeout=20,
                )
            if int(said.split()[-1].lstrip(b"v").partition(b".")[0]) >= 2:
                return ""
        except OSError, subprocess.SubprocessError, ValueError, IndexError:
            pass
        return "before 2.x, any plugin can stall an offline start"


class OpencodeDetour(Detour):
    def is_needed(self, session: Session, fork: bool) -> bool:
        """The terminal program of 2.x has no option that forks."""
        return (fork and session.generation == 2) or super().is_needed(session, fork)

    def take(self, session: Session, folder: str, fork: bool, run: Run) -> list[str]:
        from sessionlog.agents.opencode import requests

        if session.moved_from:
            requests.move(session, folder, run)
            if not _has_arrived(session, folder):
                raise Failure(f"this opencode did not move the session from {session.moved_from}.")
        if fork and session.generation == 2:
            return ["opencode", "--session", requests.fork(session, run)]
        return fork_of(session) if fork else ["opencode", "--session", session.id]


def _has_arrived(session: Session, folder: str) -> bool:
    found = OPENCODE.layout.in_folder(session.root, os.path.realpath(folder))
    return session.id in {source.id for source in found}


def fork_of(session: Session) -> list[str]:
    return [session.agent, "--session", session.id, "--fork"]


class OpencodeServers(Servers):
    """2.x reads the form of 1.x too."""

    def path(self, home: str) -> str:
        path = _in_config(self.file)
        return f"{path}c" if os.path.exists(f"{path}c") else path

    def entry(self, command: Sequence[str]) -> Json:
        return {"type": "local", "command": list(command)}


def _in_config(file: str) -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or folders.home(".config"), file)


def load_parser() -> type[Parser]:
    from sessionlog.agents.opencode.parser import OpencodeParser

    return OpencodeParser


OPENCODE = Agent(
    name="opencode",
    program="opencode",
    resume_option="--session ",
    home=OpencodeHome("XDG_DATA_HOME", ".local/share", "opencode"),
    layout=OpencodeLayout("opencode"),
    parser=load_parser,
    hooks=OpencodeHooks("opencode/plugins/sessionlog.js", service="serve"),
    makes_up_names=True,
    fork=lambda session: fork_of(session) if session.generation else None,
    detour=OpencodeDetour(),
    exchange=OpencodeExchange("opencode", adds_in_1x=True),
    flags=[Flag("--auto", bypass=True)],
    briefing=by_path("--prompt"),
    servers=OpencodeServers("opencode/opencode.json", key="mcp"),
)
