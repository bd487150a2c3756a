"""Every way to install, outside the checkout, ends with a handoff. These tests download from PyPI."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect
from uv import find_uv_bin

from dsh_handoff.install.launcher import dsh_executable
from tests.install.handing_off import assert_hands_off
from tests.support import wait_until
from tests.support.handoffs import attempt
from tests.support.needs import need_program
from tests.support.tab import chromium

SCRIPTS = "Scripts" if os.name == "nt" else "bin"
BASE_PYTHON = Path(sys._base_executable)


def run(*command, env=None, cwd=None):
    done = subprocess.run(command, env=env, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def path_with(*folders):
    """PATH with these folders first, and no dsh-handoff or uv of the developer's own."""
    others = [
        f for f in os.get_exec_path() if not any(shutil.which(p, path=f) for p in ("dsh-handoff", "uv"))
    ]
    return os.pathsep.join([*map(str, folders), *others])


def assert_engine_runs_from(host, folder):
    assert Path(psutil.Process(host.engine_pid()).cmdline()[0]).is_relative_to(folder)


@pytest.fixture(scope="module")
def index_settings(tmp_path_factory):
    """What pip and uv need to reach this machine's package index from a scratch home."""
    inherited = {
        name: value for name, value in os.environ.items() if name.startswith(("PIP_", "UV_", "SSL_"))
    }
    cache = tmp_path_factory.mktemp("cache")
    return inherited | {"UV_CACHE_DIR": str(cache / "uv"), "PIP_CACHE_DIR": str(cache / "pip")}


@pytest.fixture
def bare_host(new_host, index_settings):
    """Makes a DSH home with no plugin. Only the given folders can offer it an engine or uv."""

    def make(*folders, **variables):
        return new_host(
            plugin=False, start=False, env=index_settings | {"PATH": path_with(*folders)} | variables
        )

    return make


@pytest.fixture(scope="module")
def pip_environment(clone, tmp_path_factory, index_settings):
    """A virtualenv with a wheel that is built from the sdist, as a release is."""
    folder = tmp_path_factory.mktemp("pip")
    environment = os.environ | index_settings
    run(find_uv_bin(), "build", "--python", sys.executable, "--out-dir", folder, clone, env=environment)
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    (wheel,) = folder.glob("*.whl")
    pip = [sys.executable, "-m", "pip", "--python", folder / "venv"]
    run(*pip, "install", "--no-compile", wheel, env=environment)
    return folder / "venv"


@pytest.fixture(scope="module")
def uv_tools(clone, tmp_path_factory, index_settings):
    folder = tmp_path_factory.mktemp("uv")
    places = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    install = [find_uv_bin(), "tool", "install", "--python", BASE_PYTHON, f"git+{clone.as_uri()}"]
    run(*install, env=os.environ | index_settings | places)
    return folder


