"""`python -m tests.engine.panel.screenshots FOLDER` draws each state in both themes and languages."""

import secrets
import sys
import tempfile
import threading
from functools import partial
from pathlib import Path

from playwright.sync_api import expect

from tests.support import Host, Reply, bash, make_repository
from tests.support.tab import Tab, chromium

NARRATIVE = (
    "## Goal\nLogin survives an expired token.\n## State\nThe refresh is written; one test still fails.\n"
    "## Remaining\n- Mend `test_refresh`\n## Next step\nRun the tests."
)
WIDE, NARROW = {"width": 1100, "height": 760}, {"width": 380, "height": 700}
LOOKS = {
    "en-light": ("en-US", "light", WIDE),
    "en-dark": ("en-US", "dark", WIDE),
    "zh-light": ("zh-CN", "light", WIDE),
    "zh-dark": ("zh-CN", "dark", WIDE),
    "en-narrow": ("en-US", "light", NARROW),
}


def worn_session(host, workspace):
    session = host.session(workspace)
    session.prompt(f"Fix the login bug. Use GITHUB_TOKEN=ghp_{secrets.token_hex(18)}", bash("git status"))
    for turn, thousands in enumerate((30, 55, 70, 130, 150, 175, 240, 275)):
        answer = Reply("That part is done, and its tests pass.", input_tokens=thousands * 1000)
        session.prompt(f"Go on with part {turn + 1}.", answer)
    return session


def answer_with(body, route):
    route.fulfill(json=body)


def draw(tab, session, shot):
    primary = tab.panel.locator(".dho-primary")
    expect(tab.open_panel().locator(".dho-saving")).not_to_be_empty()
    shot("panel")
    tab.panel.locator("summary").click()
    shot("relocate")

    session.script(NARRATIVE)
    tab.panel.locator(".dho-actions .dho-button").first.click()
    expect(tab.preview.get_by_role("textbox")).to_be_visible()
    shot("preview")
    tab.preview.locator("footer button").nth(1).click()

    moved = session.workspace.rename(session.workspace.with_name("gone"))
    tab.open_panel()
    primary.click()
    expect(tab.panel.get_by_role("alert")).to_be_visible()
    shot("error")
    moved.rename(session.workspace)

    gate = threading.Event()
    session.script(Reply(NARRATIVE, gate=gate))
    primary.click()
    shot("working")
    gate.set()
    tab.card.locator("summary").click()
    tab.open_panel()
    expect(tab.panel.get_by_role("navigation")).to_be_visible()
    shot("successor")

    tab.panel.get_by_role("navigation").get_by_role("button").click()
    expect(tab.banner).to_be_visible()
    session.command("/handoff")
    session.command("/handoff copy /no/such/folder")
    shot("source")

    for state in ("missing", "down"):
        trouble = {"error": "", "engine": state}
        tab.page.route("**/api/handoff/status", partial(answer_with, trouble))
        expect(tab.open_panel().get_by_role("alert")).to_be_visible()
        shot(state)
        tab.page.keyboard.press("Escape")

    tab.open_settings().locator("[name=turnsSoft]").fill("many")
    tab.page.keyboard.press("Enter")
    expect(tab.settings.get_by_role("alert")).to_be_visible()
    shot("settings")


def main(folder):
    with tempfile.TemporaryDirectory() as root, Host(root) as host, chromium() as browser:
        host.model.title = "Fix the login bug"
        workspace = make_repository(host.root / "shop")
        host.client.add_workspace(make_repository(host.root / "website"))
        for look, (locale, scheme, viewport) in LOOKS.items():
            session = worn_session(host, workspace)
            tab = Tab(browser, session, locale=locale, color_scheme=scheme, viewport=viewport)

            def shot(state, page=tab.page, look=look):
                page.wait_for_timeout(400)
                page.screenshot(path=folder / f"{state}-{look}.png")

            draw(tab, session, shot)
            tab.page.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
