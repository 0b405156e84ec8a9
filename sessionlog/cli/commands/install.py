"""`sessionlog install`: setting up. `install.py` takes its options from here."""

from sessionlog import search
from sessionlog.actions import upkeep
from sessionlog.cli import completion, output, setup_report, syntax
from sessionlog.cli.options import Options
from sessionlog.cli.syntax import Option
from sessionlog.index.index import Index
from sessionlog.setup import install, meaning
from sessionlog.setup.installer import Installer
from sessionlog.text.wording import counted

EXAMPLE = "--dry-run"
OPTIONS = (
    syntax.DRY_RUN,
    Option("--skill", help="add the skill with which Claude Code finds sessions"),
    Option("--meaning", help="search by meaning too, with a model of 23 MB that runs here"),
    Option("--no-meaning", help="stop that, and delete the model and the embeddings"),
    Option("--mcp", help="let every agent search and read the sessions of all"),
    Option("--no-mcp", help="stop that"),
    Option("--opencode-plugin", help="add the plugin to opencode 1.x and a new Kilo too"),
    Option("--force", help="replace another program's `ccs` or `resume`, keeping a backup"),
)
_NEXT = """\
Open a new terminal, then:
  resume              go back to this folder's latest session
  ccs                 find any session
  sessionlog doctor   check all of this"""


def run(options: Options) -> int:
    for extra in ("meaning", "mcp"):
        if getattr(options, extra) and getattr(options, f"no_{extra}"):
            reason = f"--{extra} and --no-{extra} do not go together"
            raise syntax.WrongUsage("sessionlog install", reason)
    report = install.install(
        Installer(options.dry_run, options.force),
        completions={} if options.dry_run else completion.scripts(),
        skill=options.skill,
        any_plugin=options.opencode_plugin,
        serves=options.mcp if options.mcp or options.no_mcp else None,
        follow_index=output.progress_bar,
    )
    refused = [change for change in report.changes if change.refusal]
    made = [change for change in report.changes if not change.refusal]
    if not options.dry_run:
        outcome = "installed, but not everything is in place" if refused else "installed"
        print(f"sessionlog is {outcome}. {_NEXT}\n")
    output.print_lines(setup_report.described(refused, options.dry_run))
    output.print_lines([_census(report), *report.notes, ""])
    print("This would change:" if options.dry_run else "What changed:")
    output.print_lines(setup_report.described(made, options.dry_run))
    if not made:
        print("  nothing: all is up to date")
    if not options.dry_run:
        _set_meaning(options)
    elif options.meaning:
        print("Search by meaning would be turned on.")
    return 1 if refused else 0


def _set_meaning(options: Options) -> None:
    """Last, so that all else is in place if the download fails or the wait is cut short."""
    if options.no_meaning:
        meaning.turn_off()
        print("Search by meaning is off.")
    elif options.meaning:
        library = upkeep.open_library()
        meaning.turn_on(library.settings)
        print(
            "Search by meaning is on. After Ctrl-C, the next search goes on embedding.", flush=True
        )
        output.embedding_bar(search.prepare(Index(library)))
        output.report(library)


def _census(report: install.Report) -> str:
    if not report.sessions:
        return "Found no sessions yet."
    total = counted(sum(report.sessions.values()), "session")
    each = ", ".join(f"{agent} {count:,}" for agent, count in report.sessions.items())
    return f"Found {total if report.read_all else f'at least {total}'}: {each}."
