"""One session as turns and calls, and as Markdown and JSON."""
