"""What the commands print. Text from a log is data: it never becomes markup or a terminal's command."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
all_option = click.option("--all", "everywhere", is_flag=True, help="Every project, not only this directory.")

_CONTROLS = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_HEADING = re.compile(r"^#{1,3} .+", re.MULTILINE)
_PROGRESS_FROM_BYTES = 8 << 20
_AGES = ((86_400, "d"), (3600, "h"), (60, "m"))


def printable(text: str) -> str:
    return _CONTROLS.sub("", text)


def say(text: str, err: bool = False) -> None:
    """As UTF-8, since a pipe on Windows otherwise gets a code page that cannot hold a log's text."""
    stream = sys.stderr if err else sys.stdout
    click.echo(printable(text) if stream.isatty() else text.encode(errors="replace"), err=err)


def warn(text: str) -> None:
    say(f"Warning: {text}", err=True)


def say_json(value: object) -> None:
    import msgspec

    click.echo(msgspec.json.format(msgspec.json.encode(value, enc_hook=str)))


def say_table(headings: Sequence[str], rows: Iterable[Sequence[str]], err: bool = False) -> None:
    """Aligned on a terminal, where the last column gives way; separated by tabs in a pipe."""
    cells = [[" ".join(printable(cell).split()) for cell in row] for row in rows]
    if not (sys.stderr if err else sys.stdout).isatty():
        say("\n".join("\t".join(row) for row in [list(headings), *cells]), err)
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, expand=True)
    for heading in headings:
        table.add_column(heading, no_wrap=True, ratio=1 if heading == headings[-1] else None)
    for row in cells:
        table.add_row(*map(Text, row))
    Console(stderr=err).print(table)


def say_markdown(text: str) -> None:
    """Prints it as it is, with bold headings on a terminal. To render it makes `init.py` of `__init__.py`."""
    text = text.removesuffix("\n")
    if sys.stdout.isatty():
        click.echo(_HEADING.sub(lambda heading: click.style(heading[0], bold=True), printable(text)))
    else:
        say(text)


def age(timestamp: float) -> str:
    seconds = time.time() - timestamp
    return next((f"{seconds // length:.0f}{unit}" for length, unit in _AGES if seconds >= length), "now")


def size(count: int) -> str:
    return f"{count / 1e6:.1f} MB" if count >= 1e6 else f"{max(count / 1e3, 1):.0f} kB"


def short_path(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def compile_scanner() -> None:
    """Compiles the secret scanner now, so that no handoff waits for it."""
    from dsh_handoff import redaction

    start_loading_scanner()
    redaction.compile_rules()


def start_loading_scanner() -> None:
    """Starts to load the secret scanner, and says so where that will be a wait."""
    from dsh_handoff import redaction

    if not redaction.is_compiled():
        say("Compiling the secret scanner's rules. This takes a few seconds, the first time only.", err=True)
    redaction.start_loading()


@contextmanager
def progress(total_bytes: int) -> Iterator[Callable[[int], None]]:
    hidden = total_bytes < _PROGRESS_FROM_BYTES or not sys.stderr.isatty()
    with click.progressbar(length=total_bytes, label="Reading", file=sys.stderr, hidden=hidden) as bar:
        yield bar.update
