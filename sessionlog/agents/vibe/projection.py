"""The conversation of Vibe 3.x: the chunks of its current generation, and the journal since."""

import os

from sessionlog.model import Json
from sessionlog.system import lines, records

_TRIES = 3  # Vibe deletes old generations as it runs.


def read(folder: str) -> list[Json]:
    """Its entries, between a record of its origin and one of its totals."""
    for _ in range(_TRIES - 1):
        try:
            return _read(folder)
        except FileNotFoundError:
            continue
    return _read(folder)


def _read(folder: str) -> list[Json]:
    if not (name := records.read(os.path.join(folder, "CURRENT")).get("generation")):
        return []
    generation = _within(folder, "generations", name)
    manifest = records.document(os.path.join(generation, "manifest.json"))
    snapshot = records.document(os.path.join(generation, "projection-state.json"))["snapshot"]
    entries = {entry["id"]: entry for entry in snapshot["history"]["entries"]}
    for chunk in manifest["projection_state"].get("chunks") or ():
        held = records.document(_within(folder, "chunks", f"{chunk}.json"))
        entries |= {entry["id"]: entry for entry in held}
    journal = _within(folder, "journal", manifest["recovery_journal_segment"]["path"])
    for line in lines.read_bytes(journal).splitlines():
        if b'"projection_delta"' in line:
            for change in records.parse(line).get("payload", {}).get("delta", ()):
                if entry := change.get("entry"):
                    entries[entry["id"]] = entry
                elif change["op"] == "remove_entry":
                    entries.pop(change["id"], None)
                snapshot = change.get("state", snapshot)
    runtime = records.read(os.path.join(generation, "runtime-state.json"))
    origin = {key: runtime.get(key) for key in ("import_provenance", "session_metadata")}
    totals = {"type": "totals", "usage": snapshot["session"]["tokenUsage"]}
    return [{"type": "origin", **origin}, *entries.values(), totals]


def _within(folder: str, part: str, name: str) -> str:
    """A name from a file never leads out of the session."""
    return os.path.join(folder, part, os.path.basename(name))
