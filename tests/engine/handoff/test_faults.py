import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support import call
from tests.support.handoffs import (
    attempt,
    goal_of,
    hand_off,
    handoff_call,
    held,
    successors,
    until_asked,
    written_by_us,
)
from tests.support.needs import make_git_hang


def assert_files_are_in_the_store(host, successor):
    for key in ("handoffPath", "transcriptPath"):
        assert Path(successor.result[key]).is_relative_to(host.home / "dsh-handoff")
    successor.prompt("Read it.", call("read", file_path=successor.result["transcriptPath"]))
    assert "Hand off." in successor.tool_results()[-1]["text"]


def test_a_folder_that_cannot_be_made(host, session):
    (session.workspace / ".dsh").write_text("a file is in the way")
    assert_files_are_in_the_store(host, hand_off(session))


@pytest.mark.skipif(sys.platform == "win32", reason="Links need a privilege there.")
@pytest.mark.parametrize("link", [".dsh", ".dsh/handoffs"])
def test_a_link_out_of_the_workspace_is_not_followed(host, session, tmp_path, link):
    outside = tmp_path / "outside"
    outside.mkdir()
    (session.workspace / link).parent.mkdir(exist_ok=True)
    os.symlink(outside, session.workspace / link)  # noqa: PTH211
    assert_files_are_in_the_store(host, hand_off(session))
    assert list(outside.iterdir()) == []


def test_a_vanished_workspace_is_an_error(session):
    workspace, reply = session.workspace, held(handoff_call())
    session.send("Hand off.", reply)
    until_asked(session, 1)
    shutil.rmtree(workspace)
    reply.gate.set()
    session.wait_idle()
    assert "no longer exists" in session.tool_results()[-1]["text"]
    assert not workspace.exists()


def test_without_a_transcript_the_handoff_goes_on(trapped):
    trapped.trap.set("before write transcript.md", "disk full")
    successor = hand_off(trapped.session())
    assert successor.result["transcriptPath"] is None
    assert "Half done." in successor.brief
    assert "The transcript could not be written" in trapped.log()


def test_without_the_brief_it_is_an_error(trapped):
    source = trapped.session()
    trapped.trap.set("before write brief.md", "disk full")
    assert "No space left on device" in attempt(source)["text"]
    assert successors(source) == []
    assert not [path for path in written_by_us(trapped, source.workspace) if path.suffix == ".tmp"]
    assert hand_off(source).result["status"] == "created"


def test_git_that_takes_too_long_is_told_in_the_brief(impatient_host, workspace):
    session = impatient_host.session(workspace)
    make_git_hang(workspace)
    assert "gitTimeoutMs (100)" in hand_off(session).brief


def test_a_disk_that_fills_after_the_brief_still_retires_the_source(trapped):
    source = trapped.session()
    trapped.trap.set("before save briefed", "disk full")
    source.prompt("Go.", call("create_goal", objective="Finish", max_goal_rounds=1), handoff_call())
    assert source.tool_results()[-1]["meta"]["status"] == "created"
    assert goal_of(source)["phase"] == "paused"
