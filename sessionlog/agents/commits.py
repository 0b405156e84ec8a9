"""The commits that a shell command made, as far as it and its output tell."""

import re

_GIT = r"(?:^|[\s;&|(])git\s+(?:-[Cc]\s*\S+\s+)*"
_MAKES_ONE = rf"{_GIT}(?:commit|cherry-pick|revert|merge|rebase)(?![\w-])"
_PRINTED = r"(?m)^\s*\[[^\s\]]+(?: HEAD)?(?: \(root-commit\))? ([0-9a-f]{7,40})\] (.*)"
_QUIET = rf"{_GIT}commit(?= )(?=[^\n;&|\"']*? (?:--quiet|-[a-z]*q))"
_MESSAGE = (
    r"""[^\n]*?<<-? ?['"]?\w+['"]?[^\n]*\n\s*(.+)|[^\n]*? -[a-z]*m ?(?:"([^"\n]+)|'([^'\n]+))"""
)


def may_commit(command: str) -> bool:
    return "git" in command and bool(re.search(_MAKES_ONE, command))


def made_by(command: str, output: str, failed: bool) -> list[tuple[str, str]]:
    """Each one's hash and subject. `git commit -q` prints no hash, unless a `git log` follows."""
    if not may_commit(command):
        return []
    found = [(digest, subject.strip()) for digest, subject in re.findall(_PRINTED, output)]
    for quiet in re.finditer(_QUIET, command):
        if message := re.match(_MESSAGE, command[quiet.end() : quiet.end() + 2000]):
            subject = next(filter(None, message.groups())).strip()
            logged = re.search(
                rf"(?m)^([0-9a-f]{{7,40}}) (?:\(.*?\) )?{re.escape(subject)}", output
            )
            if logged or not failed:
                found.append((logged[1] if logged else "", subject))
    return found
