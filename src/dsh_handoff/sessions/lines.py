"""A log file as a stream of lines: plain or zstd, whole or damaged, in memory that does not grow."""

import codecs
import re
from collections.abc import Callable, Generator, Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec
import zstandard

from dsh_handoff.errors import BadInput
from dsh_handoff.sessions.records import DAMAGE, decode

# The largest real logs seen are a few hundred MB, and their longest lines, with images, a few MB.
MAX_LOG_BYTES = 4 << 30
MAX_LINE_BYTES = 32 << 20

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_RECORD_BESIDE_PADDING = re.compile(rb"[^\0]+")
_CHUNK = 1 << 16
# zstd expands at most 32,768 times, so one feed cannot exhaust memory.
_FEED = 1 << 10
# A frame's text waits for its checksum unless it is larger than this.
_HELD = 4 << 20


class Lost(NamedTuple):
    cause: str


Line = bytes | Lost
MISSING_START = Lost("the earlier part of this session is in a file that is missing")


class Extent(NamedTuple):
    """Part of a file. Its end is fixed on opening, so that every pass over a growing log sees the same."""

    path: Path
    end: int
    start: int = 0
    text_bytes: int | None = None  # Stop after this much text, counted after decompression.


def read_lines(extent: Extent, on_read: Callable[[int], None] = lambda _: None) -> Iterator[Line]:
    """`on_read` is told how many more bytes of the file were consumed."""
    with extent.path.open("rb") as file:
        compressed = file.read(len(_ZSTD_MAGIC)) == _ZSTD_MAGIC
        position, total = file.seek(extent.start), 0
        splitter = _Splitter()
        for chunk in _frames(file, extent.end) if compressed else _chunks(file, extent.end, _CHUNK):
            if isinstance(chunk, Lost):
                splitter = _Splitter()
                yield chunk
                continue
            if extent.text_bytes is not None:
                if total >= extent.text_bytes:
                    break
                chunk = chunk[: extent.text_bytes - total]
            if total == 0:
                chunk = chunk.removeprefix(codecs.BOM_UTF8)
            total += len(chunk)
            if total > MAX_LOG_BYTES:
                raise too_large(extent.path)
            on_read(file.tell() - position)
            position = file.tell()
            yield from _unpadded(splitter.feed(chunk))
        yield from splitter.finish()


def too_large(path: Path) -> BadInput:
    return BadInput(f"{path} holds more than {MAX_LOG_BYTES >> 30} GiB, the limit for a session log.")


def _unpadded(lines: Iterator[Line]) -> Iterator[Line]:
    """A crash can leave a run of NUL bytes in a file, with whole records on either side."""
    for line in lines:
        if isinstance(line, bytes) and b"\0" in line:
            yield from _beside_padding(line)
        else:
            yield line


def _beside_padding(line: bytes) -> list[bytes]:
    return _RECORD_BESIDE_PADDING.findall(line) if line.strip(b"\0").startswith(b'{"') else [line]


class _Splitter:
    def __init__(self) -> None:
        self._parts: list[bytes] = []
        self._length = 0

    def feed(self, chunk: bytes) -> Iterator[Line]:
        first, *rest = _split(chunk)
        yield from self._extend(first)
        if rest:
            if self._length <= MAX_LINE_BYTES:
                yield b"".join(self._parts)
            yield from rest[:-1]
            self._parts, self._length = [rest[-1]], len(rest[-1])

    def finish(self) -> Iterator[Line]:
        for last in filter(bytes.strip, _beside_padding(b"".join(self._parts))):
            try:
                decode(last, msgspec.Raw)
            except DAMAGE:
                yield Lost("the last record is cut off")
            else:
                yield last

    def _extend(self, part: bytes) -> Iterator[Lost]:
        before, self._length = self._length, self._length + len(part)
        if self._length <= MAX_LINE_BYTES:
            self._parts.append(part)
        elif before <= MAX_LINE_BYTES:
            self._parts = []
            yield Lost(f"a line longer than {MAX_LINE_BYTES >> 20} MiB")


def _split(chunk: bytes) -> list[bytes]:
    """As `chunk.split(b"\\n")`, which looks at one byte at a time and so is slow on long lines."""
    return [line[:-1] for line in BytesIO(chunk + b"\n")]


def _chunks(file: BinaryIO, end: int, size: int) -> Iterator[bytes]:
    while chunk := file.read(max(0, min(size, end - file.tell()))):
        yield chunk


def _frames(file: BinaryIO, end: int) -> Iterator[Line]:
    """Frame by frame, since a reader across frames hides a torn tail and stops at the first damage."""
    decompressor = zstandard.ZstdDecompressor()
    while (start := file.tell()) < end:
        if not (yield from _frame(file, end, decompressor)):
            more = _seek_frame(file, start + 1, end)
            yield Lost("a damaged zstd frame" if more else "the last zstd frame is cut off or damaged")


def _frame(file: BinaryIO, end: int, zstd: zstandard.ZstdDecompressor) -> Generator[bytes, None, bool]:
    """Returns whether the frame was whole."""
    frame, held = zstd.decompressobj(), bytearray()
    for feed in _chunks(file, end, _FEED):
        try:
            held += frame.decompress(feed)
        except zstandard.ZstdError:
            return False
        if frame.eof:
            file.seek(-len(frame.unused_data), 1)
            break
        if len(held) > _HELD:
            yield bytes(held)
            held.clear()
    yield bytes(held)
    return frame.eof


def _seek_frame(file: BinaryIO, start: int, end: int) -> bool:
    file.seek(start)
    overlap = b""
    for chunk in _chunks(file, end, _FEED):
        window = overlap + chunk
        if (found := window.find(_ZSTD_MAGIC)) >= 0:
            file.seek(found - len(window), 1)
            return True
        overlap = window[1 - len(_ZSTD_MAGIC) :]
    file.seek(end)
    return False
