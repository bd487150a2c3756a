"""`create` on the real logs of about 4 MB, against a Python process that only parses the same log."""

import shutil
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import zstandard

from bench.harmless import real_logs
from bench.logs import CLI, Machine
from bench.table import Row

PARSE_INTO_A_LIST = "import json, sys\nrecords = [json.loads(line) for line in open(sys.argv[1], 'rb')]"
SMALLEST_BYTES = 3_400_000
RUNS = 7
# What `continues` takes, which redacts nothing.
TARGET = 6.8


def ratio_and_seconds(machine: Machine, log: Path) -> tuple[float, float]:
    """The best of several runs of each, taken in turn. Each `create` is the session's first."""
    parses, creates = [], []
    for _ in range(RUNS):
        shutil.rmtree(machine.env["DSH_HOME"], ignore_errors=True)
        parses.append(machine.cost("-c", PARSE_INTO_A_LIST, log, runs=1).seconds)
        creates.append(machine.cost(*CLI, "create", log, runs=1).seconds)
    return min(creates) / min(parses), min(creates)


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        machine, measured = Machine(Path(folder, "machine")), []
        for packed in real_logs():
            with zstandard.open(packed) as file:
                log = machine.root / packed.stem
                if log.write_bytes(file.read()) >= SMALLEST_BYTES:
                    measured.append(ratio_and_seconds(machine, log))
    if not measured:
        yield Row("`create` on real logs", "not run: there are none")
        return
    ratios, seconds = zip(*measured, strict=True)
    median = statistics.median(ratios)
    yield Row(
        f"`create` ÷ `json.loads` of each line into a list, median of {len(ratios)} real logs of 3.4 to 4 MB",
        f"{median:.1f} ({statistics.median(seconds):.2f} s; from {min(ratios):.1f} to {max(ratios):.1f})",
        f"under {TARGET}",
        median < TARGET,
    )
