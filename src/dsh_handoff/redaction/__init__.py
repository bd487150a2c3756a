"""Text in; the same text with `<redacted:kind>` in place of each secret out. See docs/redaction.md."""

from dsh_handoff.redaction.fingerprints import Fingerprints
from dsh_handoff.redaction.kingfisher import compile_rules, is_compiled, start_loading
from dsh_handoff.redaction.known import known_secrets
from dsh_handoff.redaction.redactor import Redacted, Redactor, local_redactor, redact
from dsh_handoff.redaction.spans import count_placeholders

__all__ = [
    "Fingerprints",
    "Redacted",
    "Redactor",
    "compile_rules",
    "count_placeholders",
    "is_compiled",
    "known_secrets",
    "local_redactor",
    "redact",
    "start_loading",
]
