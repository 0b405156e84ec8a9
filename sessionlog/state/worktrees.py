"""Which repository each linked work tree belongs to. git forgets that when one is removed."""

import os

from sessionlog.system import atomic, folders, git, lines


def _path() -> str:
    return folders.data("worktrees")


def _known() -> dict[str, str]:
    paths = os.fsdecode(lines.read_bytes(_path())).split("\0")
    return dict(zip(paths[::2], paths[1::2], strict=False))  # Of two for a folder, the later holds.


def note(folder: str) -> None:
    """The caller holds the writer's lock."""
    top = git.top_of(folder)
    repository = top and git.repository_if_linked(top)
    if top and repository and _known().get(top) != repository:
        with atomic.open_private(_path(), "ab") as file:
            file.write(os.fsencode(f"{top}\0{repository}\0"))


def repository_of(folder: str) -> str | None:
    """For a folder of a linked work tree, also of one that has gone."""
    if os.path.isdir(folder):
        return git.repository_if_linked(folder)
    noted = (repository for top, repository in _known().items() if folders.within(folder, top))
    return next(noted, None) or git.repository_if_linked(folder)
