"""Whether a handoff of a real session keeps what the person typed, and believes the edits that succeeded.

The truth is read here from each log's raw records, with none of the package's code. It is held against the
transcript and the ledger that `create` stores, with default settings.
"""

import json
import os
import re
import tempfile
from collections import Counter
from typing import NamedTuple
from unittest.mock import patch

import dsh_handoff
from bench.table import Row
from bench.takeover import SHARED, raw_lines
from dsh_handoff.store.store import Store

# ## § a1b2c3#12 user, answering\n```\nthe text\n```
USER_PASSAGE = re.compile(r"^## § \S+ user(?:, answering)?\n(`{3,}).*\n((?s:.*?))\n\1$", re.MULTILINE)
NOT_TYPED = ("<local-command", "<bash-", "<task-notification", "<command-name", "[Request interrupted")
PATCH_HEADER = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)


class Truth(NamedTuple):
    prompts: list[str]
    other_words: list[str]  # Typed during a turn, or in a dialog.
    edits: dict[str, bool]  # For each file, whether its last edit succeeded.


def blocks(record):
    content = record.get("message", {}).get("content", [])
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(content):
    return "\n".join(block.get("text", "[image]") for block in content if block["type"] != "tool_result")


def claude_prompts(records):
    """Of prompts with one parent, the last: the user went back and typed the others again."""
    prompts = {}
    for record in records:
        made_up = any(record.get(key) for key in ("isMeta", "isCompactSummary", "planContent", "isSidechain"))
        if record["type"] != "user" or made_up or blocks(record)[0]["type"] == "tool_result":
            continue
        text = text_of(blocks(record))
        if text.startswith("<command-message>"):
            text = " ".join(re.findall(r"<command-(?:name|args)>(.*?)</", text, re.DOTALL))
        if not text.startswith(NOT_TYPED):
            prompts[record["parentUuid"] or record["uuid"]] = text
    return list(prompts.values())


def claude_queued(records, prompts):
    """Those that were not taken back, and did not become prompts."""
    sent = Counter()
    for record in records:
        if record["type"] == "queue-operation" and "content" in record:
            sent[record["content"]] += {"enqueue": 1, "popAll": -1}.get(record["operation"], 0)
    return [text for text in (sent - Counter(prompts)).elements() if not text.startswith(("/", *NOT_TYPED))]


def claude_refusals(records):
    """Words typed on refusing a call, the session's own or, inside a progress record, a subagent's."""
    nested = [
        record["data"]["message"]
        for record in records
        if record.get("data", {}).get("type") == "agent_progress"
    ]
    failed = [block for record in records + nested for block in blocks(record) if block.get("is_error")]
    words = {block["tool_use_id"]: block["content"].partition("user said:\n")[2] for block in failed}
    return list(filter(None, words.values()))


def claude_truth(records):
    prompts = claude_prompts(records)
    words, edited, succeeded = claude_queued(records, prompts), {}, {}
    for record in {record["uuid"]: record for record in records if "message" in record}.values():
        for block in blocks(record):
            if block["type"] == "tool_use" and block["name"] in ("Edit", "MultiEdit", "Write"):
                edited[block["id"]] = block["input"].get("file_path")
            elif block["type"] == "tool_result":
                succeeded[block["tool_use_id"]] = not block.get("is_error")
                details, beside = record.get("toolUseResult"), text_of(blocks(record))
                if isinstance(details, dict):
                    words += details.get("answers", {}).values()
                words += [beside] if beside else []
    return Truth(
        prompts,
        words + claude_refusals(records),
        {path: succeeded.get(call, False) for call, path in edited.items()},
    )


def codex_truth(records):
    """From the model's own history, whereas our reader takes the prompts from the events of the UI."""
    prompts, patches, edits = [], {}, {}
    for item in (record["payload"] for record in records if record["type"] == "response_item"):
        if item.get("role") == "user":
            text = "\n".join(block["text"] for block in item["content"] if "text" in block)
            if not re.match(r"<(environment_context|skill|turn_aborted)>|# AGENTS\.md", text):
                prompts.append(re.sub(r"</?image\b[^>]*>", "", text))
        elif item.get("name") == "apply_patch":
            patches[item["call_id"]] = PATCH_HEADER.findall(item["input"])
        elif item.get("call_id") in patches:
            paths = (os.path.join(records[0]["payload"]["cwd"], path) for path in patches[item["call_id"]])  # noqa: PTH118
            edits |= dict.fromkeys(map(os.path.normpath, paths), "Success. Updated" in item["output"])
    return Truth(prompts, [], edits)


def is_shown_as(typed, shown):
    """Equal but for white space, pictures and what was redacted."""
    typed, shown = ("".join(text.replace("[image]", "").split()) for text in (typed, shown))
    return re.fullmatch(".+?".join(map(re.escape, re.split(r"<redacted:[^>]+>", shown))), typed) is not None


def lost_among(typed, shown):
    """Takes each match out of `shown`, so that a message typed twice has to be there twice."""
    lost = []
    for text in typed:
        match = next((passage for passage in shown if is_shown_as(text, passage)), None)
        lost.append(text) if match is None else shown.remove(match)
    return lost


def measure(log, folder):
    records = [json.loads(line) for line in raw_lines(log)]
    truth = (claude_truth if log.name.startswith("claude") else codex_truth)(records)
    created = dsh_handoff.create(log, directory=folder)
    shown = [text for _, text in USER_PASSAGE.findall(created.transcript_path.read_bytes().decode())]
    ledger = Store.default().contents(created.id).ledger
    edited = {path for path, succeeded in truth.edits.items() if succeeded}
    return Counter(
        prompts=len(truth.prompts),
        prompts_lost=len(lost_among(truth.prompts, shown)),
        other_words=len(truth.other_words),
        other_words_lost=len(lost_among(truth.other_words, shown)),
        not_typed=len(shown),
        edited=len(edited),
        doubted=len(edited & {edit.path for edit in ledger.failed_edits}),
    )


def run():
    logs = [log for agent in ("claude", "codex") for log in sorted(SHARED.glob(f"logs/real/{agent}-*"))]
    if not logs:
        yield Row("Words and edits in real sessions", "not run: ../shared/logs/real is absent")
        return
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, DSH_HOME=f"{folder}/home"):
        total = sum((measure(log, folder) for log in logs), Counter())
    for work, wrong, out_of in (
        (f"Prompts lost, in {len(logs)} real sessions", "prompts_lost", "prompts"),
        ("Messages lost that were typed during a turn or in a dialog", "other_words_lost", "other_words"),
        ("Files doubted whose last edit succeeded", "doubted", "edited"),
    ):
        yield Row(work, f"{total[wrong]} of {total[out_of]}", "0", total[wrong] == 0)
    yield Row(
        "Texts shown as the user's that nobody typed", str(total["not_typed"]), "0", not total["not_typed"]
    )
