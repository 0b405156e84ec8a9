"""The guide's commands do what it says, and no page has a link that leads nowhere."""

import re

import pytest

from tests.support import samples
from tests.support.home import CHECKOUT, Home, files_holding

PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted(CHECKOUT.glob("docs/*.md"))]
# For each task, what each of its commands prints.
PRINTS = {
    "Find that session": [
        "Split the billing exporter",
        f"claude --resume {samples.WEBHOOKS}",
        "Retry failed webhooks",
        "1 session",
        "FAILED test_gives_up",
    ],
    "Get back after a reboot": [f"{samples.BILLING}|{samples.WEBHOOKS}"],
    "Carry on after a rate limit": [r"\(demo\) codex .*brief.md"],
    "See who wrote a line": ["Retry them, with backoff", r"wrote \d of \d added lines"],
    "See what it cost": [r"~\$", r"shop .*~\$"],
    "Move to another machine": ["2 sessions", "Split the billing", f"--resume {samples.WEBHOOKS}"],
    "Get a session back": [
        "Sketch the coupon rules",
        f"claude --resume {samples.EXPIRED}",
        "Redirect the old post",
        'Restored "Redirect',
    ],
    "Remove one for good": ["still has its own"],
}


def tasks():
    sections = (CHECKOUT / "docs/guide.md").read_text().split("\n## ")[1:]
    return {
        section.partition("\n")[0]: "".join(
            re.findall(r"(?s)```sh\n(.*?)```", section)
        ).splitlines()
        for section in sections
    }


@pytest.mark.parametrize("task", tasks())
def test_each_command_of_the_guide_does_its_part(home, tmp_path_factory, task):
    folder = samples.fill(home).folder
    for command, expected in zip(tasks()[task], PRINTS[task], strict=True):
        if command.startswith("sessionlog unpack"):
            pack, home = folder / "work.pack", Home(tmp_path_factory.mktemp("new"))
            home.fake_agent("claude")
            pack.copy_into(folder := home.folder("code/shop"))
            pack.parent.rename(pack.parent.with_name("out-of-reach"))
        printed = home.ok("bash", "-c", f"exec 2>&1; {command}", cwd=folder)
        assert re.search(expected, printed), f"{command}\n{printed}"
    if task == "Remove one for good":
        assert home.found("customer's data dump", "--exact") == []
        assert not files_holding("data dump", home.data, home.cache, home.path / "infra")


def anchors(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text())
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", page.read_text()):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link
