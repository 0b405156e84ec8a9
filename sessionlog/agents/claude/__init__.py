"""Claude Code: `projects/<encoded folder>/<id>.jsonl`, with sub-agents in `<id>/subagents/`."""

from __future__ import annotations

import os

from sessionlog.agents.base import Agent
from sessionlog.agents.parser import number, seconds, text_of
from sessionlog.model import Source
from sessionlog.system import folders, lines, processes, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json, Session

_TRANSCRIPT = (".jsonl", ".jsonl.zst")
_LONGEST_NAME = 200


def encoded(folder: str) -> str:
    """Claude Code works on UTF-16 units, and appends a hash to a name that it has to cut."""
    import re

    units = memoryview(folder.encode("utf-16")).cast("H")[1:]
    name = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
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


class Claude(Agent):
    name = "claude"
    program = "claude"
    resume_option = "--resume "
    fork_options = ("--fork-session",)
    variable = "CLAUDE_CONFIG_DIR"
    default_home = ".claude"
    store = "projects"
    hook_file = "settings.json"
    wrapped = False
    default_retention_days = 30

    @property
    def parser(self) -> type[Parser]:
        from sessionlog.agents.claude.parser import ClaudeParser

        return ClaudeParser

    def roots(self) -> list[str]:
        roots = super().roots()
        if projects := os.environ.get("CCS_SESSIONS_DIR"):
            roots[0] = os.path.abspath(os.path.expanduser(projects))
        return roots

    def shelves_of(self, root: str, folder: str) -> list[str]:
        return [os.path.join(root, encoded(folder))]

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        if not name.endswith(_TRANSCRIPT):
            return None
        path, id = f"{shelf}{os.sep}{name}", name.partition(".")[0]
        if name.startswith("agent-"):  # Up to 2.0, sub-agents lay beside the sessions.
            return Source("claude", root, path, id[6:], None)
        return Source("claude", root, path, id)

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
                        found.append(Source("claude", root, path, name[6 : name.find(".")], parent))
                    elif "." not in name:  # A workflow's agents lie one or two levels down.
                        pending.append(f"{folder}{os.sep}{name}")
        return found

    def folders_of(self, root: str, shelf: str) -> list[str]:
        found = [shelf]
        for own in (os.path.join(shelf, name) for name in folders.names(shelf) if "." not in name):
            found += [folder for folder, _, _ in os.walk(os.path.join(own, "subagents"))] or [own]
        return found

    def beside(self, source: Source) -> list[str]:
        return (
            [os.path.join(own, "custom-title.json")] if os.path.isdir(own := _stem(source)) else []
        )

    def stamp(self, source: Source) -> None:
        super().stamp(source)
        if os.access(name := f"{_stem(source)}{os.sep}custom-title.json", os.F_OK):
            source.stamp = hash((source.stamp, os.stat(name).st_mtime_ns))

    def annotate(self, source: Source, session: Session) -> None:
        if not session.parent:
            copy = records.read(os.path.join(_stem(source), "custom-title.json"))
            if not session.name or seconds(copy.get("at")) > source.mtime:
                session.name = copy.get("customTitle") or session.name

    def write_delay(self, payload: Json) -> float:
        """Writes are queued. Of other events and of `-p`, there may never be a file."""
        in_a_terminal = os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "cli"
        return 1.0 if in_a_terminal and payload.get("hook_event_name") == "Stop" else 0.0

    def origin(self, source: Source) -> tuple[str, str]:
        meta = records.read(_stem(source) + ".meta.json")
        return text_of(meta.get("description")), text_of(meta.get("toolUseId"))

    def side_files(self, source: Source) -> list[str]:
        own = _own_folder(source)
        return [] if os.path.islink(own) else folders.files_under(own)

    def hook_subject(self, payload: Json) -> tuple[object, object, object]:
        # Cursor and Copilot run Claude Code's hooks too, with sessions of their own.
        transcript = text_of(payload.get("transcript_path"))
        if "cursor_version" in payload or os.path.basename(transcript) == "events.jsonl":
            return None, None, None
        return super().hook_subject(payload)

    def hooks_off(self, settings: Json) -> str:
        if settings.get("cleanupPeriodDays") == 0:
            return "cleanupPeriodDays cannot be 0, so use a large number"
        return super().hooks_off(settings)

    def moved_command(self, session: Session, folder: str, fork: bool) -> list[str] | None:
        return self.fork_command(session) if fork else self.command(session)

    def live_pids(self, sessions: Sequence[Session]) -> dict[str, int]:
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

    def retention_days(self, root: str, at: float) -> float | None:
        path = os.path.join(os.path.dirname(root), "settings.json")
        days = records.read(path).get("cleanupPeriodDays")
        if isinstance(days, int) and os.path.getmtime(path) <= at:
            return days
        return self.default_retention_days


def _is_alive(pid: int, marker: Json) -> bool:
    """The marker outlives `kill -9`, and its pid may since have gone to another process."""
    if "procStart" in marker:
        same = processes.started_at_tick(pid, str(marker["procStart"]))
        if same is not None:
            return same
    return processes.runs_since(pid, "claude", number(marker.get("startedAt")) / 1000)
