"""`session.txt`: the line format, the one writer, and what hooks, wrappers and `resume` call."""
