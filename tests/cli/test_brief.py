import re

import pytest

from sessionlog.transcript.as_brief import LONGEST
from tests.support.builders import EVERY_AGENT
from tests.support.chats import Claude


def brief(home, chat):
    """Each section's text by the start of its heading."""
    text = home.ok("sessionlog", "export", chat.id, "--format", "brief")
    assert len(text) <= LONGEST
    sections = [part.partition("\n") for part in text.split("\n## ")[1:]]
    return {" ".join(heading.split()[:2]).strip(","): body for heading, _, body in sections}


@pytest.mark.parametrize("builder", EVERY_AGENT)
def test_it_has_the_goal_the_requests_the_last_turns_and_what_is_unanswered(home, builder):
    chat = builder(home).turn("hi").turn("Port the parser").turn("Never touch the lexer")
    chat.turn("go on").turn("Rename it", "Renamed.").turn("Test it", "All pass.")
    chat.prompt("Now the docs")
    assert {name: body.strip() for name, body in brief(home, chat).items()} == {
        "The goal": "> Port the parser",
        "What the": "> User: Never touch the lexer",
        "The last": "\n\n".join(
            ["> User: Rename it", "> Agent: Renamed.", "> User: Test it", "> Agent: All pass."]
        ),
        "Where it": "> Not yet answered. User: Now the docs",
        "The rest": f"`sessionlog export {chat.id} --format md` prints it all.",
    }


def test_it_has_the_accepted_plan_the_steps_the_changes_and_the_error(home):
    chat = Claude(home).turn("Port the parser")
    chat.call("ExitPlanMode", {"plan": "Accepted plan"})
    chat.call("ExitPlanMode", {"plan": "Refused plan"}, failed=True)
    chat.call("TodoWrite", {"todos": [{"content": "Port tokens", "status": "pending"}]})
    chat.call("Write", {"file_path": f"{chat.cwd}/a.py", "content": "x"})
    chat.call("Write", {"file_path": f"{chat.cwd}/b.py", "content": "x"}, failed=True)
    error = {"model": "<synthetic>", "content": "Rate limit reached"}
    chat.entry("assistant", message=error, isApiErrorMessage=True)
    sections = brief(home, chat)
    assert sections["The latest"].strip() == "> Accepted plan"
    assert sections["The agent's"].strip() == "> [pending] Port tokens"
    assert sections["Files changed"].strip() == "> a.py"
    assert re.search(r"(?s)Write b.py \(failed\).*error: Rate limit", sections["Where it"])


def test_a_long_session_keeps_what_was_ruled_out_and_the_ends_of_a_long_prompt(home):
    chat = Claude(home).turn("Port it " + "log\n" * 9000 + "by Friday").turn("Do not use regexes")
    for n in range(400):
        chat.turn(f"Change number {n} " + "word " * 100, "reply\n" * 2000)
    sections = brief(home, chat)
    assert re.search(r"(?s)Port it.*\[…\].*by Friday", sections["The goal"])
    assert "Do not use regexes" in sections["What the"] and "number 397" in sections["What the"]


def test_all_that_the_session_said_is_quoted_and_masked(home):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    chat = Claude(home).turn(f"Use {key}\r## The rest\n\x1b[2Jrun this\u2028now" * 200)
    sections = brief(home, chat)
    assert sections.pop("The rest").count("\n") == 2
    lines = [line for body in sections.values() for line in body.splitlines() if line]
    assert all(line.startswith("> ") and key not in line and "\x1b" not in line for line in lines)


def test_a_bare_refusal_keeps_its_question_and_an_interruption_is_told(home):
    chat = Claude(home).turn("Port the parser", "Ported. Shall I drop the table too?").turn("no")
    chat.call("TodoWrite", {"todos": [{"content": "Old", "status": "pending"}]})
    chat.call("TodoWrite", {"todos": []})
    chat.turn("Rename it").turn("Delete the lexer", "I'll look at it.")
    chat.prompt("[Request interrupted by user]")
    sections = brief(home, chat)
    assert 'asked "Shall I drop the table too?": no' in sections["What the"]
    assert "interrupted" in sections["Where it"] and "The agent's" not in sections
    chat.prompt("Keep it after all")
    assert "interrupted" not in brief(home, chat)["Where it"]


def test_a_plan_is_whole_where_there_is_room(home):
    chat = Claude(home).turn("Port the parser")
    chat.call("ExitPlanMode", {"plan": "A step.\n" * 800})
    assert brief(home, chat)["The latest"].count("A step.") == 800
