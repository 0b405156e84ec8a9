"""Transcript text as HTML in which it stays text."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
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
    return Markup(highlight(text, lexer, _FORMATTER).removesuffix("\n")) if lexer else escape(text)


def _diff(text: str) -> Markup:
    line_of = Markup('<span class="{}">{}</span>').format
    lines = (line_of(_DIFF_CLASSES.get(line[:1], ""), line) for line in text.split("\n"))
    return Markup("\n").join(lines)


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


def _parser(breaks: bool) -> MarkdownIt:
    options = {
        "html": False,
        "breaks": breaks,
        "highlight": lambda text, name, _: str(code(text, name)),
    }
    parser = _Markdown("commonmark", options).enable(["table", "strikethrough"])
    for name, rule in (
        ("image", _image),
        ("link_open", _link),
        ("th_open", _cell),
        ("td_open", _cell),
    ):
        parser.add_render_rule(name, rule)
    # A definition renders as nothing, and no text may go missing.
    return parser.disable("reference")


_PARSERS = {breaks: _parser(breaks) for breaks in (False, True)}


def prose(text: str, typed: bool = False) -> Markup:
    """Line breaks are kept in what a person typed."""
    if len(text) > LONGEST_PARSED:
        return Markup("<pre>{}</pre>").format(printable(text))
    return Markup(_PARSERS[typed].render(printable(text)))
