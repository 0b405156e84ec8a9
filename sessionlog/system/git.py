"""The little that we need to know about git repositories, mostly without starting git."""

import os
from contextlib import suppress

from sessionlog.system import lines
from sessionlog.system.folders import home, names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import CompletedProcess


def top_of(folder: str) -> str | None:
    """The top of the work tree that holds `folder`."""
    while not os.path.exists(os.path.join(folder, ".git")):
        folder, name = os.path.split(folder)
        if not name:
            return None
    return folder


def _git_dir(top: str) -> str:
    dot_git = os.path.join(top, ".git")
    if os.path.isdir(dot_git):
        return dot_git
    pointer = os.fsdecode(lines.read_bytes(dot_git)).removeprefix("gitdir:").strip()
    return os.path.join(top, pointer)


def _common_dir(top: str) -> str:
    """The git folder that all the work trees of a repository share."""
    own = _git_dir(top)
    shared = os.fsdecode(lines.read_bytes(os.path.join(own, "commondir"))).strip()
    return os.path.normpath(os.path.join(own, shared))


def _main_top(common: str) -> str:
    """A bare repository has no work tree of its own, and stands for one."""
    return os.path.dirname(common) if os.path.basename(common).startswith(".") else common


def repository_if_linked(folder: str) -> str | None:
    """The repository of the linked work tree that holds `folder`. None for any other folder."""
    with suppress(OSError, ValueError):
        top = top_of(folder)
        if top and (common := _common_dir(top)) != os.path.normpath(_git_dir(top)):
            return _main_top(common).removesuffix(".git")
    return None


def work_trees(folder: str) -> list[str]:
    """The top of each work tree of the repository that holds `folder`, gone ones too."""
    if (top := top_of(folder)) is None:
        return []
    common = _common_dir(top)
    is_linked = common != os.path.normpath(_git_dir(top))
    tops = [_main_top(common) if is_linked else top]
    for name in names(os.path.join(common, "worktrees")):
        own = os.path.join(common, "worktrees", name)
        if pointer := os.fsdecode(lines.read_bytes(os.path.join(own, "gitdir"))).strip():
            tops.append(os.path.dirname(os.path.normpath(os.path.join(own, pointer))))
    return list(dict.fromkeys(map(os.path.realpath, [*tops, top])))


def repository_of_worktree(gone: str) -> str | None:
    """The repository that a deleted work tree lay in, or that still lists it from beside it."""
    if top := top_of(gone):
        return top
    parent = os.path.dirname(gone)
    for name in names(parent):
        note = os.path.join(parent, name, ".git", "worktrees", os.path.basename(gone), "gitdir")
        if os.path.isfile(note):
            return os.path.join(parent, name)
    return None


def run(folder: str, *words: str, timeout: float | None = None) -> CompletedProcess[bytes]:
    import subprocess

    # A repository's own configuration may name a program to run as its file monitor.
    command = ["git", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false", *words]
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, timeout=timeout
    )


def is_tracked(path: str) -> bool:
    folder, name = os.path.split(path)
    if (top := top_of(folder)) is None or not _index_may_hold(_git_dir(top), name):
        return False
    import subprocess

    try:
        done = run(folder, "ls-files", "--error-unmatch", "--", name, timeout=5)
    except OSError, subprocess.TimeoutExpired:
        return os.path.exists(path)
    return done.returncode == 0 or (done.returncode != 1 and os.path.exists(path))


def _index_may_hold(git_dir: str, name: str) -> bool:
    index = lines.read_bytes(os.path.join(git_dir, "index"))
    # Version 4 abbreviates paths, and a split index keeps most of them in another file.
    opaque = index[7:8] == b"\4" or any(n.startswith("sharedindex.") for n in names(git_dir))
    return opaque or os.fsencode(name) in index


def exclude(path: str) -> None:
    """List exactly this file in its repository's `info/exclude`."""
    if (top := top_of(os.path.dirname(path))) is None:
        return
    relative = os.path.relpath(path, top).replace(os.sep, "/")
    escaped = "".join("\\" + char if char in "\\*?[" else char for char in relative)
    pattern = os.fsencode("/" + escaped.replace("\n", "?").replace("\r", "?"))
    common = _common_dir(top)
    target = os.path.join(common, "info", "exclude")
    content = lines.read_bytes(target)
    if os.path.exists(os.path.join(common, "HEAD")) and pattern not in content.splitlines():
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with open(target, "ab") as file:
            file.write((b"" if content[-1:] in (b"", b"\n") else b"\n") + pattern + b"\n")


def global_ignore_file() -> str:
    """The user's own, which git reads in every repository."""
    import subprocess

    command = ["git", "config", "--type=path", "--null", "--get", "core.excludesFile"]
    try:  # Outside any repository, whose own setting would come first.
        named = subprocess.run(command, cwd=os.sep, capture_output=True, check=False).stdout
    except FileNotFoundError:
        named = b""
    path = os.fsdecode(named.removesuffix(b"\0"))
    usual = os.path.join(os.environ.get("XDG_CONFIG_HOME") or home(".config"), "git", "ignore")
    return path if os.path.isabs(path) else usual