@pytest.fixture(scope="module")
def tarball(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    run(need_program("npm"), "pack", "--pack-destination", folder, cwd=clone)
    return next(folder.glob("*.tgz"))


def dsh_plugin(host, *arguments):
    need_program("pnpm")
    environment = host.env | {"DSH_HOME": str(host.home)}
    run(dsh_executable(), "plugin", "--profile", "web", *arguments, env=environment, cwd=host.root)


def install_command(host, folder):
    # No PATH at all: the installer needs no Node, pnpm or dsh.
    environment = host.env | {"DSH_HOME": str(host.home), "PATH": ""}
    run(shutil.which("dsh-handoff", path=folder), "install", env=environment, cwd=host.root)


def assert_offers_setup(host):
    session = host.session()
    assert "/handoff setup" in session.command("/handoff")["text"]
    assert attempt(session)["isError"]
    assert not (host.home / "dsh-handoff-engine").exists(), "something was installed unasked"
    return session


def assert_sets_up(host, session):
    outcome = session.command("/handoff setup")
    assert outcome["kind"] == "success", outcome["text"]
    assert_hands_off(host)
    assert_engine_runs_from(host, host.home / "dsh-handoff-engine")
    (environment,) = (host.home / "dsh-handoff-engine").iterdir()
    return (environment / "pyvenv.cfg").read_text()


def test_wheel_through_pip(bare_host, pip_environment):
    host = bare_host()
    install_command(host, pip_environment / SCRIPTS)
    assert_hands_off(host.start())
    assert_engine_runs_from(host, pip_environment)


def test_git_url_through_uv_tool_survives_pnpm_adding_another_plugin(bare_host, uv_tools, tmp_path):
    host = bare_host()
    install_command(host, uv_tools / "bin")
    (tmp_path / "patch.yml").write_text("[]")
    other = {"name": "other-plugin", "version": "1.0.0", "dsh": {"bundle": {"patch": "./patch.yml"}}}
    (tmp_path / "package.json").write_text(json.dumps(other))
    dsh_plugin(host, "add", tmp_path)
    assert_hands_off(host.start())
    assert_engine_runs_from(host, uv_tools)


def test_tarball_finds_the_engine_behind_the_command(bare_host, tarball, uv_tools):
    host = bare_host(uv_tools / "bin")
    dsh_plugin(host, "add", tarball)
    _, successor = assert_hands_off(host.start())
    assert_engine_runs_from(host, uv_tools)

    host.stop()
    dsh_plugin(host, "remove", "dsh-handoff-py")
    host.start()
    successor.prompt("Still there?")
    assert successor.last_turn_completed()
    assert successor.command("/handoff") is None


def test_directory_sets_up_its_engine_with_uv(bare_host, clone, tmp_path):
    shutil.copy(find_uv_bin(), tmp_path)
    host = bare_host(tmp_path, BASE_PYTHON.parent, UV_PYTHON_DOWNLOADS="never")
    dsh_plugin(host, "add", clone)
    session = assert_offers_setup(host.start())
    assert "uv = " in assert_sets_up(host, session)

    host.stop()
    host.uninstall()
    assert (clone / "plugin" / "index.js").exists(), "uninstalling followed the link"


def test_git_url_sets_up_its_engine_with_the_python_that_dsh_ships(bare_host, clone, tmp_path):
    shipped = tmp_path / "dependencies" / "python"
    shipped.parent.mkdir()
    shipped.symlink_to(sys.base_prefix, target_is_directory=True)
    host = bare_host(DSH_PRIMARY_RUNTIME=str(tmp_path))
    dsh_plugin(host, "add", f"git+{clone.as_uri()}")
    session = assert_offers_setup(host.start())
    assert str(shipped) in assert_sets_up(host, session)


def test_engine_of_another_version_is_not_used(bare_host, uv_tools):
    host = bare_host(uv_tools / "bin")
    host.install()
    manifest = host.profile.folder / "node_modules" / "dsh-handoff-py" / "package.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"version": "9.9.9"}))
    session = assert_offers_setup(host.start())
    assert "the plugin is 9.9.9" in session.command("/handoff")["text"]


def test_failed_setup_says_why_and_leaves_nothing(bare_host, tmp_path):
    shutil.copy(find_uv_bin(), tmp_path)
    offline = {"UV_OFFLINE": "1", "UV_NO_CACHE": "1", "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path)}
    host = bare_host(tmp_path, BASE_PYTHON.parent, **offline)
    host.install()
    host.record_interpreter(tmp_path / "removed-python")
    outcome = assert_offers_setup(host.start()).command("/handoff setup")
    assert outcome["kind"] == "error"
    assert "hatchling" in outcome["text"]
    assert not list((host.home / "dsh-handoff-engine").iterdir())


def test_plugin_manager_page(bare_host, tarball, pip_environment):
    need_program("pnpm")
    host = bare_host(pip_environment / SCRIPTS).start()
    with chromium() as browser:
        page = browser.new_page(locale="en-US")
        page.goto(host.url)
        page.get_by_role("button", name="Plugins").click()
        page.get_by_role("button", name="Add plugin").click()
        page.get_by_label("Package name or address").fill(str(tarball))
        page.get_by_role("button", name="Install", exact=True).click()
        page.get_by_role("button", name="Enable now").click(timeout=90_000)
        expect(page.get_by_text("Session Handoff").first).to_be_visible(timeout=30_000)
        wait_until(host.engine_pids, "the plugin to load")
        browser.close()
    assert_hands_off(host)
    assert_engine_runs_from(host, pip_environment)
