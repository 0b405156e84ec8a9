"""What a person says through a tool's result: an answer to a question, or why they refuse.

The words move out of the result, so that they stand once, and as the person's.
"""

from sessionlog.agents.parser import text_of
from sessionlog.model import ANSWER, PROMPT, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def answer(words: str, question: object = "") -> Event:
    event = Event(PROMPT, words.strip(), ANSWER)
    event.question = text_of(question)
    return event


def to_questions(result: Event, pairs: Iterable[tuple[object, object]]) -> list[Event]:
    """Each pair is a question, and its answer or the list of what was chosen."""
    found = []
    for question, given in pairs:
        chosen = given if isinstance(given, list) else [given]
        found.append(answer("\n".join(map(text_of, chosen)), question))
    if found:
        result.text = "Answered."
    return [result, *found]


def after(result: Event, opening: str, until: str = "\0") -> list[Event]:
    """Where a result starts with `opening`, the person's words follow that."""
    if not result.text.startswith(opening):
        return [result]
    words = result.text.removeprefix(opening).partition(until)[0]
    result.text = opening.strip()
    return [result, answer(words)]
