"""Redaction: secrets removed, harmless text damaged, speed on real source, and growth on hostile text."""

import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random

from bench.secret_cases import Case, cases
from bench.table import Row
from bench.timing import seconds_of
from dsh_handoff.redaction import Redactor, count_placeholders, redact

SEEDS = range(100, 110)
SOURCE_BYTES = 40_000_000
PIECE_CHARS = 8000
# Each repeats a rule's cue, or opens something that never closes.
HOSTILE = [
    "sk-",
    "sk-a1",
    "eyJ",
    "eyJaaaaaaaaaa.",
    "password=",
    'password="',
    "password: a ",
    "token ",
    "key",
    "://a:",
    "://a:b@",
    "Authorization:",
    "Bearer ",
    "Cookie: a=",
    "cookie=",
    "mysql ",
    "mysql \\\n -u a \\\n ",
    "curl -u admin:Ab3xk9Lq https://example.org\n",
    "login(",
    "echo 'a' | gh secret set A ",
    "echo secret put ",
    "DB_PASSWORD=healthchecks /healthchecks/",
    "-----BEGIN PRIVATE KEY-----",
    "-----BEGIN PRIVATE KEY-----\n" + "Ab3+" * 16 + "\n",
    "-----END PRIVATE KEY-----",
    "密码",
    "\\",
    "\\n",
    "\x1b[",
    "<redacted:",
    "0a",
    "7qZ",
    "7qZ/",
    "7qZ+x9Kw.",
    "7qZx9KwJ4pLm2Rt8 ",
    "admin maple2031 ",
    "Admin@123",
    "a:123@",
    " ",
]


def leaked(secret: str, text: str) -> bool:
    """Any eight characters in a row remain, or all of a shorter secret."""
    return any(secret[start : start + 8] in text for start in range(max(1, len(secret) - 7)))


def is_wrong(case: Case) -> bool:
    redacted = Redactor().redact(case.text)
    return redacted != case.text if case.secret is None else leaked(case.secret, redacted)


def score(name: str, files: str, *, judged: bool) -> Iterator[Row]:
    """Totals only: naming a held-out case that fails would spoil the set."""
    everything = [case for seed in SEEDS for case in cases(files, seed)]
    leaks = [is_wrong(case) for case in everything if case.secret is not None]
    damage = [is_wrong(case) for case in everything if case.secret is None]
    removed, damaged = 1 - sum(leaks) / len(leaks), sum(damage) / len(damage)
    yield Row(
        f"Made-up secrets removed, {name}",
        f"{removed:.1%} of {len(leaks):,}",
        *(("98%", removed >= 0.98) if judged else ()),
    )
    yield Row(
        f"Hard negatives damaged, {name}",
        f"{damaged:.1%} of {len(damage):,}",
        *(("at most 2%", damaged <= 0.02) if judged else ()),
    )


def source_pieces() -> list[str]:
    """A fixed random sample of the standard library and the installed packages, cut like tool results."""
    roots = {Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib")}
    paths = sorted({path for root in roots for path in root.rglob("*.py")})
    Random(0).shuffle(paths)
    pieces, size = [], 0
    for path in paths:
        text = path.read_text("utf-8", "replace")
        pieces += (text[start : start + PIECE_CHARS] for start in range(0, len(text), PIECE_CHARS))
        size += len(text)
        if size >= SOURCE_BYTES:
            break
    return pieces


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    return min(seconds_of(work) for _ in range(repeats))


def speed() -> Iterator[Row]:
    pieces = source_pieces()
    megabytes = sum(len(piece.encode()) for piece in pieces) / 1e6

    def redact_in_batches(texts: list[str], size: int) -> list[str]:
        redactor = Redactor()
        return [
            text for at in range(0, len(texts), size) for text in redactor.redact_all(texts[at : at + size])
        ]

    rate = megabytes / seconds(lambda: redact_in_batches(pieces, 100))
    yield Row(f"Redact {megabytes:.0f} MB of Python source", f"{rate:.0f} MB/s", "80 MB/s", rate >= 80)

    start = time.process_time()
    redacted = redact_in_batches(pieces, 100)
    yield Row("The same, by CPU time", f"{megabytes / (time.process_time() - start):.0f} MB/s")

    alarms = sum(sum(count_placeholders(text).values()) for text in redacted)
    yield Row(
        "Placeholders in that source (false alarms and test fixtures)", f"{alarms / megabytes:.1f} per MB"
    )

    lines = [line for piece in pieces[:1000] for line in piece.splitlines()]
    rate = len(lines) / seconds(lambda: redact_in_batches(lines, 5000))
    yield Row("Redact it line by line, 5,000 lines a batch", f"{rate:,.0f} lines/s")

    redactor = Redactor(Random(number).randbytes(16).hex() for number in range(100))
    chunks = ["".join(pieces[at : at + 100]).encode() for at in range(0, len(pieces), 100)]
    rate = megabytes / seconds(lambda: [redactor.sweep_bytes(chunk) for chunk in chunks])
    yield Row("Sweep it for 100 remembered values", f"{rate:.0f} MB/s")


def as_a_filter() -> Iterator[Row]:
    source = "".join(source_pieces()).encode()
    command = [sys.executable, "-m", "dsh_handoff", "redact"]
    for megabytes in (0.04, 4, 40):
        text = source[: int(megabytes * 1e6)]
        piped = seconds(partial(subprocess.run, command, input=text, stdout=subprocess.DEVNULL, check=True))
        called = seconds(partial(redact, text.decode(errors="replace")))
        yield Row(
            f"`dsh-handoff redact` ÷ Python's `redact` once loaded, {megabytes} MB",
            f"{piped / called:.1f} ({piped:.2f} s, {called * 1000:.0f} ms)",
        )


def hostile_seconds(unit: str, size: int) -> float:
    text = unit * (size // len(unit.encode()))
    return seconds(lambda: Redactor().redact(text), repeats=2)


def growth() -> Iterator[Row]:
    small, large = 50_000, 400_000
    times = [(hostile_seconds(unit, small), hostile_seconds(unit, large)) for unit in HOSTILE]
    # Below a millisecond the clock's noise would decide.
    worst = max(after / max(before, 0.001) for before, after in times)
    yield Row(
        f"Time for 8 times the hostile text, worst of {len(HOSTILE)} kinds",
        f"{worst:.1f} times",
        "linear: under 16 (quadratic is 64)",
        worst < 16,
    )
    yield Row("Slowest hostile text", f"{large / 1e6 / max(after for _, after in times):.2f} MB/s")


def run() -> Iterator[Row]:
    Redactor().redact("")  # Loads the rules and the scanner.
    yield from score("development cases", "development/from_*", judged=False)
    yield from score("development cases chosen to be tricky", "development/tricky_*", judged=False)
    yield from score("held-out cases from memory", "held_out/from_memory", judged=True)
    yield from score("held-out cases from documents", "held_out/from_documents_*", judged=True)
    yield from speed()
    yield from as_a_filter()
    yield from growth()
