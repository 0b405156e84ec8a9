"""Everything that an installation on this machine consists of."""

import json
import os
import re
import shlex
import sys
from collections.abc import Collection, Iterable, Iterator

from sessionlog.agents import AGENTS
from sessionlog.agents.abilities import Hooks
from sessionlog.agents.base import Agent
from sessionlog.sessions.library import Library
from sessionlog.setup import environment, shells
from sessionlog.setup.pieces import BEGIN, END, PIP_SIGNATURE, Block, HookEntries, Piece
from sessionlog.setup.server_entry import ServerEntry
from sessionlog.system import folders, git, lines, platforms

COMMANDS = ("resume", "ccs", "sessionlog")
_PROGRAM = 0o700
_ICON = os.path.join(os.path.dirname(os.path.dirname(__file__)), "web", "static", "icon.svg")


def kit() -> str:
    return folders.data("repair", "sessionlog")


def own_launcher() -> str:
    """No other program's command can displace this one."""
    return folders.data("bin", "sessionlog")


def _hook_launcher() -> str:
    """In the same place on every system, so that settings can be shared between machines."""
    return folders.home(".local", "share", "sessionlog", "bin", "sessionlog")


def hook_command(agent: Agent) -> str:
    """Silent and successful even once we are gone. Changing it makes Codex ask for trust again."""
    return f"{shells.quoted(_hook_launcher())} hook {agent.name} >/dev/null 2>&1 || true"


def _our_folders() -> str:
    return " ".join(map(shells.quoted, (folders.data(), folders.cache(), folders.config())))


def _launcher(name: str, *arguments: str) -> bytes:
    """Our folders follow `HOME`. The program stays where it is, whatever a caller sets."""
    python, *flags, start, libraries = folders.own_command(name)[:-4]
    program = shlex.join(
        [python, *flags, "-X", f"built_for={environment.VERSION}", start, libraries]
    )
    words = shlex.join([name, *arguments])
    script = shells.filled(
        "launcher.sh",
        name=name,
        python=shlex.quote(python),
        start=shlex.quote(start),
        command=f"{program} {_our_folders()} {words}",
        repair=f"{shells.quoted(folders.repair_script())} {words}",
    )
    return os.fsencode(script)


def _repair_script() -> bytes:
    script = shells.filled(
        "repair.sh",
        broken=shells.quoted(folders.broken_marker()),
        kit=shells.quoted(kit()),
        version=environment.VERSION,
        folders=_our_folders(),
        libraries=shlex.quote(folders.libraries()),
    )
    return os.fsencode(script)


def is_our_command(path: str) -> bool:
    return b"sessionlog" in next(lines.chunks(path), b"")[:2000]


def commands() -> Iterator[Piece]:
    yield Piece(folders.repair_script(), "", _repair_script(), _PROGRAM)
    for path in dict.fromkeys([own_launcher(), _hook_launcher()]):
        yield Piece(path, "", _launcher("sessionlog"), _PROGRAM)
    yield Piece(folders.data("bin", "wrap"), "", shells.filled("wrap.sh").encode(), _PROGRAM)
    for name in COMMANDS:
        path = os.path.join(shells.commands_folder(), name)
        if not _is_managed(path):
            yield Piece(path, "command", _launcher(name), _PROGRAM, guarded=True)


def _is_managed(command: str) -> bool:
    """pip, pipx and uv put commands of their own there, and remove them too.

    One that starts another environment than this is out of date or broken, and is replaced.
    """
    script = lines.read_bytes(command)[:2000]
    return PIP_SIGNATURE in script and os.fsencode(os.path.dirname(sys.executable)) in script


def launchers() -> list[Piece]:
    """Each piece that names our Python."""
    return [*commands(), *(piece for piece in desktop() if piece.mode)]


def shell_blocks() -> Iterator[Piece]:
    for shell, path in shells.startup_files():
        code = os.fsencode(shells.code(shell))
        if os.path.basename(path) == ".profile":  # Shells that are not bash read that too.
            yield Piece(own := folders.data("bin", "block.bash"), "", code)
            code = os.fsencode(
                f'{BEGIN}\n[ -z "${{BASH_VERSION-}}" ] || . {shells.quoted(own)}\n{END}\n'
            )
        yield Block(path, f"{shell} block", code)


def git_ignore() -> Piece:
    """A repository's own list comes too late for a folder that becomes one after its first turn."""
    content = f"{BEGIN}\n{folders.LOG_NAME}\n{END}\n".encode()
    return Block(git.global_ignore_file(), "session.txt line for git to ignore", content)


