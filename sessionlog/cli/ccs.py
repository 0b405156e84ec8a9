"""`ccs`: where was that session?"""

import sys

from sessionlog.actions import finding, upkeep
from sessionlog.cli import filtering, output
from sessionlog.cli.options import Options, among_words
from sessionlog.cli.output import note
from sessionlog.cli.syntax import Option, Syntax, WrongUsage, whole_number
from sessionlog.index import schema
from sessionlog.index.index import Index
from sessionlog.model import Failure
from sessionlog.search.query import EXACT, LITERAL, REGEX, WORDS, Query
from sessionlog.search.results import MATCHES_SHOWN
from sessionlog.sessions import commands, describing, running
from sessionlog.terminal import rows, style
from sessionlog.text.wording import counted, iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.actions.launch import Request
    from sessionlog.index.index import Message
    from sessionlog.model import Session
    from sessionlog.search.results import Results
    from sessionlog.search.sought import Sought
    from sessionlog.sessions.library import Library

    Shown = list[tuple[Session, int, list[Message]]]  # Each with its number and its hits.

_EXAMPLES = """\
examples:
  ccs                             pick from every session
  ccs webhook retry               start the picker on a search
  ccs --print '"exact phrase"'    print the results
  ccs --user --since 2w deadlock  what I typed in the last two weeks
  ccs agent:codex in:shop cache   also branch: file: since: until: and is:pinned,
                                  is:hidden, is:running, is:interrupted,
                                  is:archived
  ccs --file src/auth.py          sessions that touched a file
  ccs --blame src/auth.py:42      which session wrote that line, and why
  ccs --grep ECONNRESET --json    scan everything, tool output included
  ccs -- --force                  words that start with a dash"""
SYNTAX = Syntax(
    "ccs",
    "Find any coding-agent session by WORDS that you remember, and resume it.",
    usage="ccs [WORDS] [options]",
    epilog=_EXAMPLES,
    options=(
        Option("--exact", help="only sessions that have every word"),
        Option("--grep", help="scan everything for WORDS as they are"),
        Option("--regex", help="scan everything for WORDS as a pattern"),
        Option("-e", "--expand", help="add related terms from a model"),
        Option("--commit", metavar="REV", help="the sessions behind a commit"),
        Option("--blame", metavar="FILE[:LINE]", help="those behind a file, or a line of it"),
        Option("--user", help="look only in typed prompts"),
        Option("--assistant", help="look only in replies"),
        *filtering.OPTIONS,
        Option("--all", help="add headless sessions"),
        Option("--print", help="list instead of picking"),
        Option("--json", help="list as JSON"),
        Option(
            "-n", metavar="N", convert=whole_number, default=50, help="rows to list (50; 0 for all)"
        ),
        Option("-v", "--verbose", help="add each session's resume command"),
        Option("--reindex", help="build the index again from nothing"),
    ),
)
_PRINTED_IN_FULL = 10  # Later results get one hit each, which keeps the list short.


def main(line: list[str]) -> int:
    options = among_words(SYNTAX, line)
    lists = options.print or options.json or not sys.stdout.isatty()
    as_typed = _query(options, lists)
    query = as_typed.copy()
    if complaints := query.take_filters():
        raise WrongUsage("ccs", complaints[0])
    library = upkeep.open_library()
    if options.reindex:
        schema.delete()
    if options.expand and query.text.strip():
        query.related = as_typed.related = _related(query.text)
    if lists:
        query.enough = options.n
        return _list(library, query, options)
    from sessionlog.terminal.fzf import Unavailable
    from sessionlog.terminal.picker import Picker

    try:
        request = Picker(library, as_typed).run()
    except Unavailable:
        request = _choose_from_menu(library, query, options)
    output.report(library)
    output.mention_trash()
    if not request:
        raise KeyboardInterrupt
    from sessionlog.cli import starting

    return starting.start(library, request)


