"""Checking the settings form before DSH saves it."""

from typing import Any

from dsh_handoff.config import Config
from dsh_handoff.engine.host import Host
from dsh_handoff.phrase import Phrase
from dsh_handoff.setting_problems import setting_problems

_NO_SUCH_PROVIDER = Phrase(
    "`summarizationProvider` must be a provider that DSH has: {known}.",
    "`summarizationProvider` 必须是 DSH 中已有的提供方：{known}。",
)


def refusals(host: Host, values: dict[str, Any]) -> dict[str, Phrase]:
    """Returns what is wrong, by key. Only the form checks the provider, since one may load after us."""
    problems = setting_problems(values, Config)
    if (provider := values.get("summarizationProvider")) and provider not in (known := host.providers()):
        problems["summarizationProvider"] = _NO_SUCH_PROVIDER.filled(known=", ".join(known))
    return problems
