"""`sessionlog pack`: sessions as one file, for another machine."""

import sys

from sessionlog.actions import export, pack
from sessionlog.cli import naming, output, syntax
from sessionlog.cli.options import Options
from sessionlog.cli.output import note
from sessionlog.cli.syntax import WrongUsage
from sessionlog.text.wording import counted

EXAMPLE = "5b1f 01a2d679 -o work.pack"
OPTIONS = (syntax.IDS, syntax.OUTPUT)


def run(options: Options) -> int:
    to_stdout = options.output in ("-", "")
    if to_stdout and sys.stdout.isatty():
        raise WrongUsage("sessionlog pack", "a pack is no text, so pipe it or give -o FILE")
    library, sessions = naming.sessions("pack", options.ids)
    if to_stdout:
        sys.stdout.buffer.writelines(pack.packed(library, sessions))
    else:
        export.save_bytes(sessions, pack.packed(library, sessions), options.output)
        note(f"Packed {counted(len(sessions), 'session')}, unmasked, into {options.output}.")
    output.report(library)
    return 0
