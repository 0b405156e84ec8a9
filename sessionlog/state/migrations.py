"""The ledger's tables, as numbered steps. A released step never changes; add another after it."""

# Paths are blobs, because they need not be UTF-8.
_FIRST_TABLES = (
    """CREATE TABLE logged (
        agent TEXT, id TEXT, root BLOB, folder BLOB, updated REAL, prompted REAL, headless INTEGER,
        PRIMARY KEY (agent, id)) WITHOUT ROWID""",
    "CREATE INDEX logged_by_folder ON logged (folder)",
    "CREATE TABLE folders (folder BLOB PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE roots (agent TEXT, root BLOB, PRIMARY KEY (agent, root)) WITHOUT ROWID",
    "CREATE TABLE moves (old BLOB PRIMARY KEY, new BLOB) WITHOUT ROWID",
    "CREATE TABLE forgotten (agent TEXT, id TEXT, PRIMARY KEY (agent, id)) WITHOUT ROWID",
)
_MOVES_BY_SESSION = (
    """CREATE TABLE moved_sessions (
        agent TEXT, id TEXT, old BLOB, new BLOB, PRIMARY KEY (agent, id, old)) WITHOUT ROWID""",
    # Any session that is logged where a folder went may have come with it. A row says nothing of
    # a session that did not begin in `old`.
    """INSERT INTO moved_sessions SELECT agent, id, old, new FROM moves JOIN logged
        ON folder = new OR substr(folder, 1, length(new) + 1) = CAST(new || '/' AS BLOB)""",
)
_NOTES_ON_FOLDERS = (
    "ALTER TABLE folders ADD hinted INTEGER DEFAULT 0",
    "ALTER TABLE folders ADD left_as INTEGER",
)
_MARKS = (
    # A session is hidden until it has a prompt after `hidden_at`. Our `name` holds for as long as
    # the agent's own is still `agents_name`.
    """CREATE TABLE marks (
        agent TEXT, id TEXT, pinned INTEGER, hidden_at REAL, name TEXT, agents_name TEXT,
        PRIMARY KEY (agent, id)) WITHOUT ROWID""",
)
_RUNS = (
    # `state/runs.py` explains both.
    """CREATE TABLE runs (
        agent TEXT, pid INTEGER, birth TEXT, id TEXT, witness TEXT, terminal TEXT, places BLOB,
        flags BLOB, origin TEXT, name TEXT, started REAL, seen REAL, gone REAL,
        PRIMARY KEY (agent, pid, birth)) WITHOUT ROWID""",
    "CREATE INDEX runs_by_end ON runs (gone)",
    """CREATE TABLE starts (
        agent TEXT, id TEXT, flags BLOB, origin TEXT, closed REAL,
        PRIMARY KEY (agent, id)) WITHOUT ROWID""",
)
_BIRTHS = (
    # For an agent that uses an id again: which session of that id the other tables speak of.
    "CREATE TABLE births (agent TEXT, id TEXT, birth TEXT, PRIMARY KEY (agent, id)) WITHOUT ROWID",
)
_UNCLEAR_STARTS = ("ALTER TABLE starts ADD unclear REAL DEFAULT 0",)

# The statements of step N take the ledger from `user_version` N - 1 to N.
STEPS = (
    _FIRST_TABLES,
    _MOVES_BY_SESSION,
    _NOTES_ON_FOLDERS,
    _MARKS,
    _RUNS,
    _BIRTHS,
    _UNCLEAR_STARTS,
)

# The columns whose paths follow the user's home when that moves. An `old` folder is as the agent
# recorded it, and so stays.
PATH_COLUMNS = (
    ("logged", "root"),
    ("logged", "folder"),
    ("folders", "folder"),
    ("roots", "root"),
    ("moves", "new"),
    ("moved_sessions", "new"),
)
