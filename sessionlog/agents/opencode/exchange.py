"""opencode's own export and import: one JSON document a session, with `info` and `messages`."""

from sessionlog.agents.abilities import Exchange
from sessionlog.model import Failure
from sessionlog.system import records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from sessionlog.agents.abilities import Run


class OpencodeExchange(Exchange):
    def __init__(self, program: str, adds_in_1x: bool) -> None:
        self._program = program
        self._adds_in_1x = adds_in_1x  # Its import adds what a session that it has lacks.

    def export(self, generation: int, id: str, run: Run) -> bytes:
        if generation == 2:
            return run(["opencode", "session", "export", "--standalone", id])
        return run([self._program, "export", id])

    def checked(self, exported: bytes, id: str, parents: Collection[str]) -> bytes:
        """1.x files each message and part under the session that it names."""
        document = records.parse(exported)
        try:
            info = document["info"]
            named = {info["id"]}
            for message in document["messages"]:
                pieces = [message.get("info", message), *message.get("parts", ())]
                named |= {piece.get("sessionID", id) for piece in pieces}
            is_sound = named == {id} and info.get("parentID", "") in parents
            for key in info.keys() & ("permission", "permissions"):  # A pack grants nothing.
                rules = info[key]
                info[key] = [r for r in rules if "allow" not in (r.get("action"), r.get("effect"))]
        except AttributeError, LookupError, TypeError:
            is_sound = False
        if not is_sound:
            raise Failure(f"what should be {self._program}'s export of {id} is something else")
        return records.encode(document)

    def messages(self, exported: bytes) -> list[str]:
        held = records.parse(exported).get("messages", ())
        return [str(message.get("info", message).get("id")) for message in held]

    def take_in(
        self, generation: int, id: str, files: Sequence[str], earlier: Sequence[str], run: Run
    ) -> None:
        """Where an import would pass over a session that is there, that is deleted first."""
        program = self._program
        importing = [program, "session", "import"] if generation == 2 else [program, "import"]
        replaces = bool(earlier) and (generation == 2 or not self._adds_in_1x)
        try:
            if replaces:
                run([program, "session", "delete", id])
            for path in files:
                run([*importing, path])
        except Failure:
            if replaces:
                for path in earlier:
                    run([*importing, path])
            raise
