"""What an agent is to the rest of sessionlog: a few required parts, and abilities."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from sessionlog.agents.abilities import (
        Briefing,
        Detour,
        Exchange,
        Expiry,
        Hooks,
        Outputs,
        Servers,
    )
    from sessionlog.agents.flags import Flag
    from sessionlog.agents.home import Home
    from sessionlog.agents.layout import Layout
    from sessionlog.agents.parser import Parser
    from sessionlog.model import Session, Source

    Command = list[str]


class Agent:
    """Each ability is None, or empty, where the agent lacks it."""

    def __init__(
        self,
        *,
        name: str,
        program: str,
        # What stands between the program and the id in a line of `session.txt`.
        resume_option: str,
        home: Home,
        layout: Layout,
        # Gives the class. Most runs read one agent's records or none, so it is loaded late.
        parser: Callable[[], type[Parser]],
        hooks: Hooks | None = None,
        # The shell block wraps the program, and each of its aliases that is the same file.
        wrapped: bool = True,
        aliases: Sequence[str] = (),
        # What its `--help` says, where an unrelated program has the same name.
        signature: str = "",
        # Its model makes up a session's first name, which the store does not tell from a user's.
        makes_up_names: bool = False,
        # When the session that has an id in a store was made, where ids are used again.
        birth: Callable[[str, str], str] | None = None,
        # The agent deletes old sessions, so the archive keeps copies.
        expiry: Expiry | None = None,
        # The command that resumes a session, where that is not always its line.
        resume: Callable[[Session], Command] | None = None,
        # The command that continues in a copy. It gives None for a session that has none.
        fork: Callable[[Session], Command | None] | None = None,
        # The command that continues, or forks, a session in a folder other than its own.
        move: Callable[[Session, str, bool], Command | None] | None = None,
        detour: Detour | None = None,
        # The options that it forgets on resume.
        flags: Sequence[Flag] = (),
        # Starts a new session from the brief of another.
        briefing: Briefing | None = None,
        # Without it, a pack holds each source's file and its `Layout.side_files`.
        exchange: Exchange | None = None,
        # Refuses further arguments with which resuming would destroy a session.
        check_arguments: Callable[[Sequence[str]], None] | None = None,
        # The live process of each session, by id, from the agent's own marker files.
        running: Callable[[Sequence[Session]], dict[str, int]] | None = None,
        # The hash by which the store names a folder, where a record need not name it at all.
        folder_hash: Callable[[str], str] | None = None,
        # Earlier files that a source continues, oldest first. Each comes with the offset at
        # which it was left, and whether the rest of it was abandoned.
        history: Callable[[Source], list[tuple[str, int, bool]]] | None = None,
        outputs: Outputs | None = None,
        servers: Servers | None = None,
        # Where it puts its skills within its home.
        skills: str = "",
    ) -> None:
        self.name = name
        self.program = program
        self.resume_option = resume_option
        self.home = home
        self.layout = layout
        self.parser = parser
        self.hooks = hooks
        self.wrapped = wrapped
        self.aliases = aliases
        self.signature = signature
        self.makes_up_names = makes_up_names
        self.birth = birth
        self.expiry = expiry
        self.resume = resume
        self.detour = detour
        self.flags = flags
        self.exchange = exchange
        self.briefing = briefing
        self.check_arguments = check_arguments
        self.fork = fork
        self.move = move
        self.running = running
        self.folder_hash = folder_hash
        self.history = history
        self.outputs = outputs
        self.servers = servers
        self.skills = skills

    def is_on_path(self) -> bool:
        from shutil import which

        from sessionlog.system import programs

        path = which(self.program)
        return bool(path and (not self.signature or self.signature in programs.help_of(path)))
