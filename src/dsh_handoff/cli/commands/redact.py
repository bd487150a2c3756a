"""`dsh-handoff redact`: a filter from standard input to standard output."""

import os
import sys
from collections.abc import Iterator

import click

from dsh_handoff.cli.output import start_loading_scanner
from dsh_handoff.redaction import local_redactor

_READ_BYTES = 1 << 20


@click.command("redact")
def command() -> None:
    """Copy standard input to standard output, with <redacted:kind> in place of each secret.

    Every other byte is unchanged. Lines are written as they arrive.
    """
    start_loading_scanner()
    for piece in local_redactor().redact_stream(_whole_lines(sys.stdin.fileno())):
        sys.stdout.buffer.write(piece.encode("utf-8", "surrogateescape"))
        sys.stdout.buffer.flush()


def _whole_lines(descriptor: int) -> Iterator[str]:
    pending = bytearray()
    while chunk := os.read(descriptor, _READ_BYTES):
        lines, newline, rest = chunk.rpartition(b"\n")
        if newline:
            yield (pending + lines + newline).decode("utf-8", "surrogateescape")
            pending.clear()
        pending += rest
    yield pending.decode("utf-8", "surrogateescape")
