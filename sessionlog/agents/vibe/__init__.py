"""Mistral Vibe: `logs/session/unified/<id>/` in 3.x, and `session_*/messages.jsonl` before."""

import os

from sessionlog.agents import hook_texts
from sessionlog.agents.abilities import Hooks, by_path
from sessionlog.agents.base import Agent
from sessionlog.agents.home import Home
from sessionlog.agents.layout import CompanionLayout, change_time, numbered
from sessionlog.model import Source
from sessionlog.system import folders, lines, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sessionlog.agents.parser import Parser


_META, _LOG, _UNIFIED = "meta.json", "messages.jsonl", "unified"


class VibeHome(Home):
    def of(self, root: str) -> str | None:
        end = os.sep + self.sessions
        return root.removesuffix(end) if root.endswith(end) else None

    def roots(self) -> list[str]:
        roots = super().roots()
        config = lines.read_bytes(os.path.join(self.of(roots[-1]) or "", "config.toml"))
        if b"save_dir" not in config:
            return roots
        import tomllib

        try:
            named = tomllib.loads(config.decode())["session_logging"]["save_dir"]
            return [*roots, os.path.abspath(os.path.expanduser(named))] if named else roots
        except LookupError, TypeError, ValueError:
            return roots


class VibeLayout(CompanionLayout):
    """A session's folder is a shelf."""

    def shelves(self, root: str) -> list[str]:
        unified = os.path.join(root, _UNIFIED)
        old = [os.path.join(root, name) for name in os.listdir(root) if name != _UNIFIED]
        return [*old, *(os.path.join(unified, name) for name in folders.names(unified))]

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        above, id = os.path.split(shelf)
        path = os.path.join(shelf, name)
        if os.path.basename(above) == _UNIFIED:
            return Source(self.agent, root, path, id, None) if name == _META else None
        return Source(self.agent, root, path) if name == _LOG else None

    def source_at(self, root: str, transcript: str) -> Source | None:
        """The hook names the session's folder."""
        return next(iter(self.sources(root, transcript)), None)

    def root_of(self, transcript: str) -> str:
        return os.path.dirname(transcript).removesuffix(os.sep + _UNIFIED)

    def companion_of(self, source: Source) -> str:
        return os.path.join(os.path.dirname(source.path), _META)

    def stamp(self, source: Source) -> None:
        super().stamp(source)
        times = [change_time(path) for path in _changing(source)]
        source.stamp = hash((source.stamp, *times))
        source.mtime = max([source.mtime, *(moment / 1e9 for moment in times)])

    def watched(self, root: str, shelf: str, sources: Sequence[Source]) -> list[str]:
        changing = [path for source in sources for path in _changing(source)]
        return [*super().watched(root, shelf, sources), *changing]

    def records(self, source: Source, start: int) -> Iterator[tuple[int, int, bytes]]:
        if source.path.endswith(_LOG):
            return super().records(source, start)
        from sessionlog.agents.vibe import projection

        return numbered(map(records.encode, projection.read(os.path.dirname(source.path))), start)

    def is_pointer(self, path: str) -> bool:
        return os.path.basename(path) == "CURRENT"


def _changing(source: Source) -> list[str]:
    """The files by which a session of 3.x shows a new turn."""
    if source.path.endswith(_LOG):
        return []
    own = os.path.dirname(source.path)
    journals = sorted(folders.names(os.path.join(own, "journal")))
    return [os.path.join(own, "CURRENT"), *(os.path.join(own, "journal", n) for n in journals)]


class VibeHooks(Hooks):
    tells_end = False


def _parser() -> type[Parser]:
    from sessionlog.agents.vibe.parser import VibeParser

    return VibeParser


VIBE = Agent(
    name="vibe",
    program="vibe",
    layout=VibeLayout("vibe"),
    parser=_parser,
    resume_option="--resume ",
    home=VibeHome("VIBE_HOME", ".vibe", "logs/session"),
    hooks=VibeHooks("hooks.toml", hook_texts.TomlTables(), process="vibe|vibe-rs"),
    move=lambda session, _, fork: None if fork else ["vibe", "--resume", session.id],
    briefing=by_path(),
)
