"""GitHub Copilot CLI: `session-state/<id>/events.jsonl`, with its name in `workspace.yaml`."""

import os

from sessionlog.agents.abilities import CLOSED, OPENED, TURN, Briefing, Hooks, Servers, Turn
from sessionlog.agents.base import Agent
from sessionlog.agents.flags import FOLDER, TOOLS, WORD, Flag
from sessionlog.agents.home import Home
from sessionlog.agents.layout import CompanionLayout
from sessionlog.agents.parser import text_of
from sessionlog.model import Source
from sessionlog.system import folders, lines, processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json, Session

OPENING = 100  # Characters by which a name is known to be the first prompt.
_FLAGS = (
    Flag("--add-dir", takes=FOLDER),
    Flag("--reasoning-effort", takes=WORD),
    Flag("--available-tools", takes=TOOLS, many=True),
    Flag("--excluded-tools", takes=TOOLS, many=True),
    Flag("--deny-tool", takes=TOOLS, many=True),
    Flag("--allow-tool", takes=TOOLS, many=True, bypass=True),
    Flag("--allow-all-tools", bypass=True),
)


class CopilotLayout(CompanionLayout):
    def shelves(self, root: str) -> list[str]:
        return [root, *super().shelves(root)]

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        path = f"{shelf}{os.sep}{name}"
        if shelf == root:  # The older layout has no folder for each session.
            return Source(self.agent, root, path, name[:-6]) if name.endswith(".jsonl") else None
        id = os.path.basename(shelf)
        return Source(self.agent, root, path, id) if name == "events.jsonl" else None

    def outdated(self, root: str) -> list[str]:
        top = os.path.join(os.path.dirname(root), "history-session-state")
        return [os.path.join(top, name) for name in folders.names(top) if name.endswith(".json")]

    def companion_of(self, source: Source) -> str:
        return os.path.join(os.path.dirname(source.path), "workspace.yaml")

    def companion(self, source: Source) -> None:
        """Its name is judged by the first prompt, so `annotate` reads it after the records."""

    def annotate(self, source: Source, session: Session, state: Json) -> None:
        import yaml

        content = lines.read_bytes(self.companion_of(source))
        try:
            workspace = yaml.load(content, yaml.BaseLoader)  # Every value as a string.
        except yaml.YAMLError, RecursionError:
            return
        if isinstance(workspace, dict):
            name = text_of(workspace.get("name") or workspace.get("summary")).strip()
            # Until it is given another, its name is its first prompt, whatever that says.
            is_prompt = name[:OPENING] == state.get("opening") and not session.forked_from
            if workspace.get("user_named") == "true":
                session.name = name
            elif not is_prompt:
                session.auto_title = name
            session.cwd = workspace.get("cwd") or session.cwd
            session.branch = session.branch or workspace.get("branch")

    def side_files(self, source: Source) -> list[str]:
        has_a_folder = os.path.dirname(source.path) != source.root
        return super().side_files(source) if has_a_folder else []


class CopilotHooks(Hooks):
    def subject(self, payload: Json) -> Turn:
        # When a sub-agent finishes, `sessionId` is the sub-agent's.
        transcript = text_of(payload.get("transcriptPath"))
        id = os.path.basename(os.path.dirname(transcript)) or payload.get("sessionId")
        turn = Turn(id, transcript, payload.get("cwd"))
        turn.write_delay = 1.0
        return turn

    def event(self, payload: Json) -> int:
        """No payload names its event, but each has a field of its own."""
        if "source" in payload:
            return OPENED
        return CLOSED if "reason" in payload else TURN


def _move(session: Session, folder: str, fork: bool) -> list[str] | None:
    """It returns to its own folder while that exists, and otherwise stays where it is started."""
    return None if fork else ["copilot", f"--resume={session.id}"]


def _with_brief(prompt: str, brief: str) -> list[str]:
    return ["--add-dir", os.path.dirname(brief), "-i", f"{prompt} {brief}"]


def _running(sessions: Sequence[Session]) -> dict[str, int]:
    found = {}
    for session in sessions:
        folder = os.path.dirname(session.path)
        for name in folders.names(folder):
            pid = name.removeprefix("inuse.").removesuffix(".lock")
            if name.startswith("inuse.") and pid.isdecimal():
                locked = os.path.getmtime(os.path.join(folder, name))
                if processes.runs_since(int(pid), "copilot", locked):
                    found[session.id] = int(pid)
    return found


def _parser() -> type[Parser]:
    from sessionlog.agents.copilot.parser import CopilotParser

    return CopilotParser


COPILOT = Agent(
    name="copilot",
    program="copilot",
    resume_option="--resume=",
    home=Home("COPILOT_HOME", ".copilot", "session-state"),
    layout=CopilotLayout("copilot"),
    parser=_parser,
    hooks=CopilotHooks("hooks/sessionlog.json", pid_variable="COPILOT_LOADER_PID"),
    move=_move,
    flags=_FLAGS,
    briefing=Briefing(_with_brief),
    running=_running,
    servers=Servers("mcp-config.json", more={"type": "local", "tools": ["*"]}),
)
