"""A session as every front end names it, and as JSON."""

import os
from functools import lru_cache

from sessionlog.agents import AGENTS
from sessionlog.sessions import commands
from sessionlog.state import worktrees
from sessionlog.system import folders
from sessionlog.text.cleaning import one_line
from sessionlog.text.wording import iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.model import Json, Session

# What a session can be: its sign, and what that means.
SIGNS = {
    "pinned": ("★", "pinned"),
    "running": ("●", "running"),
    "interrupted": ("!", "interrupted: its terminal or machine went"),
    "archived": ("□", "archived: only our copy is left"),
    "fork": ("↳", "forked or handed over from another session"),
    "folder-missing": ("∅", "its folder is missing"),
    "stuck": ("×", "its folder moved, and its agent cannot follow"),
    "read-only": ("⊘", "its agent cannot resume it"),
    "headless": ("»", "headless: a script ran it"),
    "hidden": ("~", "hidden"),
}


@lru_cache(maxsize=4096)
def project(folder: str | None) -> str:
    """A folder's short name. A worktree's own is often a number, so it has its repository's."""
    if not folder:
        return "?"
    for place in (*AGENTS.worktrees, ".worktrees"):  # This holds for one that is gone, too.
        folder = folder.partition(f"/{place}/")[0] or folder
    folder = worktrees.repository_of(folder) or folder
    return one_line(os.path.basename(folders.tilde(folder)) or os.sep)


def states(session: Session) -> list[str]:
    is_stuck = session.moved_from and not commands.can_follow(session, session.cwd or "")
    holds = {
        "pinned": session.pinned,
        "running": session.pid,
        "interrupted": session.interrupted,
        "fork": session.forked_from,
        "stuck" if is_stuck else session.state: True,
        "headless": session.headless,
        "hidden": session.hidden,
    }
    return [state for state in SIGNS if holds.get(state)]


def described(session: Session) -> Json:
    """The session as `--json` prints it."""
    usage = session.usage
    return {
        "agent": session.agent,
        "id": session.id,
        "title": session.title,
        "cwd": session.cwd,
        "branch": session.branch,
        "forked_from": session.forked_from,
        "started": iso(session.started),
        "updated": iso(session.updated),
        "prompts": session.prompts,
        "tokens": usage.by_kind() if usage else None,
        "cost_usd": None if session.cost is None else round(session.cost, 10),
        "headless": session.headless,
        "pid": session.pid,
        "interrupted": session.interrupted,
        "pinned": session.pinned,
        "hidden": session.hidden,
        "state": session.state,
        "path": session.path,
        "command": commands.for_a_program(session),
    }
