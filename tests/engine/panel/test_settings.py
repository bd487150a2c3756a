"""The form on the plugin's page."""

import re

import pytest
from msgspec.structs import fields
from playwright.sync_api import expect

from dsh_handoff.config import Config
from tests.engine.panel.routes import ask

KEYS = [field.encode_name for field in fields(Config)]


@pytest.mark.parametrize("locale", ["en-US", "zh-CN"])
def test_every_key_has_a_label_and_help(source, open_tab, locale):
    form = open_tab(source, locale=locale).open_settings()
    expect(form.locator("label + code")).to_have_text(KEYS)
    texts = form.locator("label, .dho-hint").all_inner_texts()
    assert len(texts) == 2 * len(KEYS)
    assert all(text.isascii() != (locale == "zh-CN") for text in (t.replace("\u2019", "") for t in texts))
    assert "setting." not in form.text_content(), "a phrase is missing, and its key is shown"


def test_bad_values_are_all_refused_at_once_and_good_ones_apply_at_once(host, source, open_tab):
    tab = open_tab(source)
    form = tab.open_settings()
    patch = host.profile.folder / "cordis.patch.yml"
    before, engine = patch.read_bytes(), host.engine_pid()
    wrong = {
        "turnsSoft": ("1.5", "must be a whole number", "1"),
        "contextSoft": ("", "must be a number from 0.01 to 1", "0.5"),
        "handoffDir": ("~/handoffs", "must be a folder inside the workspace", "notes"),
        "maxDocumentBytes": ("1", "at least 2000", "5000"),
        "summarizationProvider": ("nobody", "must be a provider that DSH has: deepseek", ""),
        "summarizationModel": ("", "Set both, or neither", ""),
    }
    for key, (bad, _, _) in wrong.items():
        form.locator(f"[name={key}]").fill(bad)
    tab.click("Save", form)
    expect(form.get_by_role("alert")).to_contain_text("Nothing was saved")
    expect(form.locator("[aria-invalid=true]")).to_have_count(len(wrong))
    expect(form.locator("[name=turnsSoft]")).to_be_focused()
    for key, (_, words, good) in wrong.items():
        field = form.locator(f"[name={key}]")
        expect(field).to_have_accessible_description(re.compile(words))
        field.fill(good)
    assert patch.read_bytes() == before

    form.get_by_role("switch", name="Open the new session").click()
    form.get_by_label("Language of briefs").select_option("zh")
    tab.click("Save", form)
    expect(form.get_by_role("status")).to_have_text("Saved, and in effect.")
    status = ask(host, "status", sessionId=source.id)
    assert (status["level"], status["autoOpen"]) == ("recommended", False)
    assert "会话压力" in source.command("/handoff")["text"]
    assert host.engine_pid() == engine

    tab.click("Fill in the defaults", form)
    tab.click("Save", form)
    expect(form.get_by_role("status")).to_have_text("Saved, and in effect.")
    assert ask(host, "status", sessionId=source.id)["level"] == "low"


def test_unknown_provider_from_the_profile_is_named_before_it_costs_a_narrative(host, source, open_tab):
    said = "must be a provider that DSH has: deepseek"
    assert said not in source.command("/handoff")["text"]
    host.configure(summarizationProvider="nobody", summarizationModel="nothing")
    assert f"⚠ `summarizationProvider` {said}" in source.command("/handoff")["text"]
    expect(open_tab(source).open_panel()).to_contain_text(f"summarizationProvider {said}")


def test_no_focused_row_or_refusal_is_under_the_footer(source, open_tab):
    tab = open_tab(source, viewport={"width": 1280, "height": 800})
    form = tab.open_settings()

    def focused_row_is_clear():
        row, footer = (form.locator(part).bounding_box() for part in (".dho-setting:focus-within", "footer"))
        return 0 <= row["y"] <= footer["y"] + 1 - row["height"]

    form.locator(f"[name={KEYS[0]}]").focus()
    for key in KEYS[1:]:
        tab.page.keyboard.press("Tab")
        assert focused_row_is_clear(), key
    form.locator("[name=briefMaxTokens]").fill("few")
    form.locator(f"[name={KEYS[0]}]").press("Enter")
    expect(form.locator("[name=briefMaxTokens]")).to_be_focused()
    assert focused_row_is_clear()


def test_edit_during_a_save_is_kept(source, open_tab):
    tab = open_tab(source)
    form = tab.open_settings()
    form.locator("[name=turnsSoft]").fill("21")
    with tab.holding("checkSettings"):
        tab.click("Save", form)
        form.locator("[name=stepsSoft]").fill("501")
    expect(form.get_by_role("status")).to_have_text("There are unsaved changes.")
    expect(form.locator("[name=stepsSoft]")).to_have_value("501")
    tab.click("Save", form)
    expect(form.get_by_role("status")).to_have_text("Saved, and in effect.")
    bars = ask(source.host, "status", sessionId=source.id)["bars"]
    assert [bar["thresholds"][1] for bar in bars[1:]] == [21, 501]


def test_form_that_did_not_load_can_be_retried(source, open_tab):
    tab = open_tab(source)
    tab.page.route("**/api/handoff/schema", lambda route: route.fulfill(body="Bad gateway"), times=1)
    tab.open_plugin_page()
    tab.click("Retry", tab.page.get_by_role("alert").filter(has_text="DSH did not answer"))
    expect(tab.settings).to_be_visible()


def test_plugin_that_is_switched_off_and_on_is_back_without_a_reload(new_host, open_tab):
    source = new_host().session()
    source.prompt("Fix the login bug.")
    tab = open_tab(source)
    tab.open_settings()
    switch = tab.page.get_by_role("switch", name=re.compile("Session Handoff")).first
    switch.click()
    expect(tab.settings).to_be_hidden()
    expect(switch).not_to_be_checked()
    switch.click()
    expect(tab.settings).to_be_visible()
    tab.page.locator(f"[data-row-key='session:{source.id}']").click()
    tab.click("Hand off now", tab.open_panel())
    expect(tab.card).to_contain_text("Handed off from")
