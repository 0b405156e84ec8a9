"""Whether the agents are to be given our MCP server."""

import os
from importlib.util import find_spec

from sessionlog.model import Failure
from sessionlog.system import atomic, folders

WARNING = (
    "The MCP server lets each agent's model read your transcripts with every other vendor's agent."
    " `sessionlog install --no-mcp` takes it away."
)


def _marker() -> str:
    return folders.data("mcp-is-on")


def is_wanted() -> bool:
    return os.path.exists(_marker())


def require_library() -> None:
    if not find_spec("mcp"):
        raise Failure(
            "the MCP server needs its library. Run `python3 install.py --mcp` in a clone, or"
            " install `sessionlog[mcp]`."
        )


def set_wanted(wanted: bool) -> None:
    if wanted:
        require_library()
        atomic.write_with_folders(_marker(), [b""])
    else:
        atomic.remove(_marker())
