"""`dsh-handoff redact`: a filter from standard input to standard output."""

import codecs
import os
import sys
from collections.abc import Iterator

import click

from dsh_handoff.cli.output import start_loading_scanner
from dsh_handoff.errors import BadInput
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
    pending, is_start = bytearray(), True
    while chunk := os.read(descriptor, _READ_BYTES):
        # Windows PowerShell writes this, and no rule would see a secret in it.
        if is_start and chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise BadInput("The input is UTF-16, so nothing was written. Convert it to UTF-8 first.")
        is_start = False
        lines, newline, rest = chunk.rpartition(b"\n")
        if newline:
            yield (pending + lines + newline).decode("utf-8", "surrogateescape")
            pending.clear()
        pending += rest
    yield pending.decode("utf-8", "surrogateescape")