def completions(scripts: dict[str, str]) -> Iterator[Piece]:
    for name, script in scripts.items():
        file = "_" + name.removesuffix(".zsh") if name.endswith(".zsh") else name
        yield Piece(folders.data("completions", file), "", script.encode())


def is_present(library: Library, agent: Agent) -> bool:
    if agent.signature:  # Its namesake can have a folder of that name too.
        return agent.is_on_path() or any(map(os.path.isdir, library.stores.roots(agent)))
    homes = map(agent.home.of, library.stores.roots(agent))
    return agent.is_on_path() or any(home and os.path.isdir(home) for home in homes)


def _homes_in_use(library: Library, agent: Agent) -> list[str | None]:
    homes = [agent.home.of(root) for root in library.stores.roots(agent)]
    existing = [home for home in homes if home and os.path.isdir(home)]
    return [*existing, agent.home.of(agent.home.current_root())]


def hooks(library: Library, agent: Agent) -> Iterator[Piece]:
    if not agent.hooks:
        return
    templates = folders.names(folders.shipped("agents"))
    (template,) = (
        name for name in templates if name.startswith(f"{agent.hooks.like or agent.name}.")
    )
    is_script = template.endswith(".sh")  # In any other, the command stands within a string.
    command = hook_command(agent) if is_script else json.dumps(hook_command(agent))[1:-1]
    content = shells.filled(f"agents/{template}", command=command).encode()
    paths = map(agent.hooks.path, _homes_in_use(library, agent))
    for path in dict.fromkeys(filter(None, paths)):
        if agent.hooks.shared:
            yield HookEntries(path, f"{agent.name} hook", content, format=agent.hooks.shared)
        else:
            yield Piece(
                path, f"{agent.name} hook", content, _PROGRAM if is_script else None, guarded=True
            )


def servers(library: Library, agents: Iterable[Agent]) -> Iterator[Piece]:
    for agent in agents:
        if listed := agent.servers:
            entry = listed.entry([_hook_launcher(), "mcp"])
            homes = filter(None, _homes_in_use(library, agent))
            for path in dict.fromkeys(map(listed.path, homes)):
                yield ServerEntry(path, f"{agent.name} MCP server", key=listed.key, entry=entry)


def present(library: Library) -> list[Agent]:
    return [agent for agent in AGENTS.values() if is_present(library, agent)]


def skills(library: Library) -> Iterator[Piece]:
    content = lines.read_bytes(folders.shipped("skill", "SKILL.md"))
    for agent in AGENTS.values():
        if not agent.skills:
            continue
        for home in dict.fromkeys(filter(None, _homes_in_use(library, agent))):
            path = os.path.join(home, agent.skills, "find-session", "SKILL.md")
            yield Piece(path, "skill", content, guarded=True)


def desktop() -> Iterator[Piece]:
    if platforms.HAS_APP_BUNDLES:
        yield from mac_app()
        return
    icon = folders.data("icon.svg")
    yield Piece(icon, "", lines.read_bytes(_ICON))
    # The entry's own string escapes are undone before its quoting is.
    program = (
        re.sub(r'["`$\\]', r"\\\g<0>", own_launcher()).replace("\\", "\\\\").replace("%", "%%")
    )
    entry = shells.filled("desktop/sessionlog.desktop", command=f'"{program}"', icon=icon)
    share = os.environ.get("XDG_DATA_HOME") or folders.home(".local", "share")
    path = os.path.join(share, "applications", "sessionlog.desktop")
    yield Piece(path, "desktop launcher", os.fsencode(entry), guarded=True)


def mac_app() -> Iterator[Piece]:
    contents = folders.home("Applications", "Sessionlog.app", "Contents")
    plist = lines.read_bytes(folders.shipped("desktop", "Info.plist"))
    icon = lines.read_bytes(folders.shipped("desktop", "icon.icns"))
    yield Piece(os.path.join(contents, "Info.plist"), "app", plist)
    yield Piece(os.path.join(contents, "Resources", "icon.icns"), "", icon)
    yield Piece(
        os.path.join(contents, "MacOS", "Sessionlog"), "", _launcher("sessionlog", "app"), _PROGRAM
    )


def agents_to_hook(
    library: Library, installed: Collection[str], insist: bool
) -> Iterator[tuple[Agent, Hooks, str]]:
    """Each that is here and has hooks, with the reason for leaving its hook out, if any."""
    for agent in AGENTS.values():
        # Claude Code has no wrapper to fall back on, so its hook is there before it is.
        if agent.hooks and (not agent.wrapped or is_present(library, agent)):
            has_it = any(piece.path in installed for piece in hooks(library, agent))
            yield agent, agent.hooks, "" if insist or has_it else agent.hooks.objection()
