"""Kimi Code: `sessions/wd_<name>_<hash>/<id>/agents/<agent>/wire.jsonl`, below `state.json`."""

import os

from sessionlog.agents import hook_texts
from sessionlog.agents.abilities import Detour, Hooks, Servers
from sessionlog.agents.base import Agent
from sessionlog.agents.home import Home
from sessionlog.agents.layout import CompanionLayout, files_beside, is_litter
from sessionlog.model import Failure, Source
from sessionlog.system import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.agents.abilities import Run
    from sessionlog.agents.parser import Parser
    from sessionlog.model import Session


def _own_folder(wire: str) -> str:
    return os.path.normpath(os.path.join(wire, "..", "..", ".."))


class KimiLayout(CompanionLayout):
    def shelves(self, root: str) -> list[str]:
        return [os.path.join(root, name) for name in os.listdir(root) if name.startswith("wd_")]

    def shelves_of(self, root: str, folder: str) -> list[str]:
        from hashlib import sha256

        digest = sha256(os.fsencode(folder)).hexdigest()[:12]
        return [os.path.join(root, name) for name in folders.names(root) if name.endswith(digest)]

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        path = os.path.join(shelf, name, "agents", "main", "wire.jsonl")
        return Source(self.agent, root, path, name) if os.path.exists(path) else None

    def source_at(self, root: str, transcript: str) -> Source | None:
        return self.source(root, *os.path.split(_own_folder(transcript)))

    def nested(self, root: str, shelf: str) -> list[Source]:
        return [
            Source(
                self.agent, root, os.path.join(shelf, id, "agents", name, "wire.jsonl"), name, id
            )
            for id in folders.names(shelf)
            for name in folders.names(os.path.join(shelf, id, "agents"))
            if name != "main" and not is_litter(name)
        ]

    def root_of(self, transcript: str) -> str:
        return super().root_of(_own_folder(transcript))

    def companion_of(self, source: Source) -> str:
        return os.path.join(_own_folder(source.path), "state.json")

    def side_files(self, source: Source) -> list[str]:
        own = _own_folder(source.path)
        return [p for p in files_beside(source, own) if not p.startswith(f"{own}/presence/")]


class KimiFork(Detour):
    """`kimi fork` makes the copy, and does not open it."""

    moves = False

    def is_needed(self, session: Session, fork: bool) -> bool:
        return fork

    def take(self, session: Session, folder: str, fork: bool, run: Run) -> list[str]:
        said = run(["kimi", "fork", session.id, "-y"]).decode(errors="replace")
        if not (words := said.partition("Forked to ")[2].split()):
            raise Failure(
                "kimi did not say which session its fork is. `resume -l` lists any it made."
            )
        return ["kimi", "--session", words[0]]


def _parser() -> type[Parser]:
    from sessionlog.agents.kimi.parser import KimiParser

    return KimiParser


KIMI = Agent(
    name="kimi",
    program="kimi",
    layout=KimiLayout("kimi"),
    parser=_parser,
    resume_option="--session ",
    home=Home("KIMI_CODE_HOME", ".kimi-code", "sessions"),
    hooks=Hooks("config.toml", hook_texts.TomlTables(), process="kimi|kimi-code"),
    fork=lambda session: ["kimi", "fork", session.id],
    detour=KimiFork(),
    servers=Servers("mcp.json"),
)
