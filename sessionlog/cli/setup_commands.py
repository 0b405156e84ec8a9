"""The `sessionlog` commands that set up, check and remove the installation."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace


def _completions() -> dict[str, str]:
    """The completion script of each command for each shell, by file name."""
    import shtab

    from sessionlog.cli import ccs_options, resume_options, sessionlog_command

    parsers = [module.parser() for module in (ccs_options, resume_options, sessionlog_command)]
    return {
        f"{parser.prog}.{shell}": shtab.complete(parser, shell)
        for parser in parsers
        for shell in ("bash", "zsh", "fish")
    }


def install(options: Namespace) -> int:
    from sessionlog.setup.install import install

    return install(
        {} if options.dry_run else _completions(),
        dry_run=options.dry_run,
        skill=options.skill,
        any_plugin=options.opencode_plugin,
        force=options.force,
    )


def uninstall(options: Namespace) -> int:
    from sessionlog.archive.census import only_copies
    from sessionlog.cli import output
    from sessionlog.setup.install import uninstall
    from sessionlog.text.wording import counted

    if options.purge:
        count = only_copies()
        print(f"The archive holds the only copy of {counted(count, 'session')}.", flush=True)
        if not options.dry_run:
            output.confirm("Destroy it, with the ledger and the settings?", options.yes)
    return uninstall(options.purge, options.dry_run)


def doctor(_: Namespace) -> int:
    from sessionlog.setup.doctor import doctor

    return doctor()


def init(options: Namespace) -> int:
    from sessionlog.setup.shells import code

    print(code(options.shell), end="")
    return 0
