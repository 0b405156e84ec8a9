"""`sessionlog unpack`: taking in the sessions of a pack."""

import os
import sys

from sessionlog.actions import unpack, upkeep
from sessionlog.actions.transplanting import Standing
from sessionlog.cli import output
from sessionlog.cli.options import Options
from sessionlog.cli.output import note
from sessionlog.cli.syntax import Option, WrongUsage
from sessionlog.model import Failure
from sessionlog.system import folders
from sessionlog.text.cleaning import one_line

EXAMPLE = "work.pack --into ~/shop"
OPTIONS = (
    Option("file", metavar="FILE", default="-", help="default: standard input"),
    Option(
        "--into",
        metavar="FOLDER",
        default="",
        help="resume there; default: the same path if it exists, else this folder",
    ),
)
_OUTCOMES = {
    Standing.NEW: "Unpacked",
    Standing.FURTHER: "Brought up to date",
    Standing.SAME: "Already had",
    Standing.BEHIND: "Already had a later version of",
}


def run(options: Options) -> int:
    if options.file == "-" and sys.stdin.isatty():
        raise WrongUsage("sessionlog unpack", "give a FILE, or pipe a pack in")
    into = os.path.expanduser(options.into)
    if into and not os.path.isdir(into):
        raise Failure(f"{into} is no folder. Make it first, or leave --into out.")
    library, status = upkeep.open_library(), 0
    with open(sys.stdin.fileno() if options.file == "-" else options.file, "rb") as source:
        if not source.peek(1):
            raise Failure("nothing arrived: the pack is empty.")
        for outcome in unpack.unpack(library, source, output.current_folder(), into):
            if isinstance(outcome, Failure):
                note(f"sessionlog: {outcome}")
                status = 1
                continue
            session, done = outcome.session, _OUTCOMES[outcome.standing]
            where = one_line(folders.tilde(session.cwd or "an unknown folder"))
            print(f'{done} "{one_line(session.title, 60)}", in {where}.')
            print(f"  sessionlog resume {session.id}")
    output.report(library)
    return status
