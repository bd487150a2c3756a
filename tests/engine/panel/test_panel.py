"""The word under the composer and what it opens, in a real browser."""

import json
import re
import secrets
import threading

from playwright.sync_api import expect

from tests.support import Reply, bash, wait_until
from tests.support.handoffs import only_successor, successors, until_asked

NARRATIVE = "## State\nThe refresh is written.\n## Next step\nRun the tests."


def colour(locator):
    return locator.evaluate("element => getComputedStyle(element).color")


def test_word_and_bars_follow_the_pressure(host, source, open_tab):
    tab = open_tab(source)
    expect(tab.word).to_have_text("Handoff")
    colours = {colour(tab.word)}
    for level, key in (("watch", "turnsWatch"), ("urgent", "turnsUrgent")):
        host.configure(**{key: 1})
        expect(tab.word).to_have_attribute("data-level", level)
        colours.add(colour(tab.word))
    host.reset_config()
    host.configure(turnsSoft=1)
    expect(tab.word).to_have_attribute("data-level", "recommended")
    assert len({*colours, colour(tab.word)}) == 4

    panel = tab.open_panel()
    expect(panel).to_contain_text("The session is at turn 1; from 1 on a handoff is recommended.")
    host.reset_config()
    host.configure(turnsSoft=2)
    source.prompt("Go on.", Reply("Done.", input_tokens=450_000, output_tokens=0))
    expect(panel).to_contain_text("The context holds 450K tokens; from 400K on a handoff is urgent.")
    for name, value, marks in (
        ("Context", "450000", ["128K", "256K", "400K"]),
        ("Turns", "2", ["10", "2", "30"]),
        ("Steps", "2", ["250", "500", "900"]),
    ):
        bar = panel.get_by_role("progressbar", name=name)
        expect(bar).to_have_attribute("aria-valuenow", value)
        expect(bar.locator(".dho-mark")).to_have_text(marks)
    expect(panel.get_by_role("img", name="Context over 2 steps, peak 450K")).to_be_visible()
    expect(panel).to_contain_text(re.compile(r"frees about 4\d\dK tokens"))
    assert 'level="recommended"' not in source.first_request().text
    source.prompt("And on.", bash("echo one"), bash("echo two"))  # A note that is late waits for a step.
    assert 'level="recommended"' in source.requests()[-1].text


def test_many_turns_in_a_small_context_are_explained(source, open_tab):
    for _ in range(19):
        source.prompt("Go on.")
    panel = open_tab(source).open_panel()
    expect(panel).to_contain_text("turn 20. That alone asks for no handoff while the context is under 64K")


def test_one_click_hands_off_with_the_choices_and_keeps_the_draft(source, open_tab):
    tab = open_tab(source)
    tab.composer.fill("A half-written thought")
    panel = tab.open_panel()
    expect(panel.get_by_label("Next mode", exact=True).get_by_role("option")).to_have_text(
        ["Same as this session", "Standard mode · default", "PTC mode", "Minimal mode", "Creator mode"]
    )
    panel.get_by_label("Next mode", exact=True).select_option(label="Creator mode")
    (model,) = panel.get_by_label("Next model").select_option(index=2)
    panel.get_by_label("Focus").fill("Only the refresh")
    gate = threading.Event()
    source.script(Reply(NARRATIVE, gate=gate))
    tab.click("Hand off now")
    expect(panel.get_by_role("status")).to_contain_text("The model is writing the narrative.")
    expect(tab.word).to_have_text("Handing off…")
    gate.set()

    successor = only_successor(source)
    tab.expect_shown(successor)
    assert successor.projections()["agentPreset"] == "cordis"
    assert "Agent preset: `cordis`" in successor.brief
    assert "Only the refresh" in successor.brief
    assert "The refresh is written." in successor.brief
    assert successor.first_request().body["model"] == json.loads(model)["model"]
    assert successor.first_request().body["model"] != source.first_request().body["model"]
    tab.open_panel().get_by_role("navigation", name="Chain").get_by_role("button").click()
    tab.expect_shown(source)
    expect(tab.composer).to_have_text("A half-written thought")


def test_error_stays_until_its_retry(source, workspace, open_tab):
    tab = open_tab(source)
    panel = tab.open_panel()
    away = workspace.rename(workspace.with_name("away"))
    tab.click("Hand off now")
    expect(panel.get_by_role("alert")).to_contain_text("no longer exists")
    away.rename(workspace)
    tab.page.keyboard.press("Escape")
    expect(tab.word).to_have_attribute("title", "Needs attention")
    tab.click("Retry", tab.open_panel().get_by_role("alert"))
    successor = only_successor(source)
    tab.expect_shown(successor)
    assert successor.projections()["agentPreset"] == source.projections()["agentPreset"]


