"""Keeping the fingerprints of a chain's secrets with each handoff, and their key outside the store.

A store may be copied, backed up or sent with a bug report. Without the key, fingerprints give nothing away.
"""

import hmac
import os
from contextlib import suppress

import msgspec
from msgspec import Struct

from dsh_handoff.files import write_whole
from dsh_handoff.redaction import Fingerprints, Redactor
from dsh_handoff.store.layout import HANDOFF_ID
from dsh_handoff.store.store import Store

_KEY_BYTES = 32


class _Sealed(Struct, frozen=True):
    records: list[bytes]
    check: bytes  # Tells another key, or a damaged record.


def keep_secrets(store: Store, handoff_id: str, redactor: Redactor, even_none: bool = False) -> None:
    """Stores the fingerprints of all that the redactor has removed or inherited."""
    sealed = _Sealed([], b"")
    if fingerprints := redactor.fingerprints(lambda: _key(store) or _new_key(store)):
        records = fingerprints.sealed()
        sealed = _Sealed(records, _check(fingerprints.key, records))
    if sealed.records or even_none:
        store.write(store.layout.handoff(handoff_id).fingerprints, msgspec.json.encode(sealed))


def has_secrets_file(store: Store, handoff_id: str) -> bool:
    return store.layout.handoff(handoff_id).fingerprints.exists()


def inherit_all_secrets(store: Store, redactor: Redactor) -> None:
    inherit_secrets(store, [folder.name for folder in store.layout.handoffs.glob("*")], redactor)


def inherit_secrets(store: Store, handoff_ids: list[str], redactor: Redactor) -> bool:
    """Teaches the redactor the secrets of these handoffs. False if some are there and cannot be read."""
    all_read = True
    for handoff_id in filter(HANDOFF_ID.fullmatch, handoff_ids):
        try:
            data = store.layout.handoff(handoff_id).fingerprints.read_bytes()
            sealed = msgspec.json.decode(data, type=_Sealed)
        except FileNotFoundError:
            continue
        except (OSError, msgspec.DecodeError):
            all_read = False
            continue
        if (key := _key(store)) and sealed.check == _check(key, sealed.records):
            redactor.inherit(Fingerprints.unsealed(key, sealed.records))
        elif sealed.records:
            all_read = False
    return all_read


def _check(key: bytes, records: list[bytes]) -> bytes:
    return hmac.digest(key, b"".join(records), "sha256")


def _key(store: Store) -> bytes | None:
    with suppress(OSError):
        if len(key := store.layout.key.read_bytes()) == _KEY_BYTES:
            return key
    return None


def _new_key(store: Store) -> bytes:
    with store.lock("key"):  # Another process may be making one too.
        if not (key := _key(store)):
            write_whole(store.layout.key, key := os.urandom(_KEY_BYTES))
    return key
