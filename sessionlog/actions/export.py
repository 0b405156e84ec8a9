"""Writing an export to the file that the user named."""

from __future__ import annotations

import os
from collections.abc import Iterable

from sessionlog.model import Failure, Session
from sessionlog.system import atomic


def save(session: Session, chunks: Iterable[bytes], target: str) -> None:
    if os.path.exists(target) and not os.path.isfile(target):  # A pipe or a device.
        with open(target, "wb") as stream:
            stream.writelines(chunks)
    elif os.path.exists(target) and os.path.samefile(target, session.path):
        raise Failure(f"{target} is the session's own file. Choose another name.")
    else:
        path = os.path.realpath(target)
        os.stat(os.path.dirname(path))  # So that an error names the folder, and not our draft.
        atomic.write(path, chunks)
