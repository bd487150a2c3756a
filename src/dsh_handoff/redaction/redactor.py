"""Recognising secrets, remembering their values, and removing both.

Texts are joined into blocks, and each block is read through a `View`. Our `rules` and Kingfisher find spans
in it. Their values go into the session's `Memory`, which finds them again anywhere, and `Names` spares the
places where such a value is only a name. Then every span is replaced by a placeholder.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from dsh_handoff.home import dsh_home
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction import kingfisher
from dsh_handoff.redaction.fingerprints import Fingerprints
from dsh_handoff.redaction.known import known_secrets
from dsh_handoff.redaction.memory import Memory
from dsh_handoff.redaction.randomness import could_be_a_name
from dsh_handoff.redaction.spans import (
    BOUNDARY,
    Span,
    count_placeholders,
    decode,
    distribute,
    encode,
    replace,
)
from dsh_handoff.redaction.spread import Names
from dsh_handoff.redaction.view import View

# Large enough to spread the cost of a scan over many short texts, and small enough that no single call
# holds the GIL for more than a fraction of a millisecond.
_BLOCK_BYTES = 256 * 1024
_SEPARATOR = b"\n" + BOUNDARY + b"\n"
# Whole characters, up to the next placeholder or the end of the text.
_READABLE = lazy_pattern(rb"[^\s\x80-\xbf\xfe\xff](?:[^\xfe\xff]*[^\s\xfe\xff])?")
_REST_OF_CHARACTER = lazy_pattern(rb"[\x80-\xbf]*")
# A placeholder can complete a neighbour's context. Real text settles in two rounds; the cap keeps text
# built as a long chain of such neighbours linear.
_MAX_ROUNDS = 4
# Holds the start of any private key whose end is in the next piece of a stream.
_STREAM_CONTEXT_BYTES = 16 * 1024


class Redactor:
    """Removes secrets from a session's texts.

    One for each session, used by one thread at a time. All of them share the rules and the scanner.
    """

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._memory = Memory()
        self._known: set[str] = set()
        self.names = Names()
        self.add_known(known)

    @property
    def remembered(self) -> int:
        """How many values it knows. Text that was redacted at a lower count needs a sweep."""
        return len(self._memory)

    @property
    def has_found_any(self) -> bool:
        """Whether its texts have held a secret, other than an inherited one."""
        return self._memory.has_shown_any

    def add_known(self, values: Iterable[str]) -> None:
        """Remember exact secret values, also in their JSON-escaped and URL-encoded forms."""
        for value in values:
            if value not in self._known:
                self._known.add(value)
                self._memory.add(encode(value.strip()), "environment")

    def learn_from(self, other: "Redactor") -> None:
        """Remember all that it does."""
        self._memory.learn_from(other._memory)

    def inherit(self, fingerprints: Fingerprints) -> None:
        """Also remove the values that have these fingerprints."""
        self._memory.inherit(fingerprints)

    def fingerprints(self, key: Callable[[], bytes]) -> Fingerprints | None:
        """The fingerprints of all that it has removed or inherited. If none, the key is not asked for."""
        has_any = self.has_found_any or self._memory.has_inherited_any
        return self._memory.fingerprints(key()) if has_any else None

    def learn(self, texts: Sequence[str]) -> None:
        """Remember the secrets in texts that are not themselves written anywhere."""
        encoded = list(map(encode, texts))
        for block in _blocks(encoded, range(len(encoded))):
            self._recognise([View(_join(encoded, block))])

    def redact(self, text: str) -> str:
        return self.redact_all([text])[0]

    def redact_all(self, texts: Sequence[str]) -> list[str]:
        """Redact the texts as one batch: a secret recognised in any of them is removed from all."""
        results = list(map(encode, texts))
        changed: set[int] = set()
        unsettled: Sequence[int] = range(len(results))
        for _ in range(_MAX_ROUNDS):
            blocks = list(_blocks(results, unsettled))
            views = [View(_join(results, block)) for block in blocks]
            # Every block is read before any is changed: a later one can give away a secret in an earlier one.
            found = self._recognise(views)
            unsettled = [
                index
                for block, view, spans in zip(blocks, views, found, strict=True)
                for index in _store(results, block, self._recall(view) + spans)
            ]
            if not unsettled:
                break
            changed.update(unsettled)
        return [decode(results[index]) if index in changed else text for index, text in enumerate(texts)]

    def redact_stream(self, pieces: Iterable[str]) -> Iterator[str]:
        """Redact pieces that end at line breaks, each in the light of the lines before it."""
        context = b""
        for piece in pieces:
            data, seen = context + encode(piece), len(context)
            view = View(data)
            [spans] = self._recognise([view])
            found = self._recall(view) + spans
            fresh = [
                Span(max(0, span.start - seen), span.end - seen, span.kind)
                for span in found
                if span.end > seen
            ]
            yield decode(replace(data[seen:], fresh))
            context = data
            if len(context) > _STREAM_CONTEXT_BYTES:
                context = context[-_STREAM_CONTEXT_BYTES:].partition(b"\n")[2]

    def sweep(self, text: str) -> str:
        """Remove remembered values only."""
        return decode(self.sweep_bytes(encode(text)))

    def sweep_bytes(self, data: bytes) -> bytes:
        return replace(data, self._recall(View(data))) if self.remembered else data

    def _recognise(self, views: list[View]) -> list[list[Span]]:
        # The rules are slow to load, and most commands that import this package need none.
        from dsh_handoff.redaction import rules

        return [self._remember(view, rules.find(view.data) + kingfisher.find(view.data)) for view in views]

    def _remember(self, view: View, spans: list[Span]) -> list[Span]:
        found = []
        for span in spans:
            rest = _REST_OF_CHARACTER.match(view.data, span.end)
            if readable := _READABLE.search(view.data, span.start, rest.end() if rest else span.end):
                if not (span.is_guess and could_be_a_name(readable[0])):
                    self._memory.add(readable[0], span.kind)
                found.append(view.original(Span(*readable.span(), span.kind)))
        return found

    def _recall(self, view: View) -> list[Span]:
        found = self._memory.find(view.data)
        return [
            view.original(span) for span in found if self.names.is_the_secret(view.data, span.start, span.end)
        ]


def _blocks(texts: list[bytes], indexes: Iterable[int]) -> Iterator[list[int]]:
    block: list[int] = []
    size = 0
    for index in indexes:
        block.append(index)
        size += len(texts[index]) + len(_SEPARATOR)
        if size >= _BLOCK_BYTES:
            yield block
            block, size = [], 0
    if block:
        yield block


def _join(texts: list[bytes], block: list[int]) -> bytes:
    """Joins a block's texts, with a separator at both ends too, so that each reads the same anywhere."""
    return _SEPARATOR.join([b"", *(texts[index] for index in block), b""])


def _store(texts: list[bytes], block: list[int], spans: list[Span]) -> Iterator[int]:
    """Redacts the texts of a block, and yields the indexes of those that changed."""
    lengths = [len(_SEPARATOR), *(len(texts[index]) + len(_SEPARATOR) for index in block)]
    for index, own in zip(block, distribute(spans, lengths)[1:], strict=True):
        if own:
            texts[index] = replace(texts[index], own)
            yield index


@dataclass(frozen=True)
class Redacted:
    text: str
    counts: dict[str, int]
    """The placeholders in `text`, by kind."""


def local_redactor() -> Redactor:
    """A redactor that knows the secrets of this process's environment and of DSH's credentials."""
    return Redactor(known_secrets(os.environ, dsh_home()))


def redact(text: str) -> Redacted:
    """Remove recognised secrets, and those of this process's environment and of DSH's credentials."""
    redacted = local_redactor().redact(text)
    return Redacted(redacted, count_placeholders(redacted))
