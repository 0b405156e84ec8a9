"""Changing a TOML file by whole tables, so that all else in it stays as it is written.

Uninstalling has no library, so this works on lines. A caller reads the result back to be sure.
"""

import re
import tomllib
from collections.abc import Callable

from sessionlog.model import Failure, Json

# A header and its keys. The comments after the last of those are the next table's.
_TABLE = r"(?m)(?:^\r?\n)?^[ \t]*(\[.*)\n(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\[#\s].*\n?)*"


def parsed(content: bytes) -> Json:
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise Failure(f"it is not valid TOML ({error}); correct it and run this again") from None


def without_tables(content: bytes, is_unwanted: Callable[[str], object]) -> bytes:
    """`is_unwanted` is given each table's text, from its header on."""

    def kept(table: re.Match[str]) -> str:
        return "" if is_unwanted(table[0].lstrip()) else table[0]

    return re.sub(_TABLE, kept, content.decode()).encode()


def with_tables(content: bytes, tables: str) -> bytes:
    newline = "\r\n" if b"\r\n" in content else "\n"
    gap = "" if not content else "\n" if content.endswith(b"\n") else "\n\n"
    return content + (gap + tables).replace("\n", newline).encode()
