"""Each piece, tried for real, with the fix for any fault."""

import os
import sqlite3
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from shutil import which

from sessionlog.actions import upkeep
from sessionlog.agents import claude
from sessionlog.archive import trash, vault
from sessionlog.index import refresher, unread
from sessionlog.index.index import Index
from sessionlog.model import Failure
from sessionlog.sessions.library import Library
from sessionlog.setup import accounts, copies, environment, mcp, meaning, plan, shells, trust
from sessionlog.setup.installer import Installer, read
from sessionlog.setup.pieces import BEGIN, IN_PLACE, Piece
from sessionlog.system import (
    errors,
    folders,
    fzf_program,
    lines,
    model_folder,
    programs,
    records,
    settings,
)
from sessionlog.text.cleaning import one_line
from sessionlog.text.wording import compact, counted

OK, NOTE, FAULT = "ok", "note", "FAULT"
Finding = tuple[str, str]

_REINSTALL = "Run `sessionlog install`."
_ERROR_DAYS, _ERRORS_SHOWN = 7, 5
_KINDS_SHOWN = 5


def examine() -> list[Finding]:
    findings: list[Finding] = []
    try:
        library = upkeep.open_library()
    except Failure as failure:
        findings.append((FAULT, str(failure)))
        library = upkeep.open_library(settings.cautious())
    findings += _accounts(library)
    upkeep.completely(library)
    findings += [
        _python(),
        *_pieces(library),
        *_shells(),
        *_tools(),
        _trial(),
        *_stores(library),
        *_meaning(library),
        *_mcp(library),
        *_archive(library),
        *_errors(),
    ]
    return findings


def _repair() -> str:
    return folders.tilde(folders.repair_script())


def _accounts(library: Library) -> Iterator[Finding]:
    """One that was made since the installation gets its hook now, as it would have then."""
    installer = Installer(dry_run=False)
    for store in accounts.adopt_new(library):
        home = store.agent.home.of(store.root) or store.root
        if installer.installed:
            with installer.lock():
                for piece in plan.hooks(library, store.agent):
                    if folders.within(piece.path, home):
                        installer.add(piece)
        yield NOTE, f"{accounts.described(store)}, which is now logged too."
    for store in accounts.taken_for_backups(library):
        advice = "If it is in use, name it under `roots` in the settings"
        yield NOTE, f"{accounts.described(store)}, and took it for a backup. {advice}."


def _python() -> Finding:
    if missing := environment.missing_library():
        return FAULT, f"a library does not load: {missing}. Run {_repair()}."
    return OK, f"Python {environment.VERSION} and its libraries"


def _pieces(library: Library) -> Iterator[Finding]:
    yield from map(_check, (*plan.commands(), *plan.shell_blocks(), plan.git_ignore()))
    installer = Installer(dry_run=True)
    for agent, hooks, objection in plan.agents_to_hook(library, installer.installed, insist=False):
        if objection:
            yield NOTE, f"{agent.name} has only its wrapper: {objection}."
            continue
        pieces = list(plan.hooks(library, agent))
        for piece in pieces:
            yield _check(piece)
            if hooks.shared and (why := hooks.switched_off(hooks.shared.settings(piece.path))):
                yield FAULT, f"{folders.tilde(piece.path)} turns hooks off: {why}."
        if any(trust.is_awaited(installer, hooks, piece) for piece in pieces):
            yield NOTE, hooks.advice


def _shells() -> Iterator[Finding]:
    for shell, path in dict(shells.startup_files()).items():
        if which(shell) and BEGIN.encode() in lines.read_bytes(path):
            loads = shells.loads_block(shell)
            if loads:
                yield OK, f"{shell} loads the block"
            elif loads is None:
                yield NOTE, f"{shell} did not say whether it loads the block."
            else:
                fix = f"Move it up in {folders.tilde(path)}, above anything that returns early."
                yield FAULT, f"a new {shell} does not load the block. {fix}"


def _check(piece: Piece) -> Finding:
    name = f"{piece.what or 'launcher'} {folders.tilde(piece.path)}"
    try:
        state = piece.state(read(piece.path))
        return (OK, name) if state == IN_PLACE else (FAULT, f"{name} is {state}. {_REINSTALL}")
    except (Failure, OSError) as error:
        return FAULT, f"{name}: {errors.describe(error)}."


