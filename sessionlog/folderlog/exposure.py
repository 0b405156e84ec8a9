"""Which tools would ship a folder's `session.txt`, since they read none of git's private lists."""

import os

from sessionlog.folderlog import ignore_rules
from sessionlog.folderlog.ignore_rules import read
from sessionlog.system import folders, git, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    Tool = Callable[[str, str], Iterator["Exposure"]]

_NAME = folders.LOG_NAME


class Exposure:
    def __init__(self, tool: str, file: str, rule: str = _NAME) -> None:
        self.tool = tool
        self.file = file  # Listing `rule` in this stops the tool.
        self.rule = rule


def exposures(folder: str) -> list[Exposure]:
    found = [*_git(folder)]
    for project, tools in _projects(folder):
        for tool in tools:
            found += tool(project, folder)
    return found


def outermost_project(folder: str) -> str | None:
    """The highest folder from which a tool would pack this one."""
    return min((project for project, _ in _projects(folder)), key=len, default=None)


def _projects(folder: str) -> Iterator[tuple[str, list[Tool]]]:
    """A stray `package.json` in the home folder makes no package of all that lies below it."""
    home = os.path.realpath(folders.home())
    while True:
        names = folders.names(folder) if os.access(folder, os.R_OK) else []
        if tools := dict.fromkeys(filter(None, map(_tool_marked_by, names))):
            yield folder, list(tools)
        folder = os.path.dirname(folder)
        if folders.within(home, folder):
            return


def _tool_marked_by(name: str) -> Tool | None:
    if name.startswith(("Dockerfile", "Containerfile")) or name.endswith(".Dockerfile"):
        return _docker
    return _MARKERS.get(name)


def _has(folder: str, *names: str) -> bool:
    return any(os.path.lexists(os.path.join(folder, name)) for name in names)


def _relative(top: str, folder: str) -> str:
    return os.path.relpath(os.path.join(folder, _NAME), top)


def _down(top: str, folder: str) -> list[str]:
    """Both, and the folders between them."""
    return [top] if folder == top else [*_down(top, os.path.dirname(folder)), folder]


def _decider(files: list[str], folder: str) -> tuple[str, bool | None]:
    """Of nested ignore files, the deepest that has a verdict, with it."""
    for file in reversed(files):
        verdict = ignore_rules.git(read(file), _relative(os.path.dirname(file), folder))
        if verdict is not None:
            return file, verdict
    return files[0], None


def _git(folder: str) -> Iterator[Exposure]:
    """A project's own file outranks `info/exclude` and the user's global one."""
    files = [
        os.path.join(each, ".gitignore") for each in _down(git.top_of(folder) or folder, folder)
    ]
    if not any(b"!" in ignore_rules.content(file) for file in files):
        return
    file, ignored = _decider(files, folder)
    if ignored is False:
        yield Exposure("git", file)


def _npm(project: str, folder: str) -> Iterator[Exposure]:
    package = os.path.join(project, "package.json")
    files = [
        os.path.join(each, ".npmignore" if _has(each, ".npmignore") else ".gitignore")
        for each in _down(project, folder)
    ]
    listed = records.parse(ignore_rules.content(package)).get("files")
    if isinstance(listed, list):
        if not ignore_rules.npm_files(listed, _relative(project, folder)):
            return
        if len(files) == 1 or not _decider(files[1:], folder)[1]:  # The top's is not read then.
            yield Exposure("`npm pack`", package, f'"!**/{_NAME}" under "files"')
        return
    file, ignored = _decider(files, folder)
    if not ignored:
        yield Exposure("`npm pack`", file)


def _python(project: str, folder: str) -> Iterator[Exposure]:
    """setuptools goes by `MANIFEST.in`, and most other back ends by the nearest `.gitignore`."""
    for name in ("pyproject.toml", "setup.py", "setup.cfg"):  # Package data outranks all else.
        settings = ignore_rules.content(file := os.path.join(project, name))
        takes_text = any(before + b"*.txt" in settings for before in (b'"', b"'", b"/", b" "))
        if takes_text and _NAME.encode() not in settings:
            yield Exposure("a Python sdist", file, f"{_NAME} among the build's exclusions")
    manifest = os.path.join(project, "MANIFEST.in")
    if ignore_rules.manifest(read(manifest), _relative(project, folder)) is False:
        yield Exposure("a Python sdist", manifest, f"global-exclude {_NAME}")
    upwards = reversed(_down(git.top_of(project) or project, project))
    nearest = next((each for each in upwards if _has(each, ".gitignore")), project)
    file = os.path.join(nearest, ".gitignore")
    if not ignore_rules.git(read(file), _relative(nearest, folder)):
        yield Exposure("a Python sdist", file)


def _docker(project: str, folder: str) -> Iterator[Exposure]:
    name = ".containerignore" if _has(project, ".containerignore") else ".dockerignore"
    file = os.path.join(project, name)
    if not ignore_rules.docker(read(file), _relative(project, folder)):
        yield Exposure("a Docker build", file, f"**/{_NAME}")


def _compose(project: str, folder: str) -> Iterator[Exposure]:
    if any(b"build:" in ignore_rules.content(os.path.join(project, name)) for name in _COMPOSE):
        yield from _docker(project, folder)


def _mercurial(project: str, folder: str) -> Iterator[Exposure]:
    file = os.path.join(project, ".hgignore")
    if not ignore_rules.mercurial(read(file), _relative(project, folder)):
        yield Exposure("Mercurial", file)


_COMPOSE = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
_MARKERS: dict[str, Tool] = {
    "package.json": _npm,
    "pyproject.toml": _python,
    "setup.py": _python,
    ".dockerignore": _docker,
    ".hg": _mercurial,
    **dict.fromkeys(_COMPOSE, _compose),
}
