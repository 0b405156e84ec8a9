"""What any agent's events add up to: a session's counts, its times and a stand-in title."""

import time

from sessionlog.agents import titles, tools
from sessionlog.model import ANSWER, CALL, NOTIFICATION, PROMPT, REPLY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.model import Event, Session

_CLOCK_SLACK = 300  # Seconds. A time further ahead is wrong, and dates nothing.
_MESSAGES = {PROMPT, REPLY, CALL}  # What dates a session.


class Tally:
    def __init__(self, facts: Session, telling: int) -> None:
        self._facts = facts
        self.telling = telling  # Of the title so far.
        self.look_at_the_clock()

    def look_at_the_clock(self) -> None:
        self.future = time.time() + _CLOCK_SLACK

    def admit(self, event: Event) -> bool:
        """Count an event. False for a message that is empty."""
        facts, kind, moment = self._facts, event.kind, event.time
        if not 0 < moment < self.future:
            moment = event.time = 0.0
        if kind not in _MESSAGES:
            return True
        if kind != CALL:
            if not (event.images or (event.text and not event.text.isspace())):
                return False
            self._count_message(event)
        if not facts.worked and kind != PROMPT and event.label != tools.USER_SHELL:
            facts.worked = True
            self._offer_title(event)
        if moment > facts.updated:
            facts.updated = moment
        if moment and not 0 < facts.started <= moment:
            facts.started = moment
        return True

    def _count_message(self, event: Event) -> None:
        facts = self._facts
        is_prompt = event.kind == PROMPT and event.label != ANSWER
        if is_prompt and (facts.parent or event.thread):
            event.kind, event.label = NOTIFICATION, "task"
        elif not (event.thread or event.abandoned):
            facts.messages += 1
            if is_prompt:
                facts.prompts += 1
                facts.prompted = max(facts.prompted, event.time)
                self._offer_title(event)

    def _offer_title(self, event: Event) -> None:
        if self.telling < titles.TELLING:
            title = self._facts.first_prompt
            self.telling, self._facts.first_prompt = titles.improved(self.telling, title, event)
