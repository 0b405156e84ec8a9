import pytest

from tests.support.chats import Claude, Codex, Pi


@pytest.fixture
def chats(home):
    for program in ("claude", "codex", "pi"):
        home.fake_agent(program)
    return [
        Claude(home)
        .turn("Retry failed webhooks", "The walrus did it.")
        .shell("make", "zq-printed"),
        Codex(home, home.folder("笔记")).turn("全文检索 " * 20),
        Pi(home, home.folder("blog")).turn(
            "Draft the release notes", "\n".join(map(str, range(9)))
        ),
    ]


@pytest.fixture
def picker(home, terminal, chats):
    def open_picker(command="ccs", indexed=True, rows=3, **options):
        if indexed:
            home.ccs()
        screen = terminal(**options)
        screen.enter(f"{command}; echo status $?")
        screen.expect(rf"─ 0 of {rows}|(?s:─ \d of {rows}.*▌)")
        return screen

    return open_picker


@pytest.fixture
def crowded(home, terminal):
    """A picker on more sessions than it sends to fzf at first, newest first from number 299."""
    home.fake_agent("claude")
    ids = [Claude(home, at=1.7e9 + 60 * n).turn(f"walrus n{n:03}").id for n in range(300)]
    home.ccs()
    screen = terminal("bash --norc", size=(80, 20))
    screen.enter("ccs")
    screen.expect("(?s)300 of 300.*n299")
    return screen, ids
