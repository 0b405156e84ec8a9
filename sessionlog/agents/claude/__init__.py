"""Claude Code: `projects/<encoded folder>/<id>.jsonl`, with sub-agents in `<id>/subagents/`."""

import os

from sessionlog.agents.abilities import (
    CLOSED,
    LOST,
    Briefing,
    Expiry,
    Hooks,
    Outputs,
    Servers,
    Turn,
)
from sessionlog.agents.base import Agent
from sessionlog.agents.flags import FOLDER, TOOLS, WORD, Flag
from sessionlog.agents.home import Home
from sessionlog.agents.hook_files import JsonEvents
from sessionlog.agents.layout import Layout, dashed
from sessionlog.agents.parser import number, seconds, text_of
from sessionlog.model import Source
from sessionlog.system import folders, lines, processes, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json, Session

_TRANSCRIPT = (".jsonl", ".jsonl.zst")
_LONGEST_NAME = 200
_RETENTION = "cleanupPeriodDays"
_OUTPUTS = "tool-results"
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf")
_FLAGS = (
    Flag("--effort", takes=WORD),
    Flag("--add-dir", takes=FOLDER, many=True),
    Flag("--tools", takes=TOOLS, many=True),
    Flag("--disallowedTools", "--disallowed-tools", takes=TOOLS, many=True),
    Flag("--allowedTools", "--allowed-tools", takes=TOOLS, many=True, bypass=True),
    Flag("--restricted"),
    Flag("--permission-mode", takes=WORD, setting="mode", bypass=["bypassPermissions"]),
    Flag("--dangerously-skip-permissions", setting="mode", bypass=True),
)


def encoded(folder: str) -> str:
    """Claude Code works on UTF-16 units, and appends a hash to a name that it has to cut."""
    units = memoryview(folder.encode("utf-16")).cast("H")[1:]
    name = dashed(folder)
    if len(name) <= _LONGEST_NAME:
        return name
    digest = 0
    for unit in units:
        digest = (digest * 31 + unit) % 2**32
    digest, suffix = min(digest, 2**32 - digest), ""
    while digest:
        digest, digit = divmod(digest, 36)
        suffix = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + suffix
    return f"{name[:_LONGEST_NAME]}-{suffix}"


def _stem(source: Source) -> str:
    return lines.plain_name(source.path).removesuffix(".jsonl")


def _own_folder(source: Source) -> str:
    shelf = source.path.removeprefix(source.root).lstrip(os.sep).partition(os.sep)[0]
    return os.path.join(source.root, shelf, source.parent or source.id)


class ClaudeHome(Home):
    def roots(self) -> list[str]:
        if not (projects := os.environ.get("CCS_SESSIONS_DIR")):
            return super().roots()
        others = [root for root in super().roots() if root != self.default_root()]
        return [os.path.abspath(os.path.expanduser(projects)), *others]


class ClaudeLayout(Layout):
    def shelves_of(self, root: str, folder: str) -> list[str]:
        return [os.path.join(root, encoded(folder))]

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        if not name.endswith(_TRANSCRIPT):
            return None
        path, id = f"{shelf}{os.sep}{name}", name.partition(".")[0]
        if name.startswith("agent-"):  # Up to 2.0, sub-agents lay beside the sessions.
            return Source(self.agent, root, path, id[6:], None)
        return Source(self.agent, root, path, id)

    def nested(self, root: str, shelf: str) -> list[Source]:
        found = []
        for parent in folders.names(shelf):
            if "." in parent:
                continue
            pending = [f"{shelf}{os.sep}{parent}{os.sep}subagents"]
            for folder in pending:
                for name in folders.names(folder):
                    if name.endswith(_TRANSCRIPT) and name.startswith("agent-"):
                        path = f"{folder}{os.sep}{name}"
                        found.append(
                            Source(self.agent, root, path, name[6 : name.find(".")], parent)
                        )
                    elif "." not in name:  # A workflow's agents lie one or two levels down.
                        pending.append(f"{folder}{os.sep}{name}")
        return found

    def watched(self, root: str, shelf: str, sources: Sequence[Source]) -> list[str]:
        found = [shelf]
        for own in (os.path.join(shelf, name) for name in folders.names(shelf) if "." not in name):
            found += [folder for folder, _, _ in os.walk(os.path.join(own, "subagents"))]
            found += [own, os.path.join(own, "custom-title.json")]
        return found

    def stamp(self, source: Source) -> None:
        super().stamp(source)
        if os.access(name := f"{_stem(source)}{os.sep}custom-title.json", os.F_OK):
            source.stamp = hash((source.stamp, os.stat(name).st_mtime_ns))

    def supersedes(self, path: str, earlier: str) -> bool:
        is_rewritten = lines.plain_name(path).endswith(("custom-title.json", ".meta.json"))
        return is_rewritten or super().supersedes(path, earlier)

    def annotate(self, source: Source, session: Session, state: Json) -> None:
        if not session.parent:
            copy = records.read(os.path.join(_stem(source), "custom-title.json"))
            if not session.name or seconds(copy.get("at")) > source.mtime:
                session.name = copy.get("customTitle") or session.name

    def origin(self, source: Source) -> tuple[str, str]:
        meta = records.read(_stem(source) + ".meta.json")
        return text_of(meta.get("description")), text_of(meta.get("toolUseId"))

    def side_files(self, source: Source) -> Iterable[str]:
        own = _own_folder(source)
        is_the_projects = os.path.basename(own).lower() == "memory"  # Whatever id a pack claims.
        return [] if os.path.islink(own) or is_the_projects else folders.walk(own)


