import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessionlog.search.filters import Filters
from sessionlog.search.typed_filters import KEYS, Typed
from tests.support.chats import Claude, Codex


@pytest.fixture
def chats(home):
    old = Claude(home, home.folder("my blog"), at=time.time() - 20 * 86_400).turn("walrus")
    old.call("Read", {"file_path": f"{old.cwd}/src/a.py"})
    return [old, Codex(home).turn("walrus, as in std:vector and agent:smith")]


@pytest.mark.parametrize(
    ("typed", "options", "nth"),
    [
        ("Agent:Codex", ["-t", "codex"], 1),
        ('in:"my blog"', ["--project", "my blog"], 0),
        ("branch:mai agent:claude,pi", ["--branch", "mai", "-t", "claude,pi"], 0),
        ("file:src/a.py", ["--file", "src/a.py"], 0),
        ("since:2w", ["--since", "2w"], 1),
        ("until:2w", ["--until", "2w"], 0),
    ],
)
def test_a_typed_filter_is_its_option(home, chats, typed, options, nth):
    assert home.found(typed) == home.found(f"walrus {typed}") == [chats[nth].id]
    assert home.found(*options) == home.found("--grep", "walrus", typed) == [chats[nth].id]


@pytest.mark.parametrize("words", [["std:vector"], ['"agent:smith"'], ["--grep", "agent:smith"]])
def test_another_key_and_what_is_quoted_or_scanned_for_are_text(home, chats, words):
    assert home.found(*words) == [chats[1].id]


@pytest.mark.parametrize("typed", ["agent:smith", "since:then", "is:late"])
def test_a_wrong_value_is_named(home, chats, typed):
    done = home.run("ccs", "walrus", typed)
    assert done.returncode == 2 and f"'{typed.partition(':')[2]}'" in done.stderr


PIECES = st.lists(st.sampled_from([*KEYS, ":", ":", " ", " ", '"', "pi", "2w", "/", "é"]))


@given(PIECES.map("".join), st.booleans())
def test_any_query_keeps_its_other_words_in_order(query, literal):
    rest = iter(query)
    assert all(character in rest for character in Typed(query, Filters(), literal).text)


@given(PIECES.map(lambda pieces: "".join(pieces).replace('"', "")))
def test_nothing_between_quotes_is_a_filter(text):
    typed = Typed(f'"{text}"', Filters())
    assert (typed.text, typed.filters.key, typed.complaints) == (f'"{text}"', Filters().key, [])


def test_a_typed_agent_replaces_the_options_and_several_add_up(home, chats):
    assert home.found("-t", "claude", "agent:codex") == [chats[1].id]
    assert len(home.found("agent:codex", "agent:claude")) == 2
