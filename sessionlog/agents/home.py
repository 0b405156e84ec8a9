"""Where an agent keeps its stores, and how it is pointed at one."""

import os

from sessionlog.system import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.model import Session


class Home:
    """The agent's own folder: `default` under the user's, unless `variable` moves it.

    `sessions` is the root of its store within that folder.
    """

    has_siblings = True  # A second account is a second such folder.

    def __init__(self, variable: str, default: str, sessions: str) -> None:
        self.variable = variable
        self.default = default
        self.sessions = sessions

    def default_root(self) -> str:
        return os.path.normpath(folders.home(self.default, self.sessions))

    def current_root(self) -> str:
        """The one that the agent would use if it were started now."""
        moved = os.environ.get(self.variable)
        return self.root_in(moved) if moved else self.default_root()

    def roots(self) -> list[str]:
        """Every root that can be known without our ledger. They need not exist or differ."""
        return [self.default_root(), self.current_root()]

    def root_in(self, home: str) -> str:
        """The root that belongs to a value of the variable."""
        return os.path.abspath(os.path.join(os.path.expanduser(home), self.sessions))

    def of(self, root: str) -> str | None:
        """The agent's own folder; None for a root that lies outside any."""
        if not self.sessions:
            return root
        home, name = os.path.split(root)
        return home if name == os.path.basename(self.sessions) else None

    def is_account(self, root: str) -> bool:
        """Whether the variable can point the agent at this root."""
        return self.of(root) is not None

    def environment(self, session: Session) -> dict[str, str | None]:
        """The variables that make the agent use the session's store. None unsets one."""
        default = session.root == self.default_root()
        return {self.variable: None if default else self.of(session.root)}
