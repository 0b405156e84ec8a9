"""Copies of sessions that outlive the originals. `docs/files.md` has the layout and the rules."""
