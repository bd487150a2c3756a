"""A model that is slow, fails or hangs: every tab sees what is under way, and can stop it."""

import psutil
import pytest
from playwright.sync_api import expect

from tests.engine.panel.routes import ask
from tests.engine.relocation.helpers import relocation_call
from tests.support import Reply, bash, wait_until
from tests.support.handoffs import journal, messages, only_successor, successors, until_asked

DOCUMENT = "docs/handoffs/current.md"
REFUSED = Reply("No.", status=401)


def test_hanging_handoff_is_seen_after_a_reload_and_cancelled_from_another_tab(source, open_tab, hanging):
    tab, other = open_tab(source), open_tab(source)
    source.script(hanging, "As you wish.")
    tab.click("Hand off now", tab.open_panel())
    until_asked(source, 2)
    tab.page.reload()
    for each in (tab, other):
        expect(each.word).to_have_text("Handing off…")
        expect(each.activity).to_contain_text("The model is writing the narrative.")
    expect(tab.activity.get_by_role("timer")).not_to_have_text("0:00")
    tab.type("never mind")

    other.click("Cancel", other.activity)
    expect(tab.page.get_by_text("As you wish.")).to_be_visible()
    assert messages(source, "user")[-1] == "never mind"
    expect(tab.activity).to_contain_text("Cancelled. Nothing was changed.")
    expect(tab.word).to_have_attribute("data-level", "low")
    tab.click("Dismiss", tab.activity)
    expect(other.activity).to_be_hidden()
    assert (successors(source), journal(source.host, source)) == ([], [])


def test_idle_tab_does_not_keep_reading_its_session(source, open_tab):
    tab = open_tab(source)
    called = []
    for _ in range(2):  # The first look finds a revision that it has not seen.
        tab.page.wait_for_event("requestfinished", lambda request: request.url.endswith("/revision"))
    tab.page.on("request", lambda request: called.append(request.url.rpartition("/")[2]))
    tab.page.wait_for_event("requestfinished", lambda request: request.url.endswith("/revision"))
    assert "status" not in called


def test_handoff_goes_on_without_the_narrative(source, open_tab, hanging):
    tab = open_tab(source)
    source.script(hanging)
    tab.type("/handoff now")
    tab.click("Go on without the narrative", tab.activity)
    successor = only_successor(source)
    tab.expect_shown(successor)
    expect(tab.card).to_contain_text("narrative was skipped", use_inner_text=True)
    assert "Fix the login bug." in successor.brief


def test_narrative_that_fails_for_good_is_a_warning_in_both_sessions(source, open_tab):
    tab = open_tab(source)
    source.script(REFUSED)
    tab.type("/handoff now")
    expect(tab.card.locator(".dho-note")).to_contain_text("did not accept the API key")
    tab.card.get_by_role("button").first.click()
    expect(tab.command.locator(".dho-note")).to_contain_text("did not accept the API key")
    expect(tab.command.get_by_role("button")).to_contain_text("(hop 1)")


@pytest.mark.parametrize(("word", "told"), [("save", "Saved"), ("copy", "Copied to"), ("move", "moves to")])
def test_command_that_outlives_its_tab_shows_its_true_result(host, source, open_tab, hanging, word, told):
    target = host.workspace()
    tab = open_tab(source)
    source.script(hanging)
    tab.type("/handoff save" if word == "save" else f"/handoff {word} {target}")
    until_asked(source, 2)
    tab.page.reload()
    (logged,) = wait_until(lambda: source.events("command/done"), "DSH to give the command up")
    assert "aborted" in logged["data"]["text"]
    expect(tab.activity).to_contain_text("The model is writing the narrative.")
    expect(tab.command).to_contain_text("Running…")
    hanging.gate.set()
    expect(tab.command).to_contain_text(told)
    expect(tab.command).to_have_attribute("data-kind", "success")
    wait_until(lambda: (source.workspace / DOCUMENT).exists() or host.sessions(target), "the result")
    if word == "copy":
        tab.command.get_by_role("button").click()
        expect(tab.card).to_contain_text("Copied from")
        expect(tab.page.get_by_text("Running…")).to_have_count(0)


