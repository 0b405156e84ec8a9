"""How often a vague memory of a session puts it in the top five."""

import os
import random
import re
from collections import defaultdict
from unittest import mock

from sessionlog import search
from sessionlog.index import refresher
from sessionlog.index.index import Index
from sessionlog.search.query import Query
from sessionlog.sessions.library import Library
from tests.benchmarks import corpus
from tests.benchmarks.timing import heading

TRIES, SLOW_TRIES = 1000, 200  # A query with a word that is not indexed can read the files.
TWO_WORDS = "A title word and a body word"
UNRELATED = ("banana", "giraffe", "umbrella", "volcano", "trumpet")


def with_typo(word, chance):
    at = chance.randrange(1, len(word) - 1)
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    return chance.choice([head + tail, head + tail[0] + letter + tail[1:], head + "x" + tail])


def queries(title, body, chance, slow):
    three = chance.sample(title, 3)
    yield "Three four-letter prefixes", 95, [word[:4] for word in three]
    yield TWO_WORDS, 75, [chance.choice(title[1:]), chance.choice(body)]
    yield "The title's verb and a body word", None, [title[0], chance.choice(body)]
    if slow:
        longest = max(three, key=len)
        mistyped = [with_typo(word, chance) if word == longest else word for word in three]
        yield "Three title words, one with a typo", 95, mistyped
        yield "Three title words and an unrelated one", 95, [*three, chance.choice(UNRELATED)]
        absent = [word for word in corpus.TOPICS if word not in title and word not in body]
        other = chance.choice(absent or UNRELATED)
        yield "Three title words and one common in other sessions", None, [*three, other]


def words_of(index, number):
    title = re.findall("[a-z]{3,}", index.session(number).title.lower())[:4]
    said = " ".join(message.text for message in index.last_messages(number, 10**6))
    return title, set(re.findall("[a-z]{5,}", said.lower())) - set(title) or set(title)


def likeliest(known, title_word, body_word):
    """The best that any ranking can do, knowing just how such a query is drawn."""
    fit = [n for n, (title, body) in known.items() if title_word in title and body_word in body]
    return sorted(fit, key=lambda number: len(known[number][1]))


def measure(home, seed):
    chance, scores = random.Random(seed), defaultdict(list)
    with mock.patch.dict(os.environ, home.env, clear=True):
        index = Index(Library())
        numbers = refresher.answer(index, lambda: search.run(index, Query()).numbers)
        picked = chance.choices(numbers, k=TRIES)
        known = {number: words_of(index, number) for number in numbers}
        for nth, number in enumerate(picked):
            title, body = known[number]
            asked = queries(title, sorted(body), chance, nth < SLOW_TRIES) if title[2:] else ()
            for name, must, words in asked:
                found = search.run(index, Query(" ".join(words))).numbers
                scores[name, must].append(number in found[:5])
                if name == TWO_WORDS:
                    ideal = likeliest(known, *words)
                    scores["The same, by an ideal ranking", None].append(number in ideal[:5])
    heading("Query", "In the top five", "Must reach")
    for (name, must), hits in scores.items():
        print(
            f"| {name} | {100 * sum(hits) // len(hits)}% | {f'{must}%' if must else ''} |",
            flush=True,
        )
    if needles := corpus.planted(home):
        first = sum(home.found(needle["needle"])[:1] == [needle["id"]] for needle in needles)
        print(f"\n{first} of {len(needles)} planted needles are the first hit.")
