"""A session as one self-contained page."""

from __future__ import annotations

import os
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256

from markupsafe import Markup

from sessionlog.system import lines
from sessionlog.text.cleaning import one_line
from sessionlog.transcript.conversation import Conversation
from sessionlog.web.views import STATIC, View, templates


def render(conversations: list[Conversation]) -> Iterator[str]:
    def inline(*names: str) -> tuple[Markup, str]:
        content = b"".join(lines.read_bytes(os.path.join(STATIC, name)) for name in names)
        return Markup(content.decode()), b64encode(sha256(content).digest()).decode()

    views = [
        View(each.transcript, each.thread, offline=True, masked=each.masked)
        for each in conversations
    ]
    main = views[0]
    state = main.state() | {
        "outline": [(n, one_line(main.event(n).text, 90)) for n, _ in main.thread.outline],
        "kinds": list(sum((view.thread.kinds for view in views), Counter()).items()),
        "tools": sum((view.thread.tools for view in views), Counter()).most_common(),
    }
    return templates.get_template("export.html").generate(
        session=main.transcript.session,
        view=main,
        views=views,
        state=state,
        style=inline("style.css"),
        script=inline("common.js", "pane.js", "export.js"),
    )