@pytest.mark.parametrize("word", ["save", "copy", "move", "now"])
def test_cancelled_command_changes_nothing(host, source, open_tab, hanging, word):
    target = host.workspace()
    tab = open_tab(source)
    source.script(hanging, "Still here.")
    tab.type(f"/handoff {word} {target if word in ('copy', 'move') else ''}")
    until_asked(source, 2)
    if word == "now":
        assert source.command("/handoff cancel")["kind"] == "success"
    else:
        tab.click("Cancel", tab.activity)
    expect(tab.command.first).to_have_attribute("data-kind", "cancelled")
    source.prompt("Are you there?")
    assert source.last_turn_completed()
    assert (journal(host, source), host.sessions(target)) == ([], [])
    assert not (source.workspace / DOCUMENT).exists()


def test_copy_goes_on_without_the_narrative(host, source, open_tab, hanging):
    target = host.workspace()
    tab = open_tab(source)
    source.script(hanging)
    tab.type(f"/handoff copy {target}")
    tab.click("Go on without the narrative", tab.activity)
    expect(tab.command).to_contain_text("Copied to")
    assert len(host.sessions(target)) == 1


def test_cancel_does_not_wait_for_a_step_that_hangs(source, open_tab, hanging):
    tab = open_tab(source)
    source.send("Go on.", hanging)
    until_asked(source, 2)
    panel = tab.open_panel()
    tab.click("Hand off now", panel)
    expect(panel).to_contain_text("Waiting for the session to pause.")
    tab.click("Cancel", panel)
    expect(panel).to_contain_text("Cancelled.")
    hanging.gate.set()
    source.wait_idle()
    assert source.last_turn_completed()
    assert not successors(source)


def test_automatic_handoff_is_seen_and_stopping_it_is_no_failure(host, source, open_tab, hanging):
    tab = open_tab(source)
    host.configure(autoHandoff=True, turnsUrgent=2)
    host.model.default = lambda request: hanging if "handoff notes" in request.text else bash("true")
    source.send("Go on.")
    expect(tab.activity).to_contain_text("Handing off automatically…")
    expect(tab.word).to_have_text("Handing off…")
    source.cancel()
    expect(tab.activity).to_contain_text("Cancelled.")
    expect(tab.word).to_have_attribute("title", "Handoff urgent")
    assert not successors(source)


def test_failure_outlives_a_reload_until_it_is_dismissed(source, workspace, open_tab):
    tab = open_tab(source)
    workspace.rename(workspace.with_name("away"))
    tab.click("Hand off now", tab.open_panel())
    expect(tab.word).to_have_attribute("data-level", "problem")
    tab.page.reload()
    expect(tab.activity.get_by_role("alert")).to_contain_text("no longer exists")
    tab.click("Dismiss", tab.activity)
    expect(tab.word).to_have_attribute("data-level", "low")


def test_queued_move_can_be_cancelled_and_its_failure_gets_a_card(host, source, open_tab, hanging):
    target = host.workspace()
    source.command("/permission danger-full-access")
    tab = open_tab(source)
    source.send("Move.", relocation_call(target, mode="move"), hanging)
    expect(tab.activity).to_contain_text("Moving…")
    tab.click("Cancel", tab.activity)
    cards = tab.page.get_by_role("region", name="Not moved")
    expect(cards).to_be_visible()
    expect(cards).to_have_attribute("data-kind", "cancelled")
    hanging.gate.set()
    source.wait_idle()
    assert not host.sessions(target)

    hanging.gate.clear()
    source.send("Move after all.", relocation_call(target, mode="move"), hanging)
    expect(tab.activity).to_contain_text("Moving…")
    target.rename(target.with_name("gone"))
    hanging.gate.set()
    for _ in ("live", "after a reload"):
        expect(cards.last).to_contain_text(f"{target} no longer exists")
        expect(cards.last).to_have_attribute("data-kind", "error")
        expect(cards.filter(visible=True)).to_have_count(2)
        expect(tab.word).to_have_attribute("data-level", "problem")
        expect(tab.activity).to_be_hidden()
        tab.page.reload()
    expect(open_tab(source, locale="zh-CN").command.last).to_contain_text(f"本会话没有迁移到 {target}")


def test_operation_that_dies_with_the_engine_says_so_and_can_be_retried(host, source, open_tab, hanging):
    tab = open_tab(source)
    source.script(hanging)
    tab.click("Hand off now", tab.open_panel())
    until_asked(source, 2)
    tab.page.reload()
    psutil.Process(host.engine_pid()).kill()
    expect(tab.activity.get_by_role("alert")).to_contain_text("stopped before this had ended")
    tab.click("Retry", tab.activity)
    tab.expect_shown(only_successor(source))
    assert ask(host, "status", sessionId=source.id)["underWay"] == []
