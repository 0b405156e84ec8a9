"""`sessionlog uninstall`: taking out what was installed."""

from sessionlog.archive import census
from sessionlog.cli import asking, output, setup_report, syntax
from sessionlog.cli.options import Options
from sessionlog.cli.syntax import Option
from sessionlog.setup import uninstall
from sessionlog.setup.installer import Installer
from sessionlog.system import folders
from sessionlog.text.wording import counted

EXAMPLE = "--purge"
OPTIONS = (
    Option("--purge", help="remove the archive, the ledger and the settings too"),
    syntax.YES,
    syntax.DRY_RUN,
)


def run(options: Options) -> int:
    only_copies = census.only_copies()
    holding = f"The archive holds the only copy of {counted(only_copies, 'session')}."
    if options.purge:
        print(holding, flush=True)
        if not options.dry_run:
            asking.confirm("Destroy it, with the ledger and the settings?", options.yes)
    print("This would change:" if options.dry_run else "Removing sessionlog:")
    made = uninstall.remove_pieces(Installer(options.dry_run))
    output.print_lines(setup_report.described(made, options.dry_run))
    for folder in uninstall.remove_folders(options.purge, options.dry_run):
        print(f"  {'would remove' if options.dry_run else 'removed'} {folders.tilde(folder)}")
    if not options.purge:
        where = folders.tilde(folders.data())
        if only_copies:
            print(f"{holding} It stays in {where}; install again to resume from it.")
        else:
            print(f"Your archive stays in {where}. To remove it too, delete that folder.")
    print("Each session.txt stays where it is.")
    return 1 if any(change.refusal for change in made) else 0
