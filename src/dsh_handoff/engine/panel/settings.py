"""Checking the settings form before DSH saves it."""

from typing import Any

from dsh_handoff.config import Config
from dsh_handoff.engine.host import Host
from dsh_handoff.engine.side_request import provider_problem
from dsh_handoff.phrase import Phrase
from dsh_handoff.setting_problems import setting_problems


def refusals(host: Host, values: dict[str, Any]) -> dict[str, Phrase]:
    """Returns what is wrong, by key."""
    problems = setting_problems(values, Config)
    if problem := provider_problem(host, values.get("summarizationProvider")):
        problems["summarizationProvider"] = problem
    return problems
