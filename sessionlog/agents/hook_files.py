"""The formats of the files in which our hooks stand among the user's own settings."""

from codecs import BOM_UTF8

from sessionlog.model import Failure
from sessionlog.system import jsonc, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from sessionlog.model import Json

    class HookFile(Protocol):
        """Each change keeps all else in the file as it is, or raises `Failure`."""

        def with_ours(self, existing: bytes, template: bytes) -> bytes: ...

        def without_ours(self, existing: bytes) -> bytes: ...

        def is_blank(self, content: bytes) -> bool:
            """Whether it holds nothing but what we would have started it with."""

        def settings(self, path: str) -> Json: ...

        def places(self, path: str) -> list[tuple[str, int]]:
            """The event and the position of each of our entries."""


OUR_HOOK = r"sessionlog'? hook \w+ >/dev/null 2>&1 \|\| true"


class JsonEvents:
    """`{"hooks": {EVENT: [ENTRY, ...]}}`, with `comments` where the agent accepts them."""

    key = "hooks"

    def __init__(self, comments: bool = False) -> None:
        self.comments = comments

    def _events(self, settings: Json) -> Any:
        return settings.get(self.key, {}) if self.key else settings

    def with_ours(self, existing: bytes, template: bytes) -> bytes:
        settings, ours = parsed(existing, self.comments), records.parse(template)
        for key, value in ours.items():
            if key != "hooks":
                settings.setdefault(key, value)
        hooks = settings.setdefault(self.key, {}) if self.key else settings
        for event, entries in ours["hooks"].items():
            held = hooks.setdefault(event, [])
            if not isinstance(held, list):
                raise Failure(f"its hooks.{event} is not a list")
            if [entry for entry in held if holds_ours(entry)] != entries:
                # Ours keeps its place, since Codex's trust in each entry goes by position.
                at = next((nth for nth, entry in enumerate(held) if holds_ours(entry)), len(held))
                before = held[:at] + _without_ours(held[at : at + 1])
                hooks[event] = before + entries + _without_ours(held[at + 1 :])
        return written(settings, existing)

    def without_ours(self, existing: bytes) -> bytes:
        import re

        if not re.search(OUR_HOOK, existing.decode(errors="replace")):
            return existing
        settings = parsed(existing, comments=True)
        hooks = self._events(settings)
        events = [e for e, held in hooks.items() if isinstance(held, list) and holds_ours(held)]
        for event in events:
            hooks[event] = _without_ours(hooks[event])
        content = written(settings, existing)
        # What is now empty goes too, unless the user has a comment in it.
        for parent, key in (*((hooks, event) for event in events), (settings, "hooks")):
            content = without_empty(content, settings, parent, key)
        return content

    def is_blank(self, content: bytes) -> bool:
        import re

        return re.sub(rb"\s", b"", content) in (b"", b"{}", b'{"version":1}')

    def settings(self, path: str) -> Json:
        return jsonc.read(path)

    def places(self, path: str) -> list[tuple[str, int]]:
        hooks = self._events(self.settings(path))
        if not isinstance(hooks, dict):
            return []
        lists = {event: held for event, held in hooks.items() if isinstance(held, list)}
        return [
            (event, n) for event in lists for n, one in enumerate(lists[event]) if holds_ours(one)
        ]


class BareEvents(JsonEvents):
    """`{EVENT: [ENTRY, ...]}`."""

    key = ""


def _text(content: bytes) -> str:
    text = content.removeprefix(BOM_UTF8).decode(errors="surrogateescape")
    return text if jsonc.blanked(text).strip() else text + "{}\n"


def parsed(content: bytes, comments: bool) -> Json:
    import json

    text = _text(content)
    try:
        settings = json.loads(jsonc.blanked(text) if comments else text, parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        raise Failure(f"it is not valid JSON ({error}); correct it and run this again") from None
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks", {}), dict):
        raise Failure("it is not a JSON object with an object for its hooks")
    return settings


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is no JSON value")


def written(settings: Json, like: bytes) -> bytes:
    from sessionlog.system import json_edits

    text = json_edits.with_value(_text(like), settings)
    return (BOM_UTF8 if like.startswith(BOM_UTF8) else b"") + text.encode(errors="surrogateescape")


def without_empty(content: bytes, settings: Json, parent: Json, key: str) -> bytes:
    """What is left empty goes too, unless the user has a comment in it."""
    if key not in parent or parent[key]:
        return content
    emptied = parent.pop(key)
    tidied = written(settings, content)
    if jsonc.comments(_text(tidied)) == jsonc.comments(_text(content)):
        return tidied
    parent[key] = emptied
    return content


def holds_ours(entry: Any) -> bool:
    import re

    return bool(re.search(OUR_HOOK, " ".join(str(entry).split())))


def _without_ours(entries: list[Any]) -> list[Any]:
    """The user may have put a hook of their own into our group."""
    kept = []
    for entry in entries:
        if not holds_ours(entry):
            kept.append(entry)
        elif isinstance(entry, dict) and (others := _without_ours(entry.get("hooks", []))):
            kept.append(entry | {"hooks": others})
    return kept
