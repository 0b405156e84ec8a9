"""What the templates are given. The page and the export share both."""

import os
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from sessionlog.model import Event, Json
from sessionlog.sessions import commands, describing
from sessionlog.system import folders
from sessionlog.text.cleaning import is_safe_image, one_line
from sessionlog.text.wording import age, clock, compact, counted, dollars
from sessionlog.transcript.conversation import Conversation, Item
from sessionlog.transcript.transcript import MAIN
from sessionlog.web import markup, parts
from sessionlog.web.parts import Part

LONGEST_SHOWN = 300_000  # Characters. The page links to the rest.
_HERE = os.path.dirname(__file__)
STATIC = os.path.join(_HERE, "static")
_SYSTEM_NAMES = {
    "compaction": "Conversation compacted",
    "interruption": "Interrupted",
    "rewind": "Rewound",
    "context": "Injected context",
}

templates = Environment(
    loader=FileSystemLoader(os.path.join(_HERE, "templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters |= {
    "age": age,
    "clock": clock,
    "compact": compact,
    "counted": counted,
    "dollars": dollars,
    "one_line": one_line,
    "tilde": folders.tilde,
    "project": describing.project,
    "resume_command": commands.shell_command,
    "states": describing.states,
    "code": markup.code,
}
templates.tests["safe_image"] = is_safe_image
templates.globals["SIGNS"] = describing.SIGNS


class View(Conversation):
    """A conversation on a page that the server backs."""

    offline = False

    def parts(self, item: Item) -> list[Part]:
        return parts.of(self, item, None if self.offline else LONGEST_SHOWN)

    def html(self, part: Part) -> Markup:
        if part.style == parts.PROSE:
            return markup.prose(part.text)
        return markup.code(part.text, part.language, part.file)

    def anchor(self, number: int, thread: str | None = None) -> str:
        thread = self.thread.id if thread is None else thread
        return f"e{number}-{thread}" if self.offline and thread else f"e{number}"

    def address(self, thread: str, number: int | None = None) -> str:
        if self.offline:
            return f"#{self.anchor(number or 0, thread)}"
        query = f"?agent={quote(thread)}" if thread else ""
        return f"/{self.transcript.session.id}{query}{'' if number is None else f'#e{number}'}"

    def text_address(self, number: int) -> str:
        return f"/{self.transcript.session.id}/event/{number}/text?agent={quote(self.thread.id)}"

    @staticmethod
    def system_name(event: Event) -> str:
        return _SYSTEM_NAMES.get(event.label) or (event.label or event.kind).capitalize()

    def costs(self) -> Json:
        """The agent's own breakdown, or else one from each call's recorded cost."""
        session = self.transcript.session
        if session.costs:
            return session.costs
        elapsed = {"total": session.updated - session.started}
        return {"seconds": elapsed, "models": self.transcript.cost_by_model()}

    def way_back(self) -> str:
        thread, call = self.transcript.caller_of(self.thread.id)
        return self.address(thread.id, call)

    def state(self) -> Json:
        """What the page's script needs to draw the side pane and to keep up."""
        transcript, thread = self.transcript, self.thread
        return {
            "version": f"{transcript.generation}.{transcript.version}",
            "loading": transcript.loading,
            "pages": [f"{transcript.generation}.{version}" for version in thread.page_versions],
            "kinds": list(thread.kinds.items()),
            "tools": thread.tools.most_common(),
            "outline": thread.outline,
            "agents": [
                [self.address(child), self.label(child)]
                for child in transcript.threads
                if child != MAIN
            ],
        }
