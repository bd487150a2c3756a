"""DSH's stored sessions. The plugin, not a command line, starts a successor there."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from dsh_handoff.agents.dsh import settings
from dsh_handoff.agents.dsh.places import dsh_log, dsh_session_log, is_spill_of
from dsh_handoff.agents.dsh.reader import DshReader, recognise
from dsh_handoff.agents.folders import entries
from dsh_handoff.agents.json_log import JsonLog, JsonLogAgent
from dsh_handoff.agents.protocol import Log, Restriction
from dsh_handoff.home import dsh_home


class DshLog(JsonLog):
    reader = DshReader
    recognise = staticmethod(recognise)

    def subagents(self, ids: Iterable[str]) -> Iterable[Log]:
        return self.readable(dsh_session_log(self.path.parent.parent.parent, child) for child in ids)

    def owns_spill(self, path: Path) -> bool:
        return is_spill_of(self.info.id, None, path)

    def restriction(self) -> Restriction:
        return settings.restriction(self._settings)

    def host_settings(self) -> dict[str, Any]:
        """Only a log in this DSH's own folder is believed: one from elsewhere could ask for anything."""
        is_own = self.path.resolve().is_relative_to((dsh_home() / "sessions").resolve())
        return settings.inherited(self._settings, self.info.preset) if is_own else {}

    @cached_property
    def _settings(self) -> settings.Logged:
        return settings.last_settings(self.records())


class Dsh(JsonLogAgent):
    log = DshLog

    def log_paths(self) -> Iterator[Path]:
        for project in entries(dsh_home() / "sessions"):
            yield from filter(None, map(dsh_log, entries(project)))

    def open(self, path: Path) -> Log | None:
        return super().open(dsh_log(path) or path)


AGENT = Dsh()
