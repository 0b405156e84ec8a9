"""The options that an agent forgets on resume, and picking them out of a command line.

Only a listed option with a value of the expected shape is ever picked, since a command line also
holds prompts and keys.
"""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

# What an option takes.
NOTHING, WORD, FOLDER, TOOLS = range(4)
_LONGEST = 2000  # Characters of a value.


class Flag:
    """`many` takes each word up to the next option. `key` stands before `=` in the value.

    Flags with the same `setting` override each other. `bypass` says that the flag lets the agent
    act without asking or lifts its sandbox: always, or with these values.
    """

    def __init__(
        self,
        *names: str,
        takes: int = NOTHING,
        many: bool = False,
        key: str = "",
        setting: str = "",
        bypass: bool | Collection[str] = False,
    ) -> None:
        self.names = names
        self.takes = takes
        self.many = many
        self.key = key and f"{key}="
        self.setting = setting or key or names[0]
        self.bypass = bypass


class Given:
    """A flag as a command line has it."""

    def __init__(self, flag: Flag, name: str, values: list[str]) -> None:
        self.flag = flag
        self.name = name
        self.values = values

    @property
    def words(self) -> list[str]:
        return [self.name, *self.values]

    @property
    def is_bypass(self) -> bool:
        if isinstance(bypass := self.flag.bypass, bool):
            return bypass
        return any(v.removeprefix(self.flag.key).strip("\"'") in bypass for v in self.values)


def given_in(flags: Sequence[Flag], words: Sequence[str]) -> Iterator[Given]:
    words = words[: words.index("--")] if "--" in words else words
    for at, word in enumerate(words):
        if not word.startswith("-"):
            continue
        for flag in flags:
            given = _as(flag, word, words[at + 1 :])
            if given and flag.key:  # A key and its value can stand apart.
                given.values = [value.replace(" ", "") for value in given.values]
            if given and all(value.startswith(flag.key) for value in given.values):
                yield given


def _as(flag: Flag, word: str, following: Sequence[str]) -> Given | None:
    name, is_joined, value = word.partition("=")
    if flag.takes == NOTHING:
        said = value if is_joined else next(iter(following), "")
        return Given(flag, name, []) if name in flag.names and said != "false" else None
    if is_joined and name in flag.names:
        return Given(flag, name, [value])
    if word in flag.names:
        end = next((n for n, each in enumerate(following) if each.startswith("-")), len(following))
        values = list(following[:end] if flag.many else following[:end][:1])
        return Given(flag, word, values) if values else None
    if word[:2] in flag.names:  # As in `-sread-only`.
        return Given(flag, word[:2], [word[2:]])
    return None


def picked(flags: Sequence[Flag], words: Sequence[str], folder: str) -> list[str]:
    """The listed flags among the words of a command that is run in `folder`."""
    found = []
    for given in given_in(flags, words):
        fit = [kept for value in given.values for kept in _fit(given.flag, value, folder)]
        if given.flag.takes == NOTHING:
            found.append(given.name)
        elif given.flag.many and fit:
            found += [given.name, *fit]
        else:
            found += [word for value in fit for word in (given.name, value)]
    return found


def _fit(flag: Flag, value: str, folder: str) -> list[str]:
    """What of a value is surely no prompt: an option that takes `many` can swallow one."""
    if len(value) > _LONGEST or not value.isprintable():
        return []
    if flag.takes == FOLDER:
        for names in ([value], value.split(",")):
            paths = [os.path.normpath(os.path.join(folder, os.path.expanduser(n))) for n in names]
            if existing := list(filter(os.path.isdir, paths)):
                return existing
        return []
    if flag.takes == TOOLS:
        return [value] if _names_tools(value.strip(", ")) else []
    return [value] if value and " " not in value else []


def _names_tools(value: str) -> bool:
    """As `Edit,Write` and `Bash(git push:*) Edit` do. Words with spaces between have capitals."""
    import re

    outside = re.sub(r"\((?:[^()]|\([^()]*\))*\)", "", value)
    name = r"(?:[A-Z]\w*|\w+_[\w*-]*)" if " " in outside.replace(", ", ",") else r"[\w*.:/-]*"
    return bool(re.fullmatch(rf"{name}(?:(?:, ?| ){name})*", outside))


def without(flags: Sequence[Flag], words: Sequence[str], overriding: Sequence[str]) -> list[str]:
    """Those of the picked `words` whose setting the `overriding` ones leave open."""
    decided = {given.flag.setting for given in given_in(flags, overriding)}
    kept = (given for given in given_in(flags, words) if given.flag.setting not in decided)
    return [word for given in kept for word in given.words]


def merged(flags: Sequence[Flag], earlier: Sequence[str], later: Sequence[str]) -> list[str]:
    """No run makes us forget a restriction just by leaving it out."""
    return [*without(flags, earlier, later), *later]


def shared(flags: Sequence[Flag], commands: Sequence[Sequence[str]]) -> list[str]:
    """Those of the first command's picked words that all the others have too, however spelt."""
    first, *others = (list(given_in(flags, words)) for words in commands)
    meant = [[(given.flag, given.values) for given in other] for other in others]
    kept = (given for given in first if all((given.flag, given.values) in each for each in meant))
    return [word for given in kept for word in given.words]
