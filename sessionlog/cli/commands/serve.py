"""`sessionlog serve`: the server, with no browser."""

from sessionlog.cli import syntax
from sessionlog.cli.options import Options
from sessionlog.web.opening import Viewer

EXAMPLE = "--port 8123"
OPTIONS = syntax.BROWSER


def run(options: Options) -> int:
    viewer = Viewer(options.port, options.no_browser)
    print(viewer.address(), flush=True)
    viewer.wait()
    return 0
