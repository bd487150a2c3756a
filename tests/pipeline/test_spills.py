import hashlib
import os
import sys
from functools import partial

import pytest

from dsh_handoff.agents.dsh.places import is_spill_of
from dsh_handoff.pipeline.spills import with_spills
from dsh_handoff.sessions.events import ToolReturned


@pytest.mark.skipif(sys.platform == "win32", reason="Links need a privilege there.")
def test_a_spill_is_copied_only_from_the_sessions_own_folder(tmp_path):
    def folder_of(session_id):
        folder = tmp_path / "root" / f"session-{hashlib.sha256(session_id.encode()).hexdigest()[:12]}"
        folder.mkdir(parents=True)
        (folder / "out.txt").write_text(f"output of {session_id}")
        return folder

    def text_for(pointer):
        owns = partial(is_spill_of, "mine", tmp_path / "root")
        return with_spills(ToolReturned("id", "preview", spills=(str(pointer),)), owns).text

    own, other = folder_of("mine"), folder_of("theirs")
    assert text_for(own / "out.txt") == "output of mine"
    (own / "soft.txt").symlink_to(other / "out.txt")
    (own / "hard.txt").hardlink_to(other / "out.txt")
    os.mkfifo(own / "pipe")
    for name in ("soft.txt", "hard.txt", "pipe", "swept.txt", f"../{other.name}/out.txt"):
        assert text_for(own / name).startswith("preview\n[The full output is gone")
