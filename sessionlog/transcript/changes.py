"""What a session and its sub-agents changed: each file's diffs in order, and the commits."""

import os
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field

from sessionlog.agents import commits, tools
from sessionlog.system import folders
from sessionlog.transcript.conversation import Conversation
from sessionlog.transcript.thread import Thread
from sessionlog.transcript.transcript import Transcript


@dataclass
class Origin:
    """The call that did something, and the prompt of its turn."""

    thread: str
    number: int
    time: float
    prompt: str
    abandoned: bool


@dataclass
class Edit:
    origin: Origin
    diff: str
    added: int
    removed: int


@dataclass
class File:
    path: str  # From the session's folder, where it lies in that.
    edits: list[Edit] = field(default_factory=list)

    @property
    def added(self) -> int:
        return sum(edit.added for edit in self.edits)

    @property
    def removed(self) -> int:
        return sum(edit.removed for edit in self.edits)


@dataclass
class Commit:
    origin: Origin
    hash: str  # Empty where none was printed.
    subject: str
    amends: bool


class Changes:
    """A call that failed changed nothing. One on an abandoned branch did, unless it was undone."""

    def __init__(self, conversations: Sequence[Conversation]) -> None:
        session = conversations[0].transcript.session
        self._top = session.moved_from or session.cwd or ""
        self._files: dict[str, File] = {}
        self.commits: list[Commit] = []
        for conversation in conversations:
            for number in conversation.thread.changing_calls:
                self._add(conversation, number)
        self.files = sorted(self._files.values(), key=lambda f: (os.path.isabs(f.path), f.path))
        for file in self.files:
            file.edits.sort(key=lambda edit: edit.origin.time)
        self.commits.sort(key=lambda commit: commit.origin.time)

    def _add(self, conversation: Conversation, number: int) -> None:
        item, thread = conversation.item(number), conversation.thread
        prompt = (
            conversation.label(thread.id) if thread.id else _prompt_before(conversation, number)
        )
        origin = Origin(thread.id, number, item.event.time, prompt, thread.is_abandoned(number))
        if command := tools.command(item.event):
            output = item.result.text if item.result else ""
            made = commits.made_by(command, output, item.failed or not item.result)
            self.commits += [Commit(origin, *commit, commits.amends(command)) for commit in made]
        elif not item.failed and (item.result or not _is_waiting(thread, number)):
            for path, diff in tools.change_by_file(item.event, item.result):
                name = self._name(path)
                edit = Edit(origin, diff, *tools.added_and_removed(diff))
                self._files.setdefault(name, File(name)).edits.append(edit)

    def _name(self, path: str) -> str:
        path = os.path.normpath(os.path.join(self._top, path))
        is_within = self._top and folders.within(path, self._top)
        return os.path.relpath(path, self._top) if is_within else path


def _is_waiting(thread: Thread, call: int) -> bool:
    """For a call with no result. Cursor's transcripts record none at all."""
    return bool(thread.results) or call == len(thread) - 1


def version(transcript: Transcript) -> str:
    """Differs whenever the changes may."""
    calls = [(thread, n) for thread in transcript.threads.values() for n in thread.changing_calls]
    answered = sum(number in thread.results for thread, number in calls)
    return f"{transcript.generation}.{len(calls)}.{answered}"


def _prompt_before(conversation: Conversation, number: int) -> str:
    outline = conversation.thread.outline
    nth = bisect(outline, number, key=lambda entry: entry[0])
    return conversation.prompt_line(outline[nth - 1][0]) if nth else ""
