"""`resume`: what was I doing in this folder?"""

from __future__ import annotations

import os

from sessionlog.actions import launch, resuming, upkeep
from sessionlog.cli import output
from sessionlog.cli.output import note
from sessionlog.cli.resume_options import ResumeOptions
from sessionlog.folderlog import numbering
from sessionlog.model import Failure
from sessionlog.sessions.library import Library
from sessionlog.system import folders
from sessionlog.text.wording import counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.folderlog.exposure import Exposure
    from sessionlog.folderlog.folder_sessions import FolderSessions
    from sessionlog.model import Session


def main(words: list[str]) -> int:
    options, folder = ResumeOptions(words), output.current_folder()
    library = upkeep.open_library()
    found = resuming.nearest(library, folder, options.action == "start", options.prune)
    output.report(library)
    output.mention_trash()
    _explain(found, folder, options.prune)
    if options.prune and not (options.lists or options.json):
        return 0
    if options.json:
        _print_json(library, found.sessions)
    if not found.sessions:
        raise Failure(f"no sessions in {folders.tilde(folder)}. `ccs` searches every folder.")
    if options.action == "list":
        numbering.remember(found.folder, [session.key for session in found.sessions])
        if not options.json:
            _explain_missing_titles(resuming.untold_exposures(library, found))
            from sessionlog.terminal import rows, style

            output.print_lines(rows.numbered(found.sessions, style.Style(), style.columns()))
        return 0
    session = _chosen(found, options.number)
    if options.action == "view":
        return output.view(session, options.port, options.no_browser)
    if options.action == "show":
        print(_shown(session, folder, options))
        return 0
    if found.is_copy_for(session) and _wants_fork_here(session, found.folder, options.fork):
        launch.fork_here(library, session, found.folder, options.after_dashes)
    return output.start(library, session, options.fork, options.after_dashes)


def _explain(found: FolderSessions, folder: str, pruned: bool) -> None:
    if found.folder != folder:
        note(f"No sessions in this folder; using those of {folders.tilde(found.folder)}.")
    for old in found.moved_from:
        note(f"This folder was {folders.tilde(old)}; its sessions continue here where they can.")
    if found.objection and found.sessions:
        note(
            f"session.txt {found.objection}, so it is left alone; this is from the agents' stores."
        )
    lines = counted(len(found.strangers), "line")
    if pruned:
        note(f"Dropped {lines} of sessions that are not on this machine.")
    elif found.strangers:
        note(
            f"session.txt has {lines} of sessions not on this machine; `resume --prune` drops them."
        )


def _explain_missing_titles(exposures: list[Exposure]) -> None:
    if exposures:
        tools = " and ".join(dict.fromkeys(each.tool for each in exposures))
        fixes = dict.fromkeys(f"{each.rule} in {folders.tilde(each.file)}" for each in exposures)
        note(f"session.txt has no titles here, since {tools} would take the file along.")
        note(f"They come back once you list {', and '.join(fixes)}.")


def _print_json(library: Library, sessions: list[Session]) -> None:
    from sessionlog.index.index import Index

    exact = Index(library).complete(sessions)
    library.add_pids(exact)
    output.print_json([launch.described(session) for session in exact])


def _chosen(found: FolderSessions, number: int | None) -> Session:
    if number is None:
        return ([s for s in found.sessions if not s.headless] or found.sessions)[-1]
    by_key = {session.key: session for session in found.sessions}
    seen = numbering.recall(found.folder) or []
    keys = seen + [key for key in by_key if key not in seen]
    if not 1 <= number <= len(keys):
        raise Failure(f"there is no session {number}; `resume -l` shows 1 to {len(by_key)}.")
    if keys[number - 1] not in by_key:
        raise Failure(f"session {number} of the last list is no longer here. Run `resume -l`.")
    return by_key[keys[number - 1]]


def _shown(session: Session, folder: str, options: ResumeOptions) -> str:
    here = bool(session.cwd) and os.path.realpath(session.cwd or "") == folder
    return launch.shell_command(
        session, options.fork, options.after_dashes, from_elsewhere=not here
    )


def _wants_fork_here(session: Session, folder: str, fork: bool) -> bool:
    original = folders.tilde(session.cwd or "")
    choices = {"g": f"go there, to {original}"}
    if launch.can_fork_in(session, folder):
        if fork:
            return True
        choices["f"] = "fork the session here"
    situation = f"This folder is a copy of {original}, where the session belongs."
    way_out = "Run `resume` there" + (", or `resume --fork` here." if "f" in choices else ".")
    return launch.ask(situation, choices, way_out) == "f"
