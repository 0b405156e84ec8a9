"""`resume`: what was I doing in this folder?"""

from sessionlog.actions import resuming, upkeep
from sessionlog.agents import agent_named
from sessionlog.cli import output
from sessionlog.cli.options import Options, among_words
from sessionlog.cli.output import note
from sessionlog.cli.syntax import BROWSER, FORK, INTO, PLAIN, Option, Syntax, WrongUsage
from sessionlog.sessions import commands, running
from sessionlog.system import folders, identity
from sessionlog.terminal import rows, style
from sessionlog.text.wording import counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.folderlog.exposure import Exposure
    from sessionlog.folderlog.folder_sessions import FolderSessions
    from sessionlog.model import Session
    from sessionlog.sessions.library import Library

_EXAMPLES = """\
examples:
  resume                     continue this folder's newest session
  resume -l                  list its sessions, oldest first
  resume 2                   continue the second one in that list
  resume webhook retry       the one whose title has those words; an id works too
  resume -t codex            Codex's newest
  resume 2 show              only print the command
  resume view                read the newest one in the browser
  resume --in codex          hand it to Codex, as when a rate limit hits
  resume --reopen            after a reboot, from any folder
  resume -- --model opus     pass arguments to the agent"""
SYNTAX = Syntax(
    "resume",
    "Go back to a coding-agent session of this folder.",
    usage="resume [N | ID | WORDS] [show | view] [options] [-- AGENT_ARGUMENTS]",
    epilog=_EXAMPLES,
    options=(
        Option("-l", "--list", help="list the sessions"),
        Option("--json", help="list them as JSON"),
        Option("-t", "--agent", metavar="AGENT", convert=agent_named, help="only this agent"),
        FORK,
        PLAIN,
        INTO,
        Option("--reopen", help="bring back all that was open when its terminal or machine went"),
        Option("--prune", help="drop the lines of sessions from other machines"),
        *BROWSER,
    ),
)


def main(line: list[str]) -> int:
    options = among_words(SYNTAX, line)
    if options.reopen:
        from sessionlog.cli import reopening

        if _chooses(options) or options.prune:
            raise WrongUsage("resume", "--reopen goes only with -l, --json and -t")
        return reopening.run(options)
    (words, action), folder = _words_and_action(options), output.current_folder()
    library = upkeep.open_library()
    found = resuming.nearest(library, folder, create=action == "start", prune=options.prune)
    output.report(library)
    output.mention_trash()
    _explain(found, folder, options.prune)
    if options.prune and not (options.list or options.json):
        return 0
    offer = resuming.Offer(library, found, options.agent)
    if action == "list":
        return _list(library, offer, options.json)
    session = offer.chosen(words)
    if action == "show":
        running.add_pids(library, [session])
        return _show(session, options, folder)
    from sessionlog.cli import starting

    if action == "view":
        return starting.view(session, options.port, options.no_browser)
    copied_to = found.folder if found.is_copy_for(session) else ""
    return starting.start(library, starting.request(session, options, copied_to))


def _words_and_action(options: Options) -> tuple[list[str], str]:
    words = list(options.words)
    action = words.pop() if words and words[-1] in ("show", "view") else "start"
    if not (options.list or options.json or options.prune):
        return words, action
    if _chooses(options):
        raise WrongUsage("resume", "-l, --json and --prune do not go with choosing a session")
    return [], "list"


def _chooses(options: Options) -> bool:
    return any((options.words, options.fork, options.plain, options.into, options.extra))


def _show(session: Session, options: Options, folder: str) -> int:
    fork, extra, plain = options.fork, options.extra, options.plain
    if into := options.into:
        print(commands.as_line(commands.through_us(session, fork, extra, plain, into)))
        return 0
    is_here = session.cwd is not None and identity.same(session.cwd, folder)
    print(commands.shell_command(session, fork, extra, not is_here, plain))
    if session.bypass and not plain:
        note(f"It was also started with {commands.as_line(session.bypass)}; `resume` asks first.")
    return 0


def _list(library: Library, offer: resuming.Offer, as_json: bool) -> int:
    if as_json:
        output.print_sessions(library, offer.here)
    apart = [] if as_json else offer.in_other_work_trees()
    listed = offer.shown(apart)
    if not as_json:
        _explain_missing_titles(resuming.untold_exposures(library, offer.found))
        running.add_pids(library, listed)
        output.print_lines(rows.numbered(offer.here, apart, style.Style(), style.columns()))
    return 0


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
