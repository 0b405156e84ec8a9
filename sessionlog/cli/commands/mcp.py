"""`sessionlog mcp`: the server that an agent starts."""

from sessionlog.cli.options import Options
from sessionlog.setup import mcp

EXAMPLE = ""
OPTIONS = ()


def run(_: Options) -> int:
    mcp.require_library()
    from sessionlog.mcp import server

    server.create().run()
    return 0
