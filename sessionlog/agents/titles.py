"""A title for a session that nobody named, from the first prompt that says something."""

from sessionlog.model import MID_TURN, PROMPT, Event
from sessionlog.text.cleaning import one_line

LENGTH = 200
# How much a text tells of its session.
NOTHING, WORK, SMALL_TALK, COMMAND, TELLING = range(5)

_LOOKED_AT = 4000  # Characters.
_PLANS = (
    "implement the following plan",
    "please implement this plan",
    "a previous agent produced the plan",
)
_PLAN_LABELS = ("plan", "implementation plan")
_REQUESTS = ("## My request for Codex:", "## My request:")
_SMALL_TALK_TEXT = """again ahead all and are can carry commit continue cool done fine for good
great hello hey keep going look morning next nice nope now okay ping please proceed push pwd
resume right sorry sounds stop sure test testing thank thanks that the then there this try wait
what yeah yep yes you"""
_SMALL_TALK = frozenset(_SMALL_TALK_TEXT.split())
_SHORTEST_WORD = 3


def shown(text: str) -> str:
    """Masked first, since a secret that is cut or has lost its line breaks looks like none."""
    if not text:
        return ""
    from sessionlog.text.masking import mask

    return one_line(mask(text.lstrip()[:_LOOKED_AT]), LENGTH)


def improved(telling: int, title: str, event: Event) -> tuple[int, str]:
    """The title so far and how much it tells, after one more prompt, reply or call."""
    if event.kind != PROMPT:
        offer = WORK, shown(f"{event.label} {event.text}")
    elif telling == COMMAND and event.text.lstrip("#").isdecimal() and len(event.text) > 1:
        offer = TELLING, shown(f"{title} {event.text}")  # Its argument, and no choice from a menu.
    elif event.label == MID_TURN:  # An aside, as a rule.
        offer = SMALL_TALK, shown(event.text)
    else:
        offer = _from_prompt(event.text)
    return offer if offer[0] > telling and offer[1] else (telling, title)


def tells(prompt: str) -> bool:
    return _from_prompt(prompt)[0] == TELLING


def is_plan(prompt: str) -> bool:
    """One that the agent wrote, and was given back to carry out."""
    return prompt[:50].lower().startswith(_PLANS)


def _from_prompt(prompt: str) -> tuple[int, str]:
    text = _request(prompt.strip()).removeprefix("/goal ")
    if is_plan(text):
        text = _heading(text)
    title = shown(text.removeprefix("❯ "))
    if title.startswith("/"):
        is_bare = " " not in title and title.count("/") == 1
        return COMMAND if is_bare else TELLING, title
    return TELLING if any(map(_tells, title.split())) else SMALL_TALK, title


def _request(text: str) -> str:
    """Without what an app put before it: sections of Markdown, or tags such as `<app_context>`."""
    if text.startswith("#"):
        for heading in _REQUESTS:
            text = text.partition(heading)[2].strip() or text
    while text.startswith("<"):
        tag = text[1:100].partition(">")[0].partition(" ")[0]
        rest = text.partition(f"</{tag}>")[2]
        is_an_apps = "_" in tag or ("-" in tag and rest.startswith("\n"))
        if not (is_an_apps and rest.strip()):
            break
        text = rest.strip()
    return text


def _heading(plan: str) -> str:
    """Or, under a heading that says only "Plan", its first line of text."""
    lines = plan[:_LOOKED_AT].split("\n")[1:]
    heading = next((line for line in lines if line.startswith("# ")), "").removeprefix("# ")
    label, _, rest = heading.partition(":")
    if label.strip().lower() in _PLAN_LABELS:
        heading = rest
    return heading.strip() or "\n".join(line for line in lines if line[:1] != "#").strip() or plan


def _tells(word: str) -> bool:
    letters = "".join(filter(str.isalpha, word)).lower()
    if not letters.isascii():
        return len(letters) >= _SHORTEST_WORD - 1
    return len(letters) >= _SHORTEST_WORD and letters not in _SMALL_TALK
