"""`session.txt`: its lines, its one writer, and which sessions `resume` offers from it."""
