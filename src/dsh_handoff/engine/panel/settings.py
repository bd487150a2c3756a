"""Checking the settings form before DSH saves it."""

from typing import Any

from dsh_handoff.config import Config
from dsh_handoff.phrase import Phrase
from dsh_handoff.setting_problems import setting_problems


def refusals(values: dict[str, Any]) -> dict[str, Phrase]:
    return setting_problems(values, Config)
