"""Gemini CLI: its folders, its clean-up of old sessions, its hooks and its commands."""

import os
import time

from sessionlog.agents.abilities import Briefing, Expiry, Hooks, Servers, with_workspace_file
from sessionlog.agents.base import Agent
from sessionlog.agents.flags import FOLDER, TOOLS, WORD, Flag
from sessionlog.agents.gemini.layout import GeminiLayout, digest, is_document, project_of
from sessionlog.agents.home import Home
from sessionlog.agents.hook_files import JsonEvents
from sessionlog.agents.parser import seconds
from sessionlog.model import Failure
from sessionlog.system import folders, jsonc, lines, records
from sessionlog.text.wording import iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json, Session, Source

_WITH_VALUES = (
    "-m", "--model", "-p", "--prompt", "-e", "--extensions", "-o", "--output-format",
    "--approval-mode", "--include-directories", "--allowed-tools", "--allowed-mcp-server-names",
)  # fmt: skip
_FLAGS = (
    Flag("-m", "--model", takes=WORD),
    Flag("--include-directories", takes=FOLDER),
    Flag("-s", "--sandbox"),
    Flag("--allowed-mcp-server-names", takes=TOOLS),
    Flag("--allowed-tools", takes=TOOLS, bypass=True),
    Flag("--approval-mode", takes=WORD, setting="mode", bypass=["yolo"]),
    Flag("-y", "--yolo", setting="mode", bypass=True),
)
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}


def _sandboxed_root() -> str:
    """Under the macOS sandbox only the sessions are here. The settings stay where they are."""
    return folders.home(".cache", ".gemini", "tmp")


class GeminiHome(Home):
    def roots(self) -> list[str]:
        return [*super().roots(), _sandboxed_root()]

    def of(self, root: str) -> str | None:
        return super().of(self.default_root() if root == _sandboxed_root() else root)

    def is_account(self, root: str) -> bool:
        return root != _sandboxed_root()

    def environment(self, session: Session) -> dict[str, str | None]:
        """The variable stands for the home folder, not for `.gemini`."""
        if session.root in (self.default_root(), _sandboxed_root()):
            return {self.variable: None}
        return {self.variable: os.path.dirname(os.path.dirname(session.root))}


_HOME = GeminiHome("GEMINI_CLI_HOME", "", ".gemini/tmp")
_LAYOUT = GeminiLayout("gemini")


class GeminiExpiry(Expiry):
    def retention(self, root: str, at: float) -> float:
        path = os.path.join(_HOME.of(root) or "", "settings.json")
        general = jsonc.read(path).get("general")
        policy = general.get("sessionRetention") if isinstance(general, dict) else None
        if not isinstance(policy, dict) or os.path.getmtime(path) > at:
            return self.days
        if policy.get("enabled") is False:
            return float("inf")
        import re

        age = re.fullmatch(r"(\d+)([hdwm])", str(policy.get("maxAge")))
        return int(age[1]) * _DAYS[age[2]] if age else self.days

    def idle_since(self, source: Source) -> float:
        noted = seconds(_LAYOUT.header(source).get("lastUpdated"))
        if not is_document(source.path):
            for _, _, raw in _LAYOUT.records(source, 0):
                if raw.startswith(b'{"$set"'):
                    change = records.parse(raw).get("$set", {})
                    noted = seconds(change.get("lastUpdated")) or noted
        return min(source.mtime, noted or source.mtime)

    def renewed(self, path: str) -> Iterator[bytes]:
        now = {"lastUpdated": iso(time.time())}
        if is_document(path):
            yield records.encode(records.read(path) | now)
            return
        chunk = b"\n"
        for chunk in lines.chunks(path):
            yield chunk
        yield (b"" if chunk.endswith(b"\n") else b"\n") + records.encode({"$set": now}) + b"\n"

    def shared_files(self, source: Source) -> list[str]:
        marker = os.path.join(project_of(source), ".project_root")
        return [marker] if os.path.exists(marker) else []


class GeminiHooks(Hooks):
    def switched_off(self, settings: Json) -> str:
        switches = settings.get("hooksConfig")
        if not isinstance(switches, dict):
            return ""
        if switches.get("enabled") is False:
            return "set hooksConfig.enabled to true"
        # A hook with no name is listed by its command.
        if "sessionlog hook" in str(switches.get("disabled")):
            return "take ours out of hooksConfig.disabled"
        return ""


def _gemini(session: Session, *arguments: str) -> list[str]:
    words = ["gemini", *arguments]
    return [*words, "--sandbox"] if session.root == _sandboxed_root() else words


def _resume(session: Session) -> list[str]:
    return _gemini(session, "--resume", session.id)


def _fork(session: Session) -> list[str]:
    """It imports the file under a new id, into whichever folder it is started in."""
    return _gemini(session, "--session-file", session.path)


def _check_arguments(words: Sequence[str]) -> None:
    """Resumed with a first prompt, Gemini leaves a file with no header. Its next start deletes
    that file and the session. A prompt is `-i` in any spelling, or a word that no option takes."""
    for before, word in zip(["", *words], words, strict=False):
        name = word.partition("=")[0]
        if name.startswith("--"):
            is_prompt = name.replace("-", "").lower() in ("i", "promptinteractive", "")
        elif name.startswith("-"):
            is_prompt = "i" in name
        else:
            is_prompt = before not in _WITH_VALUES
        if is_prompt:
            raise Failure(
                f"gemini would take {word!r} for a first prompt, and then delete the session."
                " Type the prompt once it has started, or give an option as --option=value."
            )


def _parser() -> type[Parser]:
    from sessionlog.agents.gemini.parser import GeminiParser

    return GeminiParser


GEMINI = Agent(
    name="gemini",
    program="gemini",
    resume_option="--resume ",
    home=_HOME,
    layout=_LAYOUT,
    parser=_parser,
    hooks=GeminiHooks("settings.json", JsonEvents(comments=True)),
    expiry=GeminiExpiry(days=30),
    resume=_resume,
    fork=_fork,
    move=lambda session, folder, fork: _fork(session),
    flags=_FLAGS,
    briefing=Briefing(with_workspace_file),
    check_arguments=_check_arguments,
    folder_hash=digest,
    servers=Servers("settings.json"),
)
