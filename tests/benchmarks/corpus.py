"""A synthetic home: heavy-tailed session sizes, about 500 KB on average, mostly tool output."""

import itertools
import json
import random
import sqlite3
import time

from tests.support.chats import Claude, Codex, Opencode, Pi, encode

_TOPICS = """
adapter allocator analytics android archive audio auth autoscaler backup bandwidth batch billing
binary breakpoint buffer bundler cache calendar canary captcha carousel channel checkout
checksum cluster compiler config container cookie crawler currency daemon database deadlock
decoder deploy dialog discount docker domain driver editor emulator encoder endpoint export
failover feature firewall firmware fixture formatter gateway geometry gesture graphql handshake
histogram ingress inventory invoice journal kafka kernel keyboard latency ledger license
listener lockfile logging mailbox metrics migration mutex namespace navigation network orders
overlay package parser partition password payment permission pipeline playlist plugin postgres
printer profile proxy queue quota ranking recorder redirect redis registry release replica retry
rollback router sampler sandbox scheduler schema secret serializer shader shipping sidebar
snapshot spinner storage symlink telemetry template tenant theme timeout timezone tracing
unicode upload webhook websocket worker
"""
TOPICS = _TOPICS.split()
VERBS = ("Fix", "Add", "Refactor", "Debug", "Investigate", "Remove", "Document", "Review")
COMMON = ("the", "to", "a", "and", "is", "in", "of", "it", "that", "file", "test", "error", "fix")


class Author:
    def __init__(self, seed):
        self.random = chance = random.Random(seed)
        syllables = [c + v for c in "bcdfghklmnprstvw" for v in "aeiou"]
        rare = ("".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(60_000))
        words = [*COMMON, *itertools.islice(rare, 3000), *TOPICS, *rare]
        weights = list(itertools.accumulate(1 / rank**1.15 for rank in range(3, len(words) + 3)))
        self.sentences = [
            " ".join(chance.choices(words, cum_weights=weights, k=14)).capitalize() + "."
            for _ in range(200_000)
        ]
        self.code = [
            "    {}_{} = {}{}({})".format(*s.split()[1:4], s.split()[4].title(), n)
            for n, s in enumerate(self.sentences[:50_000])
        ]

    def prose(self, sentences):
        return " ".join(self.random.choices(self.sentences, k=sentences))

    def lines(self, median):
        start = self.random.randrange(49_000)
        return "\n".join(
            self.code[start : start + int(self.random.lognormvariate(0, 1) * median) % 900]
        )

    def write(self, chat, title, size):
        pending, chance = bytearray(), self.random
        chat.raw = lambda data: pending.extend(data) or chat
        if isinstance(chat, Claude):
            chat.common = {"isSidechain": False, "userType": "external", "version": "2.1.200"}
        chat.turn(title, "Done.")
        while len(pending) < size:
            chat.prompt(self.prose(3))
            for _ in range(chance.randint(2, 10)):
                path = f"src/{chance.choice(TOPICS)}/{chance.choice(TOPICS)}.py"
                if (roll := chance.random()) < 0.4:
                    chat.shell(f"pytest -q {path}", self.lines(25), failed=roll < 0.02)
                elif roll < 0.7:
                    chat.call("Read", {"file_path": path}, self.lines(70))
                else:
                    edit = {"old_string": self.lines(8), "new_string": self.lines(30)}
                    chat.call("Edit", {"file_path": path, **edit}, self.lines(30))
                if chance.random() < 0.5:
                    chat.reply(self.prose(4))
            chat.reply(self.prose(20))
        del chat.raw
        return chat.raw(pending)


def write_sessions(home, count, seed):
    author = Author(seed)
    chance = author.random
    projects = [
        home.folder(f"code/{chance.choice(TOPICS)}-{n}") for n in range(max(3, count // 30))
    ]
    for nth in range(count):
        builder = chance.choices((Claude, Codex, Pi), (70, 22, 8))[0]
        size = min(15e6, 135e3 * chance.lognormvariate(0, 1.48)) if nth % 500 != 499 else 25e6
        start = time.time() - chance.uniform(1, 25) * 86_400
        title = "{} {} {} in {}".format(chance.choice(VERBS), *chance.sample(TOPICS, 3))
        chat = author.write(builder(home, chance.choice(projects), at=start), title, size)
        if builder is Claude and chance.random() < 0.3:
            author.write(chat.subagent("Changes"), author.prose(2), 60_000)
    return author


def write_opencode_database(home, author, size=1_000_000_000, sessions=1000):
    chat = Opencode(home).turn("The only session of this folder")
    now, each = int(time.time() * 1000) - 10**7, 100
    with sqlite3.connect(chat.path) as db:
        db.execute("CREATE UNIQUE INDEX in_order ON session_message (session_id, seq)")
        for number in range(sessions):
            id = f"ses_{number:026}"
            row = id, str(home.folder("other")), author.prose(1), now, now
            db.execute("INSERT INTO session_v2 VALUES (?, NULL, ?, ?, NULL, NULL, ?, ?)", row)
            for seq in range(each):
                output = ((author.lines(300) + "\n") * 900)[: size // sessions // each]
                state = {"status": "completed", "input": {"command": "make"}, "output": output}
                content = [{"type": "text", "text": author.prose(3)}]
                content.append({"type": "tool", "id": str(seq), "name": "shell", "state": state})
                kind, data = (
                    ("assistant", {"content": content}) if seq % 20 else ("user", content[0])
                )
                row = f"{id}{seq}", id, kind, seq, now + seq, now + seq, encode(data)
                db.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    db.close()
    return chat


def planted(home):
    """The needles that a corpus lists in its `truth.json`, where it has one."""
    truth = home.path / "truth.json"
    return json.loads(truth.read_text())["needles"] if truth.exists() else []
