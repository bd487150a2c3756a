"""The comparison that decides whether a move's backup is let go."""

import json

import pytest

from dsh_handoff.sessions.events import SessionInfo
from dsh_handoff.store.journal import Handoff, Settings
from dsh_handoff.store.moves import LogFolders

EVENTS = [{"seq": seq, "data": {"a": 1, "b": f"text {seq}"}} for seq in range(4)]


def write_log(folder, cwd, events, tail=""):
    folder.mkdir(parents=True)
    lines = "".join(json.dumps(record) + "\n" for record in [{"cwd": cwd}, *events])
    (folder / "session.v4.jsonl").write_text(lines + tail)


@pytest.fixture
def folders(tmp_path):
    source, settings = SessionInfo("dsh", "id", "/old"), Settings(cwd="/new")
    handoff = Handoff(
        id="0" * 16, kind="move", created_at=0, source=source, successor_id="id", settings=settings
    )
    folders = LogFolders(handoff, tmp_path / "old" / "id", tmp_path / "new" / "id")
    write_log(folders.old, "/old", EVENTS)
    return folders


@pytest.mark.parametrize(
    ("events", "tail", "kept"),
    [
        ([*EVENTS, {"seq": 4}], "", True),
        ([dict(reversed(event.items())) for event in EVENTS], "", True),
        (EVENTS[:-1], "", False),
        (EVENTS[:-1], json.dumps(EVENTS[-1])[:-5], False),
        ([*EVENTS[:2], {"seq": 2, "data": {"a": 1, "b": "text"}}, EVENTS[3]], "", False),
    ],
)
def test_the_new_log_is_kept_only_if_it_has_every_event(folders, tmp_path, events, tail, kept):
    original = (folders.old / "session.v4.jsonl").read_bytes()
    folders.set_aside()
    write_log(folders.new, "/new", events, tail)

    assert [folders.settle(), folders.settle()] == [kept, kept]

    (log,) = tmp_path.rglob("session.*")
    assert log.parent == (folders.new if kept else folders.old)
    assert kept or log.read_bytes() == original
