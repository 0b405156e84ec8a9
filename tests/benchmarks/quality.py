"""How often a vague memory of a session puts it in the top five."""

import os
import random
import re
from unittest import mock

from sessionlog.index.catalogue import Catalogue
from sessionlog.index.filters import Filters
from sessionlog.index.search import search
from sessionlog.scanner import Scanner
from tests.benchmarks import corpus
from tests.benchmarks.timing import heading

TRIES = 1000
UNRELATED = ("banana", "giraffe", "umbrella", "volcano", "trumpet")


def with_typo(word, chance):
    at = chance.randrange(1, len(word) - 1)
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    return chance.choice([head + tail, head + tail[0] + letter + tail[1:], head + "x" + tail])


def queries(title, body, chance):
    three = chance.sample(title, 3)
    longest = max(three, key=len)
    yield (
        "Three title words, one with a typo",
        95,
        [with_typo(w, chance) if w == longest else w for w in three],
    )
    yield "Three title words and one that no session has", 95, [*three, chance.choice(UNRELATED)]
    yield "Three four-letter prefixes", 95, [word[:4] for word in three]
    yield "A title word and a body word", 75, [chance.choice(title[1:]), chance.choice(body)]
    yield "The title's verb and a body word", None, [title[0], chance.choice(body)]
    absent = [word for word in corpus.TOPICS if word not in title and word not in body]
    yield (
        "Three title words and one common in other sessions",
        None,
        [*three, chance.choice(absent or UNRELATED)],
    )


def measure(home, seed):
    chance, scores = random.Random(seed), {}
    with mock.patch.dict(os.environ, home.env, clear=True):
        catalogue = Catalogue(Scanner())
        numbers = catalogue.answer(lambda: search(catalogue, "", Filters()).numbers)
        for number in chance.choices(numbers, k=TRIES):
            title = re.findall("[a-z]{3,}", catalogue.session(number).title.lower())[:4]
            said = " ".join(message.text for message in catalogue.last_messages(number, 10**6))
            body = sorted(set(re.findall("[a-z]{5,}", said.lower())) - set(title)) or title
            for name, must, words in queries(title, body, chance) if len(title) >= 3 else ():
                found = search(catalogue, " ".join(words), Filters()).numbers
                scores.setdefault((name, must), []).append(number in found[:5])
    heading("Query", "In the top five", "Must reach")
    for (name, must), hits in scores.items():
        print(
            f"| {name} | {100 * sum(hits) // len(hits)}% | {f'{must}%' if must else ''} |",
            flush=True,
        )
    if needles := corpus.planted(home):
        first = sum(home.found(needle["needle"])[:1] == [needle["id"]] for needle in needles)
        print(f"\n{first} of {len(needles)} planted needles are the first hit.")
