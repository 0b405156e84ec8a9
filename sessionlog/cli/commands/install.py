"""`sessionlog install`: setting up. `install.py` takes its options from here."""

from __future__ import annotations

from sessionlog.cli import output, setup_report, syntax
from sessionlog.cli.options import Options
from sessionlog.cli.syntax import Option
from sessionlog.setup import install
from sessionlog.setup.installer import Installer
from sessionlog.text.wording import counted

EXAMPLE = "--dry-run"
OPTIONS = (
    syntax.DRY_RUN,
    Option("--skill", help="add the skill with which Claude Code finds sessions"),
    Option("--opencode-plugin", help="add the plugin to opencode 1.x too"),
    Option("--force", help="replace another program's `ccs` or `resume`, keeping a backup"),
)
_NEXT = """\
Open a new terminal, then:
  resume              go back to this folder's latest session
  ccs                 find any session
  sessionlog doctor   check all of this"""


def run(options: Options) -> int:
    report = install.install(
        Installer(options.dry_run, options.force),
        completions={} if options.dry_run else options.completions(),
        skill=options.skill,
        any_plugin=options.opencode_plugin,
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
    return 1 if refused else 0


def _census(report: install.Report) -> str:
    if not report.sessions:
        return "Found no sessions yet."
    total = counted(sum(report.sessions.values()), "session")
    each = ", ".join(f"{agent} {count:,}" for agent, count in report.sessions.items())
    return f"Found {total if report.read_all else f'at least {total}'}: {each}."
