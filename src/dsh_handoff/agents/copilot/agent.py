"""Where Copilot CLI keeps its sessions and settings, and how it is started and set up."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from dsh_handoff.agents.copilot import hook, permissions
from dsh_handoff.agents.copilot.reader import CopilotReader, recognise
from dsh_handoff.agents.copilot.session_folder import title_in, todos_in
from dsh_handoff.agents.folders import entries
from dsh_handoff.agents.json_log import JsonLog, JsonLogAgent
from dsh_handoff.agents.json_text import edited_json
from dsh_handoff.agents.protocol import SERVER, Commands, Edits, Limits, Log, Restriction
from dsh_handoff.agents.server_entry import set_server
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.events import Event

_LOG = "events.jsonl"


class CopilotLog(JsonLog):
    reader = CopilotReader
    recognise = staticmethod(recognise)
    lines_to_recognise = 1

    def later_directory(self) -> str:
        """Where `/cd` took it, or it was resumed. The file beside it spares most logs the search."""
        with suppress(OSError):
            if f"\ncwd: {self.info.cwd}\n".encode() in self.path.with_name("workspace.yaml").read_bytes():
                return ""
        record = self.last_record(
            (b'"type":"session.context_changed"', b'"type":"session.resume"'), self.size
        )
        data = calls.member(record, "data")
        return calls.string(data.get("context", data), "cwd")

    def events(self, on_read: Callable[[int], None] = lambda _: None) -> Iterator[Event]:
        yield from super().events(on_read)
        if self.path.name == _LOG:
            yield from title_in(self.path.parent)
            yield from todos_in(self.path.parent)

    def sample(self) -> Iterator[Event]:
        yield from super().sample()
        if self.path.name == _LOG:
            yield from title_in(self.path.parent)

    def owns_spill(self, path: Path) -> bool:
        return path.parent == Path(tempfile.gettempdir()).resolve() and path.match("*-copilot-tool-output-*")

    def restriction(self) -> Restriction:
        return permissions.restriction(self.records())


class Copilot(JsonLogAgent):
    log = CopilotLog
    program = "copilot"
    mcp_client = "copilot"
    limits = Limits(file_bytes=19_000, result_bytes=19_000)

    def log_paths(self) -> Iterator[Path]:
        return (Path(folder, _LOG) for folder in entries(_home() / "session-state") if folder.is_dir())

    def stored_ids(self) -> Iterable[str]:
        return (path.parent.name for path in self.log_paths())

    def open(self, path: Path) -> Log | None:
        return super().open(path / _LOG if (path / _LOG).is_file() else path)

    def open_by_id(self, session_id: str) -> JsonLog | None:
        named = (path for path in self.log_paths() if path.parent.name == session_id and path.exists())
        return next(map(self.log.open, named), None)

    def launch_arguments(self, prompt: str, restriction: Restriction) -> list[str]:
        return [*permissions.arguments(restriction, _home()), "-i", prompt]

    def launch_environment(self, restriction: Restriction) -> dict[str, str]:
        return permissions.environment(restriction)

    def settings_edits(self, commands: Commands | None) -> Edits:
        hooks = hook.hooks_file([*commands.hook, "--agent", "copilot"] if commands else None)
        server = partial(set_server, commands=commands, type="local", tools=["*"])
        return {
            _home() / "hooks" / f"{SERVER}.json": lambda _: hooks,
            _home() / "mcp-config.json": partial(edited_json, change=server),
        }

    def answer_hook(self, event: Mapping[str, Any], ledger_of: Callable[[Log], str]) -> object:
        return hook.answer(event, self.open_by_id, ledger_of)


def _home() -> Path:
    return Path(os.environ.get("COPILOT_HOME") or "~/.copilot").expanduser()


AGENT = Copilot()
