"""Search by meaning, with the real model."""

import os
import sqlite3
import sys
from contextlib import closing

import pytest

from sessionlog.system import model_folder
from tests.support.chats import Claude
from tests.support.home import CHECKOUT, NETWORK, Home

pytestmark = pytest.mark.slow  # It is downloaded.


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("model"))
    as_for_a_mirror = {"HF_HUB_ETAG_TIMEOUT": "1500000000"}
    home.ok("sessionlog", "install", "--meaning", env=NETWORK | as_for_a_mirror)
    return home.data / "model"


@pytest.fixture
def chats(home, model):
    made = [
        Claude(home).turn("write a short story about geese and ducks", "The geese flew south."),
        Claude(home).turn("the database migration hangs", "It waits for a lock on the table."),
        Claude(home).turn("rename the variable", "Renamed it, and the birds fixture too."),
    ]
    home.ok("cp", "-r", model, home.path / "minilm")
    home.settings('meaning_model = "~/minilm"')
    home.ok("sessionlog", "install", "--meaning")
    return made


def embedded(home):
    with closing(sqlite3.connect(home.cache / "meaning.sqlite")) as db:
        return {id for (id,) in db.execute("SELECT id FROM sessions")}


def test_a_session_is_found_with_none_of_the_words_and_is_marked(home, chats):
    geese, migration, renaming = chats
    (found,) = home.ccs("schema upgrade deadlocked")
    assert (found["id"], found["approximate"]) == (migration.id, True)
    assert found["matches"][0]["text"].startswith(("the database", "It waits"))
    assert home.found("birds") == [renaming.id, geese.id]
    for strict in (["--exact", "birds"], ['"birds"'], ["--assistant", "birds"]):
        assert home.found(*strict) == [renaming.id]
    assert home.found("-t", "pi", "birds") == home.found("zqxjvw") == []


def test_embeddings_follow_the_sessions_outlive_the_index_and_are_made_in_no_hook(home, chats):
    forgotten, trashed, kept = chats
    home.hook(new := Claude(home).turn("my car will not start"))
    assert new.id not in embedded(home)
    assert home.found("broken automobile") == [new.id]
    before = (home.cache / "meaning.sqlite").stat().st_mtime_ns
    assert home.found("--reindex", "broken automobile") == [new.id]
    assert (home.cache / "meaning.sqlite").stat().st_mtime_ns == before
    home.ok("sessionlog", "forget", forgotten.id)
    trashed.path.unlink()
    assert home.trashed() == [trashed.id]
    assert embedded(home) == {kept.id, new.id}


@pytest.mark.parametrize("file", [model_folder.WEIGHTS, model_folder.TOKENIZER])
@pytest.mark.parametrize("harm", [os.unlink, lambda path: os.truncate(path, 5000)])
def test_a_missing_or_damaged_model_gives_the_plain_results_and_one_line(home, chats, file, harm):
    harm(home.path / "minilm" / file)
    done = home.run("ccs", "birds")
    assert done.returncode == 0 and done.stdout.startswith("1 match in 1 session")
    (line,) = done.stderr.splitlines()
    assert "searching by words alone: the model in ~/minilm cannot be used" in line
    assert "FAULT  the model in ~/minilm" in home.run("sessionlog", "doctor").stdout


def test_damaged_embeddings_are_made_again(home, chats):
    (home.cache / "meaning.sqlite").write_bytes(b"junk" * 5000)
    assert home.found("birds")[0] == chats[2].id
    assert home.found("birds") == [chats[2].id, chats[0].id]


def test_a_search_opens_no_connection_and_leaves_no_trace_of_the_runtime(home, chats):
    home.ok("strace", "-fo", "calls", "-e", "trace=connect,sendto", "ccs", "birds")
    assert "AF_INET" not in (home.path / "calls").read_text()
    assert os.listdir(home.path / ".cache") == ["sessionlog"]


def test_nothing_of_it_is_loaded_once_it_is_off(home, chats):
    home.ok("sessionlog", "install", "--no-meaning")
    home.ok("strace", "-fo", "calls", "-e", "trace=openat", "ccs", "birds")
    opened = (home.path / "calls").read_text()
    assert not any(name in opened for name in ("numpy", "onnx", "tokenizers", "meaning.sqlite"))


def test_the_picker_shows_the_words_at_once_and_keeps_the_row_under_the_cursor(
    home, chats, terminal
):
    tokenizer = home.path / "minilm" / model_folder.TOKENIZER
    content = tokenizer.read_bytes()
    tokenizer.unlink()
    os.mkfifo(tokenizer)  # The model cannot load until this is written.
    screen = terminal(size=(150, 40))
    screen.enter("ccs birds")
    screen.expect("(?s)─ 1 of 3.*▌[^\n]*rename the variable")
    tokenizer.write_bytes(content)
    screen.expect("(?s)▌[^\n]*rename the variable.*write a short story[^\n]*without birds")


def test_the_installer_adds_the_extra_only_when_asked_and_keeps_it(home, network):
    def has_extra(*options):
        home.ok(
            os.path.realpath(sys.executable),
            CHECKOUT / "install.py",
            *options,
            env=network,
            timeout=600,
        )
        return bool(list(home.data.glob("env-*/lib/*/site-packages/onnxruntime")))

    chat = Claude(home).turn("my car will not start")
    assert [has_extra(), has_extra("--meaning"), has_extra()] == [False, True, True]
    assert home.found("broken automobile") == [chat.id]
