"""Kingfisher's maintained provider rules. Only its scanner is used: its validation calls providers.

The scanner takes longer to load than most logs take to read, even from its own cache, and few logs hold
anything for it. So its patterns are also compiled into a gate, which is cached and loads in a millisecond.
The scanner is loaded only for text that one of them matches, and then has the last word.
"""

import os
import threading
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import hyperscan

from dsh_handoff.redaction.cache import cache_path, cached
from dsh_handoff.redaction.spans import Span
from dsh_handoff.redaction.values import is_placeholder, is_wordy

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

# As pinned in pyproject.toml. Asking the package would cost more than the gate does.
VERSION = "1.5.0"
# Its rules expect white space or a quote around a token, and it takes text with NULs for UTF-16.
_SPACED = bytes(32 if byte > 127 or byte in b"\0\\,)]}<" else byte for byte in range(256))
# Our own rules read these with their context. Kingfisher's take in the text around the secret as well.
_SUPERSEDED = (
    "azure-app-configuration-connection-string",
    "azure-servicebus-connection-string",
    "curl-auth-header",
    "curl-auth-user",
    "gcp-application-default-credentials",
    "gcp-service-account",
    "generic-credential-uri",
    "hashicorp-tf-password",
    "kubernetes-secret-yaml",
    "mongodb-connection-string",
    "nuget-config-password",
    "private-key",
)
_PUBLIC = ("-id", "-pub-key", "-public-key")
# Its rules for curl and PEM take quadratic time on a page of either. No rule can be switched off, so their
# opening words are blanked.
_SLOW_OPENINGS = (b"curl", b"-----B", b"-----b")

_loading = threading.RLock()
_this_thread = threading.local()


def find(block: bytes) -> list[Span]:
    """Where Kingfisher's rules find secrets in the block."""
    data = block.translate(_SPACED)
    return _scan(data) if _passes_gate(data) else []


def is_compiled() -> bool:
    """Whether this machine has the rules compiled. If not, the first redaction takes several seconds."""
    return os.path.isfile(_gate_path())  # noqa: PTH113 (pathlib's can raise)


def compile_rules() -> None:
    """Compile and cache the rules, unless that is done, so that no handoff waits for it."""
    _scanner()
    _gate()


def start_loading() -> None:
    """Load the rules on another thread, ahead of use. Compiling them, the first time, needs no GIL."""
    threading.Thread(target=_gate).start()


def _scanner() -> "Scanner":
    with _loading:
        return _load_scanner()


def _gate() -> hyperscan.Database:
    with _loading:
        return _load_gate()


@cache
def _load_scanner() -> "Scanner":
    from kingfisher_sdk import Scanner

    return Scanner(base64=False)


@cache
def _load_gate() -> hyperscan.Database:
    return cached(_gate_path(), _compile_gate)


def _compile_gate() -> hyperscan.Database:
    rules = _scanner().rules
    used = [rule["id"] for rule in rules.metadata() if rule["visible"] and _is_used(rule["id"])]
    gate = hyperscan.Database()
    gate.compile(expressions=[rules.detail(rule)["detection_regex"].encode() for rule in used])
    return gate


def _gate_path() -> Path:
    return cache_path("gate", (VERSION, _SUPERSEDED, _PUBLIC))


def _is_used(rule_id: str) -> bool:
    name = rule_id.split(".")[1]
    return name not in _SUPERSEDED and not name.endswith(_PUBLIC)


def _passes_gate(data: bytes) -> bool:
    gate = _gate()
    if not hasattr(_this_thread, "scratch"):  # It takes longer to allocate than a message takes to scan.
        _this_thread.scratch = hyperscan.Scratch(gate)
    try:
        gate.scan(data, lambda *_: True, scratch=_this_thread.scratch)  # True ends the scan.
    except hyperscan.ScanTerminated:
        return True
    return False


def _scan(data: bytes) -> list[Span]:
    for opening in _SLOW_OPENINGS:
        data = data.replace(opening, b"_" * len(opening))
    found = []
    for hit in _scanner().scan(data):
        if hit.visible and _is_used(hit.rule_id):
            start, end = hit.location["start_offset"], hit.location["end_offset"]
            if not is_placeholder(data[start:end]) and not is_wordy(data[start:end]):
                found.append(Span(start, end, "api-token"))
    return found
