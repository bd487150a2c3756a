"""Secrets that are known only by keyed digests, so that a later session can remove what an earlier one saw.

A plain or salted digest would give a weak password away to anyone who tries a list of them, and a slow one
could not be looked for in a transcript. So these are keyed, and the key is kept apart from them. Without it
they tell nothing but their number. With it, a weak password can be guessed, and a generated value cannot.

Hashing a text at every position would be far too slow. So each digest has a sketch beside it: two bits of
each of the value's last few bytes. One pass finds the sketches, and only there is the text hashed. The
sketch, the length and the kind are masked with the key too.
"""

import struct
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple, cast

from dsh_handoff.redaction.finder import Finder
from dsh_handoff.redaction.spans import Kind, Span

_DIGEST_BYTES = 16
_TWO_BITS = bytes(b"abcd"[byte & 3] for byte in range(256))
# A random place in a text matches 8 bytes of a sketch once in 65,536 times.
_SHORTEST_SKETCH, _LONGEST_SKETCH = 8, 16
# The length, the sketch and the kind.
_MASKED = struct.Struct(f">I{_LONGEST_SKETCH}s16s")


class Fingerprint(NamedTuple):
    length: int
    sketch: bytes
    kind: Kind


class Fingerprints:
    """A set of secrets under one key."""

    def __init__(self, key: bytes) -> None:
        self.key = key
        self._by_digest: dict[bytes, Fingerprint] = {}
        self._lengths: list[tuple[bytes, set[int]]] = []  # By sketch, in the finder's order.
        self._finder: Finder | None = None

    def __len__(self) -> int:
        return len(self._by_digest)

    def add(self, value: bytes, kind: Kind) -> None:
        # Of a longer value at most a third, which leaves far too much of a generated one to guess.
        sketched = max(_SHORTEST_SKETCH, min(_LONGEST_SKETCH, len(value) // 3))
        sketch = value[-sketched:].translate(_TWO_BITS)
        self._by_digest[self._digest(value)] = Fingerprint(len(value), sketch, kind)
        self._finder = None

    def update(self, other: "Fingerprints") -> None:
        """Adds those of another set under the same key."""
        if new := other._by_digest.keys() - self._by_digest.keys():
            self._by_digest.update({digest: other._by_digest[digest] for digest in new})
            self._finder = None

    def find(self, data: bytes) -> Iterator[Span]:
        if not self._by_digest:
            return
        for number, start in self._indexed().find(data.translate(_TWO_BITS)):
            sketch, lengths = self._lengths[number]
            end = start + len(sketch)
            for length in lengths:
                if length <= end and (found := self._by_digest.get(self._digest(data[end - length : end]))):
                    yield Span(end - length, end, found.kind)

    def sealed(self) -> list[bytes]:
        """One record for each secret, all of one size, which is safe to store."""
        return sorted(
            digest + self._masked(digest, _MASKED.pack(found.length, found.sketch, found.kind.encode()))
            for digest, found in self._by_digest.items()
        )

    @classmethod
    def unsealed(cls, key: bytes, records: Iterable[bytes]) -> "Fingerprints":
        """Takes what `sealed` gave under this key."""
        fingerprints = cls(key)
        for record in records:
            digest = record[:_DIGEST_BYTES]
            length, sketch, kind = _MASKED.unpack(fingerprints._masked(digest, record[_DIGEST_BYTES:]))
            found = Fingerprint(length, sketch.rstrip(b"\0"), cast(Kind, kind.rstrip(b"\0").decode()))
            fingerprints._by_digest[digest] = found
        return fingerprints

    def _digest(self, value: bytes) -> bytes:
        return blake2b(value, key=self.key, digest_size=_DIGEST_BYTES, person=b"digest").digest()

    def _masked(self, digest: bytes, data: bytes) -> bytes:
        """Masking twice unmasks."""
        mask = blake2b(digest, key=self.key, digest_size=_MASKED.size, person=b"mask").digest()
        return bytes(a ^ b for a, b in zip(data, mask, strict=True))

    def _indexed(self) -> Finder:
        if self._finder is None:
            lengths: dict[bytes, set[int]] = {}
            for found in self._by_digest.values():
                lengths.setdefault(found.sketch, set()).add(found.length)
            self._lengths = list(lengths.items())
            self._finder = Finder(list(lengths))
        return self._finder
