"""Whether a brief made from a real log, with no model, holds what a successor would ask for.

The questions are model-written and model-labelled. A text has the evidence for one if it holds any of its
snippets, comparing letters and digits only. That cannot see a paraphrase, and can be gamed by length, so the
size is printed beside it.
"""

import json
import os
import re
import tempfile
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import zstandard

import dsh_handoff
from bench.table import Row

SHARED = Path(__file__).parents[2] / "shared"
RECALL_CHARS = 6000
# "[main 1a2b3c4] Add a cache" in a raw record, at the start of a line of output
COMMIT_LINE = re.compile(r'(?:\\n|")\[[^\]\s]+(?: \(root-commit\))? ([0-9a-f]{7,12})\] ')


def plain(text):
    return re.sub(r"[\W_]+", "", text.lower())


def has_evidence(text, question):
    return any(plain(snippet) in plain(text) for snippet in question["evidence"])


def raw_lines(log):
    with zstandard.open(log) as file:
        return file.read().splitlines(keepends=True)


def hand_off(lines, folder):
    """The brief of these lines, made in a folder and a store of its own."""
    folder.mkdir()
    (folder / "log.jsonl").write_bytes(b"".join(lines))
    os.environ["DSH_HOME"] = str(folder / "home")
    return dsh_handoff.create(folder / "log.jsonl", directory=folder).brief


def recalled(question, folder):
    hits = dsh_handoff.search(question["question"], directory=folder)
    return "\n\n".join(f"{hit.ref} ({hit.label})\n{hit.excerpt}" for hit in hits)[:RECALL_CHARS]


def commits_made(lines):
    """Hashes that Git printed for a call which committed, from the raw records and not our readers."""
    committing, made = set(), set()
    for line in map(bytes.decode, lines):
        ids = set(re.findall(r'"(?:id|call_id|tool_use_id|toolCallId)": ?"((?:toolu|call)[^"]+)"', line))
        is_call = re.search(r'"(?:tool_use|function_call|custom_tool_call|tool\.execution_start)"', line)
        if is_call and re.search(r"git [^\"]*(?:commit|cherry-pick|revert|rebase)|write_stdin", line):
            committing |= ids
        elif ids & committing:
            made |= set(COMMIT_LINE.findall(line))
    return made


def share(work, count, total, target):
    return Row(work, f"{count / total:.0%} ({count} of {total})", f"{target:.0%}", count / total >= target)


def run():
    if not (SHARED / "takeover").is_dir():
        yield Row("Takeover", "not run: ../shared is absent")
        return
    sizes, in_brief, in_recall, commits = [], [], [], []
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ):
        for number, session in enumerate(json.loads((SHARED / "takeover/questions.json").read_bytes())):
            folder = Path(scratch, f"cut-{number}")
            brief = hand_off(raw_lines(SHARED / session["log"])[: session["lines"]], folder)
            sizes.append(len(brief.encode()))
            in_brief += [has_evidence(brief, question) for question in session["questions"]]
            in_recall += [has_evidence(recalled(q, folder), q) for q in session["questions"]]
        for log in sorted((SHARED / "logs/real").iterdir()):
            lines = raw_lines(log)
            brief = hand_off(lines, Path(scratch, log.name))
            commits += [commit in brief for commit in commits_made(lines)]
    yield share("Development questions with their evidence in the brief", sum(in_brief), len(in_brief), 0.9)
    yield Row("Mean size of those briefs", f"{mean(sizes) / 1000:.1f} KB", "25 KB", mean(sizes) <= 25_000)
    yield share("With their evidence in recall's answer", sum(in_recall), len(in_recall), 0.7)
    yield share("Commits of the real sessions that their briefs name", sum(commits), len(commits), 0.95)