def test_successor_gets_the_narrative_as_it_was_edited(session, open_tab):
    token = f"ghp_{secrets.token_hex(18)}"
    session.prompt(f"Deploy with {token}.")
    session.script(NARRATIVE)
    tab = open_tab(session)
    tab.click("Preview", tab.open_panel())
    brief = tab.preview.get_by_role("region", name="Brief")
    expect(brief).to_contain_text("The refresh is written.")
    expect(tab.preview).to_contain_text(re.compile(r"About \d+ of 10K tokens · Redacted: [\w-]+ . 1"))
    assert token not in tab.preview.inner_text()

    tab.preview.get_by_label("Narrative").fill("## State\nThe refresh is wrong.")
    expect(brief).to_contain_text("The refresh is wrong.")
    tab.page.keyboard.press("Escape")
    expect(tab.word).to_be_focused()
    assert not successors(session)
    tab.click("Preview", tab.open_panel())
    tab.click("Hand off now", tab.preview)

    successor = only_successor(session)
    tab.expect_shown(successor)
    assert "The refresh is wrong." in successor.brief
    assert "is written" not in successor.brief
    assert len(session.requests()) == 2, "the model was asked for a narrative more than once"


def test_discarded_narrative_is_asked_for_again(source, open_tab):
    source.script("## State\nNot begun.", NARRATIVE)
    tab = open_tab(source)
    tab.click("Preview", tab.open_panel())
    expect(tab.preview.get_by_label("Narrative")).to_have_value(re.compile("Not begun"))
    tab.click("Discard", tab.preview)
    tab.click("Preview", tab.open_panel())
    expect(tab.preview.get_by_label("Narrative")).to_have_value(re.compile("The refresh is written"))


def test_keyboard_works_the_switch_and_escape_stops_no_turn(source, open_tab):
    tab = open_tab(source)
    press = tab.page.keyboard.press
    gate = threading.Event()
    source.send("Go on.", Reply("Finished.", gate=gate))
    until_asked(source, 2)
    tab.word.press("Enter")
    expect(tab.word).to_have_attribute("aria-expanded", "true")
    expect(tab.panel.get_by_role("combobox")).to_have_count(2)
    switch = tab.panel.get_by_role("switch", name="Reminders")
    for _ in ("focus", "mode", "model", "switch"):
        press("Tab")
    expect(switch).to_be_focused()
    press("Space")
    expect(switch).not_to_be_checked()
    press("Escape")
    expect(tab.panel).to_be_hidden()
    expect(tab.word).to_be_focused()
    press("Escape")
    gate.set()
    expect(tab.page.get_by_text("Finished.")).to_be_visible()

    tab.type("/handoff ")
    answer = tab.page.locator(".dho-command")
    expect(answer).to_contain_text("are off in this session")
    expect(answer.get_by_text("switch them back on")).to_be_visible()
    source.command("/handoff on")
    tab.open_panel()
    expect(switch).to_be_checked()


def test_chinese_dark_and_narrow(source, open_tab):
    tab = open_tab(source, locale="zh-CN", color_scheme="dark", viewport={"width": 380, "height": 480})
    expect(tab.word).to_have_text("会话交接")
    squeezed = "dock => [...dock.querySelectorAll('span')].some(item => item.scrollWidth > item.offsetWidth)"
    assert not tab.page.locator("[data-composer-dock]").evaluate(squeezed)
    panel = tab.open_panel()
    expect(panel.get_by_label("下个会话模式")).to_contain_text("创造模式")
    box = panel.bounding_box()
    assert min(box["x"], box["y"], 380 - box["x"] - box["width"], 480 - box["y"] - box["height"]) >= 0
    assert panel.evaluate("panel => panel.scrollWidth <= panel.clientWidth")
    dark = colour(panel)
    tab.page.emulate_media(color_scheme="light")
    expect(panel).not_to_have_css("color", dark)
    tab.click("现在交接")
    expect(tab.card).to_contain_text("交接自")


def test_copy_and_move_to_a_chosen_workspace(host, source, open_tab):
    target = host.workspace()
    target_id = host.client.add_workspace(target)
    tab = open_tab(source)
    panel = tab.open_panel()
    panel.get_by_text("Copy or move to another workspace").click()
    expect(panel.get_by_role("button", name="Copy", exact=True)).to_be_disabled()
    panel.get_by_label("Workspace", exact=True).select_option(target_id)
    tab.click("Copy", panel)
    expect(panel.get_by_role("status")).to_contain_text(target.name)
    (copy,) = host.sessions(target)
    assert "Fix the login bug." in json.dumps(host.open(copy["sessionId"]).events("user/message"))
    expect(panel.get_by_role("navigation", name="Chain").get_by_role("button")).to_have_count(1)
    tab.expect_to_stay_on(source)

    tab.click("Move", panel)
    wait_until(lambda: source.id in {row["sessionId"] for row in host.sessions(target)}, "the move")
    expect(panel.locator(f"option[value='{target_id}']")).to_have_count(0)
    tab.page.keyboard.press("Escape")
    source.script("Here now.")
    tab.type("Where are you?")
    expect(tab.page.get_by_text("Here now.")).to_be_visible()
    expect(tab.card).to_contain_text("Moved from")
    assert tab.shown == source.id