def _query(options: Options, lists: bool) -> Query:
    text = " ".join([*options.words, *options.extra])
    if [options.exact, options.grep, options.regex, options.expand].count(True) > 1:
        raise WrongUsage("ccs", "--exact, --grep, --regex and -e do not go together")
    mode = EXACT if options.exact else WORDS
    if options.grep or options.regex:
        mode = REGEX if options.regex else LITERAL
    if not text and (options.expand or (lists and mode in (LITERAL, REGEX))):
        raise WrongUsage("ccs", "--grep, --regex and -e need something to look for")
    speakers = {"user": options.user, "assistant": options.assistant}
    chosen = filtering.chosen(options)
    chosen.speakers = [role for role, wanted in speakers.items() if wanted]
    chosen.headless = options.all
    # To a scan, what the shell has quoted as one word is text, and so is what follows `--`.
    is_verbatim = mode in (LITERAL, REGEX) and (len(options.words) < 2 or bool(options.extra))
    return Query(text, mode=mode, filters=chosen, is_verbatim=is_verbatim, sought=_sought(options))


def _sought(options: Options) -> Sought | None:
    if options.commit is None and options.blame is None:
        return None
    from sessionlog.search import sought

    if options.blame is None:
        return sought.commit(output.current_folder(), options.commit)
    if options.commit is None:
        return sought.lines_of(output.current_folder(), options.blame)
    raise WrongUsage("ccs", "--commit and --blame do not go together")


def _related(query: str) -> list[str]:
    from sessionlog.search.expand import related

    try:
        found = related(query)
    except Failure as failure:
        note(f"Could not widen the query ({failure}); these are the plain results.")
        return []
    note(f"Also looking for: {', '.join(found)}")
    return found


def _choose_from_menu(library: Library, query: Query, options: Options) -> Request | None:
    from sessionlog.actions.launch import Request
    from sessionlog.terminal import menu

    if not (shown := _find(library, query, options)[1]):
        raise Failure("no sessions match.")
    session = menu.choose([session for session, *_ in shown])
    return Request(session) if session else None


def _find(library: Library, query: Query, options: Options) -> tuple[Results, Shown]:
    def with_matches(index: Index, results: Results) -> tuple[Results, Shown]:
        shown: Shown = []
        for number, session in index.sessions(results.numbers[: options.n or None]).items():
            in_full = options.json or len(shown) < _PRINTED_IN_FULL
            matches = results.matches(number, MATCHES_SHOWN if in_full else 1)
            shown.append((session, number, matches))
        return results, shown

    return finding.find(library, query, with_matches, output.progress_bar, output.embedding_bar)


def _list(library: Library, query: Query, options: Options) -> int:
    results, shown = _find(library, query, options)
    output.report(library)
    output.mention_trash()
    if results.corrections and shown:
        note(f"These are approximate: read {results.corrections}.")
    if results.unread:
        note(f"Tool output was not searched for {', '.join(results.unread)}; --exact does that.")
    if options.json:
        _print_json(library, results, shown)
    elif shown:
        output.print_lines(_lines(results, shown, options.verbose))
        sys.stdout.flush()
    if not shown:
        note(
            f"No session shows evidence of {query.sought.name}."
            if query.sought
            else "No sessions found."
        )
    elif len(shown) < len(results.numbers):
        total = (
            f"at least {len(results.numbers):,}"
            if results.stopped_early
            else f"{len(results.numbers):,}"
        )
        note(f"Showing {len(shown)} of {total}; -n 0 shows all.")
    if results.headless:
        note(f"--all would add {counted(results.headless, 'headless session')}.")
    if results.hidden and (query.text or not shown):
        note(f"{counted(results.hidden, 'hidden session')} would match too: add is:hidden.")
    return 0 if shown else 1


def _print_json(library: Library, results: Results, shown: Shown) -> None:
    running.add_pids(library, [session for session, *_ in shown])
    elements = [describing.described(session) for session, *_ in shown]
    if results.marker:
        for element, (_, number, matches) in zip(elements, shown, strict=True):
            element["matches"] = [
                {"role": m.role, "time": iso(m.time), "text": m.text} for m in matches
            ]
            element["approximate"] = results.is_approximate(number)
            element["missing"] = results.missing(number)
            if results.evidence:
                element["evidence"] = results.evidence[number]
    output.print_json(elements)


def _lines(results: Results, shown: Shown, verbose: bool) -> Iterator[str]:
    paint, columns = style.Style(), style.columns()
    if results.marker and not results.evidence:
        yield rows.summary(results)
    ids = rows.short_ids([session for session, *_ in shown])
    for (session, number, matches), id in zip(shown, ids, strict=True):
        if results.marker:
            yield ""
            yield from rows.found(session, id, number, matches, results, paint, columns)
        else:
            yield rows.row(session, paint, columns, id)
        if verbose:
            yield "  " + paint(commands.shell_command(session), style.DIM)
