"""Harmless redactions: what is removed from the transcripts of real sessions although it is no secret.

`credentials.txt` lists the values in those sessions that are credentials, by hash, since no text of the logs
is committed. Any other removal counts as harmless, once for each place. `python -m bench.harmless` prints
those.
"""

import hashlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bench.table import Row
from dsh_handoff.agents.find import find_session
from dsh_handoff.config import Config
from dsh_handoff.pipeline.digest import Digest
from dsh_handoff.redaction import Redactor
from dsh_handoff.redaction.spans import PLACEHOLDER
from tests.sessions.samples import SHARED_LOGS

LABELS = Path(__file__).parent / "secret_cases" / "credentials.txt"


class KeepingAll(Redactor):
    def redact_all(self, texts):
        return list(texts)


def transcript(path: Path, redactor: Redactor) -> str:
    log = find_session(str(path))
    with closing(Digest(log.info, Config(transcript_reasoning=True), redactor)) as digest:
        digest.feed(log.events())
        return b"".join(digest.transcript()).decode(errors="replace")


def removed(whole: str, redacted: str) -> Iterator[str]:
    """What stands in `whole` where `redacted` has a placeholder."""
    first, *rest = PLACEHOLDER.split(redacted)[::2]
    position = len(first)
    for kept in rest:
        end = whole.index(kept, position + 1)
        yield whole[position:end]
        position = end + len(kept)


def label(value: str) -> str:
    return hashlib.sha256(value.encode()).hexdigest()[:16]


def measure(paths: list[Path]) -> tuple[float, int, list[str]]:
    """Megabytes of transcript, places where a credential was removed, and the other values removed."""
    credentials = {line.split()[0] for line in LABELS.read_text("utf-8").splitlines() if line}
    size, values = 0, []
    for path in paths:
        whole = transcript(path, KeepingAll())
        size += len(whole.encode())
        values += removed(whole, transcript(path, Redactor()))
    harmless = [value for value in values if label(value) not in credentials]
    return size / 1e6, len(values) - len(harmless), harmless


def real_logs() -> list[Path]:
    return sorted((SHARED_LOGS / "real").glob("*.zst"))


def run() -> Iterator[Row]:
    if not (paths := real_logs()):
        yield Row("Harmless redactions in real sessions", f"not run: no logs in {SHARED_LOGS / 'real'}")
        return
    megabytes, credentials, harmless = measure(paths)
    yield Row(
        f"Harmless redactions in {len(paths)} real sessions (model-labelled)",
        f"{len(harmless)} in {megabytes:.1f} MB of transcript",
        "at most 1 in 5 MB",
        len(harmless) <= megabytes / 5,
    )
    yield Row("Places in them where a credential, or one of a test's, was removed", str(credentials))


if __name__ == "__main__":
    for value in measure(real_logs())[2]:
        print(label(value), repr(value))
