"""`sessionlog name`: giving a session a title."""

from sessionlog.actions import marking
from sessionlog.cli import naming, output, syntax
from sessionlog.cli.options import Options
from sessionlog.cli.syntax import Option, WrongUsage

EXAMPLE = '5b1f "Webhook retries"'
OPTIONS = (syntax.ID, Option("text", metavar="TEXT", repeats=True, help='the name; "" removes it'))


def run(options: Options) -> int:
    if not options.text:
        raise WrongUsage("sessionlog name", 'give a name, or "" to remove one')
    library, session = naming.session(options.id)
    named = marking.name(library, session, " ".join(options.text))
    print(f'Its title is now "{named.title}".')
    output.report(library)
    return 0
