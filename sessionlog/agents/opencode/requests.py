"""What we ask opencode itself to do to its database, to which we never write."""

import os
from tempfile import TemporaryDirectory

from sessionlog.agents.parser import text_of
from sessionlog.model import Failure, Json, Session
from sessionlog.system import records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.agents.abilities import Run


def move(session: Session, folder: str, run: Run) -> None:
    if session.generation == 2:
        _post(session, "move", {"directory": folder}, run)
        return
    with TemporaryDirectory() as private:  # Imported, it keeps its id and takes the folder.
        exported = os.path.join(private, "session.json")
        with open(exported, "wb") as file:
            file.write(run(["opencode", "export", session.id]))
        run(["opencode", "import", exported])


def fork(session: Session, run: Run) -> str:
    """The id of a new copy, in 2.x."""
    answer = _post(session, "fork", {}, run)
    made = answer.get("data", answer)
    if isinstance(made, dict) and (id := text_of(made.get("id"))):
        return id
    raise Failure("opencode did not say which session its fork is. `resume -l` lists any it made.")


def _post(session: Session, action: str, body: Json, run: Run) -> Json:
    path = f"/api/session/{session.id}/{action}"
    return records.parse(
        run(["opencode", "api", "POST", path, "-d", records.encode(body).decode()])
    )
