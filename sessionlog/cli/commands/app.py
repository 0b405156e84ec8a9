"""`sessionlog app`: every session in a window, until that is closed."""

from sessionlog.cli import syntax
from sessionlog.cli.options import Options
from sessionlog.cli.output import note
from sessionlog.web.opening import Viewer

EXAMPLE = ""
OPTIONS = syntax.BROWSER


def run(options: Options) -> int:
    viewer = Viewer(options.port, options.no_browser)
    print(viewer.address(), flush=True)
    if not (has_window := viewer.show_app()):
        note("Open that address in a browser. Serving until Ctrl-C.")
    viewer.wait(until_closed=has_window)
    return 0
