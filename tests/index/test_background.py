import threading

from sessionlog import search
from sessionlog.index import building
from sessionlog.index.background import Background
from sessionlog.search.query import Query
from sessionlog.sessions.library import Library
from tests.support.chats import Pi


def test_catching_up_takes_in_what_a_running_refresh_was_too_early_for(home, monkeypatch):
    listed, go_on, build = threading.Event(), threading.Event(), building.build

    def slow_build(*arguments):
        listed.set()
        go_on.wait()
        return build(*arguments)

    monkeypatch.setattr(building, "build", slow_build)
    Pi(home).turn("early")
    (refresher := Background(Library)).start()
    listed.wait()
    Pi(home).turn("late")
    threading.Timer(0.1, go_on.set).start()
    assert refresher.catch_up(patience=20)
    assert len(search.run(refresher.reader(Library()), Query()).numbers) == 2
