"""The panel's own buttons are tested with the panel."""

import pytest
from playwright.sync_api import expect

from tests.engine.relocation.helpers import ended, relocation_call, workspaces
from tests.support import bash, call
from tests.support.handoffs import journal, messages


@pytest.fixture
def tab(open_tab, source):
    return open_tab(source)


def test_an_open_tab_follows_a_move_and_keeps_its_draft(tab, source, target):
    (target / "only-in-the-target.txt").touch()
    (source.workspace / "sub").mkdir()
    tab.composer.fill("My draft")
    source.prompt(
        "Move.", call("working_directory", cd="sub"), relocation_call(target, mode="move"), "Off we go."
    )
    assert ended(source) == "done"

    expect(tab.card).to_contain_text("Moved from")
    tab.click("Open right sidebar")
    tab.page.get_by_text("Workspace files").click()
    expect(tab.page.get_by_role("button", name="only-in-the-target.txt")).to_be_visible()
    source.script(bash("touch typed-here"), "Answered in the new place.")
    tab.composer.press("Enter")
    expect(tab.page.get_by_text("Answered in the new place.")).to_be_visible()
    assert (tab.shown, messages(source, "user")[-1]) == (source.id, "My draft")
    assert (target / "typed-here").exists()


def test_the_user_decides_and_the_copy_appears_in_the_sidebar(tab, host, source, tmp_path):
    target = tmp_path.resolve() / "elsewhere"
    target.mkdir()
    source.command("/permission workspace-write")
    for button in ("Reject", "Allow once"):
        source.send("Copy.", relocation_call(target, title="The copy", history="summary"))
        expect(tab.page.get_by_role("group", name="Approval details")).to_contain_text(str(target))
        assert (target in workspaces(host), journal(host, source)) == (False, [])
        tab.click(button)
        source.wait_idle()
    refused, allowed = source.tool_results()
    assert "rejected" in refused["text"]

    tab.page.get_by_role("treeitem", name="elsewhere").click()
    tab.page.get_by_role("treeitem", name="The copy").click()
    tab.expect_shown(host.open(allowed["meta"]["sessionId"]))
    expect(tab.card).to_be_visible()
