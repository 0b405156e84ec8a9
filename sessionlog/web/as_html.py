"""A session as one self-contained page."""

import os
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256

from markupsafe import Markup

from sessionlog.system import lines
from sessionlog.transcript.changes import Changes
from sessionlog.transcript.conversation import Conversation
from sessionlog.web import markup, parts
from sessionlog.web.views import STATIC, View, templates


class _Budget:
    """Characters of code that may still be coloured. That is most of an export's time."""

    left = 600_000


class _OfflineView(View):
    """It has no server to ask for more."""

    offline = True

    def __init__(self, conversation: Conversation, colours: _Budget) -> None:
        super().__init__(conversation.transcript, conversation.thread, True, conversation.masked)
        self._colours = colours

    def html(self, part: parts.Part) -> Markup:
        if part.style == parts.CODE and part.language != "diff" and (part.language or part.file):
            self._colours.left -= len(part.text)
            if self._colours.left < 0:
                return markup.code(part.text)
        return super().html(part)


def render(conversations: list[Conversation]) -> Iterator[str]:
    def inline(*names: str) -> tuple[Markup, str]:
        content = b"".join(lines.read_bytes(os.path.join(STATIC, name)) for name in names)
        return Markup(content.decode()), b64encode(sha256(content).digest()).decode()

    colours = _Budget()
    views = [_OfflineView(each, colours) for each in conversations]
    main = views[0]
    state = main.state() | {
        "outline": [(n, main.prompt_line(n)) for n, _ in main.thread.outline],
        "kinds": list(sum((view.thread.kinds for view in views), Counter()).items()),
        "tools": sum((view.thread.tools for view in views), Counter()).most_common(),
    }
    return templates.get_template("export.html").generate(
        session=main.transcript.session,
        view=main,
        views=views,
        state=state,
        changes=Changes(views),
        style=inline("style.css"),
        script=inline("common.js", "pane.js", "export.js"),
    )
