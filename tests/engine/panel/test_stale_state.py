"""The session changes under the user's hands, and nothing that they typed, chose or aimed at is lost."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests.engine.panel.routes import ask
from tests.support import Reply, wait_until
from tests.support.handoffs import (
    hand_off,
    handoff_call,
    held,
    messages,
    only_successor,
    started,
    successors,
    until_asked,
)

FIRST, SECOND = "## State\nThe refresh is begun.", "## State\nThe refresh is finished."


def open_preview(tab, text):
    tab.click("Preview", tab.open_panel())
    narrative = tab.preview.get_by_label("Narrative")
    expect(narrative).to_have_value(re.compile(text))
    expect(narrative).to_be_editable()
    return narrative


def test_tab_stays_while_the_user_types(source, open_tab):
    tab = open_tab(source)
    tab.composer.press_sequentially("do not ever dr")
    successor = hand_off(source)
    expect(tab.banner).to_contain_text("This tab stayed")
    tab.page.keyboard.type("op the production table")
    expect(tab.composer).to_have_text("do not ever drop the production table")
    assert (tab.shown, messages(successor, "user")) == (source.id, [])
    tab.click("Open new session")
    tab.expect_shown(successor)


def test_tab_stays_while_an_input_method_composes(source, open_tab):
    tab = open_tab(source)
    tab.composer.click()
    devtools = tab.page.context.new_cdp_session(tab.page)
    devtools.send("Input.imeSetComposition", {"text": "bu yao", "selectionStart": 6, "selectionEnd": 6})
    hand_off(source)
    expect(tab.banner).to_contain_text("This tab stayed")
    devtools.send("Input.insertText", {"text": "不要"})
    expect(tab.composer).to_have_text("不要")


def test_edit_in_the_preview_survives_the_models_handoff_and_a_reload(source, open_tab):
    tab = open_tab(source)
    source.script(FIRST)
    open_preview(tab, "is begun").fill("## State\nMy own words.")
    hand_off(source)
    expect(tab.preview).to_contain_text("went out without your edited narrative")
    tab.page.reload()
    expect(tab.activity).to_contain_text("went out without your edited narrative")
    open_preview(tab, "My own words.")


def test_choices_that_lose_to_another_handoff_are_kept_and_then_used(host, source, open_tab):
    tab = open_tab(source)
    source.script(FIRST)
    open_preview(tab, "is begun").fill("## State\nMy own words.")
    tab.click("Close", tab.preview)
    by_model = held(handoff_call())
    source.send("Hand off.", by_model)
    until_asked(source, 3)
    panel = tab.open_panel()
    panel.get_by_label("Focus").fill("Only the refresh")
    panel.get_by_label("Next model").select_option(index=2)
    tab.click("Hand off now", panel)
    expect(panel).to_contain_text("Waiting for the session to pause.")
    by_model.gate.set()
    expect(panel).to_contain_text("went out without your focus, model, and edited narrative")
    winner = only_successor(source)
    tab.expect_to_stay_on(source)

    tab.click("Hand off again", panel)
    (second,) = wait_until(lambda: [s for s in successors(source) if s.id != winner.id], "another successor")
    second = started(host, {"newSessionId": second.id})
    tab.expect_shown(second)
    assert "My own words." in second.brief
    assert "Only the refresh" in second.brief
    assert second.first_request().body["model"] != winner.first_request().body["model"]

    rows = tab.open_panel().get_by_role("navigation", name="Chain").get_by_role("listitem")
    expect(rows).to_have_count(3)
    assert [row.get_attribute("aria-level") for row in rows.all()] == ["1", "2", "2"]
    assert second.projections()["title"] != winner.projections()["title"]
    rows.first.get_by_role("button").click()
    tab.expect_shown(source)
    expect(tab.open_panel().get_by_label("Focus")).to_have_value("")


def test_focus_of_a_command_that_comes_too_late_is_named(source):
    hand_off(source)
    assert "focus was not used" in source.command("/handoff now only the refresh")["text"]


def test_mode_without_plan_mode_is_warned_of_first_and_in_the_successor(source, open_tab):
    source.command("/plan")
    tab = open_tab(source)
    panel = tab.open_panel()
    mode = panel.get_by_label("Next mode", exact=True)
    mode.select_option(label="Minimal mode")
    expect(panel).to_contain_text("has no plan mode")
    mode.select_option(label="Creator mode")
    expect(panel).not_to_contain_text("has no plan mode")
    mode.select_option(label="Minimal mode")
    tab.click("Hand off now", panel)
    successor = only_successor(source)
    expect(tab.card.locator(".dho-note")).to_contain_text("Not carried over: plan mode")
    assert "Change no file" in successor.first_request().text


@pytest.mark.parametrize("edited", [False, True])
def test_narrative_that_the_session_has_outgrown(source, open_tab, edited):
    tab = open_tab(source)
    source.script(FIRST)
    narrative = open_preview(tab, "is begun")
    if edited:
        narrative.fill("## State\nMy own words.")
    source.prompt("Go on.")
    expect(tab.preview).to_contain_text("The session has moved on")
    tab.click("Close", tab.preview)
    source.prompt("And on.")
    source.script(SECOND)
    tab.click("Hand off now", tab.open_panel())
    brief = only_successor(source).brief
    assert "is begun" not in brief
    assert ("is finished" in brief) != edited
    assert ("My own words." in brief, "2 steps before the session ended" in brief) == (edited, edited)


def test_failed_preview_can_be_retried_and_a_handoff_asks_again(source, open_tab):
    refused = Reply("No.", status=401)
    source.script(refused, refused, FIRST)
    tab = open_tab(source)
    tab.click("Preview", tab.open_panel())
    expect(tab.preview.get_by_role("alert")).to_contain_text("did not accept the API key")
    expect(tab.preview.get_by_role("region", name="Brief")).to_contain_text("Fix the login bug.")
    tab.click("Retry", tab.preview)
    until_asked(source, 3)
    tab.click("Hand off now", tab.preview)
    assert "is begun" in only_successor(source).brief


def test_preview_that_outlives_its_tab_is_not_asked_for_twice(source, open_tab, hanging):
    source.script(hanging)
    tab = open_tab(source)
    tab.click("Preview", tab.open_panel())
    until_asked(source, 2)
    tab.page.reload()
    expect(tab.activity).to_contain_text("Previewing…")
    hanging.gate.set()
    expect(tab.activity).to_be_hidden()
    open_preview(tab, "is written")
    assert len(source.requests()) == 2


def test_controls_stay_put_and_a_double_click_only_discards(source, open_tab, hanging):
    tab = open_tab(source)
    panel = tab.open_panel()
    hand_off_now = panel.get_by_role("button", name="Hand off now")
    places = [hand_off_now.bounding_box()]
    source.script(FIRST, hanging)
    tab.page.keyboard.press("Escape")
    open_preview(tab, "is begun")
    tab.click("Close", tab.preview)
    discard = tab.open_panel().get_by_role("button", name="Discard")
    expect(discard).to_be_visible()
    places.append(hand_off_now.bounding_box())
    discard.dblclick(delay=100)
    expect(discard).to_be_hidden()
    assert ask(source.host, "status", sessionId=source.id)["underWay"] == []
    assert not successors(source)

    hand_off_now.click()
    expect(panel.get_by_role("button", name="Go on without the narrative")).to_be_visible()
    places.append(hand_off_now.bounding_box())
    panel.get_by_role("button", name="Cancel").dblclick(delay=200)
    expect(panel).to_contain_text("Cancelled.")
    places.append(hand_off_now.bounding_box())
    assert places == [places[0]] * 4


def test_copy_or_move_opens_and_closes_under_the_pointer(source, open_tab):
    panel = open_tab(source).open_panel()
    expect(panel.get_by_role("button", name="Hand off now")).to_be_visible()
    summary = panel.locator("summary")
    closed = summary.bounding_box()
    summary.click()
    expect(panel.locator("details .dho-hint")).to_be_visible()
    assert summary.bounding_box() == closed


def test_document_opens_after_the_workspace_was_cleaned(source, open_tab):
    successor = hand_off(source, summary="The rows are counted.")
    tab = open_tab(successor)
    expect(tab.card).to_contain_text("Handed off from")
    subprocess.run(["git", "clean", "-qfdx"], cwd=source.workspace, check=True)
    assert not (source.workspace / ".dsh").exists()
    tab.click("Document", tab.card)
    expect(tab.page.get_by_role("heading", name="Session handoff", level=1)).to_be_visible()


def test_tab_follows_two_quick_hops_to_the_newest(host, source, open_tab):
    tab = open_tab(source)
    host.model.script_next(handoff_call())
    with tab.holding("status"):
        second = hand_off(source)
        third = host.open(second.tool_results()[-1]["meta"]["newSessionId"])
    tab.expect_shown(third)
    expect(tab.card.locator("i").first).to_have_text("In hop 1:")


@pytest.mark.parametrize(
    ("threshold", "said"),
    [(128_000, "127K tokens, short of the first threshold at 128K"), (127_950, "127,920 tokens, short of")],
)
def test_figure_just_short_of_a_threshold_reads_as_such(host, session, open_tab, threshold, said):
    host.configure(tokensWatch=threshold)
    session.prompt("Fix it.", Reply("Done.", input_tokens=127_920, output_tokens=0))
    expect(open_tab(session).open_panel()).to_contain_text(said)
