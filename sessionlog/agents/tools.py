"""What a tool call acted on and what it changed, from the argument names that agents share."""

import os

from sessionlog.model import CALL, RESULT, Event
from sessionlog.system import records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

USER_SHELL = "user shell"
DIFF, CONTENT, COMMAND, ARGUMENTS = "diff", "content", "command", "arguments"

_PATHS = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file")
_SUBJECTS = ("command", "cmd", "pattern", "glob_pattern", "url", "query", "search_term")
_SUMMARIES = ("description", "subject", "skill", "prompt", "message", "dir_path")
_PATCHES = ("patch", "patchText", "input")
_PATCH_START = "*** Begin Patch"
_PATCHED = ("Add File: ", "Update File: ", "Delete File: ", "Move to: ")
_REPLACEMENTS = (
    ("old_string", "new_string"),
    ("oldString", "newString"),
    ("oldText", "newText"),
    ("old_str", "new_str"),
    ("old_text", "new_text"),
)
_CONTENTS = ("content", "contents", "file_text", "new_source")
_WRITING = {*_CONTENTS, *_PATCHES, *(new for _, new in _REPLACEMENTS), "edits"}


def call(tool: str, arguments: Any, ref: str) -> Event:
    if not isinstance(arguments, dict):
        arguments = {"input": arguments} if arguments else {}
    subject, path = _first(arguments, _SUBJECTS), _first(arguments, _PATHS)
    event = Event(CALL, f"{subject} {path}" if subject and path else subject or path, tool, ref)
    event.arguments = arguments
    if path:
        event.files = [path]
    elif _PATCH_START in subject and "apply_patch" in subject:  # Through a shell.
        event.files = _files_patched_by(subject, _first(arguments, ("workdir",)))
        event.text = " ".join(event.files)
    elif not subject:
        event.files = _patched_files(_first(arguments, _PATCHES))
        event.text = " ".join(event.files) or _first(arguments, (*_SUMMARIES, *arguments))
    return event


def user_shell(command: str, output: str, ref: str, failed: bool) -> list[Event]:
    """A `!command` that the user ran from inside the agent."""
    return [call(USER_SHELL, {"command": command}, ref), Event(RESULT, output, "", ref, failed)]


def _first(arguments: dict[str, Any], keys: tuple[str, ...]) -> str:
    for key in keys:
        if key in arguments and (value := arguments[key]):
            if isinstance(value, str):
                return value
            if isinstance(value, list) and key == "command":
                return str(value[2]) if value[1:2] in (["-lc"], ["-c"]) else " ".join(value)
    return ""


def _patched_files(patch: str) -> list[str]:
    headings = (part.partition("\n")[0] for part in f"\n{patch}".split("\n*** ")[1:])
    return [line.partition(": ")[2] for line in headings if line.startswith(_PATCHED)]


def _files_patched_by(line: str, folder: str) -> list[str]:
    if line.startswith("cd ") and " && apply_patch" in line:
        folder = os.path.join(folder, line[3:].partition(" && ")[0].strip("'\""))
    return [os.path.join(folder, file) for file in _patched_files(line)]


def hunks(patch: object) -> str:
    """A unified diff without the lines that name its file."""
    if not isinstance(patch, str):
        return ""
    start = f"\n{patch}".find("\n@@")
    return patch[start:].rstrip("\n") if start >= 0 else ""


def change(event: Event, result: Event | None) -> tuple[str, str]:
    """What a call did to a file, as a `DIFF` or as the whole `CONTENT`. It is empty if nothing.

    Only the recorded diff knows how often a text was replaced, and what was overwritten.
    """
    asked = _diff(event)
    content = _first(event.arguments, _CONTENTS) if event.files else ""
    if result and result.diff and event.files and writes(event):
        return DIFF, result.diff
    return (DIFF, asked) if asked else (CONTENT, content)


