"""`sessionlog app`: every session in a window, until that is closed."""

from sessionlog.cli import syntax
from sessionlog.cli.options import Options
from sessionlog.web.opening import Viewer

EXAMPLE = ""
OPTIONS = syntax.BROWSER


def run(options: Options) -> int:
    viewer = Viewer(options.port, options.no_browser)
    print(viewer.address(), flush=True)
    viewer.wait(until_closed=viewer.show_app())
    return 0
