"""Our entry in an agent's list of MCP servers, as a piece."""

import json
import re
import tomllib
from dataclasses import dataclass, field

from sessionlog.agents import hook_files
from sessionlog.model import Failure, Json
from sessionlog.setup.pieces import Piece

NAME = "sessionlog"


@dataclass
class ServerEntry(Piece):
    """What the user has added to it, such as which tools need no approval, stays."""

    key: str = ""
    entry: Json = field(default_factory=dict)
    kind = "Server"
    wholly_ours = False

    def added_to(self, existing: bytes) -> bytes:
        settings = self._parsed(existing)
        held = settings.setdefault(self.key, {}).get(NAME, {})
        if held and not _is_ours(held):
            raise Failure(f"it has another server called {NAME}")
        if held.get("command") == self.entry["command"]:
            return existing
        settings[self.key][NAME] = held | self.entry
        return self._written(settings, existing)

    def removed_from(self, existing: bytes) -> bytes:
        if NAME.encode() not in existing:
            return existing
        settings = self._parsed(existing)
        if not _is_ours(settings.get(self.key, {}).get(NAME, {})):
            return existing
        del settings[self.key][NAME]
        if not settings[self.key]:
            del settings[self.key]
        return self._written(settings, existing)

    def is_blank(self, content: bytes) -> bool:
        return re.sub(rb"\s", b"", content) in (b"", b"{}")

    def by_hand(self) -> str:
        if self.path.endswith(".toml"):
            return self._table(self.entry)
        return json.dumps({self.key: {NAME: self.entry}}, indent=2)

    def _parsed(self, content: bytes) -> Json:
        if self.path.endswith(".toml"):
            settings = _from_toml(content)
        else:
            settings = hook_files.parsed(content, comments=True)
        servers = settings.get(self.key, {})
        if not (isinstance(servers, dict) and isinstance(servers.get(NAME, {}), dict)):
            raise Failure(f"its {self.key} is not a table of servers")
        return settings

    def _written(self, settings: Json, like: bytes) -> bytes:
        return (
            self._as_toml(settings, like)
            if self.path.endswith(".toml")
            else hook_files.written(settings, like)
        )

    def _table(self, entry: Json) -> str:
        own = [f"{key} = {json.dumps(entry[key], ensure_ascii=False)}\n" for key in self.entry]
        return f"[{self.key}.{NAME}]\n{''.join(own)}"

    def _as_toml(self, settings: Json, like: bytes) -> bytes:
        """By lines, since uninstalling has no library. The result is read back to be sure."""
        ours = rf"(?m)(?:^\r?\n)?^\[{self.key}\.{NAME}(?:\..*)?\].*\n(?:^[^\[#\r\n].*\n?)*"
        text = re.sub(ours, "", like.decode())
        if entry := settings.get(self.key, {}).get(NAME):
            newline = "\r\n" if "\r\n" in text else "\n"
            gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
            text += (gap + self._table(entry)).replace("\n", newline)
        found = _from_toml(text.encode())
        if {self.key: {}} | found != {self.key: {}} | settings:
            raise Failure(f"its {self.key}.{NAME} is written in a way that only you can change")
        return text.encode()


def _is_ours(entry: Json) -> bool:
    return "/sessionlog/bin/sessionlog" in str(entry.get("command"))


def _from_toml(content: bytes) -> Json:
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise Failure(f"it is not valid TOML ({error}); correct it and run this again") from None
