import json
from datetime import UTC, datetime

import pytest

from tests.support.builders import EVERY_AGENT
from tests.support.chats import Claude, Codex, Cursor, Pi, expired

NOON = datetime(2026, 3, 30, 12, tzinfo=UTC).timestamp()
MODEL = "claude-sonnet-4-5"  # Dollars a million: 3 in, 15 out, 0.3 read, 3.75 or 6 written.


def usage(home, *words, **options):
    done = home.run("sessionlog", "usage", "--json", *words, **options)
    return {row.pop("key"): row for row in json.loads(done.stdout)}


def call(chat, model=MODEL, **counts):
    content = [{"type": "text", "text": "Done."}]
    message = {"id": f"msg_{chat.link()[0]}", "model": model, "content": content, "usage": counts}
    return chat.entry("assistant", message=message)


@pytest.mark.parametrize("builder", EVERY_AGENT)
def test_the_totals_are_the_sessions_own_however_they_were_read(home, builder):
    chat = builder(home).turn("one")
    usage(home)
    chat.turn("two").shell("ls")
    (session,), (row,) = home.ccs(), usage(home, "--by", "agent").values()
    assert (row["sessions"], row["prompts"], row["tokens"]) == (1, 2, session["tokens"])


def test_each_call_counts_on_its_local_day(home):
    chat = call(Claude(home, at=NOON).prompt("one"), output_tokens=1)
    chat.at = NOON + 11.5 * 3600
    call(chat.prompt("two"), output_tokens=10)

    def outputs(*words, zone="UTC"):
        return {
            k: row["tokens"]["output"] for k, row in usage(home, *words, env={"TZ": zone}).items()
        }

    assert outputs() == {"2026-03-30": 11}
    assert outputs(zone="NPT-5:45") == {"2026-03-30": 1, "2026-03-31": 10}
    assert outputs("--until", "2026-03-30", zone="NPT-5:45") == {"2026-03-30": 1}
    assert outputs("since:2026-03-31", zone="NPT-5:45") == {"2026-03-31": 10}
    assert (outputs("--by", "week"), outputs("--by", "Month")) == (
        {"2026-W14": 11},
        {"2026-03": 11},
    )


def test_copies_count_once_and_sub_agents_headless_hidden_and_archived_ones_count(home):
    original = Claude(home, at=NOON).turn("one")
    original.at = None
    original.copy().turn("in the copy")
    Claude(home, headless=True).prompt("go").subagent("helper").reply("Done.")
    home.ok("sessionlog", "hide", expired(home).id)
    (row,) = usage(home, "--by", "project").values()
    assert (row["sessions"], row["prompts"], row["tokens"]["output"]) == (4, 4, 20 * 5)


def test_a_copy_that_is_made_at_once_counts_only_its_own_prompts(home):
    original = Claude(home, at=NOON).turn("one").prompt("two").shell("ls")
    usage(home)
    copy = original.copy()
    copy.at = NOON + 60
    assert usage(home)["2026-03-30"]["prompts"] == 2
    copy.reply("Done.").turn("three")
    assert usage(home)["2026-03-30"]["prompts"] == 3
    original.at = NOON + 120
    original.turn("four")
    assert usage(home)["2026-03-30"]["prompts"] == 4


@pytest.mark.parametrize("id", ["a fork's", "its own"])
def test_a_fork_or_a_rewind_counts_only_its_own_prompts(home, id):
    original = Codex(home).turn("one").turn("two")
    new_id = original.id if id == "its own" else None
    original.continued(original.path.stat().st_size, new_id).turn("three")
    assert usage(home, "--by", "agent")["codex"]["prompts"] == 3


@pytest.mark.parametrize(
    ("counts", "cost"),
    [
        (
            {"input_tokens": 100_000, "output_tokens": 10_000, "cache_read_input_tokens": 50_000},
            0.465,
        ),
        ({"input_tokens": 300_000}, 1.8),
        (
            {
                "cache_creation_input_tokens": 100_000,
                "cache_creation": {"ephemeral_1h_input_tokens": 40_000},
            },
            0.465,
        ),
    ],
)
def test_an_estimate_follows_the_list_prices_and_is_marked(home, counts, cost):
    call(Claude(home, at=NOON).prompt("go"), **counts)
    for _ in ("looked up", "remembered"):
        (row,) = usage(home).values()
        assert (row["cost_usd"], row["estimated"]) == (pytest.approx(cost), True)
    assert home.ccs()[0]["cost_usd"] is None
    assert f"~${cost:.2f}"[:5] in home.ok("sessionlog", "usage")


def test_a_recorded_cost_stands_and_later_calls_are_estimated(home):
    Pi(home).turn("hello")
    chat = call(Claude(home, at=NOON).prompt("go"), output_tokens=1000)
    models = {f"{MODEL}[1m]": {"costUSD": 2}, "claude-haiku-4-5": {"costUSD": 0.5}}
    chat.add({"type": "cost-state", "totalCostUSD": 2.5, "modelUsage": models}).at += 86_400
    call(chat.prompt("more"), output_tokens=1000)
    costs = [(row["cost_usd"], row["estimated"]) for row in usage(home).values()]
    assert costs == [(2.5, False), (0.015, True), (0.25, False)]


def test_a_model_with_no_price_is_named_and_never_free(home):
    chat = call(Claude(home).prompt("go"), model="home-made\x1b[31m", output_tokens=5)
    assert usage(home, "--by", "agent")["claude"]["cost_usd"] is None
    call(chat, output_tokens=10**5)
    Cursor(home).turn("no counts")
    rows = usage(home, "--by", "agent")
    assert rows["claude"]["unpriced"] == ["home-made\x1b[31m"] and rows["cursor"]["tokens"] is None
    done = home.run("sessionlog", "usage", "--by", "agent")
    assert "~$1.50+  ███" in done.stdout and "no known price: home-made." in done.stderr


def test_it_takes_the_filters_of_ccs_and_names_wrong_input(home):
    done = home.run("sessionlog", "usage", "--json")
    assert (done.returncode, done.stdout) == (1, "[]\n")
    Claude(home).turn("one")
    Codex(home, home.folder("blog")).turn("two")
    for words in (["-t", "codex"], ["in:blog"], ["--here"]):
        assert list(usage(home, "--by", "project", *words, cwd=home.path / "blog")) == ["blog"]
    for words in (["walrus"], ["--by", "year"], ["since:whenever"]):
        assert home.run("sessionlog", "usage", *words).returncode == 2


def test_a_filter_can_hold_a_space_that_the_shell_has_unquoted(home):
    Claude(home, home.folder("my shop")).turn("one")
    Claude(home, home.folder("my other")).turn("two")
    (total,) = json.loads(home.ok("sessionlog", "usage", "--json", "in:my shop"))
    assert total["sessions"] == 1
