"""What the ignore files of git, npm, Docker, Mercurial and setuptools say of one path.

Each function gives the verdict of the last rule that matches: True for left out, False for taken,
and None where no rule does. A path is relative to the ignore file, with `/` between its names.
"""

import os
import re
from fnmatch import fnmatchcase

from sessionlog.system import lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

_WILDCARDS = str.maketrans("*?\\", "///")


def content(path: str) -> bytes:
    """Nothing, for what is no file or cannot be read."""
    return lines.read_bytes(path) if os.path.isfile(path) and os.access(path, os.R_OK) else b""


def read(path: str) -> list[str]:
    """A file's rules."""
    text = content(path).decode("utf-8-sig", errors="replace")
    return [rule.rstrip() for rule in text.splitlines() if rule.strip() and rule[0] != "#"]


def git(rules: Iterable[str], path: str) -> bool | None:
    """Nothing in a folder that is left out can be taken back."""
    names, verdict = path.split("/"), None
    patterns = [
        (rule[0] != "!", rule.removeprefix("!")) for rule in rules if _may_match(rule, path)
    ]
    for depth in range(1, len(names) + 1):
        verdict = None
        for ignores, pattern in patterns:
            if depth == len(names) and pattern.endswith("/"):
                continue
            pattern = pattern.rstrip("/")
            anchored = pattern.lstrip("/") if "/" in pattern else f"**/{pattern}"
            if _matches(anchored.split("/"), names[:depth]):
                verdict = ignores
        if verdict:
            break
    return verdict


def docker(rules: Iterable[str], path: str) -> bool | None:
    """Every pattern starts at the top, and a later one overrules an earlier at any depth."""
    names, verdict = path.split("/"), None
    for rule in rules:
        pattern = rule.strip().removeprefix("!").strip().removeprefix("./").strip("/")
        if _may_match(pattern, path) and _matches([*pattern.split("/"), "**"], [*names, ""]):
            verdict = not rule.lstrip().startswith("!")
    return verdict


def npm_files(listed: Iterable[object], path: str) -> bool:
    """Whether the `files` of a `package.json` can take it. A bare name counts at any depth."""
    as_docker = []
    for entry in listed:
        if isinstance(entry, str):
            sign, pattern = ("!", entry[1:]) if entry.startswith("!") else ("", entry)
            if pattern in (".", "./", "/"):
                pattern = "*"
            pattern = re.sub(r"\{[^{}]*\}", _alternative_for(path), pattern)
            as_docker.append(sign + (pattern if "/" in pattern else f"**/{pattern}"))
    return bool(docker(as_docker, path))


def _alternative_for(path: str) -> Callable[[re.Match[str]], str]:
    def chosen(braces: re.Match[str]) -> str:
        alternatives = braces[0][1:-1].split(",")
        return next((each for each in alternatives if _may_match(each, path)), alternatives[0])

    return chosen


def mercurial(rules: Iterable[str], path: str) -> bool | None:
    syntax = "regexp"
    for rule in rules:
        rule = rule.partition(" #")[0].strip()
        prefix, _, rest = rule.partition(":")
        if prefix == "syntax":
            syntax = rest.strip()
            continue
        named = prefix in ("glob", "rootglob", "re", "regexp")
        kind, pattern = (prefix, rest) if named else (syntax, rule)
        if kind in ("glob", "rootglob"):
            if docker([pattern if kind == "rootglob" else f"**/{pattern}"], path):
                return True
        elif _is_plain_regexp(pattern) and re.search(pattern, path):
            return True
    return None


def _is_plain_regexp(pattern: str) -> bool:
    """Text, dots, anchors and a few `.*`. The file came with a clone, and the hook must end."""
    plain = re.fullmatch(r"(?:\(\^\|/\)|\.\*|\\[./-]|[\w/.^$-])+", pattern)
    return bool(plain) and pattern.count(".*") <= 2


def manifest(rules: Iterable[str], path: str) -> bool | None:
    """`MANIFEST.in`."""
    as_docker = []
    for rule in filter(str.strip, "\n".join(rules).replace("\\\n", " ").splitlines()):
        command, *words = rule.split()
        if command.startswith("global-"):
            patterns = [f"**/{word}" for word in words]
        elif command.startswith("recursive-"):
            patterns = [f"{words[0]}/**/{word}" for word in words[1:]]
        else:
            patterns = ["*" if word == "." else word for word in words]
        takes = command.endswith(("include", "graft"))
        as_docker += [f"!{pattern}" if takes else pattern for pattern in patterns]
    return docker(as_docker, path)


def _may_match(pattern: str, path: str) -> bool:
    """Spares compiling nearly every rule, which for a usual file takes as long as a whole hook."""
    plain = pattern.removeprefix("!").partition("[")[0].translate(_WILDCARDS)
    return all(map(path.__contains__, plain.split("/")))


def _matches(parts: Sequence[str], names: Sequence[str]) -> bool:
    reached = {0}  # How many names the parts so far can have used up.
    for nth, part in enumerate(parts, 1):
        if part == "**":  # At the end it stands for something, and elsewhere for nothing too.
            first = min(reached) + 1 if nth == len(parts) else min(reached)
            reached = set(range(first, len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _fits(names[at], part)}
        if not reached:
            return False
    return len(names) in reached


def _fits(name: str, part: str) -> bool:
    return name == part or fnmatchcase(name, part)
