"""The folders of a session that moves. They are renamed and compared, and no log is ever written here.

The old folder is set aside, DSH writes the new log, and `settle` keeps exactly one of the two. It goes by
the disk alone, so it ends a move, and repairs one that was cut off at any point, with or without a host.
"""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from dsh_handoff.agents.dsh.places import dsh_log
from dsh_handoff.files import once_free
from dsh_handoff.sessions.lines import Extent, Line, read_lines
from dsh_handoff.store.journal import Handoff
from dsh_handoff.store.relocations import load_relocation
from dsh_handoff.store.store import Store


@dataclass(frozen=True)
class LogFolders:
    handoff: Handoff
    old: Path
    new: Path  # May be the same, since DSH's names for folders are lossy.

    @property
    def _shelf(self) -> Path:
        """Beside the old folder, so on the same disk. DSH looks for no log this deep."""
        return self.old.parent / f".moving-{self.handoff.id}"

    @property
    def _backup(self) -> Path:
        return self._shelf / "backup"

    def set_aside(self) -> None:
        self._shelf.mkdir(mode=0o700, exist_ok=True)
        _rename(self.old, self._backup)

    def settle(self) -> bool:
        """Keeps one of the two logs, and returns whether the session is now in its new place."""
        if self._backup.exists():
            if not _begins_with(dsh_log(self.new), dsh_log(self._backup)):
                self.roll_back()
                return False
            for entry in self._backup.iterdir():
                if not entry.name.startswith("session.") and not (self.new / entry.name).exists():
                    _rename(entry, self.new / entry.name)  # Another plugin's.
            # In one step, so that half a backup is never taken for a whole one.
            _rename(self._backup, self._shelf / "spent")
        shutil.rmtree(self._shelf, ignore_errors=True)
        log = dsh_log(self.new)
        return log is not None and _value(next(_lines(log))).get("cwd") == self.handoff.successor.settings.cwd

    def roll_back(self) -> None:
        if self._backup.exists():
            if self.new.exists():
                _rename(self.new, self._shelf / "rejected")
            _rename(self._backup, self.old)
        shutil.rmtree(self._shelf, ignore_errors=True)

    @property
    def unsettled(self) -> bool:
        return self._shelf.exists()


def log_folders(store: Store, handoff: Handoff) -> LogFolders | None:
    """The move's folders, or None if it has not come that far."""
    folders = load_relocation(store, handoff).folders
    return LogFolders(handoff, *map(Path, folders)) if folders else None


def repair_moves(store: Store) -> list[str]:
    """Settles interrupted moves with no host. Their journals stay open, for an engine to list them."""
    repaired = []
    for handoff in (found for found in store.handoffs() if found.is_unfinished_relocation):
        with store.lock(handoff.source.id):
            folders = log_folders(store, handoff)
            if folders and folders.unsettled:
                place = handoff.successor.settings.cwd if folders.settle() else handoff.source.cwd
                repaired.append(f"Repaired an interrupted move: {handoff.source.id} is whole, in {place}.")
    return repaired


def _rename(old: Path, new: Path) -> None:
    once_free(lambda: old.rename(new))


def _begins_with(log: Path | None, earlier: Path | None) -> bool:
    """Whether it has every event of the earlier log, in order. The session may have gone on since."""
    if log is None or earlier is None:
        return False
    events = islice(_lines(log), 1, None)
    return all(_same(next(events, None), event) for event in islice(_lines(earlier), 1, None))


def _same(one: Line | None, other: Line) -> bool:
    if not isinstance(one, bytes) or not isinstance(other, bytes):
        return False
    return one == other or _value(one) == _value(other)


def _lines(log: Path) -> Iterator[Line]:
    return read_lines(Extent(log, log.stat().st_size))


def _value(line: Line) -> dict[str, object]:
    return dict(json.loads(line)) if isinstance(line, bytes) else {}
