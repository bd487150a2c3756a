import json
import os
import subprocess
import sys

import pytest

from dsh_handoff import __version__
from dsh_handoff.errors import HandoffError
from dsh_handoff.install import bundle
from dsh_handoff.install import profile as profiles
from dsh_handoff.install.profile import Profile
from tests.install.handing_off import assert_hands_off
from tests.support.host import CHECKOUT


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def add_plugin(profile, name):
    profile.create()
    manifest = profile.read_manifest()
    manifest["dependencies"][name] = "^1.0.0"
    manifest["dsh"]["profile"]["bundles"].append(name)
    profile.write_manifest(manifest | {"description": "我的配置"})
    (profile.folder / "node_modules" / name).mkdir(parents=True)
    (profile.folder / "node_modules" / name / "index.js").write_text("export {}")


def test_bundle_and_package_have_one_version():
    assert json.loads((CHECKOUT / "package.json").read_bytes())["version"] == __version__


def test_bundle_needs_no_build_and_no_download():
    manifest = json.loads((CHECKOUT / "package.json").read_bytes())
    assert not {"scripts", "dependencies", "devDependencies"} & manifest.keys()


def test_installing_twice_then_uninstalling_leaves_the_rest_as_it_was(cli, home):
    profile = Profile(home)
    add_plugin(profile, "other-plugin")
    (profile.folder / "cordis.patch.yml").write_text("# Mine\n- {id: handoff, config: {turnsSoft: 5}}\n")
    before = files_in(home)

    assert cli("install").returncode == 0
    once = files_in(home)
    assert profile.bundles()[-2:] == ["other-plugin", bundle.BUNDLE]
    assert cli("install").returncode == 0
    assert files_in(home) == once

    assert "Removed" in cli("uninstall").stdout
    assert files_in(home) == before
    assert "not installed" in cli("uninstall").stdout


def test_upgrading_replaces_the_old_version_and_keeps_handoffs_and_settings(new_host):
    host = new_host(config={"turnsSoft": 7})
    source, successor = assert_hands_off(host)
    host.stop()
    handoffs = host.home / "dsh-handoff" / "handoffs"
    kept = files_in(handoffs)
    settings = (host.profile.folder / "cordis.patch.yml").read_bytes()
    installed = bundle.loaded_copy(host.profile)
    (installed / "plugin" / "retired.js").write_text("export {}")
    (installed / "package.json").write_text(json.dumps({"name": bundle.BUNDLE, "version": "0.0.1"}))

    host.install()
    assert not (installed / "plugin" / "retired.js").exists()
    assert_hands_off(host.start())

    host.stop()
    host.uninstall()
    assert kept and kept.items() <= files_in(handoffs).items()
    assert (host.profile.folder / "cordis.patch.yml").read_bytes() == settings
    host.start()
    for session in (source, successor):
        session.prompt("Still there?")
        assert session.last_turn_completed()
    assert not host.engine_pids()


@pytest.mark.parametrize("name", ["dsh-handoff-session", "dsh-handoff", "@garinz/dsh-handoff"])
def test_clashing_plugin_is_named_and_nothing_changes(cli, home, name):
    add_plugin(Profile(home), name)
    before = files_in(home)
    done = cli("install")
    assert done.returncode == 1
    assert f"dsh plugin --profile web remove {name}\n" in done.stderr
    assert files_in(home) == before


def test_clashing_plugin_that_is_switched_off_may_stay(home):
    profile = Profile(home)
    profile.create()
    profile.write_manifest(profile.read_manifest() | {"dependencies": {"dsh-handoff": "1.0.0"}})
    bundle.install(profile)
    assert profile.read_manifest()["dependencies"].keys() == {"dsh-handoff", bundle.BUNDLE}


@pytest.mark.parametrize("name", ["desktop", "typo", "../web", ""])
def test_profile_that_cannot_be_made_is_refused(cli, home, name):
    done = cli("install", "--profile", name)
    assert done.returncode == 2
    assert repr(name) in done.stderr
    assert not home.exists()


def test_existing_desktop_profile_is_used(cli, home):
    Profile(home).create()
    Profile(home).folder.rename(Profile(home, "desktop").folder)
    assert cli("install", "--profile", "desktop").returncode == 0
    assert bundle.BUNDLE in Profile(home, "desktop").bundles()


@pytest.mark.parametrize("text", ["{", "[]", '{"dsh": {"profile": {"bundles": "x"}}}'])
def test_damaged_manifest_is_named_and_left_alone(cli, home, text):
    Profile(home).create()
    Profile(home).manifest_path.write_text(text)
    before = files_in(home)
    for command in ("install", "uninstall"):
        done = cli(command)
        assert (done.returncode, "package.json is not a profile manifest" in done.stderr) == (2, True)
    assert files_in(home) == before


def test_profile_that_another_writer_holds_is_left_alone(home, monkeypatch):
    monkeypatch.setattr(profiles, "LOCK_WAIT_SECONDS", 0.1)
    profile = Profile(home)
    profile.create()
    with profile.locked():
        before = files_in(home)
        with pytest.raises(HandoffError, match="Another program"):
            bundle.install(profile)
        assert files_in(home) == before


def test_installs_at_the_same_time_give_one_whole_plugin(home):
    command = [sys.executable, "-m", "dsh_handoff", "install"]
    installs = [subprocess.Popen(command, env=os.environ | {"DSH_HOME": str(home)}) for _ in range(3)]
    assert [install.wait() for install in installs] == [0, 0, 0]
    assert Profile(home).bundles().count(bundle.BUNDLE) == 1
    assert [path.name for path in (Profile(home).folder / "node_modules").iterdir()] == [bundle.BUNDLE]


def test_agent_option_leaves_dsh_alone(cli, home, tmp_path):
    codex = {"CODEX_HOME": str(tmp_path / "codex")}
    assert cli("install", "--agent", "codex", "--profile", "web", **codex).returncode == 2
    assert cli("install", "--agent", "codex", **codex).returncode == 0
    assert "dsh_handoff" in (tmp_path / "codex" / "config.toml").read_text()
    assert "Removed" in cli("uninstall", "--agent", "codex", **codex).stdout
    assert not home.exists()
