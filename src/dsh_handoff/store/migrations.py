"""Bringing a store that an earlier version wrote up to this one's format.

To change the format, append a function to `_MIGRATIONS`. Each works on plain JSON, since the record types
move on, and can be repeated, since it may be cut off or run by two processes at once. The number is raised
whenever an earlier version could misread what this one writes: that version then refuses the store.
"""

import json
from collections.abc import Callable

from dsh_handoff.agents.registry import HOST
from dsh_handoff.errors import HandoffError
from dsh_handoff.files import once_free, write_whole
from dsh_handoff.store.hop_labels import label_hops
from dsh_handoff.store.layout import Layout


def _close_opened_offers(layout: Layout) -> None:
    """Format 1 left a handoff from `create --to dsh` at "written" once DSH had opened it."""
    for folder in layout.handoffs.glob("*"):
        path = layout.handoff(folder.name).journal
        try:
            record = json.loads(path.read_bytes())
            from_a_log = record["kind"] == "handoff" and record["source"]["agent"] != HOST
        except (FileNotFoundError, NotADirectoryError, ValueError, LookupError, TypeError):
            continue  # Whoever reads it names the damage.
        if from_a_log and record.get("step") == "written" and not (layout.offered / folder.name).exists():
            write_whole(path, json.dumps(record | {"step": "done"}).encode())


# By the format that each leads to.
_MIGRATIONS: dict[int, Callable[[Layout], None]] = {
    2: _close_opened_offers,
    3: label_hops,
}
FORMAT = max(_MIGRATIONS)


def stored_format(layout: Layout) -> int | None:
    """The store's format number, or None for a new store. Refuses one that this version cannot read."""
    try:
        text = once_free(layout.format.read_bytes).decode("utf-8-sig", errors="replace").strip()
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) > 0):
        raise HandoffError(
            f"{layout.format} is damaged: it should hold the store's format number. Delete that one file, "
            "and it is written again. Nothing was changed.",
            f"{layout.format} 已损坏，它应当记录存储的格式编号。删除这一个文件即可重新生成。没有任何改动。",
        )
    if int(text) > FORMAT:
        raise HandoffError(
            f"The store at {layout.root} has format {text}, and this version of dsh-handoff reads "
            f"format {FORMAT}. Upgrade dsh-handoff. Nothing was changed.",
            f"{layout.root} 的存储格式是 {text}，而此版本读取的是格式 {FORMAT}。"
            "请升级 dsh-handoff。没有任何改动。",
        )
    return int(text)


def migrate(layout: Layout) -> None:
    """Runs the migrations that are due. With no number to go by, that is all of them."""
    for number in range((stored_format(layout) or 1) + 1, FORMAT + 1):
        _MIGRATIONS[number](layout)
        write_whole(layout.format, f"{number}\n".encode())
