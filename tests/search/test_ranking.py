"""Which sessions a search by words gives, in which order, and when it reads the files."""

import pytest

from tests.support.chats import Claude

FILLER = "Some other remark about nothing much. "


def outcome(home, *words):
    return [(session["id"], session["missing"]) for session in home.ccs(*words)]


@pytest.fixture
def scans(home):
    """Whether the last search looked through the files."""
    home.program("rg", "touch ~/scanned; exit 2")

    def since_last_asked():
        scanned = (mark := home.path / "scanned").exists()
        mark.unlink(missing_ok=True)
        return scanned

    return since_last_asked


def test_a_title_beats_a_prompt_beats_the_rest_and_recency_breaks_ties(home):
    title = Claude(home).turn("hello").title("The walrus")
    prompt = Claude(home).turn("fix it").turn("a walrus")
    older, newer = (Claude(home).turn("hello", "a walrus") for _ in range(2))
    often = Claude(home, at=1e9).turn("hello", "walrus " * 4)
    assert home.found("walrus") == [title.id, prompt.id, often.id, newer.id, older.id]


def test_a_session_that_lacks_a_word_outranks_a_long_one_that_has_them_by_chance(home):
    wanted = Claude(home).turn("update go in all the right places", "The version is 1.25.")
    long = Claude(home).turn("Something else")
    for word in ("bump", "go", "version"):
        long.turn("More", f"{FILLER * 300}{word}")
    Claude(home).turn("another version")
    assert outcome(home, "bump go version") == [(wanted.id, ["bump"]), (long.id, [])]
    assert [session["approximate"] for session in home.ccs("bump go version")] == [True, False]
    assert home.ok("ccs", "bump go version").count("· without bump\n") == 1
    assert home.found("--exact", "bump go version") == [long.id]
    assert home.found("--exact", "bump go version banana") == home.found("--exact", "verison") == []


def test_a_weak_tail_is_cut_off_but_no_session_with_every_word(home):
    best = Claude(home).turn("kiln glaze cone")
    whole = [Claude(home).turn("Other", f"kiln {FILLER * 90} glaze cone").id for _ in range(12)]
    for _ in range(12):
        Claude(home).turn("Other", f"{FILLER * 90} kiln glaze")
    assert home.found("kiln glaze cone") == [best.id, *reversed(whole)]


@pytest.mark.parametrize(
    "said",
    [
        ["a shadow branch conflict", "conflict in a branch with its shadow"],
        ["conflict in a branch with its shadow", "a shadow\0a branch\0a conflict"],
    ],
)
def test_words_count_for_more_when_adjacent_or_in_one_message(home, said):
    chats = [Claude(home).turn("Start") for _ in range(30)]
    for chat in chats:
        for text in said[chat is not chats[0]].split("\0"):
            chat.reply(text)
    assert home.found("shadow branch conflict")[0] == chats[0].id


def test_what_was_typed_counts_for_more_than_what_was_pasted(home):
    typed = Claude(home).turn("Start").turn("the thermostat drifts", FILLER * 60)
    pasted = Claude(home).turn("Start").turn(f"thermostat thermostat {FILLER * 60}")
    assert home.found("thermostat") == home.found("--user", "thermostat") == [typed.id, pasted.id]


def test_the_first_snippet_is_where_the_words_stand_together(home):
    chat = Claude(home).turn("the kiln", "a glaze")
    chat.turn("More", f"kiln. {FILLER * 9}The kiln cracked the glaze. {FILLER * 9}")
    assert "The kiln cracked the glaze." in home.ccs("kiln glaze")[0]["matches"][0]["text"]


@pytest.mark.parametrize("strict", ['"cone six"', "cone(six)", "cone-six", "c0de5f"])
def test_a_phrase_a_punctuated_term_and_an_id_are_never_left_out(home, strict):
    Claude(home).turn("kiln glaze six cone c0de5e")
    assert home.found(f"kiln glaze {strict}") == []
    chat = Claude(home).turn(f"kiln {strict}")
    assert outcome(home, f"kiln glaze {strict}") == [(chat.id, ["glaze"])]


def test_a_sentence_loses_its_filler_and_the_punctuation_of_prose(home, scans):
    chat = Claude(home).turn("the first run setup of the kiln or oven")
    query = "it's where we did the (first-run) setup for a kiln/oven, and fast"
    assert outcome(home, query) == [(chat.id, ["fast"])]
    assert not scans()


def test_a_typo_is_corrected_without_a_scan_and_a_rare_word_is_not_corrected(home, scans):
    common = [Claude(home).turn("debug the webhook").id for _ in range(3)]
    rare = Claude(home).turn("its debut")
    done = home.run("ccs", "wbehook")
    assert "approximate: read webhook for wbehook." in done.stderr
    assert home.found("wbehook") == common[::-1] and not scans()
    assert outcome(home, "debut webhook")[0] == (rare.id, ["webhook"])


def test_a_word_that_only_a_tool_printed_is_found_even_if_it_looks_like_a_typo(home):
    printed = Claude(home).turn("the build").shell("make", "error:\nwebhok not found")
    said = Claude(home).turn("the webhook build fails")
    assert outcome(home, "webhok build")[0] == (printed.id, [])
    assert home.found("webhok fails")[0] == said.id


def test_older_tool_output_is_read_where_the_index_has_no_answer(home, scans):
    old = Claude(home).turn("fire the kiln").shell("make", "quartz ECONNRESET inversion")
    Claude(home).turn("newer inversion").shell("cat", "x" * 3_000_000)
    for query in ("quartz", "quartz kiln", "kiln inversion", "why did kiln fire give ECONNRESET"):
        assert home.found(query)[0] == old.id and scans()
    done = home.run("ccs", "fire kiln quartz")
    assert "without quartz" in done.stdout and not scans()
    assert "Tool output was not searched for quartz; --exact does that." in done.stderr
    assert outcome(home, "--exact", "fire kiln quartz") == [(old.id, [])]
