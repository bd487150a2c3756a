"""The form on the plugin's page."""

import pytest
from msgspec.structs import fields
from playwright.sync_api import expect

from dsh_handoff.config import Config
from tests.engine.panel.routes import ask

KEYS = [field.encode_name for field in fields(Config)]


@pytest.mark.parametrize("locale", ["en-US", "zh-CN"])
def test_every_key_has_a_label_and_help(source, open_tab, locale):
    form = open_tab(source, locale=locale).open_settings()
    expect(form.locator("code")).to_have_text(KEYS)
    texts = form.locator("label, .dho-hint").all_inner_texts()
    assert len(texts) == 2 * len(KEYS)
    assert all(text.isascii() != (locale == "zh-CN") for text in (t.replace("\u2019", "") for t in texts))
    assert "setting." not in form.text_content(), "a phrase is missing, and its key is shown"


def test_bad_value_is_refused_by_name_and_good_ones_apply_at_once(host, source, open_tab):
    tab = open_tab(source)
    form = tab.open_settings()
    patch = host.profile.folder / "cordis.patch.yml"
    before, engine = patch.read_bytes(), host.engine_pid()
    for key, bad, good in (
        ("turnsSoft", "1.5", "1"),
        ("contextSoft", "", "0.5"),
        ("handoffDir", "../outside", "notes"),
        ("summarizationModel", "alone", ""),
    ):
        field = form.locator(f"[name={key}]")
        field.fill(bad)
        field.press("Enter")
        expect(form.get_by_role("alert")).to_contain_text(f"`{key}`")
        expect(field).to_have_attribute("aria-invalid", "true")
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
