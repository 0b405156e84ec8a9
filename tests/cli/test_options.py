import pytest

from sessionlog.cli import ccs_options, resume_options
from tests.support.chats import Claude

COMMANDS = {
    "ccs": (ccs_options.CcsOptions, ccs_options.parser),
    "resume": (resume_options.ResumeOptions, resume_options.parser),
}


@pytest.mark.parametrize(
    "line",
    [
        ["ccs"],
        ["ccs", "one", "--print", "two words", ""],
        ["ccs", "--json", "--print", "--json", "word"],
        ["resume"],
        ["resume", "-l"],
        ["resume", "2", "show"],
    ],
)
def test_an_everyday_line_means_the_same_without_the_parser(line):
    read, parser = COMMANDS[line[0]]
    direct, parsed = read(line[1:]), read([*line[1:], "--"])
    names = vars(parser().parse_args([]))
    assert {n: getattr(direct, n) for n in names} == {n: getattr(parsed, n) for n in names}
    assert direct.words == parsed.words


def test_an_everyday_switch_after_the_dashes_is_a_word():
    options = ccs_options.CcsOptions(["--print", "--", "--json"])
    assert (options.query, options.print, options.json) == ("--json", True, False)


def test_a_search_of_a_current_index_loads_none_of_the_slow_modules(home):
    chat = Claude(home).turn("Retry failed webhooks")
    assert home.found("webhook") == [chat.id]
    traced = home.run("strace", "-e", "trace=openat", "ccs", "--print", "webhook")
    assert "Retry failed webhooks" in traced.stdout
    assert "/sqlite3/" in traced.stderr
    slow = ("/argparse.", "/typing.", "/pathlib", "/dataclasses.", "/orjson")
    assert [module for module in slow if module in traced.stderr] == []
