import json
import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sessionlog import search
from sessionlog.agents import AGENTS
from sessionlog.index import refresher
from sessionlog.index.index import Index
from sessionlog.model import Failure
from sessionlog.search import patterns
from sessionlog.search.query import Query
from sessionlog.sessions.library import Library
from tests.support.chats import Claude, Codex, Pi
from tests.support.home import wait_for


@pytest.mark.parametrize(
    ("said", "query"),
    [
        ("the deployment", "deploy"),
        ("we deploy it", "deploying"),
        ("it retries", "retry"),
        ("a migration", "migrate"),
        ("run it", "running"),
        ("my Résumé", "resume"),
        ("my resume\u0301", "RESUMÉ"),
        ("call getUserName", "username"),
        ("call get_user_name", "user"),
        ("in src/billing/export.py", "billing/export.py"),
        ("修改全文检索的函数", "检索"),
        ("修改redis缓存", "redis"),
        ("エラーです", "エラー"),
        ("오류를 수정", "오류"),
        ("Привет, мир", "привет"),
        ("written in C++ today", "c++"),
        ("call foo(bar) now", "foo(bar)"),
        ("take a-b here", "a-b"),
        ("NOT NULL", "NOT"),
        ("a -> b", "->"),
        ("the quick\nfox", '"quick fox"'),
        ("a stray quote", '"stray'),
    ],
)
def test_a_query_matches(home, said, query):
    chat = Claude(home).turn("hello", said)
    Claude(home).turn("hello", "C foo bar b, a; fox quick 索检")
    assert [(s["id"], s["approximate"], len(s["matches"])) for s in home.ccs("--", query)] == [
        (chat.id, False, 1)
    ]


def test_words_may_sit_in_different_places(home):
    chat = Codex(home, home.folder("billing"), branch="fix/leak").turn("walrus", "pelican")
    Claude(home).turn("walrus")
    assert home.found("codex", "billing", "leak", "walrus", "pelican", chat.id[:6]) == [chat.id]


def test_json_keys_and_injected_text_never_match(home):
    Claude(home).prompt("walrus", isMeta=True).turn("hello").call("Grep", {"zkey": "value"})
    for query in ("walrus", "zkey", "sessionId"):
        assert home.found(query) == home.found("--grep", query) == []


def test_filters_combine(home):
    week_ago = time.time() - 7 * 86_400
    old = (
        Claude(home, at=week_ago, branch="fix/x")
        .turn("walrus")
        .call("Edit", {"file_path": "/p/src/a.py"})
    )
    new = Pi(home, home.folder("blog")).turn("hello", "walrus").shell("ls", "pelican", True)
    scripted = Codex(home, headless=True).turn("walrus")
    for words, expected in (
        (["--user"], [old]),
        (["--assistant"], [new]),
        (["--project", "BLOG"], [new]),
        (["-t", "pi,codex"], [new]),
        (["-t", "Codex", "--all"], [scripted]),
        (["--branch", "fix"], [old]),
        (["--file", "src/a.py"], [old]),
        (["--file", "rc/a.py"], []),
        (["--since", "3d"], [new]),
        (["--since", "2w", "--until", "yesterday"], [old]),
        (["--until", time.strftime("%Y/%m/%d", time.gmtime(week_ago + 60))], [old]),
        (["--here"], [old]),
        (["--here", "-t", "pi"], []),
    ):
        for mode in ([], ["--grep"]):
            assert home.found("walrus", *mode, *words, cwd=old.folder) == [
                c.id for c in expected
            ], words
    assert home.found("--user", "pelican") == []
    assert home.found(env={"CCS_IGNORE": "nothing, /blog"}) == [old.id]
    assert "--all would add 1 headless session." in home.run("ccs", "walrus").stderr


@pytest.mark.parametrize(
    "words", [["--since", "01/02/2026"], ["-t", "nobody"], ["-n", "-1"], ["--frob"]]
)
def test_a_bad_option_is_wrong_usage(home, words):
    done = home.run("ccs", *words)
    assert done.returncode == 2 and words[-1] in done.stderr


def test_printed_results_name_the_session_and_each_hit(home):
    chat = (
        Claude(home, at=1e9)
        .turn("Fix it", "the \x1b]0;evil\x07walrus\x1b[2J did it")
        .title("A\tbug")
    )
    assert re.fullmatch(
        rf"1 match in 1 session\n\nA bug\n"
        rf"  claude · shop · \d+y · 2 messages · main · {chat.id[:8]}\n"
        rf"  assistant 2001-09-09 01:46 the walrus did it\n"
        rf"  cd {chat.cwd} && claude --resume {chat.id}\n",
        home.ok("ccs", "walrus", "--verbose"),
    )


def test_printed_results_after_the_tenth_have_one_hit_and_json_has_all(home):
    for _ in range(12):
        Claude(home).turn("Fix it", "one walrus").turn("Again", "two walruses")
    results = home.ok("ccs", "walrus").split("\n\n")[1:]
    assert [result.count("walrus") for result in results] == [2] * 10 + [1] * 2
    assert [len(session["matches"]) for session in home.ccs("walrus")] == [2] * 12


def test_rows_are_limited_and_a_closed_pipe_is_no_error(home):
    for _ in range(52):
        Pi(home).turn("hello")
    assert [len(home.ccs(*limit)) for limit in ([], ["-n", "2"], ["-n", "0"])] == [50, 2, 52]
    assert "Error" not in home.run("sh", "-c", "ccs -n 0 | true").stderr


