"""The line that resumes a session, and that is safe to paste into any shell."""

from sessionlog.agents import AGENTS
from sessionlog.agents.ids import is_id
from sessionlog.sessions import commands
from sessionlog.text.cleaning import cut, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sessionlog.model import Key, Session

_TITLE_LENGTH = 80
_THROUGH_US = "sessionlog resume "
_SEPARATOR = "  # "
# In stock zsh `#` starts no comment, so the title's words are live arguments.
_HARMLESS = " .,:/_+-@%"
_INERT = {code: " " for code in range(128) if not (chr(code).isalnum() or chr(code) in _HARMLESS)}
_INERT |= {ord("'"): "’", ord("&"): "+", ord('"'): "", ord("`"): ""}
_NO_BREAK_SPACES = str.maketrans("\u00a0\u2007\u202f", "   ")


def inert_title(title: str) -> str:
    words = one_line(title).translate(_INERT).split()
    # A word that starts with `-` would be an option, and to some agents `@` attaches a file.
    return cut(" ".join(filter(None, (word.lstrip("-@") for word in words))), _TITLE_LENGTH)


def render(session: Session, titled: bool = True) -> str:
    title, bare = inert_title(session.title) if titled else "", commands.bare(session)
    command = _THROUGH_US + session.id if _needs_us(session, bare) else " ".join(bare)
    return command + _SEPARATOR + title if title else command


def for_any_folder(session: Session) -> str:
    return _THROUGH_US + session.id + _SEPARATOR + inert_title(session.title)


def _needs_us(session: Session, bare: list[str]) -> bool:
    """Whether that command would not find it, or would lose its flags."""
    if session.archived or any(AGENTS[session.agent].home.environment(session).values()):
        return True
    if session.flags or commands.takes_detour(session, fork=False):
        return True
    return commands.own_command(session) != bare


def without_title(line: str) -> str:
    """Editors and chat programs turn some of our spaces into no-break ones."""
    plain = line.translate(_NO_BREAK_SPACES).rstrip()
    return plain.removesuffix(_SEPARATOR.rstrip()).partition(_SEPARATOR)[0]


def parse(line: str, agent_of: Callable[[str], str]) -> Key | None:
    """The agent and the id, for a line of ours. `agent_of` serves one that names no agent."""
    command = without_title(line)
    if command.startswith(_THROUGH_US) and is_id(id := command.removeprefix(_THROUGH_US)):
        return agent_of(id), id
    program, _, rest = command.partition(" ")
    if agent := AGENTS.by_program.get(program):
        option = AGENTS[agent].resume_option
        if rest.startswith(option) and is_id(id := rest.removeprefix(option)):
            return agent, id
    return None
