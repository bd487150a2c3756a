"""Files that version 0.2.0 (b79e903) really wrote, with the real DSH and a scripted model.

Only the scratch folder and the interpreter were replaced, by @ROOT@ and @PYTHON@, and the dot of hidden
names. Never write them again with a later version.
"""

import json
import sys
from pathlib import Path

FOLDER = Path(__file__).with_name("made_by_0_2_0")
# A chain in DSH. Its second session was saved and copied, and then handed off.
FIRST, SAVE, COPY, SECOND = "62a5b981688238de", "e96f2bb4056bba3a", "e96f2bc7a50f30b0", "e96f2bf946d68d51"
# A Claude Code session that was compacted, and then opened in DSH by `create --to dsh`.
COMPACTION, OFFER = "bd76622600d0f861", "bd7662d484117f83"


def unpack(root):
    """Puts the user's home in `root/user` and the saved document in `root/project`."""
    for path in filter(Path.is_file, FOLDER.rglob("*")):
        target = root / path.relative_to(FOLDER).as_posix().replace("dot-", ".")
        target.parent.mkdir(parents=True, exist_ok=True)
        text = path.read_text("utf-8").replace("@ROOT@", root.as_posix())
        target.write_bytes(text.replace("@PYTHON@", Path(sys.executable).as_posix()).encode())


def as_written(handoff_id, name):
    return json.loads((FOLDER / "user/dot-dsh/dsh-handoff/handoffs" / handoff_id / name).read_bytes())
