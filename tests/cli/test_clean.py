"""`clean` never cuts a chain that is in use, and takes what belongs to nothing."""

import json
import os
import time

import pytest

from dsh_handoff.sessions.marker import marker
from dsh_handoff.store.operations import OperationLog, save_operations
from dsh_handoff.store.store import Baseline, Store
from tests.sessions.samples import Claude, Codex, Dsh, write

RULE = "Never push to main."


def age(path, days):
    for each in (path, *path.rglob("*")):
        os.utime(each, (time.time() - days * 86_400,) * 2)


@pytest.fixture
def first(cli, stored):
    """A handoff whose source is gone."""
    log = stored("first", Dsh.user(RULE))
    created = json.loads(cli("create", "--json", "first").stdout)
    log.unlink()
    log.parent.rmdir()
    return created


@pytest.fixture(params=["dsh", "claude", "codex"])
def successor(request, first, home, stored, project):
    pasted = f"Take this over.\n{first['brief']}"
    if request.param == "dsh":
        return stored("second", Dsh.user("Hello."), Dsh.user(pasted))
    if request.param == "claude":
        return write(
            home / ".claude/projects/p/a.jsonl",
            Claude(cwd=project).user(marker(first["id"])).user("Go on.").records,
        )
    records = [Codex.header(cwd=project), Codex.user(pasted)]
    return write(home / ".codex/sessions/2026/01/02/rollout-a.jsonl", records)


@pytest.mark.parametrize("condition", [["--gone"], ["--older-than", "0"]])
def test_what_a_session_in_use_descends_from_stays(cli, successor, condition):
    cli("clean", "--yes", *condition)
    brief = json.loads(cli("create", "--json", successor).stdout)["brief"]
    assert (RULE in brief, "hop 2" in brief) == (True, True)


def test_a_session_unused_for_long_keeps_its_chain_only_against_gone(cli, first, successor):
    age(successor, 40)
    cli("clean", "--yes", "--gone")
    assert Store.default().load(first["id"])
    cli("clean", "--yes", "--older-than", "0")
    assert not Store.default().load(first["id"])
    assert f"no longer has handoff `{first['id']}`" in cli("create", "--json", successor).stdout


def test_leftovers_go_and_the_files_of_a_session_that_exists_stay(cli, stored, first):
    store = Store.default()
    stored("alive", Dsh.user("Hello."))
    for session in ("alive", "gone"):
        store.save_baseline(session, Baseline(None, 0, "", {}))
        store.set_quiet(session, True)
        save_operations(store, session, OperationLog())
        with store.lock(session):
            pass
    store.layout.handoff(first["id"]).journal.unlink()
    store.write(store.layout.baseline("alive").with_suffix(".json.x.tmp"), b"half")
    with store.lock("held"):
        age(store.root, 1)
        being_written = store.save_transcript("1" * 16, [b"fresh"])
        assert "cut off: 7" in cli("clean", "--yes", "--gone").stdout
        layout = store.layout
        expected = {
            layout.baseline("alive"),
            layout.quiet_flag("alive"),
            layout.operations("alive"),
            layout.lock("alive"),
            layout.lock("held"),
        }
        assert set(filter(os.path.isfile, store.root.rglob("*"))) == {layout.format, being_written, *expected}
    assert not layout.handoff(first["id"]).folder.exists()
