"""`python -m tests.engine.panel.screenshots FOLDER [LOOK...]` draws each state in each of `LOOKS`."""

import re
import secrets
import sys
import tempfile
import threading
from functools import partial
from pathlib import Path

from playwright.sync_api import expect

from tests.engine.relocation.helpers import relocation_call
from tests.support import Host, Reply, bash, make_repository
from tests.support.compactions import KEPT_NOTHING, compact
from tests.support.handoffs import handoff_call, held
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


def draw_preview(tab, session, shot):
    gate = threading.Event()
    session.script(Reply("No.", status=401, gate=gate), NARRATIVE)
    tab.panel.locator(".dho-actions .dho-button").first.click()
    expect(tab.preview.get_by_role("timer")).to_be_visible()
    shot("preview-asking")
    gate.set()
    expect(tab.preview.get_by_role("alert")).to_be_visible()
    shot("preview-failed")
    tab.preview.get_by_role("alert").get_by_role("button").first.click()
    expect(tab.preview.get_by_role("textbox")).to_have_value(re.compile("refresh"))
    shot("preview")
    tab.preview.get_by_role("textbox").fill(f"{NARRATIVE}\nKeep the old tokens valid.")
    session.prompt("One more thing.", Reply("Done.", input_tokens=280_000))
    expect(tab.preview.locator(".dho-notice")).to_be_visible()
    shot("preview-older")
    tab.page.keyboard.press("Escape")


def draw_operations(tab, session, shot):
    primary = tab.panel.locator(".dho-primary")
    session.command("/plan")
    tab.open_panel().get_by_role("combobox").first.select_option("minimal")
    expect(tab.panel.locator(".dho-notice")).to_have_count(2)
    shot("warnings")
    tab.panel.locator(".dho-notice button").click()

    moved = session.workspace.rename(session.workspace.with_name("gone"))
    primary.click()
    expect(tab.panel.get_by_role("alert")).to_be_visible()
    shot("failed")
    moved.rename(session.workspace)

    hanging = held()
    session.script(hanging, hanging)
    primary.click()
    expect(tab.panel.locator(".dho-progress button")).to_have_count(2)
    shot("working-panel")
    tab.page.keyboard.press("Escape")
    shot("working")
    tab.activity.get_by_role("button").last.click()
    expect(tab.activity.locator(".dho-notice")).to_be_visible()
    shot("cancelled")

    tab.open_panel()
    primary.click()
    expect(tab.panel.locator(".dho-progress button")).to_have_count(2)
    tab.page.keyboard.press("Escape")
    tab.composer.fill("Do not ever drop the")
    tab.activity.get_by_role("button").first.dispatch_event("click")
    expect(tab.banner).to_be_visible()
    hanging.gate.set()
    shot("stayed")
    tab.composer.fill("")
    tab.open_panel().get_by_role("textbox").fill("Only the refresh")
    session.prompt("Hand off again.", handoff_call(forceNew=True))
    expect(tab.panel.get_by_role("listitem")).to_have_count(3)
    shot("passed-over")

    tab.panel.get_by_role("navigation").get_by_role("button").first.click()
    expect(tab.card.locator(".dho-note")).to_have_count(2)
    shot("successor")
    successor = session.host.open(tab.shown)
    successor.script(Reply("No.", status=401))
    for line in ("/handoff cpy", "/handoff copy website"):
        successor.command(line)
    shot("commands")
    return successor


def draw_compaction(tab, session, shot):
    session.host.model.compaction = KEPT_NOTHING
    compact(session, "command", "Never touch migrations/.")
    folded = tab.page.locator(".dho-card > details:only-child summary")
    expect(folded).to_be_visible()
    shot("compaction")
    folded.click()
    folded.evaluate("summary => summary.scrollIntoView()")
    shot("compaction-open")
    folded.click()


def draw_move(tab, session, shot):
    target, hanging = session.host.workspace(), held(text="The move follows this turn.")
    session.command("/permission danger-full-access")
    session.send("Move this session.", relocation_call(target, mode="move"), hanging)
    expect(tab.activity.get_by_role("timer")).to_be_visible()
    shot("move-waiting")
    target.rename(target.with_suffix(".gone"))
    hanging.gate.set()
    expect(tab.word).to_have_attribute("data-level", "problem")
    session.wait_idle()
    shot("not-moved")
    session.host.configure(summarizationProvider="nobody", summarizationModel="nothing")
    expect(tab.open_panel().locator(".dho-notice")).to_have_count(2)
    shot("unknown-provider")
    session.host.reset_config()
    tab.page.keyboard.press("Escape")
    tab.composer.press_sequentially("/hand")
    shot("menu")
    tab.composer.fill("")


def draw_trouble(tab, shot):
    """These states of the engine are put into the page's answers. The tests bring them about for real."""
    line = "Downloading kingfisher (24.1MiB)"
    failure = ["The handoff engine was not set up. The installer said:\nNo network.", "交接引擎未能安装。"]
    states = {
        "down": {"state": "down"},
        "missing": {"state": "missing"},
        "set-up-failed": {"state": "missing", "ended": {"outcome": "failed", "text": failure}},
        "set-up": {"state": "missing", "underWay": {"seconds": 42, "step": 2, "line": line}},
    }
    for name, engine in states.items():
        trouble = {"error": "", "phrase": ["", ""], "engine": engine["state"]}
        tab.page.route("**/api/handoff/status", partial(answer_with, trouble))
        tab.page.route("**/api/handoff/engine", partial(answer_with, {"value": engine}))
        expect(tab.open_panel().get_by_role("alert").first).to_be_visible()
        shot(name)
        tab.page.keyboard.press("Escape")
    form = tab.open_settings()
    shot("plugin-page")
    tab.page.unroute_all()
    form.locator("[name=turnsSoft]").fill("many")
    form.locator("[name=stepsWatch]").fill("0")
    tab.page.keyboard.press("Enter")
    expect(form.get_by_role("alert")).to_be_visible()
    expect(tab.page.locator(".dho-trouble")).to_be_hidden()
    shot("settings")


def answer_with(body, route):
    route.fulfill(json=body)


def draw(tab, session, shot):
    expect(tab.open_panel().locator(".dho-saving")).not_to_be_empty()
    shot("panel")
    tab.panel.locator("summary").click()
    shot("relocate")
    draw_preview(tab, session, shot)
    successor = draw_operations(tab, session, shot)
    draw_move(tab, successor, shot)
    draw_compaction(tab, successor, shot)
    draw_trouble(tab, shot)


def main(folder, looks):
    with tempfile.TemporaryDirectory() as root, Host(root) as host, chromium() as browser:
        host.model.title = "Fix the login bug"
        workspace = make_repository(host.root / "shop")
        host.client.add_workspace(make_repository(host.root / "website"))
        for look in looks:
            locale, scheme, viewport = LOOKS[look]
            session = worn_session(host, workspace)
            tab = Tab(browser, session, locale=locale, color_scheme=scheme, viewport=viewport)

            def shot(state, page=tab.page, look=look):
                page.wait_for_timeout(400)
                page.screenshot(path=folder / f"{state}-{look}.png")

            draw(tab, session, shot)
            tab.page.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or LOOKS)
