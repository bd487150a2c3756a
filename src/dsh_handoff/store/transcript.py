"""The transcript's format: Markdown passages, each under a heading that its text cannot forge."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from dsh_handoff.brief.markdown import fenced, one_line
from dsh_handoff.files import once_free

OPENER = "\n## § ".encode()
RECALL_LABEL = "recall"  # Of recall's own calls and results, whatever an agent names the tool.
_CHUNK_BYTES = 2**20
_LOOKS_LIKE_HEADING = re.compile(r"^(?=\\*## § )", re.MULTILINE)
_ESCAPED_HEADING = re.compile(r"^\\(?=\\*## § )", re.MULTILINE)


class StoredPassage(NamedTuple):
    ref: str
    label: str
    text: str


def encode_passage(ref: str, label: str, text: str) -> bytes:
    if "## § " in text:
        text = _LOOKS_LIKE_HEADING.sub(r"\\", text)
    return OPENER + f"{ref} {one_line(label)}\n{fenced(text)}\n".encode()


def decode_passage(raw: bytes) -> StoredPassage:
    """`raw` is what stands between two openers."""
    heading, _, fenced_text = raw.decode(errors="replace").partition("\n")
    ref, _, label = heading.partition(" ")
    text = fenced_text.partition("\n")[2].removesuffix("\n").rpartition("\n")[0]
    return StoredPassage(ref, label, unescaped(text))


def unescaped(text: str) -> str:
    """Lines of a stored passage, as they were written."""
    return _ESCAPED_HEADING.sub("", text) if "## § " in text else text


def chunks(file: IO[bytes]) -> Iterator[bytes]:
    """The file in pieces that hold whole passages."""
    held: list[bytes] = []
    while block := file.read(_CHUNK_BYTES):
        cut = block.rfind(OPENER)
        if cut < 0:
            held.append(block)
        else:
            yield b"".join([*held, block[:cut]])
            held = [block[cut:]]
    yield b"".join(held)


def file_chunks(path: Path) -> Iterator[bytes]:
    with once_free(lambda: path.open("rb")) as file:
        yield from chunks(file)


def capped(path: Path, max_chars: int) -> Iterator[bytes]:
    """The first quarter and the last three quarters of `max_chars`, with the cut marked. 0 is no cap."""
    may_be_longer = 0 < max_chars < path.stat().st_size
    total = sum(len(chunk.decode()) for chunk in file_chunks(path)) if may_be_longer else 0
    if total <= max_chars:
        yield from file_chunks(path)
        return
    cut_from, cut_to = max_chars // 4, total - (max_chars - max_chars // 4)
    position = 0
    for chunk in file_chunks(path):
        text = chunk.decode()
        yield text[: max(cut_from - position, 0)].encode()
        if position <= cut_from < position + len(text):
            yield f"\n\n[… {cut_to - cut_from} characters cut; handoff_recall still finds them]\n\n".encode()
        yield text[max(cut_to - position, 0) :].encode()
        position += len(text)
