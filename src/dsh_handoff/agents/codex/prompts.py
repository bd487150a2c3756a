"""What a message in the user's name is. Codex's apps send some themselves, and wrap what was typed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from dsh_handoff.agents.folders import UUID
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import calls, events
from dsh_handoff.sessions.events import Event
from dsh_handoff.sessions.records import decode_or_none, typed

_APP_CONTEXT = (
    "# Context from my IDE setup:",
    "# Files mentioned by the user:",
    "# Files pasted by the user:",
    "# Response annotations:",
    "# Selected text:",
    "# In app browser:",
    "## Referenced ChatGPT conversation",
    "<in-app-browser-context",
)
_REQUEST_HEADING = lazy_pattern(r"^## My request(?: for Codex)?:(?:\r?\n|\Z)", re.MULTILINE)
# ## report.docx: /home/me/report.docx
_ATTACHED = lazy_pattern(r"^## .*: ((?:/|[A-Za-z]:\\).+)$", re.MULTILINE)
# <heartbeat>…, or "Automation: Nightly\nAutomation ID: nightly"
_SCHEDULED = lazy_pattern(r"\s*<heartbeat>\s*<|Automation: .*\nAutomation ID: ")
_INIT_PROMPT = "Generate a file named AGENTS.md that serves as a contributor guide for this repository."
# What the buttons under a plan send. The first two are followed by the plan.
_WITH_PLAN = lazy_pattern(r"PLEASE IMPLEMENT THIS PLAN:\n|A previous agent produced the plan below .*\n")
_APPROVAL = lazy_pattern(r"Implement the plan\.|Read the approved plan at .+ and implement it\.")
_PLAN_FILE = lazy_pattern(rf"Read the approved plan at .+[/\\]({UUID.pattern})[/\\]approved-plan\.md ")


def prompt_events(text: str, plan_is_open: bool) -> list[Event]:
    """The events for any prompt but the reply to a question."""
    if _SCHEDULED.match(text):
        return [events.Injected("scheduled", text)]
    if text.startswith("<codex_delegation>"):
        return [events.Injected("another session", text)]
    if text.startswith("<realtime_delegation>"):  # Spoken to the voice mode, which passes it on.
        return typed(element(text, "input").strip())
    if text.startswith(_INIT_PROMPT):
        return typed("/init")
    if opening := _WITH_PLAN.match(text):
        return [events.PlanSet(text[opening.end() :].strip()), *_approved("Implement the plan.")]
    if _APPROVAL.fullmatch(text) and (plan_is_open or text.startswith("Read")):
        return _approved(text)
    if text.lstrip().startswith(_APP_CONTEXT) and (headings := list(_REQUEST_HEADING.finditer(text))):
        # The last heading is the real one: what comes before it quotes open files.
        return list(_unwrapped(text[: headings[-1].start()], text[headings[-1].end() :]))
    return typed(text)


def plan_to_carry_out(first_prompt: str, home: Path | None) -> str | None:
    """The plan, if the context was cleared for one; empty if its file is gone."""
    if opening := _WITH_PLAN.match(first_prompt):
        return first_prompt[opening.end() :].strip() if first_prompt.startswith("A previous") else None
    if not (named := _PLAN_FILE.match(first_prompt)):
        return None
    if home:  # Sought by its id alone, so that a log cannot point to any other file.
        with suppress(OSError):
            path = home / "attachments" / named[1] / "approved-plan.md"
            return path.read_text("utf-8", errors="replace").strip()
    return ""


def element(text: str, name: str) -> str:
    return text.partition(f"<{name}>")[2].rpartition(f"</{name}>")[0]


def _approved(choice: str) -> list[Event]:
    return [events.Asked("plan", calls.PLAN_QUESTION, "approval"), events.Answered("plan", choice)]


def _unwrapped(context: str, request: str) -> Iterator[Event]:
    """The request with the names of its attachments, after any comments on the agent's last answer."""
    yield events.Injected("app", context, is_context=True)
    for annotation in decode_or_none(element(context, "response-annotations"), list[Any]) or ():
        if comment := calls.string(annotation, "annotation", "comment"):
            yield events.Asked("annotation", calls.string(annotation, "text"))
            yield events.Answered("annotation", comment)
    files = _ATTACHED.findall(context) if context.lstrip().startswith("# Files") else []
    yield from typed("\n".join(filter(None, [*(f"[file: {path}]" for path in files), request])))
