"""A folder whose name is not UTF-8 gives a handoff, or the cause."""

import json
import os
import sys
from pathlib import Path

import pytest

from tests.sessions.samples import Dsh
from tests.support import make_repository

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9")
    path.mkdir()
    return path


def test_in_such_a_workspace_the_files_go_to_the_store(cli, stored, folder, home, tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(folder)
    make_repository(tmp_path / "repository").rename(folder)
    stored("one", Dsh.user("Hello."), cwd=tmp_path / "link")
    monkeypatch.chdir(folder)
    created = json.loads(cli("create", "--json", "one").stdout)
    assert Path(created["handoffPath"]).is_relative_to(home)
    assert r"caf\xe9 is not UTF-8" in created["brief"].replace("\\\\", "\\")
    assert r"caf\xe9 is not UTF-8" in cli("create", "one", "--to", "dsh", exit_code=2).stderr


def test_a_store_in_such_a_folder_is_named_where_the_brief_would_need_its_path(
    cli, stored, folder, monkeypatch
):
    log = stored("one", Dsh.user("Hello."))
    monkeypatch.setenv("DSH_HOME", str(folder))
    monkeypatch.chdir(folder)
    assert r"caf\xe9" in cli("create", log, exit_code=2).stderr
