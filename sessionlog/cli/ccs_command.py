"""`ccs`: where was that session?"""

from __future__ import annotations

import sys

from sessionlog.cli import arguments, output
from sessionlog.cli.output import note
from sessionlog.files.text import counted, iso
from sessionlog.index import filters, store
from sessionlog.index.catalogue import Catalogue
from sessionlog.index.search import search
from sessionlog.model import Failure
from sessionlog.scanner import Scanner
from sessionlog.terminal import rows, style

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Iterator

    from sessionlog.index.catalogue import Message
    from sessionlog.index.results import Results
    from sessionlog.model import Session

    Shown = list[tuple[Session, list[Message]]]

_EXAMPLES = """\
examples:
  ccs                             pick from every session
  ccs webhook retry               start the picker on a search
  ccs --print '"exact phrase"'    print the results
  ccs --user --since 2w deadlock  what I typed in the last two weeks
  ccs --file src/auth.py          sessions that touched a file
  ccs --grep ECONNRESET --json    scan everything, tool output included
  ccs -- --force                  words that start with a dash"""


def parser() -> arguments.Parser:
    made = arguments.Parser(
        prog="ccs",
        usage="ccs [WORDS] [options]",
        description="Find any coding-agent session by WORDS that you remember, and resume it.",
        epilog=_EXAMPLES,
    )
    add, checked, flag = made.add_argument, arguments.checked, "store_true"
    agents = checked(lambda text: [filters.agent_named(name) for name in text.split(",")])
    until = checked(lambda text: filters.moment(text, end_of_day=True))
    add("--grep", action=flag, help="scan everything for WORDS as they are")
    add("--regex", action=flag, help="scan everything for WORDS as a pattern")
    add("-e", "--expand", action=flag, help="add related terms from a model")
    add("--user", action=flag, help="look only in typed prompts")
    add("--assistant", action=flag, help="look only in replies")
    add("-t", "--agent", action="extend", type=agents, default=[], help="only this agent")
    add("--here", action=flag, help="only this folder")
    add("--project", default="", metavar="TEXT", help="only folders whose path holds TEXT")
    add("--branch", default="", metavar="TEXT", help="only branches whose name holds TEXT")
    add("--file", default="", metavar="PATH", help="only sessions that touched PATH")
    add("--since", type=checked(filters.moment), metavar="WHEN", help="a date, 3d, 2w, yesterday")
    add("--until", type=until, metavar="WHEN", help="likewise; a date includes that day")
    add("--all", action=flag, help="add headless sessions")
    add("--print", action=flag, help="list instead of picking")
    add("--json", action=flag, help="list as JSON")
    add("-n", type=checked(arguments.whole_number), default=50, help="rows to list (50; 0 for all)")
    add("-v", "--verbose", action=flag, help="add each session's resume command")
    add("--reindex", action=flag, help="build the index again from nothing")
    return made


def _parse(words: list[str]) -> Namespace:
    made = parser()
    options, loose, literal = made.parse_loosely(words)
    options.query = " ".join([*loose, *literal])
    if options.grep + options.regex + options.expand > 1:
        made.error("--grep, --regex and -e do not go together")
    options.lists = options.print or options.json or not sys.stdout.isatty()
    if not options.query and (
        options.expand or (options.lists and (options.grep or options.regex))
    ):
        made.error("--grep, --regex and -e need something to look for")
    options.filters = filters.Filters(
        agents=options.agent,
        folder=output.current_folder() if options.here else None,
        project=options.project,
        branch=options.branch,
        file=options.file,
        since=options.since,
        until=options.until,
        speakers=[role for role in ("user", "assistant") if getattr(options, role)],
        headless=options.all,
    )
    return options


def main(words: list[str]) -> int:
    options, scanner = _parse(words), Scanner()
    if options.reindex:
        store.delete()
    options.related = _related(options.query) if options.expand else []
    if options.lists:
        return _list(scanner, options)
    from sessionlog.terminal.fzf import Unavailable

    try:
        choice = _pick(scanner, options)
    except Unavailable:
        choice = _choose_from_menu(scanner, options)
    output.report(scanner)
    if not choice:
        raise KeyboardInterrupt
    return output.start(scanner, *choice)


def _related(query: str) -> list[str]:
    from sessionlog.index.expand import related

    try:
        found = related(query)
    except Failure as failure:
        note(f"Could not widen the query ({failure}); these are the plain results.")
        return []
    note(f"Also looking for: {', '.join(found)}")
    return found


def _pick(scanner: Scanner, options: Namespace) -> tuple[Session, bool] | None:
    from sessionlog.terminal.feed import SCAN, SEARCH, Feed
    from sessionlog.terminal.picker import Picker

    mode = SCAN if options.grep or options.regex else SEARCH
    related = {options.query: options.related} if options.related else {}
    return Picker(Feed(scanner, options.filters, mode, options.regex, related), options.query).run()


def _choose_from_menu(scanner: Scanner, options: Namespace) -> tuple[Session, bool] | None:
    from sessionlog.terminal import menu

    if not (shown := _find(scanner, options)[1]):
        raise Failure("no sessions match.")
    session = menu.choose([session for session, _ in shown])
    return (session, False) if session else None


def _find(scanner: Scanner, options: Namespace) -> tuple[Results, Shown]:
    catalogue, query, chosen = Catalogue(scanner), options.query, options.filters

    def question() -> tuple[Results, Shown]:
        if options.grep or options.regex:
            from sessionlog.index import scan

            results = scan.scan(catalogue, query, options.regex, chosen)
        else:
            results = search(catalogue, query, chosen)
        if options.related:
            from sessionlog.index.expand import widened

            results = widened(catalogue, results, options.related, chosen)
        numbers = results.numbers[: options.n or None]
        return results, [(s, results.matches(n)) for n in numbers if (s := catalogue.session(n))]

    return catalogue.answer(question, output.progress_bar)


def _list(scanner: Scanner, options: Namespace) -> int:
    results, shown = _find(scanner, options)
    output.report(scanner)
    if results.approximation and shown:
        note(f"No session has all of that. These are approximate: {results.approximation}.")
    if options.json:
        _print_json(scanner, results, shown)
    elif shown:
        output.print_lines(_lines(results, shown, options.verbose))
        sys.stdout.flush()
    if not shown:
        note("No sessions found.")
    elif len(shown) < len(results.numbers):
        note(f"Showing {len(shown)} of {len(results.numbers):,}; -n 0 shows all.")
    if results.headless_hidden:
        note(f"--all would add {counted(results.headless_hidden, 'headless session')}.")
    return 0 if shown else 1


def _print_json(scanner: Scanner, results: Results, shown: Shown) -> None:
    from sessionlog.launch import described

    scanner.add_pids(session for session, _ in shown)
    elements = [described(session) for session, _ in shown]
    for element, (_, matches) in zip(elements, shown, strict=True) if results.marker else ():
        element["matches"] = [
            {"role": m.role, "time": iso(m.time), "text": m.text} for m in matches
        ]
        element["approximate"] = bool(results.approximation)
    output.print_json(elements)


def _lines(results: Results, shown: Shown, verbose: bool) -> Iterator[str]:
    paint, columns = style.Style(), style.columns()
    if results.marker:
        yield rows.summary(results)
    ids = rows.short_ids([session for session, _ in shown])
    for (session, matches), id in zip(shown, ids, strict=True):
        if results.marker:
            yield ""
            yield from rows.found(session, id, matches, results.marker, paint, columns)
        else:
            yield rows.row(session, paint, columns, id)
        if verbose:
            from sessionlog.launch import shell_command

            yield "  " + paint(shell_command(session), style.DIM)
