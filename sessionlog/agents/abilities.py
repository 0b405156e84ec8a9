"""The abilities of an agent that take more than one function."""

import os

from sessionlog.agents.parser import text_of
from sessionlog.system import lines
from sessionlog.text.cleaning import is_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator, Sequence
    from contextlib import AbstractContextManager

    from sessionlog.agents.hook_files import HookFile
    from sessionlog.model import Json, Session, Source

    # Runs a command where and as the agent is about to start, and gives what it printed.
    Run = Callable[[list[str]], bytes]
    # Starts one in the same way, and gives a function that sends it a request of JSON-RPC.
    Talk = Callable[[list[str]], AbstractContextManager[Callable[[str, Json], Json]]]


# Why a hook is run: a session opens, a turn ends, a session closes, or its terminal has gone.
OPENED, TURN, CLOSED, LOST = range(4)


class Turn:
    """What a hook is told. A part that is missing, or no text, is empty."""

    def __init__(self, id: object = "", transcript: object = "", folder: object = "") -> None:
        self.id = text_of(id)
        self.transcript = text_of(transcript)
        self.folder = text_of(folder)
        # Seconds by which the first prompt can reach the transcript after the hook has begun.
        self.write_delay = 0.0
        self.event = TURN
        self.pid = 0  # The agent's, where it says.
        self.arguments: list[str] | None = None  # Its own, where its command line hides them.


class Hooks:
    """The agent runs a command of ours after each turn. The defaults follow Claude Code's way.

    `hooks/agents/<name>.*`, or that of an agent whose hooks these are `like`, goes to `file` within
    the agent's own folder. Where others write to that too, `shared` is its format. `advice` is
    what the user must do until there is an `approval`. `pid_variable` names the agent's process to
    a hook. `service` is an argument by which to know a process that runs the hooks for all of the
    agent's terminals. `process` is a pattern for its name in `ps`, where that is not the program's.
    """

    tells_end = True  # There is an event whenever the user quits.

    def __init__(
        self,
        file: str,
        shared: HookFile | None = None,
        advice: str = "",
        pid_variable: str = "",
        service: str = "",
        like: str = "",
        process: str = "",
    ) -> None:
        self.file = file
        self.shared = shared
        self.advice = advice
        self.pid_variable = pid_variable
        self.service = service
        self.like = like
        self.process = process

    def path(self, home: str | None) -> str | None:
        return home and os.path.join(home, self.file)

    def turn(self, payload: Json) -> Turn:
        turn = self.subject(payload)
        turn.event = self.event(payload)
        if is_number(pid := os.environ.get(self.pid_variable, ""), 9):
            turn.pid = int(pid)
        return turn

    def subject(self, payload: Json) -> Turn:
        return Turn(payload.get("session_id"), payload.get("transcript_path"), payload.get("cwd"))

    def event(self, payload: Json) -> int:
        name = text_of(payload.get("hook_event_name")).lower()
        return {"sessionstart": OPENED, "sessionend": CLOSED}.get(name, TURN)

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

    def idle_since(self, source: Source) -> float:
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

    moves = True  # False for one that only forks.

    def is_needed(self, session: Session, fork: bool) -> bool:
        return bool(session.moved_from)

    def take(self, session: Session, folder: str, fork: bool, run: Run) -> list[str]:
        """Make the change, and give the command that then continues in `folder`."""
        raise NotImplementedError


class Briefing:
    """How a new session gets a brief that lies in a file. A command line shows in `ps`.

    `arguments` gives those for a first prompt and the file. An agent that cannot attach one is
    told its path, and reads it with a tool.
    """

    def __init__(self, arguments: Callable[[str, str], list[str]]) -> None:
        self._arguments = arguments

    def start(
        self, prompt: str, brief: str, title: str, folder: str, talk: Talk
    ) -> tuple[list[str], str]:
        """The arguments, and the new session's id where it has one already."""
        return self._arguments(prompt, brief), ""


def by_path(*options: str) -> Briefing:
    """For an agent that takes its first prompt after these options, and attaches no file."""
    return Briefing(lambda prompt, brief: [*options, f"{prompt} {brief}"])


def with_attached_file(prompt: str, brief: str) -> list[str]:
    """pi and its forks attach a file that is an argument of its own."""
    return [f"@{brief}", f"{prompt} {brief}"]


def with_workspace_file(prompt: str, brief: str) -> list[str]:
    """Gemini CLI and its forks attach only what lies in a folder of the workspace."""
    escaped = "".join([c if c.isalnum() or c in "/._-" else f"\\{c}" for c in brief])
    return ["--include-directories", os.path.dirname(brief), "-i", f"{prompt} @{escaped}"]


class Exchange:
    """The agent's sessions share a database, and travel as files that it exports and imports.

    `generation` is the session's. A sub-agent has a file of its own, after that of its parent.
    """

    def export(self, generation: int, id: str, run: Run) -> bytes:
        raise NotImplementedError

    def checked(self, exported: bytes, id: str, parents: Collection[str]) -> bytes:
        """Fit to import, as this session under one of these parents and no other, or `Failure`."""
        raise NotImplementedError

    def messages(self, exported: bytes) -> list[str]:
        """Their ids, in order."""
        raise NotImplementedError

    def take_in(
        self, generation: int, id: str, files: Sequence[str], earlier: Sequence[str], run: Run
    ) -> None:
        """`earlier` are exports of the version that is there, all of which the `files` hold."""
        raise NotImplementedError


class Servers:
    """The agent's list of MCP servers: the table `key` of a JSON or TOML file in its own folder.

    `more` is what an entry needs besides its command.
    """

    def __init__(self, file: str, key: str = "mcpServers", more: Json | None = None) -> None:
        self.file = file
        self.key = key
        self.more = more or {}

    def path(self, home: str) -> str:
        return os.path.join(home, self.file)

    def entry(self, command: Sequence[str]) -> Json:
        return {"command": command[0], "args": list(command[1:]), **self.more}


class Outputs:
    """The agent keeps a long tool output in a file of its own, which the record only previews."""

    def __init__(self, files: Callable[[Source], list[str]], owner: Callable[[str], str]) -> None:
        self.files = files
        self.owner = owner  # The id of the session whose output a path is; empty for any other.
