"""Files, SQLite, git, processes, folders and the desktop. Nothing here knows of sessions."""
