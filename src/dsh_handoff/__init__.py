"""Move a long coding-agent session to a fresh one, and lose nothing that matters."""

import importlib
from typing import TYPE_CHECKING

from dsh_handoff.errors import BadInput, HandoffError

__version__ = "0.3.0"
__all__ = [
    "BadInput",
    "Created",
    "HandoffError",
    "Hit",
    "Narrative",
    "Redacted",
    "create",
    "redact",
    "search",
]

if TYPE_CHECKING:
    from dsh_handoff.api import create, search
    from dsh_handoff.brief.narrative import Narrative
    from dsh_handoff.pipeline.from_log import Created
    from dsh_handoff.recall.search import Hit
    from dsh_handoff.redaction import Redacted, redact
else:

    def __getattr__(name: str) -> object:
        """Imported on first use, since the CLI and the engine start through this package too."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = "redaction" if name in ("Redacted", "redact") else "api"
        return getattr(importlib.import_module(f"{__name__}.{module}"), name)
