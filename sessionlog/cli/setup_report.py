"""What `install` and `uninstall` did, in words."""

from collections.abc import Iterable, Iterator

from sessionlog.setup.installer import ADD, REMOVE, UPDATE, Change
from sessionlog.system import folders
from sessionlog.text.cleaning import one_line

_DONE = {ADD: "added", UPDATE: "updated", REMOVE: "removed"}


def described(changes: Iterable[Change], dry_run: bool) -> Iterator[str]:
    for change in changes:
        path = one_line(folders.tilde(change.piece.path))
        if change.refusal:
            yield f"  LEFT ALONE {path}: {change.refusal}"
            if change.by_hand:
                yield f"  Add this to it yourself:\n\n{change.by_hand}"
        elif change.piece.what:
            verb = f"would {change.verb}" if dry_run else _DONE[change.verb]
            yield f"  {verb} {change.piece.what}: {path}"
