import errno
from pathlib import Path

import pytest

from dsh_handoff import files
from dsh_handoff.files import write_whole
from dsh_handoff.sessions.events import SessionInfo
from dsh_handoff.store.journal import Handoff
from dsh_handoff.store.store import Store
from dsh_handoff.store.workspace import prepare_copies
from tests.support import git

HANDOFF = Handoff(id="0" * 16, kind="handoff", created_at=1e9, source=SessionInfo("dsh", "../../s", None))


def test_a_full_disk_leaves_the_old_file_and_nothing_half_written(tmp_path):
    def fills_the_disk():
        yield b"half"
        raise OSError(errno.ENOSPC, "No space left on device")

    write_whole(tmp_path / "file", b"old")
    with pytest.raises(OSError, match="No space"):
        write_whole(tmp_path / "file", fills_the_disk())
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("file", b"old")]


def test_one_damaged_record_hides_no_other(tmp_path):
    store = Store(tmp_path)
    store.save(HANDOFF)
    store.write(store.layout.handoff("1" * 16).journal, b"{")
    assert store.handoffs() == [HANDOFF]


def test_a_shared_folder_keeps_its_own_rules_and_its_own_files_visible(workspace):
    (workspace / "docs").mkdir()
    (workspace / "docs/.gitignore").write_text("*.log\n!*.md")
    copies = prepare_copies(workspace, "docs", HANDOFF)
    for path in (*copies, workspace / "docs/guide.md", workspace / "docs/a.log"):
        path.touch()
    assert git(workspace, "status", "--porcelain", "-uall") == "?? docs/guide.md\n"


@pytest.mark.parametrize("busy", ["replace", "read_bytes"])
def test_a_record_that_is_read_while_it_is_replaced_goes_through_on_windows(tmp_path, monkeypatch, busy):
    """Windows refuses to replace a file that is open, and to open one that is being replaced."""
    store, original, refusals = Store(tmp_path), getattr(Path, busy), [PermissionError(13, "Denied")] * 3

    def refuse_at_first(path, *arguments):
        if refusals and path.name.startswith("journal"):
            raise refusals.pop()
        return original(path, *arguments)

    store.save(HANDOFF)
    monkeypatch.setattr(files, "_BUSY_WAITS", (0, 0, 0))
    monkeypatch.setattr(Path, busy, refuse_at_first)
    store.save(HANDOFF)
    assert (store.load(HANDOFF.id), refusals) == (HANDOFF, [])
    refusals += [PermissionError(13, "Denied")] * 4
    with pytest.raises(PermissionError):
        store.save(store.load(HANDOFF.id))
