"""What an adapter provides. The defaults suit an agent that appends to one JSONL file a session.

A *root* is the folder under which an agent keeps sessions. A *shelf* is a folder or database in a
root that is listed in one go. A listing raises when it cannot be read, so it never looks empty.
"""

from __future__ import annotations

import os

from sessionlog.system import folders, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json, Session, Source


class Agent:
    name: str
    program: str
    resume_option: str  # What stands between the program and the id.
    fork_options: tuple[str, ...] = ()  # Added to the resume command to fork.

    variable = ""  # Moves the agent's own folder,
    default_home = ""  # which otherwise lies here under the user's.
    store = ""  # The root, within the agent's own folder.

    hook_file = ""  # Where `hooks/agents/<name>.*` goes, within the agent's own folder.
    shares_hook_file = True  # Others write to that file too, so ours is merged into it.
    wrapped = True  # The shell block wraps the program.
    aliases: tuple[str, ...] = ()  # Other names, wrapped where they are the same file.

    appends = True  # Records are lines of a file that, as a rule, only grows.
    counts_tokens = True
    sorted_by_folder = True  # `shelves_of` finds all of a folder's sessions.
    default_retention_days: int | None = None  # Set for an agent that expires sessions.

    @property
    def parser(self) -> type[Parser]:
        """A long one is imported only here, since most runs read nothing."""
        raise NotImplementedError

    # Where the stores are

    def default_root(self) -> str:
        return os.path.normpath(folders.home(self.default_home, self.store))

    def roots(self) -> list[str]:
        """The default root and those that the environment names."""
        moved = os.environ.get(self.variable)
        return [self.default_root(), *([self.root_in(moved)] if moved else [])]

    def root_in(self, home: str) -> str:
        """The root that belongs to a value of the agent's variable."""
        return os.path.abspath(os.path.join(os.path.expanduser(home), self.store))

    def home_of(self, root: str) -> str | None:
        """The agent's own folder; None for a root that lies outside any."""
        if not self.store:
            return root
        home, name = os.path.split(root)
        return home if name == os.path.basename(self.store) else None

    # What is in them

    def shelves(self, root: str) -> list[str]:
        return [f"{root}{os.sep}{name}" for name in os.listdir(root)]

    def shelves_of(self, root: str, folder: str) -> list[str]:
        """Shelves that can hold this folder's sessions. They need not exist."""
        return []

    def sources(self, root: str, shelf: str) -> list[Source]:
        found = [self.source(root, shelf, name) for name in folders.names(shelf)]
        return [source for source in found if source]

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        """The source that a file on a shelf is, if it is one."""
        return None

    def nested(self, root: str, shelf: str) -> list[Source]:
        """Sub-agents that lie in folders below the shelf."""
        return []

    def in_folder(self, root: str, folder: str) -> list[Source]:
        """Candidates for this folder's sessions, found without going through the whole root."""
        return [s for shelf in self.shelves_of(root, folder) for s in self.sources(root, shelf)]

    def folders_of(self, root: str, shelf: str) -> list[str]:
        """Every folder in which a new entry could add a source to the shelf."""
        return [shelf] if shelf == root else [shelf, *(folder for folder, _, _ in os.walk(shelf))]

    def beside(self, source: Source) -> list[str]:
        """Other files whose change changes the source's stamp. They need not exist."""
        return []

    def shelf_stamp(self, shelf: str) -> int | None:
        """A value that changes whenever anything on the shelf does, where there is a cheap one."""
        return None

    def stamp(self, source: Source) -> None:
        stat = os.stat(source.path)
        source.size = stat.st_size
        source.mtime = stat.st_mtime
        source.stamp = hash((stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino))

    def records(self, source: Source, start: int) -> Iterator[tuple[int, int, bytes]]:
        """Each record from position `start` on: its position, the next one's, and its JSON."""
        return lines.read_lines(source.path, start)

    def history(self, source: Source) -> list[tuple[str, int, bool]]:
        """Earlier files that the conversation continues, oldest first.

        Each comes with the offset at which it was left, and whether the rest was abandoned.
        """
        return []

    def annotate(self, source: Source, session: Session) -> None:
        """Add the facts that are kept beside the records."""

    def origin(self, source: Source) -> tuple[str, str]:
        """For a sub-agent: what to call it, and the `ref` of the call that started it."""
        return "", ""

    def side_files(self, source: Source) -> list[str]:
        """Every other file that belongs to the session."""
        return []

    def shared_files(self, source: Source) -> list[str]:
        """Files that the session needs, and that other sessions need too."""
        return []

    def ran_in(self, session: Session, folder: str) -> bool:
        """For a session that names its folder only by a hash: whether this is the folder."""
        return False

    # Hooks

    def root_of(self, transcript: str) -> str:
        """The root that holds a transcript."""
        return os.path.dirname(os.path.dirname(transcript))

    def hook_subject(self, payload: Json) -> tuple[object, object, object]:
        """The session id, transcript path and current folder in a hook's payload."""
        return payload.get("session_id"), payload.get("transcript_path"), payload.get("cwd")

    def write_delay(self, payload: Json) -> float:
        """Seconds by which the first prompt can reach the transcript after this hook has begun."""
        return 0.0

    def hook_path(self, root: str) -> str | None:
        home = self.home_of(root)
        return home and os.path.join(home, self.hook_file)

    def hook_advice(self) -> str:
        """What the user must still do once the hook is installed."""
        return ""

    def hooks_off(self, settings: Json) -> str:
        """What in the hook file keeps the agent from running hooks, and how to undo it."""
        return "remove disableAllHooks" if settings.get("disableAllHooks") else ""

    def hook_objection(self) -> str:
        """Why the hook should be installed only on request."""
        return ""

    # Resuming

    def command(self, session: Session) -> list[str]:
        return f"{self.program} {self.resume_option}{session.id}".split(" ")

    def fork_command(self, session: Session) -> list[str] | None:
        can = self.fork_options and session.forkable
        return [*self.command(session), *self.fork_options] if can else None

    def moved_command(self, session: Session, folder: str, fork: bool) -> list[str] | None:
        """Continues the session in a folder other than its own; None where the agent cannot."""
        return None

    def environment(self, session: Session) -> dict[str, str | None]:
        """The variables that make the agent use the session's root. None unsets one."""
        default = session.root == self.default_root()
        return {self.variable: None if default else self.home_of(session.root)}

    def live_pids(self, sessions: Sequence[Session]) -> dict[str, int]:
        """By session id. Without marker files, only a command line can name the session."""
        from sessionlog.system import processes

        ids = {session.id for session in sessions}
        return {
            named: pid
            for pid, words in processes.command_lines(self.program)
            if not any("fork" in word for word in words[1:])
            for named in ids.intersection(word.rpartition("=")[2] for word in words)
        }

    # Expiry

    def retention_days(self, root: str, at: float) -> float | None:
        """How long the agent, as set up at that moment, keeps an idle session."""
        return self.default_retention_days

    def idle_since(self, source: Source, session: Session) -> float:
        """The time that the agent's clean-up goes by."""
        return source.mtime

    def renewed(self, path: str) -> Iterator[bytes]:
        """The content of an archived transcript, such that the next clean-up spares it."""
        return lines.chunks(path)
