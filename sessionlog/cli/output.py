"""What every command prints or does in the same way."""

from __future__ import annotations

import os
import sys

from sessionlog import archive
from sessionlog.agents import AGENTS
from sessionlog.files import folders
from sessionlog.files.text import one_line
from sessionlog.model import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Iterable, Sequence

    from sessionlog.model import Session
    from sessionlog.scanner import Scanner

_DELETIONS_NAMED = 10


def note(message: str) -> None:
    print(one_line(message), file=sys.stderr)


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.write("".join([f"{line}\n" for line in lines]))


def print_json(value: object) -> None:
    import json

    # Left to itself, `json` lets through the C1 controls, on which some terminals act.
    text = json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None)
    print(text if text.isascii() else text.translate({c: f"\\u{c:04x}" for c in range(128, 160)}))


def current_folder() -> str:
    if folder := folders.current():
        return folder
    raise Failure("the current folder no longer exists. Change to another.")


def report(scanner: Scanner) -> None:
    """Say what could not be read, and which sessions were deleted."""
    deleted: list[Session] = []
    for vault in archive.vaults():
        deleted += scanner.attempt(vault.agent, vault.folder, vault.untold_deletions) or ()
    for session in deleted[:_DELETIONS_NAMED]:
        undo = f"`sessionlog restore {session.id}` brings it back for {archive.GRACE_DAYS} days"
        note(f'"{one_line(session.title, 50)}" was deleted from {session.agent}; {undo}.')
    if rest := deleted[_DELETIONS_NAMED:]:
        note(f"So were these: {' '.join(session.id for session in rest)}")
    for session in deleted:
        from sessionlog.lifecycle import take_note_of_deletion

        noting = take_note_of_deletion, scanner, session, _reaches_the_user()
        scanner.attempt(AGENTS[session.agent], session.path, *noting)
    warn(scanner)
    scanner.problems.clear()


def warn(scanner: Scanner) -> None:
    for problem in scanner.problems:
        note(f"warning: {problem}")


def _reaches_the_user() -> bool:
    """Not when stderr is thrown away, nor when it is Claude Code that runs the command."""
    discarded = os.path.samestat(os.fstat(sys.stderr.fileno()), os.stat(os.devnull))
    return not (discarded or os.environ.get("CLAUDECODE"))


def progress_bar(steps: Generator[tuple[int, int]]) -> None:
    """Shown only on a terminal, and only for work that takes a while."""
    bar = None
    try:
        for done, total in steps:
            if bar is None and sys.stderr.isatty() and total - done > 50_000_000:
                from tqdm import tqdm

                bar = tqdm(total=total, desc="Indexing", unit="B", unit_scale=True, leave=False)
            if bar is not None:
                bar.update(done - bar.n)
    finally:
        steps.close()
        if bar is not None:
            bar.close()


def start(scanner: Scanner, session: Session, fork: bool = False, extra: Sequence[str] = ()) -> int:
    from sessionlog import launch

    try:
        launch.start(scanner, session, fork, extra)
    except launch.WantsToRead:
        return view(session)


def view(session: Session, port: int | None = None, no_browser: bool = False) -> int:
    from sessionlog.web.opening import Viewer

    viewer = Viewer(port, no_browser)
    print(viewer.address(session.id), flush=True)
    viewer.show(session.id)
    note("Serving until Ctrl-C.")
    viewer.wait()
    return 0
