"""The tools. None changes a session, and none shows what the user has hidden or ignores."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from sessionlog import __version__
from sessionlog.actions import choosing, export, upkeep
from sessionlog.actions.finder import Finder
from sessionlog.agents import AGENTS
from sessionlog.index.index import Index
from sessionlog.mcp import answers
from sessionlog.model import Failure, Session
from sessionlog.search import sought
from sessionlog.search.filters import Filters
from sessionlog.search.query import Query
from sessionlog.search.results import Results
from sessionlog.system import errors, ignore_variable
from sessionlog.transcript.conversation import Conversation
from sessionlog.transcript.transcript import Transcript

_QUERY = (
    "A few distinctive words, or a sentence; typos are forgiven, and quotes keep a phrase. Filters"
    f" go among the words: agent:{'|'.join(AGENTS)} in:PROJECT branch:NAME file:PATH since:2w"
    " until:2026-03-31. With no words, the latest sessions are listed."
)
_Id = Annotated[str, Field(description="A session's id, or the start of it")]
_finder = Finder(patience=20)


def create() -> MCPServer:
    server = MCPServer(
        "sessionlog",
        instructions="Recall the user's earlier sessions with any coding agent on this machine.",
        version=__version__,
        log_level="ERROR",
    )
    reads = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in (search_sessions, read_session, session_brief, blame):
        server.tool(annotations=reads, structured_output=False)(tool)
    return server


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except (Failure, OSError, ValueError, sqlite3.Error) as error:
        raise ToolError(errors.describe(error)[: answers.LONGEST]) from error


def _find[T](query: Query, use: Callable[[Index, Results], T]) -> T:
    query.filters.ignored = ignore_variable.remembered()
    return _finder.find(query, use)


def _listing(query: Query, limit: int) -> str:
    _, is_whole = _finder.catch_up()
    return _find(query, lambda index, found: answers.listing(index, found, limit, is_whole))


def _shown[T](use: Callable[[Index, Results], T]) -> T:
    _finder.catch_up()
    return _find(Query(filters=Filters(headless=True)), use)


def _session(prefix: str) -> Session:
    def choose(index: Index, shown: Results) -> Session:
        numbers = set(index.numbers_by_prefix(prefix.strip())).intersection(shown.numbers)
        return choosing.only(prefix.strip(), [s for n in numbers if (s := index.session(n))])

    return _shown(choose)


@lru_cache(maxsize=4)
def _transcript(agent: str, id: str, path: str) -> Transcript:
    return Transcript(upkeep.open_library(), _session(id))


def search_sessions(
    query: Annotated[str, Field(description=_QUERY)] = "",
    limit: Annotated[int, Field(ge=1, le=30)] = 8,
) -> str:
    """Search the user's past coding-agent sessions, of every agent and project. Gives each one's
    id, title, folder and date, and the passages that match. Your own session can match too.
    Scripted sessions are searched where no other matches."""
    with _explaining():
        asked = Query(query, masked_rows=limit + 1)  # The last tells that there are more.
        if complaints := asked.take_filters():
            raise Failure(complaints[0])
        if "hidden" in asked.filters.states:
            raise Failure("the user has hidden those sessions.")
        if (found := _listing(asked, limit)) != answers.NOTHING:
            return found
        asked.filters.headless = True
        return _listing(asked, limit)


def read_session(
    id: _Id,
    start: Annotated[int, Field(ge=0, description="The number of the event to start from")] = 0,
    around: Annotated[str, Field(description="Open where this text next occurs")] = "",
    subagent: Annotated[str, Field(description="Read this sub-agent of the session")] = "",
) -> str:
    """Read a page of a past session: prompts, replies, and tool calls with the start of their
    output. For what it was about and where it stopped, session_brief is quicker."""
    with _explaining():
        session = _session(id)
        with (transcript := _transcript(session.agent, session.id, session.path)).lock:
            transcript.advance()
            if subagent not in transcript.threads:
                raise Failure("this session has no such sub-agent.")
            conversation = Conversation(transcript, transcript.threads[subagent], True, True)
            return answers.page(conversation, start, around)


def session_brief(id: _Id) -> str:
    """A past session in a few pages: its goal, what the user ruled out, the latest plan, the files
    changed, and where it stopped. Carry it on only if the user asks you to."""

    def is_shown(session: Session) -> bool:
        return _shown(lambda index, shown: index.number_of(session) in shown.numbers)

    with _explaining():
        return "".join(export.brief(upkeep.open_library(), _session(id), True, is_shown))


def blame(
    folder: Annotated[str, Field(description="The absolute path of a folder of the repository")],
    file: Annotated[str, Field(description="A file in it, as FILE or FILE:LINE")] = "",
    commit: Annotated[str, Field(description="Or a commit: a hash, HEAD~2, a branch")] = "",
) -> str:
    """Find the sessions that wrote a line, a file or a commit of a git repository, with the
    evidence and the prompt that led to it. Use it to learn why code is as it is."""
    with _explaining():
        if bool(file) == bool(commit):
            raise Failure("give either file or commit.")
        if not (os.path.isabs(folder) and os.path.isdir(folder)):
            raise Failure("folder must be the absolute path of a folder.")
        code = sought.lines_of(folder, file) if file else sought.commit(folder, commit)
        return _listing(Query(sought=code), 5)