@pytest.mark.parametrize(
    "query", ['say "hi"\\', "naïve", "検索", "TSENSTAR", "in thought", "--force"]
)
def test_the_scan_is_the_same_with_and_without_ripgrep(home, query):
    chat = Claude(home).turn("hello").think("in thought").spill("tsenstar")
    chat.call("Write", {"file_path": "a", "content": 'say "hi"\\ --force'})
    chat.raw(json.dumps({"type": "user", "message": {"content": "NAÏVE 検索"}}).encode() + b"\n")
    Claude(home).turn("hi")
    with_it, without = (
        home.ccs("--grep", "--", query, env=e) for e in ({}, {"PATH": str(home.bin)})
    )
    assert with_it == without and [session["id"] for session in without] == [chat.id]


def test_a_bad_or_runaway_pattern_is_a_clear_error(home):
    chat = Claude(home).turn("error 404 " + "a" * 5000 + "!")
    assert home.found("--regex", r"err(or)? \d{3}|zebra") == [chat.id]
    for pattern, message in (
        ("(", "bad pattern"),
        (r"(a|aa|\w)+\1$", "backtracks"),
        ("(a{9999}){9999}", "too large"),
    ):
        done = home.run("ccs", "--regex", pattern)
        assert done.returncode == 1 and message in done.stderr


@settings(max_examples=2000)
@given(
    st.lists(
        st.sampled_from([*"ab|()?*+.", "ab", "ba", "[a|]", r"\|", r"\b", "{2}", "{0,1}", "(?:"]),
        max_size=7,
    ),
    st.text("ab| ", max_size=7),
)
def test_narrowing_by_a_patterns_cues_loses_no_match(pieces, text):
    try:
        pattern = patterns.Regex("".join(pieces))
    except Failure:
        return
    assert not (pattern.spans(text) and pattern.cues) or any(cue in text for cue in pattern.cues)


def test_any_query_runs_and_any_word_of_a_message_finds_it(home):
    index = Index(Library())
    chat = Claude(home).turn("hello")

    @settings(max_examples=200)
    @given(st.text(max_size=20) | st.text("\"*()^:-+'\\ aNEARO\0\x1e", max_size=12))
    def check(query):
        chat.reply(f"before {query} after")
        results = refresher.answer(index, lambda: search.run(index, Query(query)))
        assert results.numbers or not query.replace(" ", "").isalnum()
        for number in results.numbers:
            assert len(results.matches(number)) <= 3

    check()


def test_expansion_runs_once_sends_only_the_query_and_fuses(home):
    related, own = Claude(home).turn("the login fails"), Claude(home, at=1e9).turn("auth is broken")
    env = {"CCS_EXPAND_CMD": "cat >> ~/asked; echo 'login, sign in'"}
    assert home.found("auth", env=env) == [own.id] and not (home.path / "asked").exists()
    for _ in range(2):
        assert home.found("-e", "auth", env=env) == [own.id, related.id]
    assert (home.path / "asked").read_text().count("auth") == 1
    done = home.run("ccs", "-e", "auth", env={"CCS_EXPAND_CMD": "echo no credit >&2; exit 3"})
    assert done.returncode == 0 and "no credit" in done.stderr and "auth is broken" in done.stdout


def test_the_preview_has_the_facts_the_last_messages_and_the_hit(home):
    chat = Pi(home).turn("the early walrus")
    for n in range(20):
        chat.turn(f"question {n}", f"answer {n}")
    shown = home.ok("sessionlog", "preview", chat.id[:8])
    assert (
        chat.id in shown
        and "~/shop" in shown
        and "input 210, output 420" in shown
        and "$5.25" in shown
    )
    assert re.findall(r"question (\d+)", shown) == [str(n) for n in range(5, 20)]
    for query in (["--query", "walrus"], ["--query", "wal.us", "--regex"]):
        assert re.search(
            "Matches.*\nuser .*\n  the early walrus",
            home.ok("sessionlog", "preview", chat.id, *query),
        )


def test_a_query_can_be_a_sentence_or_an_abbreviation(home):
    chat = Claude(home).turn("Fix RSS feed certificates")
    assert home.found("that session where I fixed the rss feed") == home.found("certs") == [chat.id]


def test_a_search_of_a_current_index_loads_no_parser_and_no_slow_library(home):
    Claude(home).turn("the walrus")
    home.ccs()
    launcher = home.bin / "ccs"
    launcher.write_text(launcher.read_text().replace(" -S ", " -S -X importtime "))
    wait_for(lambda: "claude.parser" not in home.run("ccs", "walrus").stderr)
    loaded = re.findall(r"\| +(\S+)", home.run("ccs", "walrus").stderr)
    assert "sessionlog.search.ranked" in loaded
    assert not {"re", "json", "typing", "dataclasses", "pathlib"}.intersection(loaded)
    assert {name for name in AGENTS if f"sessionlog.agents.{name}" in loaded} == {"claude"}


def test_a_scan_stops_once_it_has_the_newest_rows_and_says_so(home):
    newest_first = [Pi(home).turn("hello").shell("ls", "walrus").id for _ in range(105)][::-1]
    done = home.run("ccs", "--grep", "walrus", "-n", "3")
    assert "At least 101 matches" in done.stdout and "3 of at least 101" in done.stderr
    assert home.found("--grep", "walrus", "-n", "3") == newest_first[:3]
    assert "105 matches in 105" in home.ok("ccs", "--grep", "walrus", "-n", "0")


def test_a_corrected_word_finds_its_other_forms_too(home):
    one, several = Pi(home).turn("the webhook"), Pi(home).turn("two webhooks")
    assert set(home.found("webhok")) == {one.id, several.id}
