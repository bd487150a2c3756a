"""The note in the chat."""

import pytest
from playwright.sync_api import expect

from tests.support import Reply
from tests.support.compactions import compact

RULE = "Never touch migrations/."


def test_a_folded_card_shows_what_was_given_back(at_work, path, open_tab):
    tab = open_tab(at_work)
    compact(at_work, path)
    for _ in ("live", "after a reload"):
        card = tab.page.get_by_role("region", name="given back to the model")
        expect(card).to_be_visible()
        expect(card.get_by_text(RULE).last).to_be_hidden()
        card.locator("summary").click()
        expect(card.get_by_text(RULE).last).to_be_visible()
        expect(tab.page.get_by_text("Paused." if path == "command" else "Done.", exact=True)).to_be_visible()
        tab.page.reload()


@pytest.mark.parametrize(("locale", "title"), [("en-US", "The summary failed"), ("zh-CN", "摘要失败")])
def test_the_card_says_when_the_summary_failed(host, at_work, open_tab, locale, title):
    host.model.compaction = Reply("Half", stop_reason="max_tokens")
    compact(at_work, "overflow")
    expect(open_tab(at_work, locale=locale).page.get_by_role("region", name=title)).to_be_visible()
