"""Qwen Code: `projects/<encoded folder>/chats/<id>.jsonl`, with `subagents/<id>/` beside it."""

import os

from sessionlog.agents.abilities import Briefing, Detour, Hooks, Servers, Turn, with_workspace_file
from sessionlog.agents.base import Agent
from sessionlog.agents.flags import FOLDER, TOOLS, WORD, Flag
from sessionlog.agents.home import Home
from sessionlog.agents.hook_files import JsonEvents
from sessionlog.agents.layout import Layout, dashed
from sessionlog.agents.parser import number, text_of
from sessionlog.model import Failure, Source
from sessionlog.system import folders, processes, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.agents.abilities import Run
    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json, Session

_ARCHIVE = "archive"
_PROGRAM = r"qwen|qwen-code/(?:\w+/)?cli"  # It starts itself again, as `node OPTION… cli.js`.
_FLAGS = (
    Flag("-m", "--model", takes=WORD),
    Flag("--include-directories", "--add-dir", takes=FOLDER, many=True),
    Flag("-s", "--sandbox"),
    Flag("--core-tools", takes=TOOLS, many=True),
    Flag("--exclude-tools", takes=TOOLS, many=True),
    Flag("--allowed-mcp-server-names", takes=TOOLS, many=True),
    Flag("--allowed-tools", takes=TOOLS, many=True, bypass=True),
    Flag("--approval-mode", takes=WORD, setting="mode", bypass=["yolo"]),
    Flag("-y", "--yolo", setting="mode", bypass=True),
)


class QwenHome(Home):
    def roots(self) -> list[str]:
        runtime = os.environ.get("QWEN_RUNTIME_DIR")
        return super().roots() + ([self.root_in(runtime)] if runtime else [])

    def environment(self, session: Session) -> dict[str, str | None]:
        home = self.of(session.root) or ""
        if session.root == self.default_root() or os.path.exists(f"{home}/settings.json"):
            return {**super().environment(session), "QWEN_RUNTIME_DIR": None}
        return {"QWEN_RUNTIME_DIR": home}  # Only the sessions are there; the log-in is elsewhere.


def _shelves_in(project: str) -> list[str]:
    return [os.path.join(project, "chats"), os.path.join(project, "chats", _ARCHIVE)]


class QwenLayout(Layout):
    def shelves(self, root: str) -> list[str]:
        return [shelf for project in super().shelves(root) for shelf in _shelves_in(project)]

    def shelves_of(self, root: str, folder: str) -> list[str]:
        name = dashed(folder)
        return _shelves_in(os.path.join(root, name)) if len(name) < 256 else []

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        path = os.path.join(shelf, name)
        return Source(self.agent, root, path, name[:-6]) if name.endswith(".jsonl") else None

    def nested(self, root: str, shelf: str) -> list[Source]:
        top = os.path.join(os.path.dirname(shelf), "subagents")
        return [
            Source(self.agent, root, os.path.join(top, parent, name), name[6:-6], parent)
            for parent in folders.names(top)
            for name in folders.names(os.path.join(top, parent))
            if name.startswith("agent-") and name.endswith(".jsonl")
        ]

    def root_of(self, transcript: str) -> str:
        chats = os.path.dirname(transcript).removesuffix(os.sep + _ARCHIVE)
        return os.path.dirname(os.path.dirname(chats))

    def watched(self, root: str, shelf: str, sources: Sequence[Source]) -> list[str]:
        return super().watched(root, os.path.dirname(shelf), sources)

    def origin(self, source: Source) -> tuple[str, str]:
        meta = records.read(source.path.removesuffix(".jsonl") + ".meta.json")
        return text_of(meta.get("description")), text_of(meta.get("toolUseId"))

    def side_files(self, source: Source) -> list[str]:
        project = os.path.relpath(source.path, source.root).partition(os.sep)[0]
        return folders.files_under(os.path.join(source.root, project, "subagents", source.id))


class QwenHooks(Hooks):
    def subject(self, payload: Json) -> Turn:
        turn = super().subject(payload)
        if payload.get("hook_event_name") == "Stop":  # Its writes are queued.
            turn.write_delay = 1.0
        return turn


class QwenDetour(Detour):
    def is_needed(self, session: Session, fork: bool) -> bool:
        """Nor does `qwen --resume` look among the archived chats, or follow a link to a folder."""
        is_shelved = os.path.basename(os.path.dirname(session.path)) == _ARCHIVE
        is_linked = bool(session.cwd and os.path.realpath(session.cwd) != session.cwd)
        return is_shelved or is_linked or super().is_needed(session, fork)

    def take(self, session: Session, folder: str, fork: bool, run: Run) -> list[str]:
        from sessionlog.agents.qwen.relocation import relocate

        if pid := _running([session]).get(session.id):
            raise Failure(f"process {pid} is still writing this chat. Close it first.")
        relocate(session, os.path.realpath(folder))
        return _fork(session) if fork else ["qwen", "--resume", session.id]


def _fork(session: Session) -> list[str]:
    return ["qwen", "--resume", session.id, "--fork-session"]


def _running(sessions: Sequence[Session]) -> dict[str, int]:
    found = {}
    for session in sessions:
        marker = records.read(session.path.removesuffix(".jsonl") + ".runtime.json")
        pid = int(number(marker.get("pid")))
        if pid and processes.runs_since(pid, _PROGRAM, number(marker.get("started_at"))):
            found[session.id] = pid
    return found


def _parser() -> type[Parser]:
    from sessionlog.agents.qwen.parser import QwenParser

    return QwenParser


QWEN = Agent(
    name="qwen",
    program="qwen",
    resume_option="--resume ",
    home=QwenHome("QWEN_HOME", ".qwen", "projects"),
    layout=QwenLayout("qwen"),
    parser=_parser,
    hooks=QwenHooks(
        "settings.json", JsonEvents(comments=True), pid_variable="QWEN_CODE_LAUNCHER_PID"
    ),
    fork=_fork,
    detour=QwenDetour(),
    flags=_FLAGS,
    briefing=Briefing(with_workspace_file),
    running=_running,
    servers=Servers("settings.json"),
)
