"""What every command prints or does in the same way."""

import sys

from sessionlog.actions import trashed
from sessionlog.model import Failure
from sessionlog.system import errors, folders
from sessionlog.text.cleaning import one_line
from sessionlog.text.wording import counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Iterable, Sequence
    from typing import Any

    from sessionlog.model import Session
    from sessionlog.sessions.library import Library


def note(message: str) -> None:
    print(one_line(message), file=sys.stderr)


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.write("".join([f"{line}\n" for line in lines]))


def print_json(value: object) -> None:
    import json

    # Left to itself, `json` lets through the C1 controls, on which some terminals act.
    text = json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None)
    print(text if text.isascii() else text.translate({c: f"\\u{c:04x}" for c in range(128, 160)}))


def print_sessions(library: Library, sessions: Sequence[Session]) -> None:
    """As JSON, with exact counts."""
    from sessionlog.actions import finding
    from sessionlog.sessions.describing import described

    exact = finding.in_full(library, sessions, lambda _, exact: exact) if sessions else []
    print_json([described(session) for session in exact])


def current_folder() -> str:
    if folder := folders.current():
        return folder
    raise Failure("the current folder no longer exists. Change to another.")


def report(library: Library) -> None:
    """Say what could not be read or written, here or in a hook."""
    for problem in (*errors.take_announcements(), *library.problems.take()):
        note(f"warning: {problem}")


def tell_done(library: Library, done: str, sessions: Iterable[Session]) -> None:
    print_lines(f'{done} "{one_line(session.title, 60)}".' for session in sessions)
    report(library)


def mention_trash() -> None:
    if sys.stderr.isatty() and (count := trashed.count_unseen()):
        note(f"The trash has {counted(count, 'new session')}: see `sessionlog trash`.")


def progress_bar(steps: Generator[tuple[int, int]]) -> None:
    _follow(steps, 50_000_000, desc="Indexing", unit="B", unit_scale=True)


def embedding_bar(steps: Generator[tuple[int, int]]) -> None:
    _follow(steps, 10, desc="Embedding", unit=" sessions")


def _follow(steps: Generator[tuple[int, int]], long: int, **look: Any) -> None:
    """A bar is shown only on a terminal, and only while a `long` way is left."""
    bar = None
    try:
        for done, total in steps:
            if bar is None and sys.stderr.isatty() and total - done > long:
                from tqdm import tqdm

                bar = tqdm(total=total, leave=False, **look)
            if bar is not None:
                bar.update(done - bar.n)
    finally:
        steps.close()
        if bar is not None:
            bar.close()
