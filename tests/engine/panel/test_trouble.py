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


def test_first_install_leads_to_an_engine_from_the_plugins_page(new_host, open_tab, tmp_path):
    """tests/install runs the real uv. This one fails, then hangs, and then points at the tests' Python."""

    def uv(install):
        make = f'mkdir "$5/bin"; cp "{tmp_path}/engine" "$5/bin/python"'
        script = f'PATH={os.defpath}; case "$1" in --version) echo uv;; venv) {make};; *) {install};; esac'
        write_program(tmp_path / "uv", script)

    write_program(tmp_path / "engine", f'exec "{sys.executable}" "$@"')
    uv('echo "No network." >&2; exit 1')
    host = new_host(start=False, env={"PATH": str(tmp_path)})
    host.record_interpreter(tmp_path / "removed")
    source = first_turn(host)
    tab, other = open_tab(source), open_tab(source, locale="zh-CN")
    expect(tab.word).to_have_attribute("title", "Needs attention")
    tab.open_plugin_page()
    trouble = tab.page.get_by_role("region", name="Handoff engine")
    expect(trouble).to_contain_text("is not installed")
    expect(trouble).to_contain_text("downloads the packages")
    assert not (host.home / "dsh-handoff-engine").exists()
    tab.click("Set up the engine")
    expect(trouble.get_by_role("alert").last).to_contain_text("No network.")
    expect(other.open_panel()).to_contain_text("交接引擎未能安装")

    uv(f'echo $$ > "{tmp_path}/pid"; echo "Downloading from //me:pw@index/msgspec" >&2; exec sleep 600')
    other.page.keyboard.press("Escape")
    other.type("/handoff setup")
    expect(trouble.get_by_role("status")).to_contain_text("Step 3 of 4")
    expect(trouble).to_contain_text("Downloading from //index/msgspec")
    expect(trouble.get_by_role("timer")).not_to_have_text("0:00")
    other.page.reload()
    expect(other.activity).to_contain_text("正在安装引擎")
    tab.click("Cancel", trouble)
    expect(other.page.locator(".dho-command").last).to_contain_text("安装已取消")
    wait_until(lambda: not psutil.pid_exists(int((tmp_path / "pid").read_text())), "the installer to end")
    assert not list((host.home / "dsh-handoff-engine").iterdir())

    uv("true")
    tab.click("Set up the engine")
    expect(trouble).to_be_hidden()
    other.click("现在交接", other.open_panel())
    other.expect_shown(only_successor(source))


def test_setting_of_the_wrong_type_is_named_and_can_be_mended_in_the_form(new_host, open_tab):
    source = first_turn(new_host(start=False, config={"tokensSoft": "200k", "language": "fr"}))
    answer = source.command("/handoff")
    assert answer["kind"] == "error"
    assert "`tokensSoft` must be a whole number" in answer["text"]
    assert "`language` must be one of" in answer["text"]
    tab = open_tab(source)
    expect(tab.open_panel().get_by_role("alert")).to_contain_text("tokensSoft must be a whole number")
    form = tab.open_settings()
    expect(form.locator("[aria-invalid=true]")).to_have_count(2)
    expect(form.locator("[name=tokensSoft]")).to_have_value("200k")
    form.locator("[name=tokensSoft]").fill("200000")
    form.locator("[name=language]").select_option("auto")
    tab.click("Save", form)
    expect(form.get_by_role("status")).to_have_text("Saved, and in effect.")
    assert source.command("/handoff")["kind"] == "success"


def test_engine_that_is_down_is_reported_until_it_is_back(new_host, open_tab, tmp_path):
    broken = tmp_path / "broken"
    write_program(tmp_path / "python", f'[ -e "{broken}" ] && exit 1\nexec "{sys.executable}" "$@"')
    host = new_host(start=False, config={"summarizationModel": "alone"})
    host.record_interpreter(tmp_path / "python")
    tab = open_tab(first_turn(host))
    panel = tab.open_panel()
    expect(panel.get_by_role("alert")).to_contain_text("Set both, or neither")
    host.configure(summarizationModel="")
    expect(panel.get_by_role("progressbar")).to_have_count(3)

    broken.touch()
    psutil.Process(host.engine_pid()).kill()
    expect(panel.get_by_role("alert")).to_contain_text("has stopped and is being restarted")
    expect(panel).to_contain_text("dsh-handoff doctor")
    broken.unlink()
    expect(panel.get_by_role("progressbar")).to_have_count(3)


def test_model_that_stays_silent_is_given_up_on(new_host, open_tab, tmp_path, hanging):
    """The engine is the real one, with its five minutes of patience cut to a second."""
    impatient = (
        "from dsh_handoff.engine import main, model_requests as requests; "
        "requests._SILENCE_MS //= 300; main.main()"
    )
    python = f'exec "{sys.executable}"'
    write_program(
        tmp_path / "python", f'case "$*" in *.main) {python} -c "{impatient}";; esac; {python} "$@"'
    )
    host = new_host(start=False)
    host.record_interpreter(tmp_path / "python")
    source = first_turn(host)
    tab = open_tab(source)
    source.script(hanging)
    tab.click("Hand off now", tab.open_panel())
    expect(tab.card.locator(".dho-note")).to_contain_text("The model stopped answering.")
    assert "Fix the login bug." in only_successor(source).brief
    assert len(source.requests()) == 2, "a silent model is not asked again"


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
