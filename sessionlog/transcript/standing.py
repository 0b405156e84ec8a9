"""Where a session stands: what someone who is to carry it on has to know."""

from sessionlog import model
from sessionlog.agents import titles, tools
from sessionlog.model import Event
from sessionlog.transcript.conversation import Conversation, Item

# The start of the prompt with which an agent is given a brief.
CARRY_ON = "Carry on where the last agent stopped, or say that nothing is left. Read the brief"


class Standing:
    """Abandoned branches are left out, and of sub-agents only the changes count."""

    def __init__(self) -> None:
        self.prompts: list[Event] = []  # With answers and refusals.
        self.plan = ""  # The latest plan or summary.
        self.prompts_since_plan = 0
        self.steps: list[str] = []  # The agent's latest list of things to do.
        self.files: dict[str, None] = {}  # Those changed, the latest last.
        self.exchanges: list[Event] = []  # Prompts, and the last reply before each and the end.
        self.calls: list[Item] = []  # Since the last reply.
        self.stop: Event | None = None  # The error or interruption with which it ends.

    def add(self, conversations: list[Conversation]) -> None:
        """One session, after any that it carries on."""
        for conversation in reversed(conversations):
            for block, items in conversation.all_blocks():
                for item in items:
                    if not block.abandoned:
                        self._note_change(item)
                        if conversation is conversations[0]:
                            self._note(item)

    @property
    def goal(self) -> Event | None:
        """The first prompt that says something."""
        best = (prompt for prompt in self.prompts if titles.tells(prompt.text))
        return next(best, self.prompts[0] if self.prompts else None)

    @property
    def unanswered(self) -> list[Event]:
        """The prompts after the last reply."""
        replies = [nth for nth, each in enumerate(self.exchanges) if each.kind == model.REPLY]
        return self.exchanges[replies[-1] + 1 :] if replies else self.exchanges

    def _note_plan(self, text: str) -> None:
        if text:
            self.plan, self.prompts_since_plan = text, 0

    def _note_change(self, item: Item) -> None:
        if item.event.kind == model.CALL and not item.failed and tools.writes(item.event):
            for file in item.event.files:
                self.files.pop(file, None)
                self.files[file] = None

    def _note(self, item: Item) -> None:
        event = item.event
        if event.kind == model.PROMPT and CARRY_ON in event.text:
            self.stop = None
        elif event.kind == model.PROMPT:
            if self.exchanges and not (event.question or titles.tells(event.text)):
                event.question = _question_in(self.exchanges[-1])
            self.prompts.append(event)
            self.exchanges.append(event)
            self.prompts_since_plan += 1
            self.stop = None
            if titles.is_plan(event.text):
                self._note_plan(event.text)
        elif event.kind == model.REPLY and event.text.strip():
            if self.exchanges and self.exchanges[-1].kind == model.REPLY:
                self.exchanges.pop()
            self.exchanges.append(event)
            self.calls, self.stop = [], None
        elif event.kind == model.CALL:
            self.calls.append(item)
            self.stop = None
            if not item.failed:  # As a plan does that the user turns down.
                self._note_plan(tools.plan(event))
                if (steps := tools.steps(event)) is not None:
                    self.steps = steps
        elif event.label == "compaction":
            self._note_plan(event.text)
        elif event.label in ("error", "interruption"):
            self.stop = event


def _question_in(event: Event) -> str:
    """With which a reply ends. Without it, a bare "yes" or "no" says nothing."""
    last = event.text.strip().rpartition("\n")[2].rpartition(". ")[2]
    return last if event.kind == model.REPLY and last.endswith("?") else ""
