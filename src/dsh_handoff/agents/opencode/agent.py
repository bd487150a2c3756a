"""Where OpenCode keeps its sessions and settings, and how it is started and set up."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from dsh_handoff.agents.json_text import edited_json, part
from dsh_handoff.agents.opencode import settings
from dsh_handoff.agents.opencode.log import OpenCodeLog, sessions_in
from dsh_handoff.agents.protocol import SERVER, Agent, Commands, Edits, Limits, Log, Restriction, Stored
from dsh_handoff.agents.scripts import script_text
from dsh_handoff.agents.server_entry import set_entry
from dsh_handoff.errors import BadInput
from dsh_handoff.sessions import calls


class OpenCode(Agent):
    program = mcp_client = "opencode"
    limits = Limits(file_bytes=48_000, result_bytes=48_000, line_characters=2000)

    def stored(self) -> Iterator[Stored]:
        for path in _databases():
            for session_id, modified in sessions_in(path).items():
                yield Stored(f"{path}#{session_id}", modified, partial(OpenCodeLog.open, path, session_id))

    def stored_ids(self) -> Iterable[str]:
        return (session_id for path in _databases() for session_id in sessions_in(path))

    def open(self, path: Path) -> None:
        if path.match("opencode*.db"):
            raise BadInput(
                f"{path} holds all of OpenCode's sessions. Name one by its id, from `dsh-handoff sessions`. "
                "For a database in another place, set OPENCODE_DB to its path."
            )

    def open_by_id(self, session_id: str) -> Log | None:
        is_ours = session_id.startswith("ses_")
        logs = (OpenCodeLog.open(path, session_id) for path in _databases() if is_ours)
        return next(filter(None, logs), None)

    def launch_arguments(self, prompt: str, restriction: Restriction) -> list[str]:
        return [*(["--agent", "plan"] if restriction.forbids_changes else []), "--prompt", prompt]

    def launch_environment(self, restriction: Restriction) -> dict[str, str]:
        return settings.environment(restriction)

    def settings_edits(self, commands: Commands | None) -> Edits:
        folder = settings.folder("XDG_CONFIG_HOME", "~/.config")
        hook = [*commands.hook, "--agent", "opencode"] if commands else None
        plugin = script_text(Path(__file__).with_name("plugin.js"), hook)
        # OpenCode merges both files. Ours goes where OpenCode itself would write.
        with_comments, plain = folder / "opencode.jsonc", folder / "opencode.json"
        chosen, other = (with_comments, plain) if with_comments.exists() else (plain, with_comments)
        return {
            folder / "plugins" / f"{SERVER}.js": lambda _: plugin,
            chosen: partial(edited_json, change=partial(_set_server, commands=commands)),
            other: partial(edited_json, change=partial(_set_server, commands=None)),
        }

    def answer_hook(self, event: Mapping[str, Any], ledger_of: Callable[[Log], str]) -> object:
        log = self.open_by_id(calls.string(event, "sessionID"))
        return ledger_of(log) if log and not log.info.is_subagent else None


def _databases() -> list[Path]:
    """A build from another channel than the releases has one of its own, such as opencode-dev.db."""
    data, chosen = settings.folder("XDG_DATA_HOME", "~/.local/share"), os.environ.get("OPENCODE_DB")
    return [path for path in ([data / chosen] if chosen else data.glob("opencode*.db")) if path.is_file()]


def _set_server(config: dict[str, Any], commands: Commands | None) -> None:
    command = {"command": commands.server} if commands and commands.server else None
    set_entry(part(config, "mcp", dict), command, {"type": "local"})


AGENT = OpenCode()
