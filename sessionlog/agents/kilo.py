"""Kilo CLI: the tables, the plugins and the commands of opencode 1.x, under its own name."""

from sessionlog.agents import opencode
from sessionlog.agents.abilities import by_path
from sessionlog.agents.base import Agent
from sessionlog.agents.opencode.exchange import OpencodeExchange

KILO = Agent(
    name="kilo",
    program="kilo",
    aliases=["kilocode"],
    resume_option="--session ",
    home=opencode.OpencodeHome("XDG_DATA_HOME", ".local/share", "kilo"),
    layout=opencode.OpencodeLayout("kilo"),
    parser=opencode.load_parser,
    hooks=opencode.PluginHooks("kilo/plugins/sessionlog.js", like="opencode"),
    fork=opencode.fork_of,
    detour=opencode.OpencodeDetour(),
    exchange=OpencodeExchange("kilo"),
    flags=opencode.OPENCODE.flags,
    briefing=by_path("--prompt"),
    servers=opencode.OpencodeServers("kilo/kilo.json", key="mcp"),
)