def _tools() -> Iterator[Finding]:
    for name in plan.COMMANDS:
        if not (path := which(name)):
            yield NOTE, f"`{name}` is not on this PATH. Open a new terminal."
        elif not plan.is_our_command(path):
            yield (
                FAULT,
                f"`{name}` runs {path}, another program. Put ~/.local/bin before it on PATH.",
            )
    fzf = fzf_program.find()
    if fzf and (version := fzf_program.version(fzf)):
        yield OK, f"fzf {'.'.join(map(str, version))}"
    else:
        oldest = ".".join(map(str, fzf_program.OLDEST))
        yield NOTE, f"no fzf of {oldest} or newer runs here, so `ccs` shows a numbered menu."
    if environment.has_fts5():
        yield OK, f"SQLite {sqlite3.sqlite_version} with FTS5"
    else:
        yield FAULT, "This Python's SQLite has no FTS5. Install again with another Python."
    if not which("rg"):
        yield NOTE, "ripgrep is not installed. With it, `ccs --grep` is several times quicker."


def _trial() -> Finding:
    """Run the installed hook on a made-up session, in a home of its own."""
    id = str(uuid.uuid4())
    with tempfile.TemporaryDirectory() as scratch:
        home = os.path.realpath(scratch)
        subprocess.run(
            plan.hook_command(claude.CLAUDE),
            shell=True,
            input=records.encode(claude.write_trial_session(home, id)),
            env={"HOME": folders.home(), "PATH": os.defpath, "SESSIONLOG_TRIAL": home},
            check=False,
        )
        if id.encode() in lines.read_bytes(os.path.join(home, "session.txt")):
            return OK, "the installed hook logged a trial session"
    return FAULT, f"the installed hook logged nothing. Run `sessionlog install` or {_repair()}."


def _stores(library: Library) -> Iterator[Finding]:
    ids = refresher.answer(index := Index(library), index.ids_by_root)
    for store in library.stores.live():
        where = folders.tilde(store.root)
        is_readable = not any(where in problem for problem in library.problems)
        if (count := len(ids.get(store.root, ()))) and is_readable:
            yield OK, f"{store.agent.name} store {where}: {counted(count, 'session')}"
    yield from _formats(library)
    for problem in library.problems:
        yield FAULT, f"{problem}. Check its permissions, and that no other program has it locked."


def _formats(library: Library) -> Iterator[Finding]:
    for found in unread.survey(library):
        name = f"{found.store.agent.name} store {folders.tilde(found.store.root)}"
        if found.files:
            count, example = counted(len(found.files), "file"), folders.tilde(min(found.files))
            yield NOTE, f"{name}: {count} not understood, and so not listed, such as {example}."
        if found.kinds:
            commonest = found.kinds.most_common(_KINDS_SHOWN)
            kinds = ", ".join(f"{one_line(kind)} ({count})" for kind, count in commonest)
            count = counted(found.kinds.total(), "record")
            yield NOTE, f"{name}: passed over {count} of an unknown kind or shape: {kinds}."


def _meaning(library: Library) -> Iterator[Finding]:
    if model_folder.is_wanted():
        why = meaning.objection(library.settings)
        yield (FAULT, f"{why}.") if why else (OK, "the model for search by meaning")


def _mcp(library: Library) -> Iterator[Finding]:
    """It is started as an agent would start it."""
    if not mcp.is_wanted():
        return
    yield from map(_check, plan.servers(library, plan.present(library)))
    greeting = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "doctor", "version": "1"},
    }
    try:
        with programs.talking_to([plan.own_launcher(), "mcp"], folders.home(), {}) as ask:
            ask("initialize", greeting)
        yield OK, "the MCP server answers"
    except Failure:
        yield FAULT, "the MCP server does not answer. Run `python3 install.py --mcp` again."


def _archive(library: Library) -> Iterator[Finding]:
    for kept, statement in copies.statements(library):
        yield OK if kept else NOTE, statement
    yield OK, f"the archive takes {compact(vault.size())}B"
    if count := trash.count(trash.items()):
        yield NOTE, f"the trash holds {counted(count, 'session')}: see `sessionlog trash`."
    else:
        yield OK, "the trash is empty"


def _errors() -> Iterator[Finding]:
    recent = errors.recent(_ERROR_DAYS)
    if not recent:
        yield OK, f"no hook errors in the last {_ERROR_DAYS} days"
        return
    yield from ((FAULT, line) for line in recent[-_ERRORS_SHOWN:])
    yield NOTE, f"Once those are dealt with, delete {folders.tilde(errors.path())}."
