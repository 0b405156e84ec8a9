"""The commits that a shell command made, as far as it and its output tell."""

import re

_WORD = r"""(?:"[^"]*"|'[^']*'|[^\s"';&|])++"""
_GIT = rf"(?:^|[\s;&|(])git\s+(?:(?:-[Cc]\s*{_WORD}|--{_WORD})\s+)*"
_MAKES_ONE = rf"{_GIT}(?:commit|cherry-pick|revert|merge|rebase)(?![\w-])"
_PRINTED = r"(?m)^\s*\[[^\s\]]+(?: HEAD)?(?: \(root-commit\))? ([0-9a-f]{7,40})\] (.*)"
_IS_QUIET = rf"(?: +{_WORD})*? +(?:--quiet|-[a-z]*q)"
_MESSAGE = (
    r"""[^\n]*?<<-? ?['"]?\w+['"]?[^\n]*\n\s*(.+)"""
    r"""|[^\n;&|]*? -[a-z]*m ?(?:"([^"\n]+)|'([^'\n]+)|([^\s;&|]+))"""
)
# A here-document that goes to anything but git is only text.
_OTHERS_TEXT = r"""(?m)^(?!.*git )(.*?<<-? ?['"]?(\w+).*)\n(?s:.*?)(?:^\s*\2$|\Z)"""
_SUMMARY = r"(?m)^ (?:\d+ files? changed|(?:create|delete) mode )"
_REFUSAL = r"nothing (?:added )?to commit|no changes added to commit"


def may_commit(command: str) -> bool:
    return "git" in command and bool(re.search(_MAKES_ONE, command))


def amends(command: str) -> bool:
    return bool(re.search(rf"{_GIT}commit(?: +{_WORD})*? +--amend", command))


def made_by(command: str, output: str, failed: bool) -> list[tuple[str, str]]:
    """Each one's hash and subject, either of which is empty where nothing shows it."""
    command = re.sub(_OTHERS_TEXT, r"\1", command) if "<<" in command else command
    if not may_commit(command):
        return []
    found = [(digest, subject.strip()) for digest, subject in re.findall(_PRINTED, output)]
    went_through = not failed or "failed to push" in output
    was_cut_short = not found and re.search(_SUMMARY, output)  # As by `| tail -1`.
    for commit in re.finditer(rf"{_GIT}commit(?= )", command):
        rest = command[commit.end() : commit.end() + 2000]
        if was_cut_short or re.match(_IS_QUIET, rest):
            subject = _subject(rest)
            digest = _logged(subject, output)
            if digest or (went_through and not _was_refused(command, output)):
                found.append((digest, subject))
    if "Merge made by the " in output:
        merged = re.search(rf"{_GIT}merge(?: +-\S+)* +([\w./-]+)", command)
        found.append(("", f"Merge {merged[1]}" if merged else "Merge"))
    return found


def _subject(arguments: str) -> str:
    message = re.match(_MESSAGE, arguments)
    return next(filter(None, message.groups())).strip() if message else ""


def _logged(subject: str, output: str) -> str:
    """The hash, where a `git log` follows the commit."""
    line = re.search(rf"(?m)^([0-9a-f]{{7,40}}) (?:\(.*?\) )?{re.escape(subject)}", output)
    return line[1] if line and subject else ""


def _was_refused(command: str, output: str) -> bool:
    """`git status` says the same words after a commit that was made."""
    return "git status" not in command and bool(re.search(_REFUSAL, output))
