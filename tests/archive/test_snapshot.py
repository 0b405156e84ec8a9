import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sessionlog.archive import snapshot
from sessionlog.archive.snapshot import Snapshot
from sessionlog.system.lines import zstd


@pytest.fixture
def paths(home, monkeypatch):
    monkeypatch.setattr(snapshot, "_FRAME_BYTES", 50)
    return home.path / "original", home.path / "snapshot.zst"


def test_any_appends_and_torn_writes_end_in_a_whole_copy(paths):
    original, copy = paths

    @settings(max_examples=200)
    @given(st.lists(st.tuples(st.binary(max_size=200), st.integers(1, 300), st.integers(0, 99))))
    def check(steps):
        copy.unlink(missing_ok=True)
        original.write_bytes(content := b"")
        for more, most, torn in steps:
            original.write_bytes(content := content + more)
            held = Snapshot(str(copy))
            assert held.is_start_of(str(original), thorough=True)
            held.extend(str(original), most)
            assert zstd().decompress(copy.read_bytes()) == content[: held.length]
            copy.write_bytes(copy.read_bytes()[: -torn or None])
        Snapshot(str(copy)).extend(str(original), float("inf"))
        assert zstd().decompress(copy.read_bytes()) == content

    check()


def test_a_turn_adds_only_itself(paths):
    original, copy = paths
    original.write_bytes(b"first" * 100)
    Snapshot(str(copy)).extend(str(original), float("inf"))
    before = copy.read_bytes()
    original.write_bytes(b"first" * 100 + b"second")
    assert Snapshot(str(copy)).extend(str(original), float("inf")) == len("second")
    assert copy.read_bytes().startswith(before)
