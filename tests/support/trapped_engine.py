"""The engine with the `Trap` of trap.py built in. It also gives up on an approval sooner."""

import errno
import json
import os
import signal
import sys
import time
from pathlib import Path

from dsh_handoff.engine import host, rpc
from dsh_handoff.engine import main as engine
from dsh_handoff.store.store import Store


def _run_trapped_engine(trap_file):
    def spring(point):
        try:
            wanted, effect = json.loads(trap_file.read_text())
            if wanted != point:
                return
            trap_file.unlink()
        except (FileNotFoundError, ValueError):
            return
        if effect == "pause":
            while not trap_file.with_suffix(".resume").exists():
                time.sleep(0.01)
            trap_file.with_suffix(".resume").unlink()
            return
        if effect == "fail":
            raise host.HostFailed("Refused for the test.")
        if effect == "disk full":
            raise OSError(errno.ENOSPC, "No space left on device")
        if effect == "kill dsh":
            os.kill(os.getppid(), signal.SIGKILL)
        os.kill(os.getpid(), signal.SIGKILL)

    def watch(owner, method, name_of):
        original = getattr(owner, method)

        def watched(self, subject, /, *arguments, **options):
            spring(f"before {name_of(subject)}")
            result = original(self, subject, *arguments, **options)
            spring(f"after {name_of(subject)}")
            return result

        setattr(owner, method, watched)

    watch(Store, "save", lambda handoff: f"save {handoff.step}")
    watch(Store, "write", lambda path: f"write {path.name}")
    watch(rpc.Peer, "call", lambda operation: f"call {operation}")
    host._APPROVAL_DEADLINE_MS = 1500
    engine.main()


if __name__ == "__main__":
    _run_trapped_engine(Path(sys.argv[1]))
