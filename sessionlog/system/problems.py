"""What went wrong without stopping a command, for whoever ran it to show."""

from sessionlog.system import errors, folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator


class Problems:
    """In order, each once."""

    def __init__(self) -> None:
        self._messages: dict[str, None] = {}
        self.count = 0  # Repeats too, so that a caller can tell whether its own work met any.

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._messages))

    def add(self, message: str, cause: BaseException | None = None) -> None:
        self._messages[f"{message}: {errors.describe(cause)}" if cause else message] = None
        self.count += 1

    def unreadable(self, agent: str, path: str, cause: str) -> None:
        self.add(f"cannot read {agent}'s {folders.tilde(path)}: {cause.removeprefix(f'{path}: ')}")

    def attempt[T](
        self, agent: str, path: str, work: Callable[..., T], *values: object
    ) -> T | None:
        """Read part of one agent's store. A failure is noted, and hides nothing else."""
        try:
            return work(*values)
        except FileNotFoundError:
            return None
        except Exception as error:  # noqa: BLE001
            self.unreadable(agent, path, errors.describe(error))
            return None

    def take(self) -> list[str]:
        """Those that have not been taken yet."""
        messages, self._messages = self._messages, {}
        return list(messages)
