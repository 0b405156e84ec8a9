"""The optional settings file."""

import os

from sessionlog.model import Failure
from sessionlog.system import folders, identity, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Settings:
    def __init__(self) -> None:
        self.archive = True
        self.trash_days: float | None = None
        self.leave_alone: list[str] = []
        self.ignore: list[str] = []
        self.roots: dict[str, list[str]] = {}
        self.meaning_model = ""
        self.replay_bypass = False
        self.launch: dict[str, list[str]] = {}

    def leaves_alone(self, folder: str) -> bool:
        return any(identity.lies_in(folder, top) for top in self.leave_alone)


def path() -> str:
    return folders.config("config.toml")


def load() -> Settings:
    settings = Settings()
    if not os.path.exists(path()):
        return settings
    import tomllib

    try:
        with open(path(), encoding="utf-8-sig") as file:
            table = tomllib.loads(file.read())
        for key, value in table.items():
            _set(settings, key, value)
    except (OSError, ValueError, RecursionError) as error:
        raise Failure(f"cannot use {path()}: {error}. Correct or remove that file.") from error
    return settings


def load_or_cautious() -> Settings:
    try:
        return load()
    except Failure:
        return cautious()


def cautious() -> Settings:
    """For when the file cannot be used: the defaults, unless it seems to turn copies off."""
    import re

    settings = Settings()
    settings.archive = not re.search(
        rb"(?im)^\W*archive\W*(false|no|off|0)", lines.read_bytes(path())
    )
    return settings


def _set(settings: Settings, key: str, value: object) -> None:
    if key == "archive":
        settings.archive = _switch(key, value)
    elif key == "replay_bypass":
        settings.replay_bypass = _switch(key, value)
    elif key == "trash_days":
        if isinstance(value, bool) or not isinstance(value, int | float) or not value >= 0:
            raise ValueError("trash_days must be a number of days")
        settings.trash_days = value
    elif key == "ignore":
        settings.ignore = _strings(key, value)
    elif key == "leave_alone":
        settings.leave_alone = _folders(key, value)
    elif key == "roots":
        settings.roots = _by_agent(key, value, _folders)
    elif key == "launch":
        settings.launch = _by_agent(key, value, _command)
    elif key == "meaning_model":
        if not (isinstance(value, str) and value.startswith(("/", "~"))):
            raise ValueError("meaning_model must be a folder that starts with / or ~")
        settings.meaning_model = os.path.expanduser(value)
    else:
        raise ValueError(f"{key!r} is not one of {', '.join(sorted(vars(settings)))}")


def _switch(key: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"{key} must be true or false")
    return value


def _by_agent(
    key: str, value: object, read: Callable[[str, object], list[str]]
) -> dict[str, list[str]]:
    if not isinstance(value, dict):
        raise ValueError(f"{key} must be a table of agents")
    return {agent: read(f"{key}.{agent}", value[agent]) for agent in value}


def _command(key: str, value: object) -> list[str]:
    """Written as an alias is. No shell runs it, so `env` takes any variables before it."""
    import shlex

    try:
        words = _strings(key, shlex.split(value) if isinstance(value, str) else value)
    except ValueError:
        words = []
    if not words:
        raise ValueError(f'{key} must be a command, such as "my-wrapper --quiet"')
    words = [word.replace("=~/", f"={folders.home('')}") for word in words]
    return ["env", *words] if "=" in words[0] else words


def _strings(key: str, value: object) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(item, str) and item for item in value):
        raise ValueError(f"{key} must be a list of strings")
    return [os.path.expanduser(item) for item in value]


def _folders(key: str, value: object) -> list[str]:
    paths = _strings(key, value)
    if not all(map(os.path.isabs, paths)):
        raise ValueError(f"the folders in {key} must start with / or ~")
    return [os.path.normpath(item) for item in paths]