def change_by_file(event: Event, result: Event | None) -> list[tuple[str, str]]:
    """Each file that a call changed, with a diff. A patch can hold several."""
    kind, text = change(event, result)
    if kind == CONTENT:
        text = "\n".join([f"+{line}" for line in text.removesuffix("\n").split("\n") if text])
    if kind == CONTENT or not (names := _patched_files(text)):
        empties = event.files and any(event.arguments.get(key) == "" for key in _CONTENTS)
        return [(event.files[0], text)] if text or empties else []
    # The call's own list has the folder in which a shell ran the patch.
    paths = dict(zip(names, event.files, strict=True)) if len(names) == len(event.files) else {}
    found: list[tuple[str, str]] = []
    for part in f"\n{text}".partition("\n*** End Patch")[0].split("\n*** ")[1:]:
        heading, _, lines = part.partition("\n")
        name = heading.partition(": ")[2]
        path = next((file for file in event.files if file == name), paths.get(name, name))
        if heading.startswith("Move to: ") and found:
            former, diff = found.pop()
            found.append((path, "\n".join(filter(None, [f"*** Moved from {former}", diff, lines]))))
        elif heading.startswith(_PATCHED):
            note = "*** Deleted\n" if heading.startswith("Delete") else ""
            found.append((path, note + lines))
    return [(path, diff.rstrip("\n")) for path, diff in found]


def added_and_removed(diff: str) -> tuple[int, int]:
    return f"\n{diff}".count("\n+"), f"\n{diff}".count("\n-")


def command(event: Event) -> str:
    """That a call gives to a shell."""
    return "" if event.files else _first(event.arguments, ("command", "cmd"))


def body(event: Event, result: Event | None) -> tuple[str, str]:
    """What best shows a call: its change, else its `COMMAND`, else all its `ARGUMENTS`."""
    kind, text = change(event, result)
    if text:
        return kind, text
    if line := command(event):
        return COMMAND, line
    return ARGUMENTS, records.indented(event.arguments)


def writes(event: Event) -> bool:
    """Whether a call that names files asks to change them."""
    is_patch = _PATCH_START in _first(event.arguments, ("command", "cmd"))
    return is_patch or not _WRITING.isdisjoint(event.arguments)


def plan(event: Event) -> str:
    """That a call puts to the user."""
    return _first(event.arguments, ("plan",))


def steps(event: Event) -> list[str] | None:
    """The list of things to do that a call sets, each with its status."""
    listed = event.arguments.get("todos", event.arguments.get("plan"))
    if not isinstance(listed, list):
        return None
    return [
        f"[{_first(step, ('status',))}] {_first(step, ('content', 'step', 'description'))}"
        for step in listed
        if isinstance(step, dict)
    ]


def reads_a_file(event: Event) -> bool:
    return event.label.lower() in ("read", "read_file", "view")


def _diff(event: Event) -> str:
    """What an edit asked for, as lines that start with `+`, `-` or a space."""
    from difflib import unified_diff

    if event.files and (patch := _first(event.arguments, _PATCHES)):
        return patch
    if event.files and _PATCH_START in (line := _first(event.arguments, ("command", "cmd"))):
        return line
    edits = event.arguments.get("edits")
    if not isinstance(edits, list):
        edits = [event.arguments]
    changed: list[str] = []
    for edit in edits:
        for old, new in _REPLACEMENTS:
            if isinstance(edit, dict) and old in edit and new in edit:
                before, after = (str(edit[key]).split("\n") for key in (old, new))
                if len(before) * len(after) > 1_000_000:  # difflib is quadratic.
                    changed += [f"-{line}" for line in before] + [f"+{line}" for line in after]
                else:
                    diff = list(unified_diff(before, after, lineterm=""))[2:]
                    # Its line numbers are within the replaced text, and not the file's.
                    changed += ["@@" if line.startswith("@@") else line for line in diff]
    return "\n".join(changed)


def values(arguments: Any) -> Iterator[str]:
    """Every string that a call was given, without the keys."""
    pending = [arguments]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            pending.extend(reversed(value.values() if isinstance(value, dict) else value))
