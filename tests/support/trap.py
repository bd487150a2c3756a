"""Tells the engine to die, kill DSH, or see one operation fail, at an exact point.

`trap = Trap(host)` before the host starts; then `trap.set("after save created", "kill dsh")`. A point is
"before" or "after", then "save STEP" (a journal write), "write NAME" (a file of the store) or
"call OPERATION" (of the host). A trap fires once.
"""

import json
import sys
from pathlib import Path

import pytest

from tests.support.files import write_program

ENGINE = Path(__file__).with_name("trapped_engine.py")


class Trap:
    def __init__(self, host):
        if sys.platform == "win32":
            pytest.skip("The trapped engine is started through a shell script.")
        self._file = host.root / "trap.json"
        launcher = write_program(
            host.root / "trapped-python",
            f'case "$*" in *engine.main) exec "{sys.executable}" -P "{ENGINE}" "{self._file}" '
            "dsh_handoff.engine.main;; esac\n"
            f'exec "{sys.executable}" "$@"',
        )
        host.record_interpreter(launcher)

    def set(self, point, effect):
        """`effect` is "kill engine", "kill dsh", "fail" (as the host would), "disk full" or "pause"."""
        self._file.write_text(json.dumps([point, effect]))

    def resume(self):
        """Ends a "pause"."""
        self._file.with_suffix(".resume").touch()

    @property
    def fired(self):
        return not self._file.exists()
