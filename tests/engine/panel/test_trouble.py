"""An engine that is missing, down or badly set, and a host that lacks something."""

import os
import sys

import psutil
import pytest
from playwright.sync_api import expect

from tests.engine.relocation.helpers import HIDE_THE_PRIVATE_PART
from tests.support import wait_until
from tests.support.files import write_program
from tests.support.handoffs import only_successor
from tests.support.host import plugin_row

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The engine is started through a shell script.")


def first_turn(host):
    session = host.start().session()
    session.prompt("Fix the login bug.")
    return session


def test_missing_engine_is_set_up_from_the_panel(new_host, open_tab, tmp_path):
    """tests/install runs the real uv. This one fails once, and then points at the tests' own Python."""
    write_program(tmp_path / "uv", '[ "$1" = --version ] && echo uv || { echo "No network." >&2; exit 1; }')
    host = new_host(start=False, env={"PATH": str(tmp_path)})
    host.record_interpreter(tmp_path / "removed")
    source = first_turn(host)
    tab = open_tab(source)
    expect(tab.word).to_have_attribute("title", "Needs attention")
    panel = tab.open_panel()
    expect(panel).to_contain_text("is not installed")
    expect(panel).to_contain_text("downloads the packages")
    assert not (host.home / "dsh-handoff-engine").exists()
    tab.click("Set up the engine")
    expect(panel.get_by_role("alert").last).to_contain_text("No network.")

    write_program(tmp_path / "engine", f'exec "{sys.executable}" "$@"')
    make = f'PATH={os.defpath}; mkdir "$5/bin"; cp "{tmp_path}/engine" "$5/bin/python"'
    write_program(tmp_path / "uv", f'if [ "$1" = venv ]; then {make}; else echo uv; fi')
    tab.click("Retry")
    tab.click("Hand off now")
    tab.expect_shown(only_successor(source))


def test_engine_that_is_down_is_reported_until_it_is_back(new_host, open_tab, tmp_path):
    broken = tmp_path / "broken"
    write_program(tmp_path / "python", f'[ -e "{broken}" ] && exit 1\nexec "{sys.executable}" "$@"')
    host = new_host(start=False, config={"summarizationModel": "alone"})
    host.record_interpreter(tmp_path / "python")
    tab = open_tab(first_turn(host))
    panel = tab.open_panel()
    expect(panel.get_by_role("alert")).to_contain_text("set both `summarizationProvider` and")
    host.configure(summarizationModel="")
    expect(panel.get_by_role("progressbar")).to_have_count(3)

    broken.touch()
    psutil.Process(host.engine_pid()).kill()
    expect(panel.get_by_role("alert")).to_contain_text("has stopped and is being restarted")
    expect(panel).to_contain_text("dsh-handoff doctor")
    broken.unlink()
    expect(panel.get_by_role("progressbar")).to_have_count(3)


def test_mode_row_is_hidden_where_no_preset_can_be_listed(source, open_tab):
    def without_presets(route):
        answer = route.fetch().json()
        answer["result"]["value"]["presets"] = []
        route.fulfill(json=answer)

    tab = open_tab(source)
    tab.page.route("**/api/agentPresets/list", without_presets)
    with tab.page.expect_response("**/api/agentPresets/list"):
        panel = tab.open_panel()
    expect(panel.get_by_label("Next model")).to_be_visible()
    expect(panel.get_by_label("Next mode", exact=True)).to_have_count(0)
    tab.click("Hand off now")
    tab.expect_shown(only_successor(source))


def test_tab_follows_a_move_that_has_to_change_the_id(new_host, open_tab, tmp_path):
    host = new_host(start=False, rows=[plugin_row(tmp_path / "hide.mjs", HIDE_THE_PRIVATE_PART)])
    source, target = first_turn(host), host.workspace()
    tab = open_tab(source)
    source.command(f"/handoff move {target}")
    (moved,) = wait_until(lambda: [row for row in host.sessions(target) if not row["blank"]], "the copy")
    tab.expect_shown(host.open(moved["sessionId"]))
