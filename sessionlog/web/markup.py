"""Transcript text as HTML in which it stays text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from html import unescape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.util import ClassNotFound

from sessionlog.text.cleaning import printable
from sessionlog.transcript.as_markdown import LONGEST_PARSED

_LONGEST_HIGHLIGHTED, _LONGEST_LINE = 40_000, 2000
_FORMATTER = HtmlFormatter(nowrap=True)
_DIFF_CLASSES = {"+": "gi", "-": "gd", "@": "gu", "*": "gu"}
_DIFF_RUN = re.compile(r"(?m)^([-+@*]).*(?:\n\1.*)*")


@lru_cache(maxsize=256)
def _lexer(language: str, file: str) -> Lexer | None:
    try:
        find = get_lexer_for_filename if file else get_lexer_by_name
        return find(file or language, stripnl=False, ensurenl=False)
    except ClassNotFound:
        return None


def code(text: str, language: str = "", file: str = "") -> Markup:
    text = printable(text)
    if language == "diff":
        return _diff(text)
    # Some lexers take quadratic time on a long line.
    plain = len(text) > _LONGEST_HIGHLIGHTED or max(map(len, text.split("\n"))) > _LONGEST_LINE
    lexer = None if plain or not (language or file) else _lexer(language, file.rpartition("/")[2])
    if not lexer:
        return escape(text)
    coloured = highlight(text, lexer, _FORMATTER)  # It ends every line, the last too.
    return Markup(coloured if text.endswith("\n") else coloured.removesuffix("\n"))


def _diff(text: str) -> Markup:
    """Lines of one kind that follow each other share an element."""
    return Markup(
        _DIFF_RUN.sub(
            lambda run: f'<span class="{_DIFF_CLASSES[run[1]]}">{run[0]}</span>', str(escape(text))
        )
    )


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://", "mailto:"))


def _image(renderer: Any, tokens: Sequence[Token], at: int, *_: object) -> str:
    """A remote image would tell its host that the page was opened, so it becomes a link."""
    link = Markup('<a href="{}" rel="noreferrer" target="_blank">[image: {}]</a>')
    return link.format(tokens[at].attrGet("src"), tokens[at].content)


def _link(renderer: Any, tokens: Sequence[Token], at: int, *rest: object) -> str:
    tokens[at].attrs |= {"rel": "noreferrer", "target": "_blank"}
    return str(renderer.renderToken(tokens, at, *rest))


def _cell(renderer: Any, tokens: Sequence[Token], at: int, *rest: object) -> str:
    """The content policy allows no style attribute."""
    if style := tokens[at].attrs.pop("style", None):
        tokens[at].attrs["class"] = str(style).removeprefix("text-align:")
    return str(renderer.renderToken(tokens, at, *rest))


def _parser(coloured: bool) -> MarkdownIt:
    colour = (lambda text, name, _: str(code(text, name))) if coloured else None
    parser = _Markdown("commonmark", {"html": False, "highlight": colour})
    for name, rule in (
        ("image", _image),
        ("link_open", _link),
        ("th_open", _cell),
        ("td_open", _cell),
    ):
        parser.add_render_rule(name, rule)
    # A definition renders as nothing, and no text may go missing.
    return parser.enable(["table", "strikethrough"]).disable("reference")


_PARSERS = {coloured: _parser(coloured) for coloured in (False, True)}


def prose(text: str, coloured: bool = True) -> Markup:
    if len(text) > LONGEST_PARSED:
        return Markup("<pre><code>{}</code></pre>").format(printable(text))
    return Markup(_PARSERS[coloured].render(printable(text)))


def text_of_prose(text: str) -> str:
    """What a browser has as the text of `prose`."""
    return unescape(re.sub("<[^>]*>", "", prose(text, coloured=False)))
