"""The code for each shell, and the start-up files that get it."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from shutil import which

from sessionlog.agents import AGENTS
from sessionlog.setup.pieces import BEGIN, END
from sessionlog.system import folders, platforms

_SCRIPTS = {
    "bash": ("posix.sh", "bash.sh"),
    "zsh": ("posix.sh", "zsh.sh"),
    "fish": ("fish.fish",),
    "powershell": ("powershell.ps1",),
}
_PATIENCE_SECONDS = 15
NAMES = tuple(_SCRIPTS)
_IF_SAME = {
    "fish": "if sessionlog_same {}; {}; end",
    "powershell": "if (sessionlog_same {}) {{ {} }}",
}


def commands_folder() -> str:
    return folders.home(".local", "bin")


def filled(template: str, **values: str) -> str:
    """A file of `hooks/` with each `@NAME@` replaced."""
    with open(folders.shipped(template), encoding="utf-8") as file:
        text = re.sub(r"(?m)^ *# shellcheck .*\n", "", file.read())
    return re.sub("@([A-Z]+)@", lambda name: values[name[1].lower()], text)


def quoted(path: str, shell: str = "sh") -> str:
    """From `$HOME` where it lies there, so that shared dotfiles work on each machine."""
    short = folders.tilde(path)
    rest = short.removeprefix("~")
    if shell == "powershell":
        literal = "'" + re.sub("['‘’]", r"\g<0>\g<0>", rest) + "'"
        return f"($HOME + {literal})" if short != path else literal
    literal = shlex.quote(rest.replace("\\", "\\\\") if shell == "fish" else rest)
    return f'"$HOME"{literal}' if short != path else literal


def code(shell: str) -> str:
    # Only bash and zsh build their wrappers from a string, which needs the path quoted twice.
    wrap = f" {shlex.quote(quoted(folders.data('bin', 'wrap')))}" if shell not in _IF_SAME else ""
    calls = []
    for agent in AGENTS.values():
        if not agent.wrapped or (agent.signature and not agent.is_on_path()):
            continue
        calls.append(f"sessionlog_wrap {agent.name} {agent.program}{wrap}")
        for alias in agent.aliases:
            condition = _IF_SAME.get(shell, "if sessionlog_same {}; then {}; fi")
            wrapping = f"sessionlog_wrap {agent.name} {alias}{wrap}"
            calls.append(condition.format(f"{alias} {agent.program}", wrapping))
    places = {
        "bin": commands_folder(),
        "own": folders.data("bin"),
        "cache": folders.cache(),
        "completions": folders.data("completions"),
    }
    values = {name: quoted(path, shell) for name, path in places.items()}
    scripts = (filled(f"shell/{s}", wrappers="\n".join(calls), **values) for s in _SCRIPTS[shell])
    return f"{BEGIN}\n{''.join(scripts)}{END}\n"


def startup_files() -> Iterator[tuple[str, str]]:
    """Each shell that is here, with its file."""
    config = os.environ.get("XDG_CONFIG_HOME") or folders.home(".config")
    files = [
        ("bash", folders.home(".bashrc")),
        ("zsh", os.path.join(_zsh_folder(), ".zshrc")),
        ("fish", os.path.join(config, "fish", "config.fish")),
    ]
    if platforms.STARTS_LOGIN_SHELLS:  # bash reads the first of these that there is.
        profiles = [folders.home(name) for name in (".bash_profile", ".bash_login", ".profile")]
        files.append(("bash", next(filter(os.path.exists, profiles), profiles[0])))
    return ((shell, path) for shell, path in files if os.path.exists(path) or which(shell))


def _zsh_folder() -> str:
    """`.zshenv` can set ZDOTDIR without exporting it, so only zsh knows."""
    told = _ask(["zsh", "-c"], "ZDOTDIR") if which("zsh") else None
    return told or os.environ.get("ZDOTDIR") or folders.home()


def files_with_aliases() -> list[str]:
    usual = [folders.home(name) for name in (".bash_aliases", ".aliases", ".zshenv", ".profile")]
    files = [*(path for _, path in startup_files()), *usual]
    return [path for path in files if os.path.isfile(path) and os.access(path, os.R_OK)]


def loads_block(shell: str) -> bool | None:
    """Started as a terminal starts it. None where it gave no answer."""
    login = ["-l"] if platforms.STARTS_LOGIN_SHELLS else []
    answer = _ask([shell, *login, "-i", "-c"], "sessionlog_block")
    return None if answer is None else answer == "loaded"


def _ask(shell: list[str], variable: str) -> str | None:
    """Start-up files can print anything, and must not take our terminal."""
    try:
        done = subprocess.run(
            [*shell, f'printf "\\nsessionlog=%s\\n" "${variable}"'],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            start_new_session=True,
            timeout=_PATIENCE_SECONDS,
        )
    except OSError, subprocess.TimeoutExpired:
        return None
    answers = re.findall(r"(?m)^sessionlog=(.*)$", os.fsdecode(done.stdout))
    return answers[-1] if answers else None
