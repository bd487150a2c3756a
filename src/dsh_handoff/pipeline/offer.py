"""The settings of a DSH session that is opened from a stored log."""

from pathlib import Path

from dsh_handoff.agents.dsh.settings import last_settings
from dsh_handoff.agents.logs import Log
from dsh_handoff.home import dsh_home
from dsh_handoff.sessions import calls
from dsh_handoff.store.journal import Model, Permissions, Settings

_READ_ONLY = Permissions("read-only", "ask", "read-only")


def offered_settings(log: Log, directory: Path, title: str) -> Settings:
    """A session of this DSH keeps its settings. A log from elsewhere can narrow the defaults, never widen."""
    if log.info.agent != "dsh":
        return Settings(cwd=str(directory), title=title)
    logged = last_settings(log.records())

    def value(event_type: str, key: str) -> str:
        return calls.string(logged.get(event_type), key)

    sandbox, plan_mode = value("sandbox/mode", "mode"), logged.get("plan/mode", {}).get("active") is True
    if not log.path.resolve().is_relative_to((dsh_home() / "sessions").resolve()):
        narrowed = _READ_ONLY if sandbox == "read-only" else None
        return Settings(cwd=str(directory), title=title, permissions=narrowed, plan_mode=plan_mode)
    approval, preset = value("approval/policy", "policy") or "ask", value("permission/preset", "preset")
    provider, model = value("model/selection", "provider"), value("model/selection", "model")
    return Settings(
        cwd=str(directory),
        title=title,
        preset=value("agent-preset/selected", "agentPreset") or log.info.preset,
        model=Model(provider, model, value("model/selection", "reasoningEffort") or None) if model else None,
        permissions=Permissions(sandbox, approval, preset or "custom") if sandbox else None,
        plan_mode=plan_mode,
    )
