"""Turning the bytes of a JSON record into a value, saving what can be saved of a broken one."""

import sys
from functools import cache

from sessionlog.system import lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from sessionlog.model import Json

# Below this many bytes, importing orjson takes longer than it saves.
_WORTH_ORJSON = 4_000_000
_SALVAGE_TRIES = 200


def decoder(size: int) -> Callable[[bytes], Any]:
    """The quickest way to decode about `size` bytes. What it rejects goes to `salvage`."""
    if size < _WORTH_ORJSON and "orjson" not in sys.modules:
        return _decode
    return quickest_decoder()


@cache
def quickest_decoder() -> Callable[[bytes], Any]:
    """Once this was called, `decoder` gives it for any size."""
    try:
        import orjson
    except ModuleNotFoundError:  # A new Python can be without a build of it.
        return _decode
    return orjson.loads


def _decode(raw: bytes) -> Any:
    import json

    if b"\\ud" in raw or b"\\uD" in raw:
        raise ValueError("may hold a lone surrogate")
    return json.loads(raw.decode())


def salvage(raw: bytes) -> list[Json]:
    """The whole records in a line with NULs, bad UTF-8, lone surrogates or a torn neighbour."""
    import json
    import re

    text = raw.replace(b"\0", b"").decode("utf-8-sig", errors="replace").strip()
    # Matching escaped backslashes and whole pairs too keeps the scan in step with the escapes.
    escapes = r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f].."
    text = re.sub(escapes, lambda found: found[1] or "\ufffd", text)
    decode = json.JSONDecoder(strict=False).raw_decode
    records, at, torn = [], 0, False
    for _ in range(max(2, min(_SALVAGE_TRIES, lines.MAX_LINE // (len(text) + 1)))):
        if (at := text.find("{", at)) < 0:
            break
        try:
            record, end = decode(text, at)
        except RecursionError:
            break
        except ValueError:
            torn, at = True, at + 1
            continue
        # Inside a torn record lie objects that are whole, yet no records.
        if not torn or end == len(text):
            records.append(record)
        at = end
    return records


def is_whole(raw: bytes) -> bool:
    """Whether a line that lacks its line feed lacks nothing else."""
    import json

    try:
        json.loads(raw)
    except ValueError, RecursionError:
        return False
    return True


def parse(raw: bytes) -> Json:
    """One object; an empty one when there is none."""
    try:
        value = decoder(len(raw))(raw)
    except ValueError, RecursionError:
        value = next(iter(salvage(raw)), None)
    return value if isinstance(value, dict) else {}


def read(path: str) -> Json:
    """A small JSON side file; empty when it is absent or broken."""
    return parse(raw) if (raw := lines.read_bytes(path)) else {}


def encode(value: object) -> bytes:
    import json

    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def indented(value: object) -> str:
    import json

    try:
        return json.dumps(value, indent=2, ensure_ascii=False)
    except RecursionError:
        return "(nested too deeply to show)"


def pretty(raw: bytes) -> str:
    """A record indented for reading; as it is, where it is not valid JSON."""
    import json

    try:
        text = json.dumps(json.loads(raw), indent=2, ensure_ascii=False)
    except ValueError, RecursionError:
        return raw.decode(errors="replace").rstrip("\n")
    return text.encode(errors="backslashreplace").decode()


def document(path: str) -> Any:
    """A file that is one JSON value. One that is half written raises, so it never looks empty."""
    with open(path, "rb") as file:
        raw = file.read()
    try:
        return decoder(len(raw))(raw)
    except ValueError:  # The standard library also takes a BOM and lone surrogates.
        import json

        return json.loads(raw.decode("utf-8-sig", errors="replace"))
