"""Starting an agent, or the browser, once the user has answered what a plan asks."""

import os

from sessionlog.actions import launch, preparing
from sessionlog.cli import asking, output
from sessionlog.cli.output import note
from sessionlog.system import atomic, folders, programs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.cli.options import Options
    from sessionlog.model import Session
    from sessionlog.sessions.library import Library

# Names the file in which the shell's `ccs` function learns which folder to stay in.
_CD_FILE = "SESSIONLOG_CD_FILE"


def request(session: Session, options: Options, copied_to: str = "") -> launch.Request:
    into = options.into
    return launch.Request(session, options.fork, options.extra, options.plain, into, copied_to)


def start(library: Library, request: launch.Request) -> int:
    answers: dict[str, str] = {}
    while isinstance(step := launch.plan(library, request, answers), launch.Question):
        answers[step.topic] = asking.choose(
            step.situation, step.choices, step.way_out, step.unattended
        )
    if isinstance(step, launch.Read):
        return view(step.session)
    ready = preparing.prepare(library, step)
    output.report(library)
    for each in ready.notes:
        note(each)
    if cd_file := os.environ.get(_CD_FILE):
        folders.make_private(os.path.dirname(cd_file))
        with atomic.open_private(cd_file, "wb") as file:
            file.write(os.fsencode(step.folder))
    return programs.become(ready.arguments, ready.folder, {**ready.environment, _CD_FILE: None})


def view(session: Session, port: int | None = None, no_browser: bool = False) -> int:
    from sessionlog.web.opening import Viewer

    viewer = Viewer(port, no_browser)
    print(viewer.address(session.id), flush=True)
    viewer.show(session.id)
    note("Serving until Ctrl-C.")
    viewer.wait()
    return 0
