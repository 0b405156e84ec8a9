import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sessionlog.agents.claude import CLAUDE
from sessionlog.folderlog import line, writer
from sessionlog.folderlog.logfile import LogFile
from sessionlog.model import Session
from sessionlog.sessions.library import Library

HOSTILE = ["$(touch pwned)", "`touch pwned`", ";touch pwned", ">pwned", "'", '"', "\\", "\n", "!!"]
HOSTILE += ["*", "~", "=ls", "{a,b}", "(x)", "&", "|", " --yolo", " ", "\x1b[2J", "%self", "é"]
TITLES = st.lists(st.sampled_from(HOSTILE) | st.text(max_size=8), max_size=12).map("".join)


def rendered(title):
    return line.render(Session("claude", "abc", root=CLAUDE.home.default_root(), name=title))


@pytest.mark.parametrize("shell", ["bash --norc -i", "zsh -f -i", "fish --no-config"])
def test_any_title_is_inert_when_pasted(home, shell):
    folder = home.folder()
    home.program("claude", 'printf "%s\\n" "$*"')

    @settings(max_examples=15)
    @given(st.lists(TITLES, min_size=20, max_size=20))
    def check(titles):
        pasted = [rendered(title) for title in titles]
        script = "\n".join(pasted) + "\n"
        said = home.run(*shell.split(), input=script, cwd=folder, start_new_session=True).stdout
        comments = not shell.startswith("zsh")
        expected = [" ".join(text.split(" ")[1:]).replace("  ", " ") for text in pasted]
        assert said.split("\n")[:-1] == (["--resume abc"] * len(pasted) if comments else expected)
        assert not any(word.startswith("-") for text in pasted for word in text.split(" ")[2:])
        assert not list(folder.iterdir())

    check()


def test_any_sequence_of_titles_leaves_one_line_a_session_in_time_order(home):
    library, clock = Library(), iter(range(1, 10**6))
    folder, order = str(home.folder()), {}

    @settings(max_examples=150)
    @given(st.sampled_from("abcde"), TITLES)
    def check(id, title):
        now = next(clock)
        writer.log(
            library, Session(agent="pi", id=id, name=title, cwd=folder, updated=now, prompted=now)
        )
        order[id] = order.pop(id, None)
        assert LogFile(folder, library.agent_of).logged() == [("pi", id) for id in order]
        assert len((home.folder() / "session.txt").read_text().splitlines()) == len(order)

    check()


def test_a_title_is_cut_between_characters():
    family = "👩\u200d👩\u200d👧"
    assert rendered("x" * 77 + family * 3).endswith("x…")
    assert rendered("x" * 78 + "e\u0301" * 3).endswith("x…")


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("agent --resume=abc", ("cursor", "abc")),
        ("codex resume abc  # a title \r", ("codex", "abc")),
        ("claude --resume abc --dangerously-skip-permissions", None),
        ("claude\u00a0--resume abc\u00a0 # a title", ("claude", "abc")),
        ("sessionlog resume abc  # a title", ("pi", "abc")),
        ("sessionlog resume abc --fork", None),
        ("claude --resume -p", None),
        ("claude --resume abc # one space", None),
        (" claude --resume abc", None),
    ],
)
def test_a_line_is_ours_only_in_its_exact_shape(text, key):
    assert line.parse(text, {"abc": "pi"}.get) == key
