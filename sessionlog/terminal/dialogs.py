"""Small screens that each ask one thing: a menu, a list to tick, a line to edit; and the help."""

import os
from collections.abc import Mapping, Sequence

from sessionlog.sessions.describing import SIGNS
from sessionlog.terminal import fzf, rows
from sessionlog.terminal import style as colours
from sessionlog.terminal.style import Style

_WIDTH = 72
_BOX = ("--border=rounded", "--padding=0,1", "--info=hidden", "--no-separator", "--no-scrollbar")
_KEYS = {
    "Enter": "resume",
    "Ctrl-T": "fork",
    "Ctrl-V": "read in the browser",
    "Ctrl-Y": "copy the resume command",
    "Ctrl-R": "inspect the raw records",
    "Tab, Shift-Tab": "mark this row; mark all that have every word, or none",
    "Ctrl-X": "pin, name, hide, fork, hand off, export or copy",
    "Ctrl-L": "step through this folder, this repository and all",
    "Ctrl-F": "match fuzzily on the rows",
    "Ctrl-O": "match on projects",
    "Ctrl-G": "scan everything, tool output too",
    "Ctrl-S": "go back to the ranked search, as a mode's own key does",
    "Ctrl-/, F2": "show or hide the preview",
    "Ctrl-B, Ctrl-D": "scroll the preview",
    "PgUp, PgDn, Home, End": "move through the rows",
    "Ctrl-A, E, W, U": "edit the query, as in a shell",
    "?, F1": "this help; ? only while the query is empty",
    "Esc": "leave",
}
_FILTERS = (
    "agent:codex  in:shop  branch:main  file:src/a.py  since:2w  until:2026-03-31",
    "is:pinned  is:hidden  is:running  is:interrupted  is:archived",
)


def choose(heading: Sequence[str], choices: Mapping[str, str], style: Style) -> str | None:
    """The key of a choice, which is also the letter that takes it."""
    lines = [f"{key}\t{style(key, colours.BOLD)}  {label}" for key, label in choices.items()]
    shortcuts = [f"--bind={key}:pos({nth})+accept" for nth, key in enumerate(choices, 1)]
    header = "\n".join([*heading, " "])
    options = [*_box(len(lines) + len(heading) + 1), "--no-input", f"--header={header}"]
    answer = fzf.once([*options, *shortcuts], lines)
    return answer and answer.partition("\t")[0]


def tick(heading: str, listed: Sequence[str], verb: str) -> list[int]:
    """The positions of the rows that are still ticked on Enter. At first all are."""
    options = [
        *("--multi", "--sync", "--no-input", "--marker=✓ ", f"--header={heading}\n "),
        f"--footer=enter {verb}  space tick or untick  a all or none  esc leave",
        "--bind=start:select-all,space:toggle+down,tab:toggle+down",
        "--bind=a:transform:[ $FZF_SELECT_COUNT = 0 ] && echo select-all || echo deselect-all",
        # With none ticked, fzf would take the row under the cursor.
        "--bind=enter:transform:[ $FZF_SELECT_COUNT = 0 ] && echo abort || echo accept",
    ]
    printed = fzf.printed_for(options, [f"{nth}\t{row}" for nth, row in enumerate(listed)])
    return sorted(int(line.partition("\t")[0]) for line in printed or ())


def edit(heading: str, text: str) -> str | None:
    options = [*_box(2), "--disabled", "--header-first", f"--header={heading}", f"--query={text}"]
    return fzf.once([*options, "--bind=enter:print-query"], [])


def show_help(style: Style) -> None:
    lines = [style("Keys", colours.BOLD)]
    lines += [f"  {style(keys.ljust(22), colours.CYAN)}{does}" for keys, does in _KEYS.items()]
    lines += ["", style("Marks", colours.BOLD)]
    lines += [f"  {rows.sign(state, style)}  {meaning}" for state, (_, meaning) in SIGNS.items()]
    lines += ["  ›  the last prompt, where titles are the same"]
    lines += ["", style("Filters, anywhere in the query", colours.BOLD)]
    lines += [f"  {line}" for line in _FILTERS]
    options = [
        "--no-input",
        "--no-highlight-line",
        "--pointer=",
        "--marker=",
        "--footer=↑↓ scroll  esc back",
    ]
    fzf.once(
        [*options, "--bind=q:abort,?:abort,f1:abort,down:page-down,up:page-up"],
        [f"\t{line}" for line in lines],
    )


def _box(height: int) -> list[str]:
    """In the middle of the screen."""
    columns, lines = os.get_terminal_size()
    around = max(0, lines - height - 2) // 2, max(0, columns - _WIDTH) // 2
    return [*_BOX, "--margin={},{}".format(*around)]
