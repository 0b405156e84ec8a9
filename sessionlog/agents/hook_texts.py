"""The formats of hook files in TOML and YAML, which are changed by lines to keep the comments."""

from codecs import BOM_UTF8

from sessionlog.agents.hook_files import holds_ours
from sessionlog.model import Failure
from sessionlog.system import lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.model import Json

_INLINE = "its hooks are written inline; write them as {} and run this again"


class TomlTables:
    """A table `[[hooks]]` for each."""

    def with_ours(self, existing: bytes, template: bytes) -> bytes:
        import re

        from sessionlog.system import toml_edits

        settings, ours = toml_edits.parsed(existing), toml_edits.parsed(template)["hooks"]
        if list(filter(holds_ours, _tables(settings))) == ours:
            return existing
        rest = self.without_ours(existing)
        if settings.get("hooks") == []:  # No table can be added to that.
            rest = re.sub(rb"(?m)^(\xef\xbb\xbf)?hooks *= *\[\] *(?:\r?\n)?", rb"\1", rest, count=1)
        changed = toml_edits.with_tables(rest, template.decode())
        _require_toml(changed, settings, ours)
        return changed

    def without_ours(self, existing: bytes) -> bytes:
        from sessionlog.system import toml_edits

        if not holds_ours(existing):
            return existing
        settings = toml_edits.parsed(existing)
        changed = toml_edits.without_tables(
            existing, lambda table: table.startswith("[[hooks]]") and holds_ours(table)
        )
        _require_toml(changed, settings, [])
        return changed

    def is_blank(self, content: bytes) -> bool:
        return not content.strip()

    def settings(self, path: str) -> Json:
        return {}  # None of them bears on the hooks.

    def places(self, path: str) -> list[tuple[str, int]]:
        return []  # Nor does their order.


def _tables(settings: Json) -> list[Json]:
    if not isinstance(hooks := settings.get("hooks", []), list):
        raise Failure("its hooks are not a list of tables")
    return hooks


def _require_toml(changed: bytes, before: Json, ours: list[Json]) -> None:
    from sessionlog.system import toml_edits

    others = [hook for hook in _tables(before) if not holds_ours(hook)]
    try:
        is_right = {"hooks": []} | toml_edits.parsed(changed) == before | {"hooks": others + ours}
    except Failure:
        is_right = False
    if not is_right:
        raise Failure(_INLINE.format("[[hooks]] tables"))


class YamlEvents:
    """`hooks:`, with a list of `command:`s for each event. Removing ours needs no library."""

    def with_ours(self, existing: bytes, template: bytes) -> bytes:
        settings, ours = _from_yaml(existing), _from_yaml(template)["hooks"]
        held = _events(settings)
        if {e: own for e in held if (own := list(filter(holds_ours, held[e])))} == ours:
            return existing
        rest = self.without_ours(existing)
        wanted = _from_yaml(rest).get("hooks") or {}
        text = rest.decode("utf-8-sig").replace("\r\n", "\n")
        for event, (entry,) in ours.items():
            if not isinstance(others := wanted.get(event) or [], list):
                raise Failure(f"its hooks.{event} is not a list")
            text = _with_command(text, event, entry["command"])
            wanted[event] = [entry, *others]
        text = text.replace("\n", "\r\n") if b"\r\n" in existing else text
        changed = text.encode("utf-8-sig" if existing.startswith(BOM_UTF8) else "utf-8")
        try:
            if _from_yaml(changed) == settings | {"hooks": wanted}:
                return changed
        except Failure:
            pass
        raise Failure(_INLINE.format("indented lists"))

    def without_ours(self, existing: bytes) -> bytes:
        import re

        block = rb"(?m)(?:^|(?<=\A\xef\xbb\xbf))hooks:.*\n(?:[ #].*\n?|\r?\n)*"
        return re.sub(block, lambda found: _without_our_entries(found[0]), existing, count=1)

    def is_blank(self, content: bytes) -> bool:
        return not content.strip()

    def settings(self, path: str) -> Json:
        try:
            return _from_yaml(lines.read_bytes(path))
        except Failure:
            return {}

    def places(self, path: str) -> list[tuple[str, int]]:
        held = _events(self.settings(path))
        return [(e, n) for e in held for n, entry in enumerate(held[e]) if holds_ours(entry)]


def _from_yaml(content: bytes) -> Json:
    import yaml

    try:
        settings = yaml.safe_load(content.decode()) or {}
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        problem = " ".join(str(error).split())
        raise Failure(f"it is not valid YAML ({problem}); correct it and run this again") from None
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks") or {}, dict):
        raise Failure("it is not a YAML mapping with a mapping for its hooks")
    return settings


def _events(settings: Json) -> Json:
    hooks = settings.get("hooks") or {}
    return {event: held for event, held in hooks.items() if isinstance(held, list)}


def _with_command(text: str, event: str, command: str) -> str:
    """As the event's first entry, indented as its neighbours are."""
    import json
    import re

    text += "" if text.endswith("\n") or not text else "\n"
    text = re.sub(r"(?m)^hooks: *(?:\{\}|null|~)", "hooks:", text)
    if not re.search(r"(?m)^hooks:", text):
        text += "hooks:\n"
    comments = r".*\n(?: *(?:#.*)?\n)*"
    entry = f"- command: {json.dumps(command)}\n"
    if listed := re.search(rf"(?m)^ +{event}:{comments}(?=( +)- )", text):
        return text[: listed.end()] + listed[1] + entry + text[listed.end() :]

    if empty := re.search(rf"(?m)^( +){event}:( *\[\])?(.*\n)", text):
        head = f"{empty[1]}{event}:{empty[3]}{empty[1] * 2}{entry}"
        return text[: empty.start()] + head + text[empty.end() :]

    def with_event(found: re.Match[str]) -> str:
        indent = found[1] or "  "
        return f"{found[0]}{indent}{event}:\n{indent * 2}{entry}"

    return re.sub(rf"(?m)^hooks:(?=(?:{comments}( +)\S)?).*\n", with_event, text, count=1)


def _without_our_entries(block: bytes) -> bytes:
    """The agent rewrites the file, and may then fold our command over several lines."""
    import re

    def without_entry(found: re.Match[bytes]) -> bytes:
        return b"" if holds_ours(found[0].decode(errors="replace")) else found[0]

    changed = re.sub(rb"(?m)^( *)- +command:.*\n?(?:\1 +[^\s#].*\n?)*", without_entry, block)
    if changed != block:  # A key that is left with nothing below it goes too.
        for key in (rb"on_session_(?:end|finalize)", b"hooks"):
            emptied = rb"(?m)^( *)%s:\r?\n(?!(?: *(?:#.*)?\r?\n)*\1[ -])" % key
            changed = re.sub(emptied, b"", changed)
    return changed
