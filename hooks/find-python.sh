#!/bin/sh
# Prints the path of a Python that sessionlog can run on, or says how to get one.
# Usage: find-python.sh [VERSION [PYTHON]]. One of VERSION, such as 3.14, comes first, then PYTHON.
check='
import compression.zstd, importlib.util, os, shutil, sqlite3, sys, venv
assert sys.version_info >= (3, 14) and sys.argv[1] in ("any", "%d.%d" % sys.version_info[:2])
assert any(map(importlib.util.find_spec, ("ensurepip", "pip"))) or shutil.which("uv")
sqlite3.connect(":memory:").execute("CREATE VIRTUAL TABLE t USING fts5 (text)")
in_a_venv = sys.prefix != sys.base_prefix  # One that belongs to a project comes and goes.
print(os.path.realpath(sys.executable) if in_a_venv else sys.executable)'

try() {
    for python; do
        # Without its developer tools, a Mac answers this one with a dialog. It is too old anyway.
        [ "$python" = /usr/bin/python3 ] && [ -d /System/Library ] && continue
        [ -x "$python" ] && "$python" -I -c "$check" "$version" </dev/null 2>/dev/null && exit
    done
}

for version in ${1-} any; do
    [ -z "${2-}" ] || try "$2"
    rest=$PATH:
    while [ "$rest" ]; do
        folder=${rest%%:*}
        rest=${rest#*:}
        case $folder in /*) try "$folder/python3" "$folder"/python3.[1-9][0-9] ;; esac
    done
    for brew in ${HOMEBREW_PREFIX-} /opt/homebrew /usr/local /home/linuxbrew/.linuxbrew; do
        try "$brew"/opt/python@3.*/bin/python3.[1-9][0-9]
    done
    try "${UV_PYTHON_INSTALL_DIR:-${XDG_DATA_HOME:-$HOME/.local/share}/uv/python}"/*/bin/python3
    try "${PYENV_ROOT:-$HOME/.pyenv}"/versions/*/bin/python3
    try /Library/Frameworks/Python.framework/Versions/3.*/bin/python3
done
echo "sessionlog needs Python 3.14 or newer, with venv, zstd and SQLite's FTS5, and found none." >&2
echo "Get one with 'brew install python', 'uv python install' or your package manager." >&2
exit 1