class ClaudeHooks(Hooks):
    def subject(self, payload: Json) -> Turn:
        turn = super().subject(payload)
        # Cursor, Grok and Copilot run Claude Code's hooks too, with sessions of their own.
        is_copilots = os.path.basename(turn.transcript) == "events.jsonl"
        if "cursor_version" in payload or "hookEventName" in payload or is_copilots:
            return Turn()
        # Writes are queued. Of other events and of `-p`, there may never be a file.
        in_a_terminal = os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "cli"
        if in_a_terminal and payload.get("hook_event_name") == "Stop":
            turn.write_delay = 1.0
        return turn

    def event(self, payload: Json) -> int:
        """Each way of leaving has a reason of its own, but for the end of a scripted run."""
        event = super().event(payload)
        is_scripted = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
        if event == CLOSED and payload.get("reason") == "other" and not is_scripted:
            return LOST
        return event

    def switched_off(self, settings: Json) -> str:
        if settings.get(_RETENTION) == 0:
            return "cleanupPeriodDays cannot be 0, so use a large number"
        return super().switched_off(settings)


class ClaudeExpiry(Expiry):
    def retention(self, root: str, at: float) -> float:
        path = os.path.join(os.path.dirname(root), "settings.json")
        settings = lines.read_bytes(path)
        if _RETENTION.encode() not in settings:  # As a rule, and `resume` then needs no `json`.
            return self.days
        days = records.parse(settings).get(_RETENTION)
        if isinstance(days, int) and os.path.getmtime(path) <= at:
            return days
        return self.days


def _is_alive(pid: int, marker: Json) -> bool:
    """The marker outlives `kill -9`, and its pid may since have gone to another process."""
    if "procStart" in marker:
        same = processes.started_at_tick(pid, str(marker["procStart"]))
        if same is not None:
            return same
    started = number(marker.get("startedAt")) / 1000
    # The native build runs as the file that `claude` links to, which is named after its version.
    return processes.runs_since(pid, r"claude|versions/\d[\d.]*", started)


def _outputs(source: Source) -> list[str]:
    own = _own_folder(source)
    files = [] if os.path.islink(own) else folders.files_under(os.path.join(own, _OUTPUTS))
    return [path for path in files if not lines.plain_name(path).endswith(_IMAGES)]


def _owner_of_output(path: str) -> str:
    own, found, _ = path.rpartition(f"{os.sep}{_OUTPUTS}{os.sep}")
    return os.path.basename(own) if found else ""


def _fork(session: Session) -> list[str]:
    return ["claude", "--resume", session.id, "--fork-session"]


def _move(session: Session, folder: str, fork: bool) -> list[str]:
    return _fork(session) if fork else ["claude", "--resume", session.id]


def _running(sessions: Sequence[Session]) -> dict[str, int]:
    found = {}
    for root in {session.root for session in sessions}:
        folder = os.path.join(os.path.dirname(root), "sessions")
        for name in folders.names(folder):
            pid, _, suffix = name.partition(".")
            if suffix == "json" and pid.isdecimal():
                marker = records.read(os.path.join(folder, name))
                if _is_alive(int(pid), marker):
                    found[text_of(marker.get("sessionId"))] = int(pid)
    return found


def write_trial_session(home: str, id: str) -> Json:
    """The least that is listed, in a scratch home. Returns what a hook would be told of it."""
    transcript = os.path.join(home, ".claude", "projects", encoded(home), f"{id}.jsonl")
    os.makedirs(os.path.dirname(transcript))
    with open(transcript, "wb") as file:
        file.write(records.encode({"type": "user", "cwd": home, "message": {"content": "trial"}}))
    return {"session_id": id, "transcript_path": transcript}


class ClaudeServers(Servers):
    def path(self, home: str) -> str:
        """It lies beside the usual folder, and within any other."""
        return super().path(folders.home() if home == folders.home(".claude") else home)


def _parser() -> type[Parser]:
    from sessionlog.agents.claude.parser import ClaudeParser

    return ClaudeParser


CLAUDE = Agent(
    name="claude",
    program="claude",
    resume_option="--resume ",
    home=ClaudeHome("CLAUDE_CONFIG_DIR", ".claude", "projects"),
    layout=ClaudeLayout("claude"),
    parser=_parser,
    hooks=ClaudeHooks("settings.json", JsonEvents(), pid_variable="CLAUDE_PID"),
    wrapped=False,
    expiry=ClaudeExpiry(days=30),
    fork=_fork,
    move=_move,
    flags=_FLAGS,
    briefing=Briefing(lambda prompt, brief: ["--", f'{prompt} @"{brief}"']),
    running=_running,
    outputs=Outputs(_outputs, _owner_of_output),
    skills="skills",
    servers=ClaudeServers(".claude.json", more={"type": "stdio"}),
)
