"""What one of the doctor's checks found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "off", "unknown", "FAILED"]
    text: str
    fix: str = ""
