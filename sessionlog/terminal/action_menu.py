"""The picker's menu of what can be done with some sessions."""

from collections.abc import Sequence
from string import ascii_lowercase

from sessionlog.actions import export, launch, marking
from sessionlog.model import Session
from sessionlog.sessions import accounts, commands
from sessionlog.sessions.library import Library
from sessionlog.system import clipboard
from sessionlog.terminal import dialogs
from sessionlog.terminal import style as colours
from sessionlog.terminal.style import Style
from sessionlog.text.cleaning import one_line
from sessionlog.text.wording import counted
from sessionlog.web import exporting

_NAMED = 5  # Sessions in the menu's heading.


def run(library: Library, sessions: Sequence[Session], style: Style) -> str | launch.Request | None:
    """What was done, in words, or what is to be started. None if nothing was chosen."""
    pinned, hidden = all(s.pinned for s in sessions), all(s.hidden for s in sessions)
    choices = {"p": "Unpin" if pinned else "Pin", "h": "Unhide" if hidden else "Hide"}
    if len(sessions) == 1:
        choices |= {"n": "Name", "f": "Fork", "a": "Carry on in another agent or account"}
    choices |= {"e": "Export as HTML", "m": "Export as Markdown", "c": "Copy the resume command"}
    count = counted(len(sessions), "session")
    key = dialogs.choose(_heading(sessions, style), choices, style)
    if key == "p":
        marking.pin(library, sessions, not pinned)
        return f"{'Unpinned' if pinned else 'Pinned'} {count}"
    if key == "h" and hidden:
        marking.unhide(library, sessions)
        return f"Brought back {count}"
    if key == "h":
        marking.hide(library, sessions)
        return f"Hid {count}; is:hidden lists what is hidden"
    if key == "n":
        return _name(library, sessions[0])
    if key == "f":
        return launch.Request(sessions[0], fork=True)
    if key == "a":
        return _hand_over(library, sessions[0], style)
    if key in ("e", "m"):
        return _export(library, sessions, "html" if key == "e" else "md")
    return copy_commands(sessions) if key == "c" else None


def copy_commands(sessions: Sequence[Session]) -> str:
    clipboard.copy("\n".join(map(commands.shell_command, sessions)))
    return f"Copied {counted(len(sessions), 'resume command')}"


def _heading(sessions: Sequence[Session], style: Style) -> list[str]:
    titles = [one_line(session.title, 60) for session in sessions[:_NAMED]]
    if len(sessions) == 1:
        return [style(titles[0], colours.BOLD)]
    more = ["…"] if len(sessions) > _NAMED else []
    return [style(counted(len(sessions), "session"), colours.BOLD), *titles, *more]


def _name(library: Library, session: Session) -> str | None:
    text = dialogs.edit("Its name. An empty one removes yours.", session.given_name)
    if text is None:
        return None
    return f"Its title is now {marking.name(library, session, text).title}"


def _hand_over(library: Library, session: Session, style: Style) -> str | launch.Request | None:
    names = map(accounts.name_of, accounts.others_for(library, session))
    if not (choices := dict(zip("123456789" + ascii_lowercase, names, strict=False))):
        return "No other agent is on your PATH"
    key = dialogs.choose(["Carry on in"], choices, style)
    return launch.Request(session, into=choices[key]) if key else None


def _export(library: Library, sessions: Sequence[Session], form: str) -> str:
    names = []
    for session in sessions:
        names.append(export.free_name(session, form))
        export.save(session, exporting.rendered(library, session, form), names[-1])
    what = names[0] if len(names) == 1 else counted(len(names), "file")
    return f"Wrote {what} in this folder, with secrets masked"
