"""The code whose sessions are sought: a commit, or lines of a file, as git knows them."""

import os
import re
import time
from collections import Counter
from dataclasses import dataclass, field

from sessionlog.model import Failure
from sessionlog.system import git
from sessionlog.text.cleaning import one_line

_MOST_LINES = 500_000
_AROUND = 3  # Lines on each side, which vouch for one that says little by itself.
_SHORTEST_TELLING = 10
_BOILERPLATE = re.compile(r"import[\w.]+;?$|package[\w.]+;?$|#include<|#!/|if__name__==")
_UNCOMMITTED = "0" * 40


@dataclass(slots=True, eq=False)
class Line:
    path: str  # From the top of the repository.
    text: str  # See `bare`.
    before: float  # It was written no later.
    tells: bool = False  # Whether it is unlikely to be there by chance.
    is_removed: bool = False


@dataclass(slots=True)
class Commit:
    hash: str
    subject: str
    authored: float
    committed: float
    top: str  # Of its repository.


@dataclass(eq=False)
class Sought:
    name: str
    noun: str  # What its lines are called.
    lines: list[Line]
    commit: Commit | None = None
    focus: Line | None = None  # The one line that was asked about.
    other_names: dict[str, str] = field(default_factory=dict)  # The paths that renames have left.


def bare(line: str) -> str:
    """Without spaces, which formatters change. Empty for a line with no letter or digit."""
    text = "".join(line.split())
    return text if any(map(str.isalnum, text)) else ""


def _git(folder: str, *words: str) -> str:
    if not git.top_of(folder):
        raise Failure(f"{folder} is in no git repository.")
    done = git.run(folder, *words)
    if done.returncode:
        raise _complaint(done.stderr)
    return done.stdout.decode(errors="replace")


def _complaint(stderr: bytes) -> Failure:
    said = one_line(stderr.decode(errors="replace").partition("\n")[0], 200)
    return Failure(f"git says: {said.removeprefix('fatal: ')}")


def _described(folder: str, revision: str) -> Commit:
    options = "-1", "--no-show-signature", "--format=%H %at %ct %s", "--end-of-options"
    try:
        said = _git(folder, "log", *options, f"{revision}^{{commit}}", "--")
    except Failure:
        if not git.top_of(folder):
            raise
        said = ""
    if not said or ".." in revision:
        raise Failure(f"{revision!r} is no commit of this repository.")
    digest, authored, committed, subject = said.removesuffix("\n").split(" ", 3)
    return Commit(digest, subject, int(authored), int(committed), git.top_of(folder) or folder)


def commit(folder: str, revision: str) -> Sought:
    """Its added lines or, where it adds nothing that tells, its removed ones."""
    found = _described(folder, revision)
    whole_files = "--unified=1000000", "--find-renames", "--first-parent", "--format="
    plain = "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--no-prefix"
    patch = _git(folder, "show", *whole_files, *plain, "--no-show-signature", found.hash)
    _check_length(patch)
    added, removed, renamed = [], [], {}
    for part in f"\n{patch}".split("\ndiff --git ")[1:]:
        header, _, body = part.partition("\n@@")
        old, new = (_path_after(sign, header) for sign in ("---", "+++"))
        path = new or old
        if old and old != path:
            renamed[old] = path
        rows = [(row[:1], bare(row[1:])) for row in body.split("\n")[1:]]
        before, after = ({text for sign, text in rows if sign != left} for left in "+-")
        for sign, text in rows:
            if text and sign == "+":
                added.append(Line(path, text, found.committed, _tells(text) and text not in before))
            elif text and sign == "-":
                tells = _tells(text) and text not in after
                removed.append(Line(path, text, found.committed, tells, is_removed=True))
    adds = any(line.tells for line in added) or not removed
    noun, lines = ("added line", added) if adds else ("removed line", removed)
    return Sought(f"commit {found.hash[:8]}", noun, lines, found, other_names=renamed)


def _path_after(sign: str, header: str) -> str:
    named = re.search(rf"(?m)^{re.escape(sign)} (.*?)\t?$", header)
    return named[1].strip('"') if named and named[1] != "/dev/null" else ""


def _tells(text: str) -> bool:
    return len(text) >= _SHORTEST_TELLING and not _BOILERPLATE.match(text)


def _check_length(text: str) -> None:
    if text.count("\n") > _MOST_LINES:
        raise Failure(f"those files have over {_MOST_LINES:,} lines. Ask about a line of one.")


def lines_of(folder: str, place: str) -> Sought:
    """`place` is a file, with or without a colon and a line's number."""
    named = re.fullmatch(r"(?s)(.+?)(?::(\d{1,9})(?::\d+)?:?)?", place)  # As compilers print it.
    if os.path.isfile(os.path.join(folder, place)) or not named:
        name, number = place, None
    else:
        name, number = named[1], int(named[2]) if named[2] else None
    path = os.path.realpath(os.path.join(folder, os.path.expanduser(name)))
    if not os.path.isfile(path):
        raise Failure(f"{name!r} is no file.")
    folder = os.path.dirname(path)
    if not (top := git.top_of(folder)):
        raise Failure(f"{name} is in no git repository.")
    rows = _blamed(folder, path, os.path.relpath(path, top))
    counts = Counter(line.text for _, line in rows)
    for _, line in rows:
        line.tells = _tells(line.text) and counts[line.text] == 1
    if number is None:
        return Sought(one_line(name), "line", [line for _, line in rows if line.text])
    if not 1 <= number <= len(rows):
        raise Failure(f"{name} has {len(rows):,} lines, so none is number {number}.")
    digest, focus = rows[number - 1]
    near = rows[max(0, number - 1 - _AROUND) : number + _AROUND]
    lines = [line for own, line in near if own == digest and line.text]
    made = None if digest == _UNCOMMITTED else _described(folder, digest)
    return Sought(one_line(f"{name}:{number}"), "line", lines, made, focus)


def _blamed(folder: str, path: str, name: str) -> list[tuple[str, Line]]:
    """Each line with the hash of its commit, under the path that it had then."""
    with open(path, "rb") as file:
        content = file.read().decode(errors="replace")
    _check_length(content)
    blame = "blame", "--line-porcelain", "--no-textconv", "-w", "--", path
    done, now = git.run(folder, *blame), time.time()
    if done.returncode and not git.run(folder, "cat-file", "-e", f"HEAD:{name}").returncode:
        raise _complaint(done.stderr)
    if done.returncode:  # git does not know the file yet.
        texts = content.removesuffix("\n").split("\n")
        return [(_UNCOMMITTED, Line(name, bare(text), now)) for text in texts]
    entry = r"(?ms)^([0-9a-f]{40,64}) .*?^committer-time (\d+)$.*?^filename ([^\n]*)\n\t([^\n]*)"
    return [
        (digest, Line(then, bare(text), int(moment)))
        if digest.strip("0")
        else (_UNCOMMITTED, Line(name, bare(text), now))
        for digest, moment, then, text in re.findall(entry, done.stdout.decode(errors="replace"))
    ]
