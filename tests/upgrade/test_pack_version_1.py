"""`version-1.pack` is as the first release with packs wrote it, and must open for good."""

from tests.support.home import CHECKOUT


def test_it_opens_whole(home):
    home.ok("sessionlog", "unpack", CHECKOUT / "tests/upgrade/version-1.pack", cwd=home.folder())
    found = {s["agent"]: (s["title"], s["pinned"], s["cwd"]) for s in home.ccs()}
    usual = "Retry the webhooks", False, str(home.folder())
    others = ("codex", "pi", "gemini", "qwen", "copilot", "cursor")
    assert found == {"claude": ("My name", True, usual[2]), **dict.fromkeys(others, usual)}
    assert len(home.found("--grep", "said by a sub-agent")) == 1
