"""The abilities of an agent that take more than one function."""

from __future__ import annotations

import os

from sessionlog.agents.parser import text_of
from sessionlog.system import lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from sessionlog.agents.hook_files import HookFile
    from sessionlog.model import Json, Session, Source

    # Runs a command where and as the agent is about to start, and gives what it printed.
    Run = Callable[[list[str]], bytes]


class Turn:
    """What a hook is told. A part that is missing, or no text, is empty."""

    def __init__(self, id: object = "", transcript: object = "", folder: object = "") -> None:
        self.id = text_of(id)
        self.transcript = text_of(transcript)
        self.folder = text_of(folder)
        # Seconds by which the first prompt can reach the transcript after the hook has begun.
        self.write_delay = 0.0


class Hooks:
    """The agent runs a command of ours after each turn. The defaults follow Claude Code's way.

    `hooks/agents/<name>.*` goes to `file` within the agent's own folder. Where others write to
    that too, `shared` is its format. `advice` is what the user must do until there is an
    `approval`.
    """

    def __init__(self, file: str, shared: HookFile | None = None, advice: str = "") -> None:
        self.file = file
        self.shared = shared
        self.advice = advice

    def path(self, home: str | None) -> str | None:
        return home and os.path.join(home, self.file)

    def turn(self, payload: Json) -> Turn:
        return Turn(payload.get("session_id"), payload.get("transcript_path"), payload.get("cwd"))

    def switched_off(self, settings: Json) -> str:
        """What in a shared file keeps the agent from running hooks, and how to undo it."""
        return "remove disableAllHooks" if settings.get("disableAllHooks") else ""

    def approval(self, path: str, places: Sequence[tuple[str, int]]) -> str:
        """What it noted on approving the entries at these events and positions, if it has."""
        return ""

    def objection(self) -> str:
        """Why the hook should be installed only on request."""
        return ""


class Expiry:
    """By default, the agent deletes a session that has been idle for so many `days`."""

    def __init__(self, days: int) -> None:
        self.days = days

    def retention(self, root: str, at: float) -> float:
        """The days as the user had set them at that moment."""
        return self.days

    def idle_since(self, source: Source, session: Session) -> float:
        """The time that the agent's clean-up goes by."""
        return source.mtime

    def renewed(self, path: str) -> Iterator[bytes]:
        """The content of an archived transcript, such that the next clean-up spares it."""
        return lines.chunks(path)

    def shared_files(self, source: Source) -> list[str]:
        """Files that a restored session needs, and that other sessions need too."""
        return []


class Detour:
    """The agent can continue a moved session, and perhaps others, only after its store is changed.

    So no command of its own does it, and `sessionlog resume` stands in.
    """

    def is_needed(self, session: Session, fork: bool) -> bool:
        return bool(session.moved_from)

    def take(self, session: Session, folder: str, fork: bool, run: Run) -> list[str]:
        """Make the change, and give the command that then continues in `folder`."""
        raise NotImplementedError


class Outputs:
    """The agent keeps a long tool output in a file of its own, which the record only previews."""

    def __init__(self, files: Callable[[Source], list[str]], owner: Callable[[str], str]) -> None:
        self.files = files
        self.owner = owner  # The id of the session whose output a path is; empty for any other.
