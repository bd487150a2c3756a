"""After a handoff: which tab moves, and what the two sessions show."""

from pathlib import Path

from playwright.sync_api import expect

from tests.support import bash, call
from tests.support.handoffs import hand_off, handoff_call, only_successor


def test_handoff_by_the_model_is_followed_once(session, open_tab):
    session.prompt("Count the rows.", bash("echo rows: $((6 * 1187))"), "Counted.")
    tab = open_tab(session)
    session.script(handoff_call(summary="The rows are counted."))
    tab.type("Call session_handoff to show me.")
    successor = only_successor(session)
    tab.expect_shown(successor)
    expect(tab.page.locator(f"[data-row-key='session:{successor.id}']")).to_be_visible()
    result = session.tool_results()[-1]["meta"]
    assert result["transcriptPath"] == result["handoffPath"].replace(".md", ".transcript.md")
    assert "rows: 7122" in Path(result["transcriptPath"]).read_text("utf-8")
    assert len(session.requests()) == 3, "the source went on after the tool's result"

    expect(tab.card).to_contain_text("Handed off from")
    expect(tab.page.locator("[data-turn-trigger]")).to_be_hidden()
    tab.card.locator("summary").click()
    expect(tab.card.get_by_role("heading", name="State")).to_be_visible()
    expect(tab.card.get_by_text("The rows are counted.")).to_be_visible()
    successor.script(call("handoff_recall", query="rows"), "Found it.")
    tab.type("What did that command print?")
    expect(tab.page.get_by_text("Found it.")).to_be_visible()
    assert "rows: 7122" in successor.tool_results()[-1]["text"]

    tab.card.get_by_role("button").first.click()
    expect(tab.banner).to_be_visible()
    tab.expect_to_stay_on(session)
    tab.page.reload()
    expect(tab.banner).to_be_visible()
    tab.expect_to_stay_on(session)
    tab.click("Document", tab.banner)
    expect(tab.page.get_by_role("heading", name="Session handoff", level=1)).to_be_visible()
    tab.click("Open new session")
    tab.expect_shown(successor)


def test_background_handoff_steals_no_focus_and_an_automatic_one_is_followed(host, source, open_tab):
    other = host.session(source.workspace)
    other.prompt("Something else.")
    tab = open_tab(other)
    row = tab.page.locator(f"[data-row-key='session:{source.id}']")
    row.click()
    tab.expect_shown(source)
    hand_off(other)
    tab.expect_to_stay_on(source)
    tab.page.locator(f"[data-row-key='session:{other.id}']").click()
    expect(tab.banner).to_be_visible()
    tab.expect_to_stay_on(other)

    row.click()
    tab.expect_shown(source)
    host.configure(autoHandoff=True, turnsUrgent=2)
    source.send("Go on.", bash("echo one"), bash("echo two"))
    expect(tab.card).to_contain_text("Handed off from")
    assert tab.shown not in (source.id, other.id)


def test_with_auto_open_off_the_tab_stays(host, source, open_tab):
    host.configure(autoOpenNewSession=False)
    source.command("/permission read-only")
    tab = open_tab(source)
    source.command("/handoff now")
    expect(tab.banner).to_be_visible()
    tab.expect_to_stay_on(source)
    assert not (source.workspace / ".dsh").exists(), "the document should be in the store alone"
    tab.click("Document", tab.banner)
    expect(tab.page.get_by_role("heading", name="Session handoff", level=1)).to_be_visible()
    successor = only_successor(source)
    tab.click("Open new session")
    tab.expect_shown(successor)

    tab.card.get_by_role("button").first.click()
    successor.archive()
    expect(tab.banner).to_contain_text("archived or deleted")
    expect(tab.banner.get_by_role("button")).to_have_text(["Document"])
    tab.click("Hand off again", tab.open_panel())
    expect(tab.banner.get_by_role("button")).to_have_text(["Document", "Open new session"])


def test_text_from_a_session_stays_text(host, session, open_tab):
    markup = "<b id=made>{title}</b> ![chart](chart.png) [notes](notes.html)"
    host.model.title = "<i id=made>{where}</i>"
    session.prompt(f"Keep {markup} as it is.")
    tab = open_tab(
        hand_off(session, summary=f"Kept {markup}\n```\n# not a heading\n```\n~~~\n# not a heading\n~~~")
    )
    tab.card.locator("summary").click()
    expect(tab.card).to_contain_text(f"Keep {markup} as it is.")
    expect(tab.card.get_by_role("button").first).to_have_text(host.model.title)
    expect(tab.open_panel().get_by_role("navigation")).to_contain_text(host.model.title)
    expect(tab.page.locator("#made, .dho img, .dho a")).to_have_count(0)
    expect(tab.card.get_by_role("heading", name="not a heading")).to_have_count(0)


def test_load_in_a_blank_session_shows_its_error_or_its_document(host, source, open_tab):
    tab = open_tab(host.session(source.workspace))
    tab.type("/handoff load")
    expect(tab.page.locator(".dho-command[data-kind=error]")).to_contain_text("docs/handoffs/current.md")
    source.script("## State\nThe refresh is written.")
    assert source.command("/handoff save")["kind"] == "success"
    tab.type("/handoff load")
    expect(tab.card).to_contain_text("Loaded docs/handoffs/current.md")
    expect(tab.page.locator("[data-composer-seat] .dho-command")).to_have_count(0)
    tab.card.locator("summary").click()
    expect(tab.card.get_by_text("The refresh is written.", exact=True)).to_be_visible()
