import pytest

from sessionlog.cli import ccs, parsing, resume
from sessionlog.cli.options import among_words
from tests.support.chats import Claude
from tests.support.more_chats import Kimi


@pytest.mark.parametrize(
    ("syntax", "line"),
    [
        (ccs.SYNTAX, []),
        (ccs.SYNTAX, ["one", "--print", "two words", ""]),
        (ccs.SYNTAX, ["--json", "-v", "--json", "word"]),
        (resume.SYNTAX, ["-l"]),
        (resume.SYNTAX, ["2", "show", "--fork"]),
    ],
)
def test_a_line_of_words_and_switches_means_the_same_without_the_parser(syntax, line):
    parsed, words = parsing.parser(syntax).parse_known_args(line)
    assert vars(among_words(syntax, line)) == vars(parsed) | {"words": words, "extra": []}


def test_a_switch_after_the_dashes_is_a_word():
    options = among_words(ccs.SYNTAX, ["--print", "--", "--json"])
    assert (options.extra, options.print, options.json) == (["--json"], True, False)


def test_a_search_of_a_current_index_loads_none_of_the_slow_modules(home):
    chat = Claude(home).turn("Retry failed webhooks")
    assert home.found("webhook") == [chat.id]
    traced = home.run("strace", "-e", "trace=openat", "ccs", "--print", "webhook")
    assert "Retry failed webhooks" in traced.stdout
    assert "/sqlite3/" in traced.stderr
    slow = ("/argparse.", "/typing.", "/pathlib", "/dataclasses.", "/orjson")
    assert [module for module in slow if module in traced.stderr] == []


def test_a_number_is_checked_whole(home):
    assert home.run("sessionlog", "serve", "--port", "000000000000099999").returncode == 2


def test_the_id_that_a_row_shows_is_a_search_word_and_names_a_trashed_session(home):
    kimi, claude = Kimi(home).turn("hello"), Claude(home).turn("hello")
    assert home.found(kimi.id.removeprefix("session_")[:8]) == [kimi.id]
    claude.path.unlink()
    assert "in the trash" in home.run("sessionlog", "pin", claude.id).stderr


def test_a_model_is_not_asked_about_filters_alone(home):
    Claude(home).turn("hello")
    home.ok("ccs", "-e", "agent:claude", env={"CCS_EXPAND_CMD": "touch ~/asked"})
    assert not (home.path / "asked").exists()
