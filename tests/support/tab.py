"""DSH's page in a real browser, as a user of the plugin meets it."""

import json
import re
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.needs import need_browser

WAIT_MS = 30_000
# Where DSH keeps the session that the tab shows.
SHOWN = "dsh.sessions.current"
# Chromium's own toolbar costs each tab a second. The switch replaces Playwright's, so those follow.
FEATURES_OFF = (
    "InitialWebUI,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,WebUIOmniboxAimPopup,WebUIOmniboxPopup,"
    "AimEnabled,DestroyProfileOnBrowserClose,HttpsUpgrades,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,Translate"
)


@contextmanager
def chromium():
    expect.set_options(timeout=WAIT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=need_browser(), args=[f"--disable-features={FEATURES_OFF}"]
        )


class Tab:
    """Opens on `session`. `options` are Playwright's, such as `locale` and `color_scheme`."""

    def __init__(self, browser, session, **options):
        origin = session.host.url.partition("/?")[0]
        shown = {"name": SHOWN, "value": json.dumps({"sessionId": session.id})}
        storage = {"origins": [{"origin": origin, "localStorage": [shown]}]}
        self.page = page = browser.new_page(**{"locale": "en-US", "storage_state": storage} | options)
        self.errors = []
        page.set_default_timeout(WAIT_MS)
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.word = page.locator(".dho-word")
        self.panel = page.get_by_role("dialog", name=re.compile("Session handoff|会话交接"))
        self.preview = page.get_by_role("dialog", name=re.compile("Preview of the brief|简报预览"))
        self.banner = page.get_by_role("region", name=re.compile("was handed off|已交接"))
        self.card = page.get_by_role("region", name=re.compile("Handoff brief|交接简报"))
        self.activity = page.get_by_role("region", name=re.compile("Handoff activity|交接动态"))
        self.command = page.locator(".dho-command")
        self.settings = page.get_by_role("form", name=re.compile("Handoff settings|会话交接设置"))
        self.composer = page.locator("[data-composer-seat] [contenteditable=true]")
        page.goto(session.host.url)
        if not session.row["blank"]:
            self.wait_for_status()

    @property
    def shown(self):
        return self.page.evaluate("key => JSON.parse(localStorage[key]).sessionId", SHOWN)

    def wait_for_status(self):
        expect(self.word).to_have_attribute("data-level", re.compile("."))

    def expect_shown(self, session):
        check = "([key, id]) => JSON.parse(localStorage[key]).sessionId === id"
        self.page.wait_for_function(check, arg=[SHOWN, session.id])
        self.wait_for_status()

    def expect_to_stay_on(self, session):
        """Absence can only be shown by waiting."""
        self.page.wait_for_timeout(600)
        assert self.shown == session.id

    def open_panel(self):
        self.word.click()
        expect(self.panel).to_be_visible()
        return self.panel

    def click(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def type(self, text):
        self.composer.fill(text)
        self.composer.press("Enter")

    @contextmanager
    def holding(self, route):
        """The page's calls of one route reach the host only once the block has ended."""
        held, url = [], f"**/api/handoff/{route}"
        self.page.route(url, lambda call: call.continue_() if held is None else held.append(call))
        yield
        waiting, held = held, None
        for call in waiting:
            call.continue_()

    def open_plugin_page(self):
        self.page.get_by_role("button", name=re.compile("^(Plugins|插件)$")).click()
        self.page.get_by_text(re.compile("^(Session Handoff|会话交接)$")).first.click()

    def open_settings(self):
        self.open_plugin_page()
        expect(self.settings).to_be_visible()
        return self.settings
