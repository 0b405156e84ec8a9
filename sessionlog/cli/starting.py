"""Starting an agent, or the browser, once the user has answered what a plan asks."""

from __future__ import annotations

import os

from sessionlog.actions import launch
from sessionlog.cli import asking
from sessionlog.cli.output import note
from sessionlog.system import atomic, folders, processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.model import Session
    from sessionlog.sessions.library import Library

# Names the file in which the shell's `ccs` function learns which folder to stay in.
_CD_FILE = "SESSIONLOG_CD_FILE"


def start(library: Library, request: launch.Request) -> int:
    answers: dict[str, str] = {}
    while isinstance(step := launch.plan(library, request, answers), launch.Question):
        answers[step.topic] = asking.choose(step.situation, step.choices, step.way_out)
    if isinstance(step, launch.Read):
        return view(step.session)
    launch.prepare(library, step)
    for each in step.notes:
        note(each)
    if cd_file := os.environ.get(_CD_FILE):
        folders.make_private(os.path.dirname(cd_file))
        with atomic.open_private(cd_file, "wb") as file:
            file.write(os.fsencode(step.folder))
    return processes.become(step.arguments, step.folder, {**step.environment, _CD_FILE: None})


def view(session: Session, port: int | None = None, no_browser: bool = False) -> int:
    from sessionlog.web.opening import Viewer

    viewer = Viewer(port, no_browser)
    print(viewer.address(session.id), flush=True)
    viewer.show(session.id)
    note("Serving until Ctrl-C.")
    viewer.wait()
    return 0
