"""Our entry in an agent's list of MCP servers, as a piece."""

import json
import re
from dataclasses import dataclass, field

from sessionlog.agents import hook_files
from sessionlog.model import Failure, Json
from sessionlog.setup import backups
from sessionlog.setup.pieces import Piece
from sessionlog.system import jsonc, toml_edits

NAME = "sessionlog"


@dataclass
class ServerEntry(Piece):
    """What the user has added to it, such as which tools need no approval, stays."""

    key: str = ""
    entry: Json = field(default_factory=dict)
    kind = "Server"
    wholly_ours = False

    @property
    def _is_toml(self) -> bool:
        return self.path.endswith(".toml")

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
        content = self._written(settings, existing)
        if self._is_toml or self._table_was_there():
            return content
        return hook_files.without_empty(content, settings, settings, self.key)

    def _table_was_there(self) -> bool:
        """Before we added to it, as the latest backup without our entry shows."""
        for backup in backups.of(self.path):
            servers = jsonc.read(backup).get(self.key)
            if not isinstance(servers, dict):
                return False
            if NAME not in servers:
                return True
        return False

    def is_blank(self, content: bytes) -> bool:
        return re.sub(rb"\s", b"", content) in (b"", b"{}")

    def by_hand(self) -> str:
        if self._is_toml:
            return self._table(self.entry)
        return json.dumps({self.key: {NAME: self.entry}}, indent=2)

    def _parsed(self, content: bytes) -> Json:
        if self._is_toml:
            settings = toml_edits.parsed(content)
        else:
            settings = hook_files.parsed(content, comments=True)
        servers = settings.get(self.key, {})
        if not (isinstance(servers, dict) and isinstance(servers.get(NAME, {}), dict)):
            raise Failure(f"its {self.key} is not a table of servers")
        return settings

    def _written(self, settings: Json, like: bytes) -> bytes:
        if self._is_toml:
            return self._as_toml(settings, like)
        return hook_files.written(settings, like)

    def _table(self, entry: Json) -> str:
        own = [f"{key} = {json.dumps(entry[key], ensure_ascii=False)}\n" for key in self.entry]
        return f"[{self.key}.{NAME}]\n{''.join(own)}"

    def _as_toml(self, settings: Json, like: bytes) -> bytes:
        ours = re.compile(rf"\[{self.key}\.{NAME}[.\]]")
        content = toml_edits.without_tables(like, ours.match)
        if entry := settings.get(self.key, {}).get(NAME):
            content = toml_edits.with_tables(content, self._table(entry))
        found = toml_edits.parsed(content)
        if {self.key: {}} | found != {self.key: {}} | settings:
            raise Failure(f"its {self.key}.{NAME} is written in a way that only you can change")
        return content


def _is_ours(entry: Json) -> bool:
    return "/sessionlog/bin/sessionlog" in str(entry.get("command"))
