"""scripts/market.py, judged by DSH's own validator."""

import base64
import json
import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from dsh_handoff import __version__
from dsh_handoff.install.bundle import BUNDLE
from dsh_handoff.install.launcher import dsh_executable
from tests.support import git
from tests.support.needs import need_program

URL = "https://example.invalid/owner/repository"


@pytest.fixture
def market(clone, tmp_path):
    def run(*arguments):
        command = [sys.executable, clone / "scripts" / "market.py", *arguments, "--out", tmp_path]
        environment = os.environ | {"npm_config_cache": str(tmp_path / "npm"), "NO_UPDATE_NOTIFIER": "1"}
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")

    return run


@pytest.fixture
def validate(tmp_path):
    profile = tmp_path / "home" / "profiles" / "check"
    profile.mkdir(parents=True)
    (profile / "package.json").write_text(json.dumps({"dsh": {"profile": {"bundles": []}}}))
    (profile / "cordis.patch.yml").write_text("- insert: [{id: check, name: ./validate-index.mjs}]")
    shutil.copy(Path(__file__).with_name("validate-index.mjs"), profile)
    variables = {"DSH_HOME": str(tmp_path / "home"), "MARKET_INDEX": str(tmp_path / "index.json")}
    command = [dsh_executable(), "--profile", "check"]
    return lambda: json.loads(subprocess.check_output(command, env=os.environ | variables, timeout=60))


@pytest.fixture
def registry(tmp_path):
    """An npm registry on loopback. `publish` puts a version in it."""
    need_program("npm")
    folder = tmp_path / "registry"
    folder.mkdir()

    def publish(version, time):
        versions = {version: {"name": BUNDLE, "version": version}}
        entry = {
            "name": BUNDLE,
            "dist-tags": {"latest": version},
            "versions": versions,
            "time": {version: time},
        }
        (folder / BUNDLE).write_text(json.dumps(entry))

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", publish
        server.shutdown()


def test_npm_index_has_the_publish_time_both_titles_and_the_icon(market, validate, registry, clone):
    address, publish = registry
    publish(__version__, "2027-01-01T00:00:00.500Z")
    done = market("npm", "--registry", address)
    assert (done.returncode, done.stderr) == (0, "")
    verdict = validate()
    assert verdict["target"] == {"spec": f"{BUNDLE}@{__version__}", "registry": address}
    plugin = verdict["plugin"]
    assert plugin["title"] == {"en": "Session Handoff", "zh": "会话交接"}
    assert base64.b64decode(plugin["icon"].partition(",")[2]) == (clone / "plugin" / "icon.svg").read_bytes()
    assert plugin["versions"][0]["publishTimestamp"] == 1798761600
    assert plugin["versions"][0]["engines"] == {"dsh": ">=0.2.1-rc.2"}


@pytest.mark.parametrize("published", [None, "0.0.1"])
def test_version_that_is_not_on_npm_gets_a_warning(market, validate, registry, published):
    address, publish = registry
    if published:
        publish(published, "2027-01-01T00:00:00Z")
    assert f"npm does not list {BUNDLE}@{__version__}" in market("npm", "--registry", address).stderr
    assert validate()["target"]["spec"] == f"{BUNDLE}@{__version__}"


def test_git_index_installs_that_commit(market, validate, clone, tmp_path):
    commit = git(clone, "rev-parse", "HEAD").strip()
    assert market("git", "--url", URL, "--commit", commit).returncode == 0
    assert validate()["target"] == {"spec": f"git+{URL}.git#{commit}"}

    index = tmp_path / "index.json"
    index.write_bytes(index.read_bytes().replace(commit.encode(), b"main"))
    assert "40-hex-digit" in validate()["error"], "the validator accepts anything"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["git", "--url", URL, "--commit", "abc1234"], "40 lowercase hex digits"),
        (["git", "--url", URL, "--commit", "0" * 40], "no commit"),
        (["git", "--url", "git@example.invalid:a/b", "--commit", "0" * 40], "https://HOST"),
        (["catalogue", "--repo", "repository"], "--owner"),
        (["catalogue", "--owner", "../up", "--repo", "repository"], "a GitHub name"),
    ],
)
def test_bad_arguments_write_nothing(market, tmp_path, arguments, cause):
    done = market(*arguments)
    assert done.returncode != 0
    assert cause in done.stderr
    assert not list(tmp_path.iterdir())


def test_catalogue_entry_and_repository_links(market, validate, clone, tmp_path):
    assert market("catalogue", "--owner", "OWNER", "--repo", "REPO").returncode == 0
    url = "https://github.com/OWNER/REPO"
    entry = YAML().load(tmp_path / "OWNER__REPO.yml")
    assert (entry["url"], entry["name"], entry["category"]) == (url, "OWNER/REPO", "session")
    assert entry["description"].keys() == {"en", "zh"}
    assert (clone / entry["icon"].partition("/REPO/main/")[2]).read_bytes().startswith(b"\x89PNG")
    assert json.loads((clone / "package.json").read_bytes())["bugs"] == {"url": f"{url}/issues"}

    market("git", "--url", url, "--commit", git(clone, "rev-parse", "HEAD").strip())
    assert validate()["plugin"]["repository"] == {"url": url}
