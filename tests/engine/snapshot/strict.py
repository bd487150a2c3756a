"""A reader that accepts the `dsh-handoff/v1` format and nothing else. It shares no code with the product."""

import hashlib
import json
import re
from datetime import datetime

from tests.support import git

HEADER = {
    "Format": r"dsh-handoff/v1",
    "Generated": r".+",
    "Source session": r".+",
    "Captured through seq": r"\d+|null",
    "Workspace": r"[^/\\][^\\]*",
    "Git branch": r".*",
    "Git HEAD": r"[0-9a-f]{40}",
    "Git state digest": r"[0-9a-f]{64}",
}
SECTIONS = [
    "Objective",
    "User Requirements and Decisions",
    "Completed Work",
    "Current State",
    "Changed Files",
    "Validation",
    "Failed Attempts and Warnings",
    "Remaining Work",
    "Recommended Next Action",
    "Critical References",
    "Redaction Warnings",
]
KINDS = "api-token|authorization|environment|npm-token|password|private-key"


def read_strictly(data):
    """The header's values and the sections' bodies, by name. Anything else fails an assertion."""
    # Wherever a JavaScript pattern would see a line begin.
    lines = re.split("[\n\r\u2028\u2029]", data.decode("utf-8"))
    assert lines[:2] == ["# DSH Handoff", ""]
    found = {}
    for line, (label, pattern) in zip(lines[2:10], HEADER.items(), strict=True):
        assert line.startswith(f"{label}: ")
        found[label] = line.removeprefix(f"{label}: ")
        assert re.fullmatch(pattern, found[label]), label
    datetime.fromisoformat(found["Generated"])
    assert lines[10:12] == ["", "## Objective"]
    starts = [number for number, line in enumerate(lines) if line.startswith("## ")]
    assert [lines[start][3:] for start in starts] == SECTIONS
    for title, start, end in zip(SECTIONS, starts, [*starts[1:], None], strict=True):
        found[title] = "\n".join(lines[start + 1 : end]).strip("\n")
        assert found[title].strip(), title
    for record in entries(found["Changed Files"]):
        assert re.fullmatch(r"[ MTADRCU?]{2} .+", record)
        assert " <- " in record or not {"R", "C"} & set(record[:2])
    counts = entries(found["Redaction Warnings"])
    assert counts == sorted(counts)
    assert all(re.fullmatch(rf"(?:{KINDS}): [1-9]\d*", line) for line in counts)
    return found


def entries(body):
    return [] if body == "(none)" else body.split("\n")


def status_records(root):
    fields = iter(git(root, "status", "--porcelain=v1", "-z", "--untracked-files=all").split("\0")[:-1])
    records = [f"{field} <- {next(fields)}" if {"R", "C"} & set(field[:2]) else field for field in fields]
    return [record for record in records if record[3:] != "docs/handoffs/current.md"]


def state_digest(branch, head, records):
    compact = json.dumps([branch, head, records], separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(compact.encode()).hexdigest()


def their_document(root):
    """As another writer of the format would make it: with none of our additions."""
    branch, head = git(root, "branch", "--show-current").strip(), git(root, "rev-parse", "HEAD").strip()
    records = status_records(root)
    values = ["dsh-handoff/v1", "2026-03-04T05:06:07.089Z", "session-theirs", "null", ".", branch, head]
    header = zip(HEADER, [*values, state_digest(branch, head, records)], strict=True)
    bodies = {title: f"Their words on {title.lower()}." for title in SECTIONS}
    bodies |= {"Changed Files": "\n".join(records) or "(none)", "Redaction Warnings": "(none)"}
    blocks = ["# DSH Handoff", "\n".join(f"{label}: {value}" for label, value in header)]
    return "\n\n".join([*blocks, *(f"## {title}\n\n{body}" for title, body in bodies.items())]) + "\n"
