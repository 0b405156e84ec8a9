"""Copies of sessions that outlive the originals. `docs/archive.md` has the layout and the rules."""
