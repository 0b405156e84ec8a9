import pytest
from hypothesis import given
from hypothesis import strategies as st
from wcwidth import wcswidth

from sessionlog.text.cleaning import one_line
from sessionlog.text.columns import fit, width


@pytest.mark.parametrize(
    ("text", "columns"),
    [("plain…", 6), ("全文", 4), ("e\u0301", 1), ("❤\ufe0f", 2), ("👩\u200d👩\u200d👧", 2)],
)
def test_a_text_takes_the_columns_that_a_terminal_gives_it(text, columns):
    assert width(text) == columns


@given(st.text("ab 全é…\u0301👧", max_size=40).map(one_line), st.integers(2, 30))
def test_any_text_fits_exactly_and_is_cut_only_if_it_must_be(text, columns):
    fitted = fit(text, columns)
    assert width(fitted) == columns
    assert fitted.startswith(text) or width(text) > columns


def test_each_character_has_the_width_that_wcwidth_gives():
    characters = map(chr, range(0xA0, 0xD800))
    assert [char for char in characters if width(char) != max(0, wcswidth(char))] == []
