from playwright.sync_api import expect

from tests.support.chats import Claude, Pi


def test_each_chart_leads_to_its_sessions(home, visit):
    Pi(home, at=1_770_000_000).turn("in February")
    Pi(home, home.folder("<b class=evil>"), at=1_772_600_000).turn("in March").turn("and more")
    Claude(home, at=1_772_600_000).turn("by another agent")
    page = visit()
    page.click("text=Usage")
    sessions = page.locator("#sessions a")
    expect(sessions).to_have_text(["in March", "in February", "by another agent"])
    for link, wanted in (
        (page.locator("#over-time a").first, ["in February"]),
        (page.locator("#legend a", has_text="claude"), ["by another agent"]),
        (page.locator("#projects a", has_text="<b class=evil>"), ["in March"]),
    ):
        link.click()
        expect(sessions).to_have_text(wanted)
        page.go_back()
    page.click("h2 >> text=model")
    expect(page.locator("#legend")).to_contain_text("sonnet")
    sessions.first.click()
    expect(page.locator("h1")).to_have_text("in March")


def test_no_usage_and_a_wrong_date_are_explained(visit):
    page = visit("usage")
    expect(page.locator(".explanation")).to_contain_text("No usage here")
    page.fill("[name=since]", "whenever")
    page.keyboard.press("Enter")
    expect(page.locator("[aria-invalid]")).to_have_value("whenever")
