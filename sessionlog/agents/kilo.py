"""Kilo CLI: the tables, the plugins and the commands of opencode 1.x, under its own name."""

import os

from sessionlog.agents import opencode
from sessionlog.agents.abilities import by_path
from sessionlog.agents.base import Agent
from sessionlog.agents.opencode.exchange import OpencodeExchange
from sessionlog.agents.opencode.layout import OpencodeLayout


class KiloHooks(opencode.PluginHooks):
    def objection(self) -> str:
        """It fetches its plugin library on any start, and waits for that only with a plugin."""
        library = os.path.join(self.path(None) or "", "..", "..", "node_modules")
        if os.path.isdir(os.path.normpath(library)):
            return ""
        return "until kilo has run online once, any plugin stalls an offline start"


KILO = Agent(
    name="kilo",
    program="kilo",
    aliases=["kilocode"],
    resume_option="--session ",
    home=opencode.OpencodeHome("XDG_DATA_HOME", ".local/share", "kilo"),
    layout=OpencodeLayout("kilo"),
    parser=opencode.load_parser,
    hooks=KiloHooks("kilo/plugins/sessionlog.js", like="opencode"),
    makes_up_names=True,
    fork=opencode.fork_of,
    move=lambda session, *_: opencode.fork_of(session),  # Its import passes over a known id.
    exchange=OpencodeExchange("kilo", adds_in_1x=False),
    flags=opencode.OPENCODE.flags,
    briefing=by_path("--prompt"),
    servers=opencode.OpencodeServers("kilo/kilo.json", key="mcp"),
)
