import json
import os
import shutil

import pytest

from dsh_handoff.install import bundle, doctor
from dsh_handoff.install.profile import Profile
from dsh_handoff.store.store import Store
from tests.support.files import write_program


@pytest.fixture
def profile(home, monkeypatch):
    monkeypatch.setenv("DSH_HOME", str(home))
    installed = Profile(home)
    bundle.install(installed)
    return installed


def failures(profile):
    return {subject: found for subject, found in doctor.examine(profile) if found.verdict == "FAILED"}


def test_sound_installation_passes_and_shows_the_size_of_the_store(cli, profile):
    store = Store.default()
    store.write(store.root / "large", bytes(2_500_000))
    done = cli("doctor")
    assert done.returncode == 0, done.stdout
    assert [line.split()[:2] for line in done.stdout.splitlines()[:5]] == [
        ["ok", subject] for subject in ("DSH", "profile", "engine", "store", "Git")
    ]
    assert "0.2.1-rc.2" in done.stdout
    assert "2.5 MB" in done.stdout


def test_missing_plugin_and_git_fail_with_their_fixes(cli, home):
    done = cli("doctor", PATH="")
    assert done.returncode == 1
    assert "Fix: Run: dsh-handoff install --profile web" in done.stdout
    assert "Fix: Install Git" in done.stdout
    assert not home.exists()


def remove_files(profile):
    shutil.rmtree(bundle.loaded_copy(profile))


def age_the_plugin(profile):
    (bundle.loaded_copy(profile) / "package.json").write_text(json.dumps({"version": "0.0.1"}))


def remove_the_python(profile):
    (bundle.loaded_copy(profile) / bundle.INTERPRETER_FILE).write_text("removed-python")


@pytest.mark.parametrize(
    ("damage", "subject"),
    [(remove_files, "profile"), (age_the_plugin, "profile"), (remove_the_python, "engine")],
)
def test_the_advised_install_mends_it(profile, damage, subject):
    damage(profile)
    assert {name: found.fix for name, found in failures(profile).items()} == {
        subject: "Run: dsh-handoff install --profile web"
    }
    bundle.install(profile)
    assert not failures(profile)


def test_plugin_that_clashes_since_the_install_is_found(profile):
    manifest = profile.read_manifest()
    manifest["dsh"]["profile"]["bundles"].append("dsh-handoff-session")
    profile.write_manifest(manifest)
    assert "remove dsh-handoff-session" in failures(profile)["profile"].fix


def test_store_of_a_later_format_fails(profile):
    store = Store.default()
    store.write(store.root / "format", b"99")
    assert "format 99" in failures(profile)["store"].text


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_store_open_to_others_fails(profile):
    Store.default().root.mkdir()
    Store.default().root.chmod(0o755)
    assert "chmod 700" in failures(profile)["store"].fix


@pytest.mark.skipif(os.name != "posix", reason="the stand-in for dsh is a shell script")
@pytest.mark.parametrize(
    ("version", "verdict"),
    [
        ("0.1.5", "FAILED"),
        ("0.2.1-rc.1", "FAILED"),
        ("what", "FAILED"),
        ("0.2.1-rc.10", "ok"),
        ("0.2.1", "ok"),
    ],
)
def test_host_version(home, tmp_path, monkeypatch, version, verdict):
    write_program(tmp_path / "dsh", f"echo {version}")
    monkeypatch.setenv("PATH", str(tmp_path))
    subject, finding = next(doctor.examine(Profile(home)))
    assert (subject, finding.verdict) == ("DSH", verdict)


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ("- id: handoff\n  config:\n    turnsWatch: soon\n", "`turnsWatch`"),
        ("- id: handoff\n  config:\n    contextSoft: 60\n", "`contextSoft`"),
        ("- id: handoff\n  config:\n    autohandoff: true\n", "`autohandoff`"),
        ("[]\n- id: handoff\n", "line 2"),
    ],
)
def test_a_bad_setting_is_named(profile, patch, cause):
    profile.patch_path.write_text(patch)
    assert cause in failures(profile)["profile"].text


def test_other_rows_and_computed_values_are_left_to_dsh(profile):
    profile.patch_path.write_text(
        "- id: other\n  config: {turnsWatch: soon}\n- id: handoff\n  config:\n    turnsWatch: !!js 2 + 3\n"
    )
    assert failures(profile) == {}


@pytest.mark.skipif(os.name != "posix", reason="the stand-in for git is a shell script")
def test_a_git_that_ignores_settings_in_the_environment_fails(profile, tmp_path, monkeypatch):
    write_program(tmp_path / "bin" / "git", "echo git version 2.25.1")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    assert "2.31" in failures(profile)["Git"].fix
